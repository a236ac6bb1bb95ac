#include "source/neptune_node.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "source/neptune_address.h"
#include "source/neptune_node_state.h"
#include "source/neptune_restamp.h"

#define REQUEST(method, params)                                                                    \
    "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"" method "\",\"params\":[" params "]}"

enum {
    MAX_PARENT_FAILURES = 3,
    EPSILON_HEIGHT = 61000 /* on mainnet, by the earlier of its two drafts */
};

/* In seconds. */
static const double tip_period = 0.2, idle_template_period = 1, template_period = 10,
                    longest_idle = 1200;

static bool template_is_current(const adit_neptune_node *node)
{
    return node->template && node->tip_known &&
           adit_digest_compare(node->template->parent, node->tip) == 0;
}

static void drop_job(adit_neptune_node *node)
{
    adit_job_release(node->job);
    node->job = NULL;
}

void adit_neptune_node_stop_restamping(adit_neptune_node *node, const char *why)
{
    if (!node->restamp)
        return;
    node->restamp = false;
    drop_job(node);
    adit_node_say(&node->base, ADIT_LOG_WARNING,
                  "--restamp is turned off, and mining goes on with the templates' own timestamps: "
                  "%s",
                  why);
}

/* Mining does not depend on the Node module. */
static void on_network(adit_node *base, const adit_http_reply *reply)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_neptune_network network;
    adit_error err;
    if (reply->status == 0)
        adit_node_lane_trouble(&base->lanes[NEPTUNE_CHAIN], &reply->failure);
    node->asked_network = reply->status != 0;
    if (!adit_neptune_read_network(&network, reply, &err))
        return;
    adit_node_say(base, ADIT_LOG_INFO, "Neptune node on the network \"%s\"", network.name);
    if (node->network && network.letter && node->network != network.letter)
        adit_node_say(base, ADIT_LOG_WARNING,
                      "the address is for another network, and the node will refuse it; give -u "
                      "one that begins nolga%c1",
                      network.letter);
    node->network = network.letter;
}

static void on_tip(adit_node *base, const adit_http_reply *reply)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_node_lane *lane = &base->lanes[NEPTUNE_CHAIN];
    adit_digest tip;
    adit_error err;
    if (!adit_neptune_read_tip(&tip, reply, &err)) {
        adit_node_lane_trouble(lane, &err);
        return;
    }
    node->clock_ms = reply->date_ms;
    node->clock_read = adit_now();
    if (!node->tip_known || adit_digest_compare(tip, node->tip) != 0) {
        node->tip = tip;
        node->tip_known = true;
        node->tip_changed = adit_now();
        node->parent_state = NEPTUNE_PARENT_UNKNOWN;
        if (!template_is_current(node))
            base->lanes[NEPTUNE_TEMPLATES].due = 0;
    } else if (node->parent_state == NEPTUNE_PARENT_READ) {
        node->parent_state = NEPTUNE_PARENT_KNOWN;
    }
    const bool hurry = lane->asked < base->last_answer ||
                       (node->restamp && node->parent_state != NEPTUNE_PARENT_KNOWN);
    adit_node_lane_well(lane, hurry ? 0 : tip_period);
}

static void on_tip_header(adit_node *base, const adit_http_reply *reply)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_error err;
    if (adit_neptune_read_tip_header(&node->parent, reply, &err)) {
        node->parent_state = NEPTUNE_PARENT_READ;
        node->parent_failures = 0;
    } else if (++node->parent_failures == MAX_PARENT_FAILURES) {
        adit_neptune_node_stop_restamping(node, err.message);
    }
}

static void ask_about_chain(adit_neptune_node *node)
{
    adit_node_lane *lane = &node->base.lanes[NEPTUNE_CHAIN];
    adit_http_request request = {.path = "/"};
    if (!node->asked_network) {
        request.json = REQUEST("node_network", "");
        adit_node_lane_ask(lane, request, on_network);
    } else if (node->restamp && node->parent_state == NEPTUNE_PARENT_UNKNOWN &&
               lane->done == on_tip && lane->troubled_since == 0) {
        request.json = REQUEST("chain_tipHeader", "");
        adit_node_lane_ask(lane, request, on_tip_header);
    } else {
        request.json = REQUEST("chain_tipDigest", "");
        adit_node_lane_ask(lane, request, on_tip);
    }
}

