#include "source/node.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <event2/event.h>

#include "base/assert.h"
#include "base/text.h"
#include "os/clock.h"

enum {
    TICK_MICROSECONDS = 50000,
    SAME_CHAIN = 100,   /* blocks */
    LOSSES_TO_FAIL = 3, /* blocks in a row, rejected or unanswered */

    /* In seconds. */
    DEFAULT_TIMEOUT = 15,
    GRACE = 3,     /* trouble shorter than this is ridden out */
    DISTRUST = 300 /* after such a run */
};

static const double standstill = 0.5; /* seconds between ticks */

/* A request that was out while the process stood still, under Ctrl+Z say, may time out with its
 * answer unread. Its trouble counts only from this time. */
static double awake_since(adit_node *node)
{
    const double now = adit_now();
    if (node->ticked_at > 0 && now - node->ticked_at > standstill)
        node->woke_at = now;
    node->ticked_at = now;
    return node->woke_at;
}

double adit_node_period(const adit_node *node, double seconds)
{
    return fmin(seconds, node->timeout);
}

static bool is_lasting(const adit_node_channel *channel)
{
    const double grace = channel->vouched > 0 ? adit_node_period(channel->node, GRACE) : 0;
    return channel->troubled_since > 0 && adit_now() - channel->troubled_since >= grace;
}

/* The channel whose trouble has lost the node, or NULL. */
static const adit_node_channel *lost_channel(const adit_node *node)
{
    for (size_t i = 0; i < ADIT_NODE_MAX_CHANNELS; i++)
        if (is_lasting(&node->channels[i]))
            return &node->channels[i];
    return NULL;
}

static void complain(adit_node_channel *channel, const adit_error *trouble)
{
    if (!adit_complaint_is_due(&channel->complaint, trouble, GRACE, adit_now()))
        return;
    channel->trouble = channel->complaint.about;
    if (lost_channel(channel->node) == channel) /* or an earlier channel has said it */
        adit_node_say(channel->node, ADIT_LOG_WARNING, "%s", channel->trouble.message);
}

static adit_win take_oldest_win(adit_node *node)
{
    ADIT_ASSERT(node->win_count > 0);
    const adit_win win = node->wins[0];
    memmove(node->wins, node->wins + 1, --node->win_count * sizeof node->wins[0]);
    node->round_trip = 0;
    node->attempts = 0;
    node->sending = node->doubted = false;
    return win;
}

static void give_verdict(adit_node *node, adit_verdict verdict, const char *reason)
{
    const double seconds = node->round_trip;
    const adit_solution solution = take_oldest_win(node).solution;
    node->host.listener.verdict(node->host.listener.context, &solution, verdict, reason, seconds);
    adit_job_release(solution.job);
}

/* Settles the oldest win without waiting to learn more, and so without blaming the node. */
static void abandon_win(adit_node *node, const char *reason)
{
    if (node->doubted)
        give_verdict(node, ADIT_STALE, node->complaint.message);
    else
        give_verdict(node, adit_node_win_waits(node) ? ADIT_STALE : ADIT_UNANSWERED, reason);
}

void adit_node_step(adit_node *node)
{
    if (node->given_up)
        return;
    for (adit_node_channel *channel = node->channels;
         channel < node->channels + ADIT_NODE_MAX_CHANNELS; channel++)
        if (channel->complaint.at == 0 && is_lasting(channel))
            complain(channel, &channel->trouble); /* the grace can end between two replies */
    node->step(node);
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    awake_since(context);
    adit_node_step(context);
}

bool adit_node_start(adit_node *node, const adit_source_ops *ops, void (*step)(adit_node *),
                     const adit_source_host *host, const adit_endpoint *endpoint, adit_error *err)
{
    node->source.ops = ops;
    node->step = step;
    node->host = *host;
    node->endpoint = *endpoint;
    node->timeout = endpoint->timeout > 0 ? endpoint->timeout : DEFAULT_TIMEOUT;
    node->idle = "waiting for work";
    node->totals.solo = true;
    node->found.log = host->log;
    node->found.node = node->endpoint.url.name;
    for (size_t i = 0; i < ADIT_NODE_MAX_CHANNELS; i++)
        node->channels[i].node = node;
    node->ticker = event_new(host->loop, -1, EV_PERSIST, on_tick, node);
    if (!node->ticker || event_add(node->ticker, &(struct timeval){0, TICK_MICROSECONDS}) != 0)
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for a timer");
    event_active(node->ticker, EV_TIMEOUT, 0);
    return true;
}

