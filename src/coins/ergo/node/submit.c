/* A nonce that fits neither of an Ergo node's candidates crashes its candidate generator, and voids
 * the work of every rig that it serves. So nonces go one at a time, each at most once, and only
 * just after the node has shown that it holds their candidate. */
#include <inttypes.h>
#include <stdio.h>

#include "coins/ergo/node/state.h"
#include "os/clock.h"

enum {
    VOIDED_TO_BLAME = 3 /* in a row; by then the node more likely disagrees with our hash */
};

/* In seconds. */
static const double slow_delivery = 1;
static const double longest_apply = 2;  /* from the node's answer to the block in its chain */
static const double longest_intake = 5; /* from a nonce's arrival to that answer */

bool adit_ergo_in_doubt(const adit_ergo_node *node)
{
    return node->base.win_count > 0 && node->base.attempts > 0;
}

static bool is_current(const adit_ergo_node *node, const adit_job *job)
{
    return job->space == node->current->space && job->first_nonce == node->current->first_nonce;
}

static bool is_alive(const adit_ergo_node *node, const adit_job *job)
{
    return job->height != node->won_height &&
           (is_current(node, job) || (node->previous && job->space == node->previous->space));
}

bool adit_ergo_can_take(const adit_node *base, const adit_solution *win)
{
    const adit_ergo_node *node = (const adit_ergo_node *)base;
    return node->vetted && node->current && win->is_block == base->totals.solo &&
           is_alive(node, win->job);
}

void adit_ergo_keep_win(adit_ergo_node *node)
{
    const adit_node *base = &node->base;
    const adit_win *win = base->wins;
    if (base->win_count == 0 || !win->solution.is_block || win->found == node->kept ||
        !is_alive(node, win->solution.job))
        return;
    node->kept = win->found;
    const bool own_certificate = base->endpoint.tls_ca || base->endpoint.tls_fingerprint;
    adit_node_say(base, ADIT_LOG_WARNING,
                  "block %" PRIu64 " is not delivered yet. To send it by hand, and only while the "
                  "node's candidate still has the msg %s...: curl%s%s -H 'Content-Type: "
                  "application/json' -d '{\"n\":\"%016" PRIx64 "\"}' '%s://%s%s/mining/solution'",
                  (uint64_t)win->solution.job->height, win->solution.job->name,
                  *base->endpoint.url.credentials ? " -u USER" : "",
                  own_certificate ? " --cacert CERTIFICATE" : "", win->solution.nonce,
                  base->endpoint.url.tls ? "https" : "http", base->endpoint.url.name,
                  *base->endpoint.url.path ? "/PATH" : "");
}

/* The node goes on serving a solved candidate for some milliseconds. */
static void accept_win(adit_ergo_node *node)
{
    node->won_height = node->base.wins[0].solution.job->height;
    node->won_at = adit_now();
    node->voided_in_a_row = 0;
    adit_node_settle(&node->base, ADIT_ACCEPTED, "");
}

/* A new candidate that stays at the height we won shows that the node dropped our block. */
static void reopen_height(adit_ergo_node *node)
{
    if (node->won_height == 0 || node->won_height != node->candidate.height ||
        node->changed < node->won_at ||
        node->base.channels[ADIT_ERGO_CANDIDATES].vouched - node->changed < longest_apply)
        return;
    node->won_height = 0;
    adit_job_release(node->previous);
    node->previous = NULL;
}

static void begin_doubt(adit_ergo_node *node, adit_verdict presumed, adit_ergo_symptom answer)
{
    node->presumed = presumed;
    node->answer = answer;
    node->watched_since = 0;
    node->base.doubted = presumed != ADIT_UNANSWERED;
    adit_ergo_chain_expect(node, &node->base.wins[0].solution, false);
}

static void on_answer(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    adit_node_channel *candidates = &base->channels[ADIT_ERGO_CANDIDATES];
    adit_node_note_answer(base, reply->sent, reply->status ? reply->seconds : 0, candidates);
    const adit_ergo_verdict got = adit_ergo_read_verdict(reply, &base->complaint);
    const adit_ergo_symptom symptom = adit_ergo_symptom_of(reply);
    if (!base->wins[0].solution.is_block && reply->sent) { /* a share is in no chain */
        const adit_error why = base->complaint;
        adit_node_settle(base, got.verdict, why.message);
        return;
    }
    if (got.verdict == ADIT_ACCEPTED) {
        adit_ergo_chain_expect(node, &base->wins[0].solution, true);
        accept_win(node);
        return;
    }
    if (symptom == ADIT_ERGO_OTHER)
        adit_ergo_keep_win(node);
    node->interrupted = true; /* it may have discarded its candidates */
    if (!reply->sent) {
        candidates->due = adit_now() + 0.1;
    } else if (got.doubted) {
        begin_doubt(node, got.verdict, symptom);
    } else {
        const adit_error why = base->complaint;
        adit_node_settle(base, got.verdict, why.message);
        if (symptom == ADIT_ERGO_NO_OUTSIDERS)
            adit_node_give_up(base, &why);
    }
}

