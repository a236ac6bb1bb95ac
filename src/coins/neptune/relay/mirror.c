#include "coins/neptune/relay/mirror.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "coins/endpoint.h"
#include "coins/neptune/address.h"
#include "coins/neptune/flags.h"
#include "coins/neptune/node/chain.h"
#include "coins/neptune/node/work.h"
#include "coins/neptune/relay/payees.h"
#include "os/clock.h"

enum {
    HEIGHTS = 128,     /* remembered since the last tip */
    FUTURE_MS = 60000, /* how far ahead of its clock a node takes a stamp */
    TICK_MICROSECONDS = 50000
};

/* In seconds. */
static const double tip_period = 0.2, trouble_period = 1, look_up_gap = 0.05, queue_wait = 15,
                    resend_pause = 2, default_timeout = 15, block_timeout = 60;

typedef struct known_height {
    uint64_t height, tips; /* the chain's count when it was asked for */
    adit_digest digest;
} known_height;

struct adit_mirror {
    adit_log *log;
    adit_endpoint endpoint;
    adit_neptune_link *link;
    struct event *ticker;
    void (*changed)(void *context);
    void *context;

    adit_neptune_chain chain;
    bool asking;
    adit_neptune_topic topic;
    double asked, due, vouched; /* the last: when the tip that we have was asked for */
    adit_error trouble;         /* its code is ADIT_E_NONE while the node is well */

    known_height heights[HEIGHTS], wanted_height;
    double look_up_at;

    adit_payees payees;
    adit_served_payee *served; /* the one that the node is asked about */

    adit_neptune_solved *solved; /* the last block for the node, until it is settled */
    bool sending;
    adit_digest sent_hash, sent_parent;
    double judged_at;
    adit_rpc_outcome verdict;
};

static void step(adit_mirror *mirror);

static void ask(adit_mirror *mirror, adit_neptune_query query)
{
    const double timeout =
        mirror->endpoint.timeout > 0 ? mirror->endpoint.timeout : default_timeout;
    query.timeout = adit_neptune_channel_of(query.topic) == ADIT_CHANNEL_CHAIN
                        ? timeout
                        : fmax(timeout, block_timeout);
    query.context = mirror;
    mirror->link->ask(mirror->link, &query);
}

static void note_trouble(adit_mirror *mirror, const adit_error *err)
{
    if (strcmp(mirror->trouble.message, err->message) != 0)
        adit_log_line(mirror->log, ADIT_LOG_WARNING, "%s: %s", mirror->endpoint.url.name,
                      err->message);
    mirror->trouble = *err;
    mirror->due = adit_now() + trouble_period;
}

static void note_tip(adit_mirror *mirror)
{
    if (mirror->trouble.code != ADIT_E_NONE || mirror->vouched == 0)
        adit_log_line(mirror->log, ADIT_LOG_INFO,
                      "%s: connected to a Neptune node on the network \"%s\"",
                      mirror->endpoint.url.name, mirror->chain.network.name);
    mirror->trouble = (adit_error){0};
    mirror->vouched = mirror->asked;
    const bool hurry =
        !adit_neptune_chain_settled(&mirror->chain) || mirror->asked < mirror->judged_at;
    mirror->due = hurry ? 0 : adit_now() + tip_period;
}

static void on_chain(void *context, const adit_neptune_answer *answer)
{
    adit_mirror *mirror = context;
    const uint64_t tips = mirror->chain.tips;
    mirror->asking = false;
    adit_neptune_chain_learn(&mirror->chain, mirror->topic, answer);
    if (mirror->chain.tips != tips)
        adit_payees_new_tip(&mirror->payees, mirror->chain.tip);
    if (answer->outcome != ADIT_RPC_RESULT)
        note_trouble(mirror, &answer->err);
    else if (mirror->topic == ADIT_ASK_TIP)
        note_tip(mirror);
    step(mirror);
}