bool adit_node_open_http(adit_node *node, adit_error *err)
{
    const adit_endpoint *endpoint = &node->endpoint;
    adit_http *first = adit_http_open(node->host.loop, &endpoint->url, endpoint->tls_fingerprint,
                                      endpoint->tls_ca, err);
    if (!(node->channels[0].http = first))
        return false;
    for (size_t i = 1; i < ADIT_NODE_MAX_CHANNELS; i++)
        if (!(node->channels[i].http = adit_http_open_another(first, err)))
            return false;
    return true;
}

static void settle_all(adit_node *node, const char *reason)
{
    while (node->win_count > 0)
        abandon_win(node, reason);
}

void adit_node_finish(adit_node *node)
{
    settle_all(node, "the connection to the node was closed first");
    for (size_t i = 0; i < ADIT_NODE_MAX_CHANNELS; i++)
        adit_http_close(node->channels[i].http);
    if (node->ticker)
        event_free(node->ticker);
    adit_job_release(node->job);
}

void adit_node_submit(adit_source *source, const adit_solution *solution)
{
    adit_node *node = (adit_node *)source;
    adit_solution block = *solution;
    block.is_block = node->totals.solo;
    if (node->given_up || node->win_count == ADIT_NODE_MAX_WINS) {
        const adit_listener *listener = &node->host.listener;
        listener->verdict(listener->context, &block, ADIT_STALE,
                          node->given_up ? "the node cannot be mined for"
                                         : "too many earlier blocks are waiting to be sent",
                          0);
        return;
    }
    adit_job_hold(solution->job);
    node->wins[node->win_count++] = (adit_win){block, adit_now()};
    event_active(node->ticker, EV_TIMEOUT, 0);
}

static bool can_pass_oldest(const adit_node *from, const adit_node *to)
{
    return from->win_count > 0 && !from->sending &&
           (from->attempts == 0 || from->repeats_are_safe) && to->win_count < ADIT_NODE_MAX_WINS &&
           to->can_take && to->can_take(to, &from->wins[0].solution);
}

/* A node that is far ahead is on another network. */
static bool is_overtaken(const adit_node *from, const adit_node *to)
{
    const uint64_t height = from->wins[0].solution.job->height;
    return !from->sending && to->job && to->job->height > height &&
           to->job->height - height < SAME_CHAIN;
}

size_t adit_node_pass_blocks(adit_source *source, adit_source *other)
{
    adit_node *from = (adit_node *)source, *to = (adit_node *)other;
    if (to->given_up || lost_channel(to))
        return 0;
    size_t passed = 0;
    for (; can_pass_oldest(from, to); passed++)
        to->wins[to->win_count++] = take_oldest_win(from);
    if (passed > 0)
        adit_node_say(from, ADIT_LOG_INFO, "the block that waited for it goes to %s",
                      to->endpoint.url.name);
    while (from->win_count > 0 && is_overtaken(from, to))
        abandon_win(from, "another node has moved on to a later block");
    return passed;
}

static bool is_losing_blocks(const adit_node *node)
{
    return node->losses_in_a_row >= LOSSES_TO_FAIL && adit_now() - node->last_loss < DISTRUST;
}

void adit_node_settle(adit_node *node, adit_verdict verdict, const char *reason)
{
    const bool was_losing = is_losing_blocks(node);
    if (verdict == ADIT_ACCEPTED) {
        node->losses_in_a_row = 0;
    } else if (verdict != ADIT_STALE) {
        node->losses_in_a_row++;
        node->last_loss = adit_now();
    }
    give_verdict(node, verdict, reason);
    if (is_losing_blocks(node) && !was_losing)
        adit_node_say(node, ADIT_LOG_WARNING,
                      "%u blocks in a row were rejected or went unanswered; any other -o is "
                      "preferred for %d minutes",
                      node->losses_in_a_row, DISTRUST / 60);
}

bool adit_node_win_waits(const adit_node *node)
{
    return node->win_count > 0 && !node->sending && node->attempts == 0;
}

void adit_node_note_answer(adit_node *node, bool sent, double round_trip, adit_node_channel *watch)
{
    ADIT_ASSERT(node->sending && node->win_count > 0);
    node->sending = false;
    node->attempts += sent;
    node->last_answer = adit_now();
    node->round_trip = round_trip;
    watch->due = 0;
}