static void warn_of_new_rules(adit_neptune_node *node, const adit_neptune_template *template)
{
    if (*template->unknown && !node->warned_of_members) {
        node->warned_of_members = true;
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the template's metadata has %s, which adit does not understand; if a fork "
                      "brought it, blocks may be refused until you update adit",
                      template->unknown);
    }
    if (node->network == 'm' && template->header.height >= EPSILON_HEIGHT &&
        !adit_neptune_template_reveals(template) && !node->warned_of_reveal) {
        node->warned_of_reveal = true;
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the template carries no reveal that adit can find; if the Epsilon fork is "
                      "in force, blocks will be refused: use an up-to-date archival node");
    }
}

static bool is_same_work(const adit_neptune_template *a, const adit_neptune_template *b)
{
    return adit_digest_compare(a->digest, b->digest) == 0 &&
           adit_digest_compare(a->parent, b->parent) == 0 &&
           adit_digest_compare(a->stamp.threshold, b->stamp.threshold) == 0 &&
           memcmp(a->pow.word, b->pow.word, sizeof a->pow.word) == 0;
}

/* Takes over `template`. If the node has forgotten its proposal, ours is still good on that tip. */
static void adopt(adit_neptune_node *node, adit_neptune_template *template)
{
    if (!template || (node->template && is_same_work(node->template, template))) {
        free(template);
        return;
    }
    const bool replaces =
        node->template && adit_digest_compare(node->template->parent, template->parent) == 0;
    adit_node_say(&node->base, ADIT_LOG_INFO, "%s proposal for height %" PRIu64 " pays %.4g NPT",
                  replaces ? "a new" : "the", template->header.height, template->reward);
    warn_of_new_rules(node, template);
    free(node->template);
    node->template = template;
    drop_job(node);
    if (!template_is_current(node))
        node->base.lanes[NEPTUNE_CHAIN].due = 0;
}

static void on_template(adit_node *base, const adit_http_reply *reply)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_node_lane *lane = &base->lanes[NEPTUNE_TEMPLATES];
    adit_json_span result;
    adit_neptune_template *template = NULL;
    adit_error err;
    const adit_rpc_outcome outcome =
        adit_neptune_read_result(&result, "mining_getBlockTemplate", reply, &err);
    if (outcome == ADIT_RPC_RESULT && adit_neptune_read_template(&template, result, &err)) {
        adopt(node, template);
        adit_node_lane_well(lane, adit_node_period(base, template_is_current(node)
                                                             ? template_period
                                                             : idle_template_period));
    } else if (outcome == ADIT_RPC_INVALID_ADDRESS || err.code == ADIT_E_WRONG) {
        err.code = outcome == ADIT_RPC_INVALID_ADDRESS ? ADIT_E_INPUT : ADIT_E_PROTOCOL;
        adit_node_give_up(base, &err);
    } else {
        adit_node_lane_trouble(lane, &err);
    }
}

/* The earlier of our clock and the node's: a stamp from its future would lose the block. */
static uint64_t safe_time_ms(const adit_neptune_node *node)
{
    const uint64_t elapsed = (uint64_t)((adit_now() - node->clock_read) * 1000);
    return node->clock_ms ? adit_min(adit_unix_ms(), node->clock_ms + 1000 + elapsed)
                          : adit_unix_ms();
}

static adit_neptune_stamping choose_stamping(adit_neptune_node *node)
{
    adit_error err;
    if (node->restamp && !adit_neptune_restamp_check(node->template, &node->parent, &err))
        adit_neptune_node_stop_restamping(node, err.message);
    if (!node->restamp)
        return (adit_neptune_stamping){.count = 0};
    if (!node->announced_restamp)
        adit_node_say(&node->base, ADIT_LOG_INFO,
                      "--restamp is on: adit reproduces the template's difficulty, paths and "
                      "threshold");
    node->announced_restamp = true;
    return adit_neptune_choose_stamps(node->template, &node->parent, safe_time_ms(node));
}