static void on_height(void *context, const adit_neptune_answer *answer)
{
    adit_mirror *mirror = context;
    mirror->asking = false;
    mirror->wanted_height.digest = answer->digest;
    if (answer->has_digest)
        mirror->heights[mirror->wanted_height.height % HEIGHTS] = mirror->wanted_height;
    mirror->wanted_height.tips = 0;
    mirror->look_up_at = adit_now() + look_up_gap;
    step(mirror);
}

static void on_template(void *context, const adit_neptune_answer *answer)
{
    adit_mirror *mirror = context;
    const adit_neptune_template *template = answer->template;
    if (template && !adit_neptune_is_tip(&mirror->chain, template->parent))
        mirror->due = 0;
    adit_payees_learn(&mirror->payees, mirror->served, answer, adit_now());
    step(mirror);
}

static void keep_block(adit_mirror *mirror)
{
    if (mirror->solved)
        adit_neptune_solved_keep(mirror->solved, &mirror->endpoint.url,
                                 adit_flag(mirror->endpoint.flags, ADIT_NEPTUNE_NODE_COOKIE).text,
                                 mirror->log);
}

static void drop_block(adit_mirror *mirror, bool settled)
{
    adit_neptune_solved_release(mirror->solved, settled);
    mirror->solved = NULL;
}

static void on_receipt(void *context, const adit_neptune_answer *answer)
{
    adit_mirror *mirror = context;
    const bool taken = answer->outcome == ADIT_RPC_RESULT;
    char hash[ADIT_DIGEST_HEX_SIZE];
    adit_log_line(mirror->log, taken ? ADIT_LOG_GOOD : ADIT_LOG_WARNING,
                  "%s: a rig's block %" PRIu64 ", id %s: %s", mirror->endpoint.url.name,
                  mirror->solved->height, adit_digest_to_hex(hash, mirror->sent_hash),
                  taken ? "the node has taken it" : answer->err.message);
    mirror->sending = false;
    mirror->verdict = answer->outcome;
    mirror->judged_at = adit_now();
    mirror->due = 0;
    if (answer->outcome == ADIT_RPC_NO_ANSWER)
        keep_block(mirror);
    else
        drop_block(mirror, taken);
    step(mirror);
}

static void send_block(adit_mirror *mirror)
{
    mirror->sending = true;
    ask(mirror, (adit_neptune_query){
                    .topic = ADIT_ASK_SUBMIT, .solved = mirror->solved, .done = on_receipt});
}

/* A block that got no answer is offered again, whether or not its rig is still there. */
static void see_to_block(adit_mirror *mirror, double now)
{
    if (!mirror->solved || mirror->sending)
        return;
    if (!adit_neptune_is_tip(&mirror->chain, mirror->sent_parent))
        drop_block(mirror, true);
    else if (mirror->vouched > mirror->judged_at && now - mirror->judged_at >= resend_pause)
        send_block(mirror);
}

static void step(adit_mirror *mirror)
{
    mirror->changed(mirror->context);
    const double now = adit_now();
    see_to_block(mirror, now);
    if (!mirror->asking && now >= mirror->due) {
        mirror->asking = true;
        mirror->asked = now;
        mirror->topic = adit_neptune_chain_next(&mirror->chain);
        ask(mirror, (adit_neptune_query){.topic = mirror->topic, .done = on_chain});
    } else if (!mirror->asking && mirror->wanted_height.tips > 0 && now >= mirror->look_up_at) {
        mirror->asking = true;
        ask(mirror, (adit_neptune_query){.topic = ADIT_ASK_BLOCK_AT,
                                         .height = mirror->wanted_height.height,
                                         .done = on_height});
    }
    adit_served_payee *due =
        mirror->trouble.code == ADIT_E_NONE ? adit_payees_due(&mirror->payees, now) : NULL;
    if (due) {
        due->asking = true;
        mirror->served = due;
        ask(mirror, (adit_neptune_query){
                        .topic = ADIT_ASK_TEMPLATE, .payee = &due->payee, .done = on_template});
    }
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    step(context);
}