size_t adit_node_status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    (void)room;
    const adit_node *node = (const adit_node *)source;
    const adit_node_channel *lost = lost_channel(node);
    const char *fault = lost                     ? lost->trouble.message
                        : is_losing_blocks(node) ? "loses block after block"
                                                 : node->unfit;
    *statuses = node->totals;
    snprintf(statuses->name, sizeof statuses->name, "%s", node->endpoint.url.name);
    statuses->tls = node->endpoint.url.tls;
    statuses->connected = node->answered && !lost;
    statuses->active = true;
    memcpy(statuses->blocks, node->found.totals, sizeof statuses->blocks);
    statuses->blocks_waiting = node->win_count;
    statuses->blocks_followed = node->found.count;
    statuses->failing = fault != NULL;
    adit_text_clean(statuses->state, sizeof statuses->state,
                    fault            ? fault
                    : node->job      ? "mining"
                    : node->answered ? node->idle
                                     : "connecting");
    return 1;
}

void adit_node_say(const adit_node *node, adit_tone tone, const char *format, ...)
{
    char text[1200];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    adit_log_line(node->host.log, tone, "%s: %s", node->endpoint.url.name, text);
}

void adit_node_offer(adit_node *node, const adit_job *job)
{
    if (lost_channel(node))
        job = NULL;
    if (job == node->job)
        return;
    adit_job_release(node->job);
    node->job = adit_job_hold(job);
    if (job) {
        node->totals.jobs++;
        node->totals.last_job_ms = adit_unix_ms();
    }
    node->host.listener.job(node->host.listener.context, job);
}

void adit_node_give_up(adit_node *node, const adit_error *err)
{
    node->given_up = true;
    node->unfit = "cannot be mined for";
    adit_node_offer(node, NULL);
    settle_all(node, "the node cannot be mined for");
    node->host.listener.fatal(node->host.listener.context, err);
}

bool adit_node_channel_ready(const adit_node_channel *channel)
{
    return !channel->busy && adit_now() >= channel->due;
}

void adit_node_channel_begin(adit_node_channel *channel)
{
    ADIT_ASSERT(!channel->busy);
    channel->busy = true;
    channel->asked = adit_now();
}

bool adit_node_channel_end(adit_node_channel *channel, bool answered, double seconds)
{
    ADIT_ASSERT(channel->busy);
    adit_node *node = channel->node;
    channel->busy = false;
    if (answered && !node->given_up) {
        if (!node->answered)
            adit_node_say(node, ADIT_LOG_INFO, "connected%s",
                          node->endpoint.url.tls ? " with TLS" : "");
        node->answered = true;
        node->totals.latency = seconds;
    }
    return !node->given_up;
}

static void on_reply(void *context, const adit_http_reply *reply)
{
    adit_node_channel *channel = context;
    if (!adit_node_channel_end(channel, reply->status != 0, reply->seconds))
        return;
    channel->done(channel->node, reply);
    adit_node_step(channel->node);
}

void adit_node_channel_ask(adit_node_channel *channel, adit_http_request request,
                           void (*done)(adit_node *node, const adit_http_reply *reply))
{
    request.timeout = fmax(request.timeout, channel->node->timeout);
    request.max_reply = request.max_reply ? request.max_reply : ADIT_NODE_MAX_REPLY;
    channel->done = done;
    adit_node_channel_begin(channel);
    adit_http_send(channel->http, &request, on_reply, channel);
}

bool adit_node_channel_abandon(adit_node_channel *channel)
{
    adit_error ignored;
    adit_http *fresh = adit_http_open_another(channel->http, &ignored);
    if (!fresh)
        return false;
    adit_http_close(channel->http);
    channel->http = fresh;
    channel->busy = false;
    return true;
}

void adit_node_channel_well(adit_node_channel *channel, double next_in)
{
    const bool was_lost = channel->complaint.at > 0;
    channel->troubled_since = channel->complaint.at = 0;
    channel->vouched = channel->asked;
    channel->due = adit_now() + next_in;
    if (was_lost && !lost_channel(channel->node)) {
        channel->node->totals.reconnects++;
        adit_node_say(channel->node, ADIT_LOG_INFO, "the node is well again");
    }
}

void adit_node_channel_trouble(adit_node_channel *channel, const adit_error *err)
{
    const double now = adit_now();
    if (channel->troubled_since == 0) /* from the asking, so that a time-out has had its grace */
        channel->troubled_since = fmax(channel->asked, awake_since(channel->node));
    channel->due = now + fmin(fmax((now - channel->troubled_since) / 5, 0.1), 1); /* backs off */
    if (!is_lasting(channel)) {
        adit_node_say(channel->node, ADIT_LOG_DEBUG, "%s", err->message);
        channel->trouble = *err;
    } else {
        complain(channel, err);
    }
}
