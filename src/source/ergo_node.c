#include "source/ergo_node.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/hex.h"
#include "pow/autolykos/autolykos.h"
#include "source/ergo_node_reply.h"
#include "source/node.h"

enum {
    CANDIDATES,
    SOLUTIONS,
    INFO
};

/* In seconds. */
static const double candidate_period = 0.1, info_period = 20, unfit_info_period = 2,
                    warning_period = 300;

typedef struct ergo_node {
    adit_node base;
    const adit_job *current, *previous; /* the node takes nonces for its last two candidates */

    bool introduced;
    double warned;
} ergo_node;

static bool is_job_for(const adit_job *job, const adit_ergo_candidate *candidate)
{
    const adit_autolykos_work *work = job ? job->work : NULL;
    return work && memcmp(work->msg, candidate->msg, sizeof work->msg) == 0 &&
           work->height == candidate->height &&
           adit_u256_compare(work->target, candidate->target) == 0;
}

static bool adopt(ergo_node *node, const adit_ergo_candidate *candidate, adit_error *err)
{
    adit_job *job = adit_autolykos_job(candidate->msg, candidate->height, candidate->target, err);
    if (!job)
        return false;
    adit_hex_encode(job->name, candidate->msg, 4);
    adit_job_release(node->previous);
    node->previous = node->current;
    node->current = job;
    return true;
}

static void on_candidate(adit_node *base, const adit_http_reply *reply)
{
    ergo_node *node = (ergo_node *)base;
    adit_node_lane *lane = &base->lanes[CANDIDATES];
    adit_ergo_candidate candidate;
    adit_error err;
    if (adit_ergo_read_candidate(&candidate, reply, &err) &&
        (is_job_for(node->current, &candidate) || adopt(node, &candidate, &err)))
        adit_node_lane_well(lane, lane->asked < base->last_answer ? 0 : candidate_period);
    else
        adit_node_lane_trouble(lane, &err);
}

static void warn_if_unfit(ergo_node *node, const adit_ergo_info *info)
{
    const char *before = node->base.unfit;
    node->base.unfit = info->behind ? "not synced" : info->alone ? "has no peers" : NULL;
    if (before && !node->base.unfit)
        adit_node_say(&node->base, ADIT_LOG_INFO, "the node is synced");
    if (!node->base.unfit ||
        (node->base.unfit == before && adit_now() - node->warned < warning_period))
        return;
    node->warned = adit_now();
    if (info->behind)
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the node is not synced: it is at height %" PRIu32 " of %" PRIu32
                      ", and a block found before it catches up is worthless",
                      info->height, info->best);
    else
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the node has no peers, so it may not be synced and its blocks reach nobody; "
                      "check its network");
}

/* Mining does not depend on /info, so a proxy may hide it. */
static void on_info(adit_node *base, const adit_http_reply *reply)
{
    ergo_node *node = (ergo_node *)base;
    adit_ergo_info info;
    adit_error err;
    if (adit_ergo_read_info(&info, reply, &err)) {
        if (!node->introduced && *info.version)
            adit_node_say(base, ADIT_LOG_INFO, "Ergo node %s on %s; rewards go to its own key",
                          info.version, *info.network ? info.network : "an unknown network");
        node->introduced = true;
        warn_if_unfit(node, &info);
    } else {
        adit_node_say(base, ADIT_LOG_DEBUG, "cannot tell whether it is synced: %s", err.message);
    }
    const bool watch = base->unfit || reply->status == 0;
    base->lanes[INFO].due = adit_now() + (watch ? unfit_info_period : info_period);
}

static void on_verdict(adit_node *base, const adit_http_reply *reply)
{
    adit_node_note_answer(base, reply->sent, reply->status ? reply->seconds : 0,
                          &base->lanes[CANDIDATES]);
    if (!reply->sent) {
        base->lanes[SOLUTIONS].due = adit_now() + 1;
        return;
    }
    const adit_ergo_verdict answer = adit_ergo_read_verdict(reply, &base->complaint);
    base->doubted = answer.doubted;
    if (!answer.doubted)
        adit_node_settle(base, answer.verdict, base->complaint.message);
}

static bool is_alive(const ergo_node *node, const adit_job *job)
{
    return job->space == node->current->space ||
           (node->previous && job->space == node->previous->space &&
            job->height == node->current->height);
}

/* A nonce that fits neither of the node's candidates makes it discard both, for every rig that it
 * serves. So nonces go one at a time, each against a candidate seen since the last answer. */
static void post_next_win(ergo_node *node)
{
    adit_node *base = &node->base;
    const adit_node_lane *candidates = &base->lanes[CANDIDATES];
    const bool fresh = candidates->troubled_since == 0 && candidates->vouched >= base->last_answer;
    if (base->doubted && fresh) {
        const bool moved = base->wins[0].solution.job->height != node->current->height;
        adit_node_settle(base, moved ? ADIT_STALE : ADIT_REJECTED, base->complaint.message);
    }
    while (adit_node_win_waits(base) && !is_alive(node, base->wins[0].solution.job))
        adit_node_settle(base, ADIT_STALE, "the node had moved on to another block");
    if (!fresh || !adit_node_win_waits(base) || !adit_node_lane_ready(&base->lanes[SOLUTIONS]))
        return;
    char json[32];
    snprintf(json, sizeof json, "{\"n\":\"%016" PRIx64 "\"}", base->wins[0].solution.nonce);
    base->sending = true;
    adit_node_lane_ask(
        &base->lanes[SOLUTIONS],
        (adit_http_request){.path = "/mining/solution", .json = json, .only_once = true},
        on_verdict);
}

static void step(adit_node *base)
{
    ergo_node *node = (ergo_node *)base;
    adit_node_offer(base, node->current);
    post_next_win(node);
    if (adit_node_lane_ready(&base->lanes[CANDIDATES]))
        adit_node_lane_ask(&base->lanes[CANDIDATES],
                           (adit_http_request){.path = "/mining/candidate"}, on_candidate);
    if (adit_node_lane_ready(&base->lanes[INFO]))
        adit_node_lane_ask(&base->lanes[INFO], (adit_http_request){.path = "/info"}, on_info);
}

static void close_node(adit_source *source)
{
    ergo_node *node = (ergo_node *)source;
    adit_node_finish(&node->base);
    adit_job_release(node->current);
    adit_job_release(node->previous);
    free(node);
}

adit_source *adit_ergo_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                 adit_error *err)
{
    static const adit_source_ops ops = {
        .submit = adit_node_submit, .status = adit_node_status, .close = close_node};
    ergo_node *node = adit_alloc(sizeof *node, err);
    if (!node)
        return NULL;
    if (adit_node_start(&node->base, &ops, step, host, endpoint, err) &&
        adit_node_open_http(&node->base, err))
        return &node->base.source;
    close_node(&node->base.source);
    return NULL;
}
