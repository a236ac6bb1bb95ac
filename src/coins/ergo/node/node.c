#include "coins/ergo/node/node.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/hex.h"
#include "coins/ergo/node/state.h"
#include "coins/ergo/search/autolykos.h"
#include "os/clock.h"

/* In seconds. */
static const double candidate_period = 0.1;
static const double longest_diagnosis = 2;
static const double stall = 0.5; /* of a request, after which a waiting win tries another */

static bool is_job_for(const adit_job *job, const adit_ergo_candidate *candidate)
{
    const adit_autolykos_work *work = job ? job->work : NULL;
    return work && memcmp(work->msg, candidate->msg, sizeof work->msg) == 0 &&
           work->height == candidate->height && job->first_nonce == candidate->first_nonce &&
           job->last_nonce == candidate->last_nonce &&
           adit_u256_compare(work->target, candidate->target) == 0;
}

/* A node that was out of sight may have been restarted, and then it has no earlier candidate. */
static bool adopt(adit_ergo_node *node, const adit_ergo_candidate *candidate, adit_error *err)
{
    adit_job *job = adit_autolykos_job(candidate->msg, candidate->height, candidate->target, err);
    if (!job)
        return false;
    adit_hex_encode(job->name, candidate->msg, 4);
    job->first_nonce = candidate->first_nonce;
    job->last_nonce = candidate->last_nonce;
    node->base.totals.solo = !candidate->is_a_pools;
    if (node->candidate.height != candidate->height)
        node->climbed = adit_now();
    const bool follows =
        !node->interrupted && !candidate->is_a_pools && node->candidate.height == candidate->height;
    adit_job_release(node->previous);
    node->previous = follows ? adit_job_hold(node->current) : NULL;
    adit_job_release(node->current);
    node->current = job;
    node->changed = adit_now();
    node->base.totals.work = job->space;
    node->base.found.tips++; /* a tip can be replaced at its own height */
    return true;
}

static bool read_candidate(adit_ergo_node *node, const adit_http_reply *reply, adit_error *err)
{
    adit_ergo_candidate candidate;
    if (!adit_ergo_read_candidate(&candidate, reply, err) ||
        !(is_job_for(node->current, &candidate) || adopt(node, &candidate, err)))
        return false;
    node->candidate = candidate;
    return true;
}

static void note_candidate(adit_ergo_node *node, double asked, bool knocked)
{
    adit_node_channel *channel = &node->base.channels[ADIT_ERGO_CANDIDATES];
    if (channel->complaint.at > 0)
        node->vetted = false;
    if (channel->complaint.at > 0 || node->interrupted)
        adit_ergo_survey_since(node, adit_now());
    if (!node->vetted && node->unvetted_since == 0)
        node->unvetted_since = adit_now();
    node->interrupted = node->undiagnosed = false;
    node->symptom = ADIT_ERGO_OTHER;
    adit_node_channel_well(channel, candidate_period);
    if (asked < node->base.last_answer)
        return;
    if (node->watched_since == 0)
        node->watched_since = adit_now();
    if (knocked)
        adit_ergo_post_win(node);
}

static void note_ailment(adit_ergo_node *node, adit_ergo_symptom symptom)
{
    if (symptom != node->symptom)
        node->ailing_since = adit_now();
    node->symptom = symptom;
    node->interrupted = node->undiagnosed = true;
    node->watched_since = node->unvetted_since = 0;
}

static void on_candidate(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    if (reply->status == 0 && node->survey.has_info) /* what comes back may be another node */
        node->vetted = false;
    if (read_candidate(node, reply, &node->ailment))
        note_candidate(node, base->channels[ADIT_ERGO_CANDIDATES].asked, node->knocking);
    else
        note_ailment(node, adit_ergo_symptom_of(reply));
}

static void on_second_try(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    adit_node_channel *first = &base->channels[ADIT_ERGO_CANDIDATES];
    adit_node_channel *second = &base->channels[ADIT_ERGO_SOLUTIONS];
    adit_error ignored;
    second->due = adit_now() + candidate_period;
    if (first->busy && reply->status == 200 && adit_node_channel_abandon(first) &&
        read_candidate(node, reply, &ignored))
        note_candidate(node, second->asked, true);
}