static bool refuse(adit_neptune_answer *answer, adit_rpc_outcome outcome, const char *why)
{
    answer->outcome = outcome;
    adit_error_set(&answer->err, ADIT_E_PROTOCOL, "%s", why);
    return true;
}

static bool answer_height(adit_mirror *mirror, uint64_t height, adit_neptune_answer *answer)
{
    const known_height *known = &mirror->heights[height % HEIGHTS];
    answer->has_digest = height <= mirror->chain.header.height;
    if (height >= mirror->chain.header.height)
        return true;
    answer->digest = known->digest;
    if (known->height == height && known->tips == mirror->chain.tips)
        return true;
    if (mirror->wanted_height.tips == 0)
        mirror->wanted_height = (known_height){.height = height, .tips = mirror->chain.tips};
    return false;
}

/* An address that cannot be paid here neither takes a place nor reaches the node. */
static bool answer_template(adit_mirror *mirror, const char *address, adit_neptune_answer *answer)
{
    const char network = adit_neptune_address_network(address);
    if (strchr(address, '.') || (!network && !adit_check_no_secret(address, &answer->err)) ||
        (network && mirror->chain.network.letter && network != mirror->chain.network.letter) ||
        !adit_neptune_address_check(address, !network, &answer->err))
        return refuse(answer, ADIT_RPC_INVALID_ADDRESS, "");
    const adit_served_payee *served = adit_payees_want(&mirror->payees, address, adit_now());
    if (!served)
        return refuse(answer, ADIT_RPC_NO_ANSWER,
                      "it serves 16 addresses already, which is its limit; mine for one of those");
    const adit_neptune_template *latest = served->payee.latest;
    answer->outcome = served->outcome;
    answer->err = served->err;
    answer->template =
        latest && adit_neptune_is_tip(&mirror->chain, latest->parent) ? latest : NULL;
    return served->answered;
}

/* Of the rig's header only the timestamp counts, so it cannot make its own difficulty. */
static adit_rpc_outcome test_work(const adit_mirror *mirror, adit_relay_request *request,
                                  const adit_neptune_template *template)
{
    const uint64_t ms = request->header.timestamp;
    adit_neptune_stamp stamp = template->stamp;
    adit_error ignored;
    request->header = template->header;
    if (ms != template->header.timestamp) {
        adit_neptune_restamp(&request->header, &mirror->chain.header, ms);
        if (ms < template->transaction_ms ||
            ms > adit_min(template->latest_ms, adit_unix_ms() + FUTURE_MS) ||
            !adit_neptune_stamp_of(&stamp, template, &request->header, &ignored))
            return ADIT_RPC_INVALID_BLOCK;
    }
    request->hash = adit_neptune_block_hash(&request->pow, &stamp.paths);
    request->tested = adit_digest_compare(request->hash, stamp.threshold) <= 0;
    return request->tested ? ADIT_RPC_RESULT : ADIT_RPC_REFUSED;
}

static bool is_judged(const adit_mirror *mirror, const adit_relay_request *request)
{
    return request->tested && !mirror->sending &&
           adit_digest_equal(request->hash, mirror->sent_hash) &&
           (mirror->verdict != ADIT_RPC_NO_ANSWER || mirror->judged_at >= request->since);
}