static void drop_dead_wins(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    while (adit_node_win_waits(base) && !is_alive(node, base->wins[0].solution.job)) {
        const uint64_t height = base->wins[0].solution.job->height;
        adit_node_settle(base, ADIT_STALE,
                         height == node->won_height         ? "that height was won already"
                         : height == node->candidate.height ? "the node had dropped its candidate"
                                                            : "the node had moved on to another "
                                                              "block");
    }
}

void adit_ergo_post_win(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    adit_node_channel *channel = &base->channels[ADIT_ERGO_SOLUTIONS];
    drop_dead_wins(node);
    if (!adit_node_win_waits(base))
        return;
    /* Only /info shows a restart that no request has met. */
    if (!is_current(node, base->wins[0].solution.job) && node->launched != 0 &&
        node->surveyed < node->changed) {
        adit_ergo_survey_since(node, node->changed);
        return;
    }
    if (channel->busy && !adit_node_channel_abandon(channel)) /* a second try for a candidate */
        return;
    char json[32];
    snprintf(json, sizeof json, "{\"n\":\"%016" PRIx64 "\"}", base->wins[0].solution.nonce);
    base->sending = true;
    adit_node_channel_ask(
        channel, (adit_http_request){.path = "/mining/solution", .json = json, .only_once = true},
        on_answer);
}

/* The node takes 5 s to refuse a late nonce, and one that is still connecting must not arrive. */
static void recall_if_late(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    adit_node_channel *channel = &base->channels[ADIT_ERGO_SOLUTIONS];
    if (!base->wins[0].solution.is_block || is_alive(node, base->wins[0].solution.job) ||
        node->said_no_chain || adit_now() - channel->asked < slow_delivery ||
        !adit_node_channel_abandon(channel))
        return;
    adit_node_note_answer(base, true, 0, &base->channels[ADIT_ERGO_CANDIDATES]);
    adit_error_set(&base->complaint, ADIT_E_PROTOCOL, "the node moved on without an answer");
    begin_doubt(node, ADIT_UNANSWERED, ADIT_ERGO_OTHER);
}

/* For a win that the chain does not show, although the node has had time to put it there. */
static void presume(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    const adit_job *job = base->wins[0].solution.job;
    const bool refused = node->answer != ADIT_ERGO_OTHER;
    const bool voided = node->answer == ADIT_ERGO_TIMED_OUT && !is_current(node, job);
    if (refused && job->height != node->candidate.height)
        adit_node_settle(base, ADIT_STALE, "another block came first");
    else if (voided && ++node->voided_in_a_row < VOIDED_TO_BLAME)
        adit_node_settle(base, ADIT_STALE, "the node had dropped its candidate");
    else if (voided)
        adit_node_settle(base, ADIT_REJECTED, "the nonce fits none of its candidates");
    else
        adit_node_settle(base, node->presumed, base->complaint.message);
}

static void settle_doubt(adit_ergo_node *node)
{
    const adit_ergo_posted *posted = adit_ergo_chain_find(node, &node->base.wins[0].solution);
    const double patience = node->answer == ADIT_ERGO_OTHER ? longest_intake : longest_apply;
    const double watched = node->base.channels[ADIT_ERGO_CANDIDATES].vouched - node->watched_since;
    const bool moved = node->base.wins[0].solution.job->height < node->candidate.height;
    if (posted && posted->taken > 0)
        accept_win(node);
    else if (posted && posted->beaten)
        adit_node_settle(&node->base, ADIT_STALE, "another block came first");
    else if (node->watched_since > 0 && (watched >= patience || (moved && node->said_no_chain)))
        presume(node);
}

void adit_ergo_submit_step(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    if (base->sending)
        recall_if_late(node);
    if (adit_ergo_in_doubt(node))
        settle_doubt(node);
    reopen_height(node);
    drop_dead_wins(node);
    if (base->win_count > 0 && !adit_ergo_in_doubt(node) &&
        (node->interrupted || adit_now() - base->wins[0].found >= slow_delivery))
        adit_ergo_keep_win(node);
}
