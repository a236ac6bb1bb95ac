/* A toy node answers GET /work with {"height", "seed", "difficulty"}, and takes a win as
 * GET /solve/LOGIN/SEED/NONCE. */
#include "source/node.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "toy.h"

enum {
    WORK,
    SOLVE
};

typedef struct toy_node {
    adit_node base;
    adit_job *job;
    char path[200];
} toy_node;

static bool take_work(toy_node *node, const adit_http_reply *reply, adit_error *err)
{
    if (reply->status != 200)
        return reply->status ? adit_http_refuse_status(reply->status, "Toy", err)
                             : adit_fail(err, reply->failure.code, "%s", reply->failure.message);
    json_int_t height, seed, difficulty;
    json_t *json = json_loadb(reply->body, reply->length, 0, NULL);
    const int failure = json_unpack(json, "{sI sI sI}", "height", &height, "seed", &seed,
                                    "difficulty", &difficulty);
    json_decref(json);
    if (failure)
        return adit_fail(err, ADIT_E_PROTOCOL, "its work is not a toy's");
    if (!node->job || node->job->space != (uint64_t)seed) {
        adit_job_release(node->job);
        node->job =
            toy_algorithm.sample_job((uint64_t)height, (uint64_t)seed, (double)difficulty, err);
    }
    return node->job != NULL;
}

static void on_work(adit_node *base, const adit_http_reply *reply)
{
    adit_error err;
    if (take_work((toy_node *)base, reply, &err))
        adit_node_channel_well(&base->channels[WORK], 0.05);
    else
        adit_node_channel_trouble(&base->channels[WORK], &err);
}

static void on_solved(adit_node *base, const adit_http_reply *reply)
{
    adit_node_note_answer(base, reply->sent, reply->seconds, &base->channels[WORK]);
    adit_node_settle(base,
                     reply->status == 200   ? ADIT_ACCEPTED
                     : reply->status == 410 ? ADIT_STALE
                                            : ADIT_REJECTED,
                     "");
}

static void step(adit_node *base)
{
    toy_node *node = (toy_node *)base;
    adit_node_offer(base, node->job);
    if (adit_node_channel_ready(&base->channels[WORK]))
        adit_node_channel_ask(&base->channels[WORK], (adit_http_request){.path = "/work"}, on_work);
    if (base->win_count == 0 || base->sending)
        return;
    const adit_solution *win = &base->wins[0].solution;
    snprintf(node->path, sizeof node->path, "/solve/%s/%" PRIu64 "/%" PRIu64, base->endpoint.login,
             win->job->space, win->nonce);
    base->sending = true;
    adit_node_channel_ask(&base->channels[SOLVE], (adit_http_request){.path = node->path},
                          on_solved);
}

static void close_node(adit_source *source)
{
    toy_node *node = (toy_node *)source;
    adit_node_finish(&node->base);
    adit_job_release(node->job);
    free(node);
}

adit_source *toy_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                           adit_error *err)
{
    static const adit_source_ops ops = {
        .submit = adit_node_submit, .status = adit_node_status, .close = close_node};
    toy_node *node = adit_alloc(sizeof *node, err);
    if (!node)
        return NULL;
    if (adit_node_start(&node->base, &ops, step, host, endpoint, err) &&
        adit_node_open_http(&node->base, err))
        return &node->base.source;
    close_node(&node->base.source);
    return NULL;
}