/* One block at a time, and none to rival a block that the node has only queued so far. */
static bool answer_block(adit_mirror *mirror, adit_relay_request *request,
                         adit_neptune_answer *answer)
{
    const adit_neptune_template *template =
        adit_payees_proposal(&mirror->payees, request->proposal);
    if (!adit_neptune_is_tip(&mirror->chain,
                             template ? template->parent : request->header.prev_block))
        return !(mirror->sending && request->tested) && refuse(answer, ADIT_RPC_INVALID_BLOCK, "");
    if (!template)
        return refuse(answer, ADIT_RPC_NO_ANSWER,
                      "it does not hold the proposal that this block is for");
    if (!request->tested &&
        (answer->outcome = test_work(mirror, request, template)) != ADIT_RPC_RESULT)
        return true;
    if (is_judged(mirror, request))
        return refuse(answer, mirror->verdict, "");
    const bool queued = mirror->verdict == ADIT_RPC_RESULT &&
                        adit_neptune_is_tip(&mirror->chain, mirror->sent_parent) &&
                        adit_now() - mirror->judged_at < queue_wait;
    if (mirror->sending || queued)
        return false;
    if (!mirror->solved || !adit_digest_equal(request->hash, mirror->sent_hash)) {
        drop_block(mirror, false);
        mirror->solved = adit_neptune_solve(template, &request->header, &request->pow,
                                            request->hash, &answer->err);
    }
    if (!mirror->solved)
        return refuse(answer, ADIT_RPC_NO_ANSWER, answer->err.message);
    mirror->sent_hash = request->hash;
    mirror->sent_parent = template->parent;
    send_block(mirror);
    return false;
}

/* A block goes to the node even while that is in trouble: so it is saved, if nothing else. After a
 * verdict the rig looks at the tip, which must therefore be a later one. */
bool adit_mirror_answer(adit_mirror *mirror, adit_relay_request *request,
                        adit_neptune_answer *answer)
{
    const adit_neptune_chain *chain = &mirror->chain;
    *answer = (adit_neptune_answer){.network = chain->network,
                                    .header = chain->header,
                                    .pow = chain->pow,
                                    .digest = chain->tip};
    const bool known = chain->header_state == ADIT_HEADER_KNOWN;
    if (is_judged(mirror, request))
        return refuse(answer, mirror->verdict,
                      "the node did not answer; the relay has saved the block");
    if (request->topic == ADIT_ASK_SUBMIT && known)
        return answer_block(mirror, request, answer);
    if (mirror->trouble.code != ADIT_E_NONE)
        return refuse(answer, ADIT_RPC_NO_ANSWER, mirror->trouble.message);
    if (chain->header_state == ADIT_HEADER_WITHHELD)
        return refuse(answer, ADIT_RPC_NO_ANSWER, "the node does not give its tip's header");
    if (!known || mirror->vouched < mirror->judged_at)
        return false;
    if (request->topic == ADIT_ASK_TEMPLATE)
        return answer_template(mirror, request->address, answer);
    answer->has_digest = true;
    return request->topic != ADIT_ASK_BLOCK_AT || answer_height(mirror, request->height, answer);
}

adit_mirror *adit_mirror_open(struct event_base *loop, adit_log *log, const adit_endpoint *endpoint,
                              void (*changed)(void *context), void *context, adit_error *err)
{
    adit_mirror *mirror = adit_alloc(sizeof *mirror, err);
    if (!mirror)
        return NULL;
    mirror->log = log;
    mirror->endpoint = *endpoint;
    mirror->changed = changed;
    mirror->context = context;
    mirror->ticker = event_new(loop, -1, EV_PERSIST, on_tick, mirror);
    if (!mirror->ticker || event_add(mirror->ticker, &(struct timeval){0, TICK_MICROSECONDS}) != 0)
        adit_error_set(err, ADIT_E_MEMORY, "there is no memory for a timer");
    else if ((mirror->link = adit_neptune_port_link_open(loop, &mirror->endpoint, err)))
        return mirror;
    adit_mirror_close(mirror);
    return NULL;
}

bool adit_mirror_has_block(const adit_mirror *mirror)
{
    return mirror->solved != NULL;
}

void adit_mirror_close(adit_mirror *mirror)
{
    if (!mirror)
        return;
    if (mirror->link)
        mirror->link->close(mirror->link);
    if (mirror->ticker)
        event_free(mirror->ticker);
    keep_block(mirror);
    drop_block(mirror, false);
    adit_payees_clear(&mirror->payees);
    free(mirror);
}