/* The job for the current template, made afresh when its timestamps have aged. */
static const adit_job *current_job(adit_neptune_node *node)
{
    if (!template_is_current(node) || (node->restamp && node->parent_state != NEPTUNE_PARENT_KNOWN))
        return NULL;
    const bool aged = adit_now() - node->job_made >= adit_node_period(&node->base, template_period);
    if (node->job && !(node->restamp && aged))
        return node->job;
    const adit_neptune_stamping stamping = choose_stamping(node);
    adit_error err;
    drop_job(node);
    node->job = adit_neptune_template_job(node->template, &stamping, &err);
    node->job_made = adit_now();
    if (!node->job) {
        adit_node_lane_trouble(&node->base.lanes[NEPTUNE_TEMPLATES], &err);
        free(node->template);
        node->template = NULL;
    }
    return node->job;
}

/* Some minutes without a template follow every block. */
static void watch_idleness(adit_neptune_node *node)
{
    adit_node *base = &node->base;
    const adit_node_lane *templates = &base->lanes[NEPTUNE_TEMPLATES];
    if (template_is_current(node) || templates->troubled_since > 0) {
        node->idle_since = 0;
        base->unfit = NULL;
    } else if (node->idle_since == 0) {
        if (templates->vouched < node->tip_changed || !node->tip_known)
            return;
        node->idle_since = adit_now();
        adit_node_say(base, ADIT_LOG_INFO,
                      "no template yet, as after every block: waiting for a composer's proposal");
    } else if (adit_now() - node->idle_since >= longest_idle) {
        node->idle_since = adit_now();
        base->unfit = "no template for a long time";
        adit_node_say(base, ADIT_LOG_WARNING,
                      "no template for %.0f minutes; check that the node is synced and has peers, "
                      "or runs with --compose",
                      longest_idle / 60);
    }
}

static void step(adit_node *base)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_neptune_node_submit_wins(node);
    adit_node_offer(base, current_job(node));
    watch_idleness(node);
    if (adit_node_lane_ready(&base->lanes[NEPTUNE_CHAIN]))
        ask_about_chain(node);
    if (node->tip_known && adit_node_lane_ready(&base->lanes[NEPTUNE_TEMPLATES]))
        adit_node_lane_ask(
            &base->lanes[NEPTUNE_TEMPLATES],
            (adit_http_request){.path = "/",
                                .json = node->template_request,
                                .max_reply = ADIT_NEPTUNE_MAX_TEMPLATE,
                                .timeout = NEPTUNE_TRANSFER_TIMEOUTS * base->timeout},
            on_template);
}

static void close_node(adit_source *source)
{
    adit_neptune_node *node = (adit_neptune_node *)source;
    adit_node_finish(&node->base);
    drop_job(node);
    free(node->template);
    free(node->template_request);
    free(node);
}

/* An address that has passed its check is letters and digits, and needs no escaping. */
static bool take_address(adit_neptune_node *node, const adit_endpoint *endpoint, adit_error *err)
{
    if (!adit_neptune_address_check(endpoint->login, endpoint->no_address_check, err))
        return false;
    const size_t length = adit_neptune_address_length(endpoint->login), size = length + 128;
    if (!(node->template_request = adit_alloc(size, err)))
        return false;
    snprintf(node->template_request, size, REQUEST("mining_getBlockTemplate", "\"%.*s\""),
             (int)length, endpoint->login);
    node->network = adit_neptune_address_network(endpoint->login);
    return true;
}

adit_source *adit_neptune_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                    adit_error *err)
{
    static const adit_source_ops ops = {
        .submit = adit_node_submit, .status = adit_node_status, .close = close_node};
    adit_neptune_node *node = adit_alloc(sizeof *node, err);
    if (!node)
        return NULL;
    if (!take_address(node, endpoint, err) ||
        !adit_node_start(&node->base, &ops, step, host, endpoint, err) ||
        !adit_node_open_http(&node->base, err)) {
        close_node(&node->base.source);
        return NULL;
    }
    node->base.idle = "no template yet";
    node->restamp = endpoint->restamp;
    return &node->base.source;
}