static void report_ailment(adit_ergo_node *node)
{
    const bool plain = node->symptom == ADIT_ERGO_OTHER;
    const bool surveyed = node->surveyed >= node->ailing_since;
    if (!plain && !surveyed && adit_now() - node->ailing_since < longest_diagnosis) {
        adit_ergo_survey_since(node, node->ailing_since);
        return;
    }
    const char *cause =
        !plain && surveyed ? adit_ergo_diagnose(node->symptom, &node->survey) : NULL;
    if (cause)
        adit_error_set(&node->ailment, ADIT_E_PROTOCOL, "%s", cause);
    node->undiagnosed = false;
    adit_node_channel_trouble(&node->base.channels[ADIT_ERGO_CANDIDATES], &node->ailment);
}

/* To knock is to ask on a new connection, as a win must go. That shows that one can be made, by a
 * request that may be dropped and repeated at will. */
static void ask(adit_node_channel *channel, bool knock,
                void (*done)(adit_node *, const adit_http_reply *))
{
    adit_node_channel_ask(
        channel, (adit_http_request){.path = "/mining/candidate", .only_once = knock}, done);
}

/* A win is posted as a candidate arrives, so while one waits there is no backing off. A connection
 * that hangs can take seconds to notice that the node is back; new ones are tried beside it. */
static void hurry(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    adit_node_channel *first = &base->channels[ADIT_ERGO_CANDIDATES];
    adit_node_channel *second = &base->channels[ADIT_ERGO_SOLUTIONS];
    const double now = adit_now();
    const bool news = !node->knocking && !node->interrupted;
    first->due = fmin(first->due, news ? now : first->asked + candidate_period);
    if (!first->busy || now - first->asked < stall)
        return;
    if (second->busy && now - second->asked >= stall)
        adit_node_channel_abandon(second);
    if (adit_node_channel_ready(second))
        ask(second, true, on_second_try);
}

static void step(adit_node *base)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    if (node->undiagnosed)
        report_ailment(node);
    if (node->vetted && node->current)
        adit_ergo_check_payee(node);
    if (base->given_up)
        return;
    adit_node_offer(base, node->vetted ? node->current : base->job);
    adit_ergo_submit_step(node);
    if (adit_node_win_waits(base))
        hurry(node);
    if (!node->undiagnosed && adit_node_channel_ready(&base->channels[ADIT_ERGO_CANDIDATES])) {
        node->knocking = adit_node_win_waits(base);
        ask(&base->channels[ADIT_ERGO_CANDIDATES], node->knocking, on_candidate);
    }
    adit_ergo_survey_step(node);
    adit_ergo_chain_step(node);
}

static size_t status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    const adit_ergo_node *node = (const adit_ergo_node *)source;
    const size_t count = adit_node_status(source, statuses, room);
    for (size_t i = 0; i < node->posted_count; i++) { /* those about to be announced */
        statuses->blocks[ADIT_BLOCK_FOUND] += node->posted[i].taken > 0;
        statuses->blocks_followed += node->posted[i].taken > 0;
    }
    return count;
}

static void close_node(adit_source *source)
{
    adit_ergo_node *node = (adit_ergo_node *)source;
    adit_ergo_keep_win(node);
    adit_ergo_chain_announce(node, true);
    adit_node_finish(&node->base);
    adit_job_release(node->current);
    adit_job_release(node->previous);
    free(node);
}

adit_source *adit_ergo_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                 adit_error *err)
{
    static const adit_source_ops ops = {.submit = adit_node_submit,
                                        .status = status,
                                        .close = close_node,
                                        .pass_blocks = adit_node_pass_blocks};
    adit_ergo_node *node = adit_alloc(sizeof *node, err);
    if (!node)
        return NULL;
    node->base.found.unit = "ERG";
    node->base.can_take = adit_ergo_can_take;
    node->has_owner = endpoint->login && adit_ergo_payee_read(&node->owner, endpoint->login);
    node->bound = node->has_owner && !endpoint->login_is_a_pools;
    if (adit_node_start(&node->base, &ops, step, host, endpoint, err) &&
        adit_node_open_http(&node->base, err))
        return &node->base.source;
    close_node(&node->base.source);
    return NULL;
}
