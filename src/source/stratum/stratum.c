#include "source/stratum/stratum.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>
#include <event2/event.h>

#include "base/text.h"
#include "net/stream.h"
#include "os/clock.h"
#include "os/random.h"
#include "source/health.h"
#include "source/stratum/session.h"

enum {
    MAX_READ_A_TICK = 256 << 10 /* bytes; a flood waits in the network, and costs little */
};

/* Seconds. */
static const double tick_period = 0.1;
static const double connect_limit = 10;
static const double idle_limit = 5; /* without work, after which another pool should take over */
static const double settled_after = 10; /* a connection that lasted so long was no failure */
static const double login_pause = 12;   /* pools ban for 10 s after a refused login */
static const double longest_wait = 60;  /* that client.reconnect can ask for */
static const double last_batches = 0.2; /* for the devices to finish a range */

typedef struct pool {
    adit_source source;
    adit_source_host host;
    adit_url home, peer; /* they differ for one connection after a redirect */
    adit_tls *tls;
    struct event *timer; /* ticks while connected; otherwise it starts the next attempt */
    adit_stream *stream;
    bool connected;
    size_t read_this_tick;
    double clock_read, stood_still;

    unsigned failures; /* in a row */
    bool lost;         /* and no job since */
    double idle_since; /* 0 while there is work */
    adit_error trouble;
    adit_complaint complaint;
    uint64_t connections, jobs, last_job_ms;

    const adit_job *spent; /* the last job whose nonces ran out */
    double renew_at;       /* when to reconnect for another prefix, or 0 */
    bool renewing;         /* this connection was made for that */

    adit_stratum_session session;
} pool;

/* The time, less any in which the process stood still, under Ctrl+Z say, and could read nothing.
 * That shows as a gap in the ticks. */
static double clock_of(pool *p)
{
    const double now = adit_now();
    if (p->connected)
        p->stood_still += fmax(now - p->clock_read - 2 * tick_period, 0);
    p->clock_read = now;
    return now - p->stood_still;
}

double adit_stratum_back_off(unsigned failures, uint64_t chance)
{
    const double nominal =
        failures == 0 ? 0.02 : fmin(ldexp(0.125, (int)adit_min(failures, 8)), 15);
    return nominal * (0.8 + 0.4 * ldexp((double)chance, -64));
}

static void set_timer(pool *p, double seconds)
{
    const struct timeval wait = adit_timeval(seconds);
    evtimer_add(p->timer, &wait);
}

static bool is_news(pool *p, const adit_error *why, double now)
{
    p->trouble = *why;
    return adit_complaint_is_due(&p->complaint, why, 0, now);
}

static void report(pool *p, adit_tone tone, const adit_error *why, double wait, double now)
{
    if (!is_news(p, why, now))
        return;
    if (wait < 1)
        adit_log_line(p->host.log, tone, "%s: %s; reconnecting", p->peer.name, why->message);
    else
        adit_log_line(p->host.log, tone, "%s: %s; reconnecting in %.0f s", p->peer.name,
                      why->message, wait);
}

static double next_wait(pool *p, adit_stratum_step step, double now)
{
    const struct adit_stratum_connection *c = &p->session.connection;
    const bool worked = p->session.work.job && step != ADIT_STRATUM_REJECTING;
    if (worked && (c->earned || now - c->began >= settled_after))
        p->failures = 0;
    const double wait = adit_stratum_back_off(p->failures++, adit_random());
    if (step == ADIT_STRATUM_DENIED)
        return fmax(wait, login_pause);
    const double asked = step == ADIT_STRATUM_MOVE ? fmin(c->wait, longest_wait) : 0;
    return fmax(worked ? fmin(wait, 1) : wait, asked);
}

/* Every connection and every failed attempt ends here. */
static void reconnect(pool *p, const adit_url *to, double wait, bool hung_up)
{
    const double now = clock_of(p);
    p->peer = *to;
    p->renew_at = 0;
    if (p->idle_since == 0)
        p->idle_since = now;
    adit_stream_close(p->stream);
    p->stream = NULL;
    p->connected = false;
    adit_stratum_session_end(&p->session, hung_up, now);
    set_timer(p, wait);
}

static void drop(pool *p, adit_stratum_step step, const adit_error *why, bool hung_up)
{
    const double now = clock_of(p), wait = next_wait(p, step, now);
    const bool asked = step == ADIT_STRATUM_MOVE;
    p->lost |= !asked || p->failures > 3;
    p->renewing = false;
    report(p, asked ? ADIT_LOG_INFO : ADIT_LOG_WARNING, why, wait, now);
    reconnect(p, asked ? &p->session.connection.peer : &p->home, wait, hung_up);
}

static void on_job(void *context, const adit_job *job)
{
    pool *p = context;
    if (job) {
        p->lost = false;
        p->complaint.at = 0;
        p->last_job_ms = adit_unix_ms();
        p->jobs++;
    }
    if (job && !adit_stratum_same_search(job, p->spent)) {
        p->idle_since = p->renew_at = 0;
        p->renewing &= p->spent && job->first_nonce == p->spent->first_nonce;
    }
    p->host.listener.job(p->host.listener.context, job);
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    const adit_listener *listener = &((pool *)context)->host.listener;
    listener->verdict(listener->context, solution, verdict, reason, seconds);
}

static void on_input(void *context, struct evbuffer *input)
{
    pool *p = context;
    p->read_this_tick += evbuffer_get_length(input) - p->session.connection.scanned;
    if (p->read_this_tick >= MAX_READ_A_TICK)
        adit_stream_pause(p->stream, true);
    adit_error why;
    const adit_stratum_step step = adit_stratum_session_read(&p->session, input, clock_of(p), &why);
    if (step != ADIT_STRATUM_GO_ON)
        drop(p, step, &why, false);
}

static void on_closed(void *context, const adit_error *err)
{
    pool *p = context;
    adit_error why = *err;
    if (p->connected && !p->tls && !p->session.connection.subscribed && p->jobs == 0)
        adit_error_set(&why, err->code, "%s; if this is a TLS port, use stratum+ssl://",
                       err->message);
    drop(p, ADIT_STRATUM_BROKEN, &why, p->connected);
}

/* A resolver that is only slow would never get to answer if each look-up were given up. */
static void on_delayed(void *context, const adit_error *why)
{
    pool *p = context;
    p->lost = true;
    if (is_news(p, why, clock_of(p)))
        adit_log_line(p->host.log, ADIT_LOG_WARNING, "%s: %s; still waiting", p->peer.name,
                      why->message);
}

static void begin_tick(pool *p)
{
    p->read_this_tick = 0;
    adit_stream_pause(p->stream, false);
    set_timer(p, tick_period);
}

static void on_connected(void *context)
{
    pool *p = context;
    const double now = clock_of(p);
    p->connected = true;
    p->connections++;
    adit_stratum_session_begin(&p->session, &p->peer, adit_stream_output(p->stream), now);
    begin_tick(p);
}

static void connect_pool(pool *p)
{
    const adit_peer peer = {.kind = "pool",
                            .host = p->peer.host,
                            .port = p->peer.port,
                            .tls = p->tls,
                            .proxy = p->session.endpoint.url.proxy,
                            .first = p->failures > 0 ? p->failures - 1 : 0};
    const adit_stream_listener listener = {on_connected, on_input, on_closed, on_delayed, p};
    const double seconds = adit_stratum_patience(&p->session.endpoint, connect_limit);
    adit_error why;
    p->stream = adit_stream_open(p->host.loop, &peer, seconds, &listener, &why);
    if (!p->stream)
        drop(p, ADIT_STRATUM_BROKEN, &why, false);
}

/* The last shares of the old range get two seconds to be answered. */
static bool time_to_renew(const pool *p, double now)
{
    const bool waiting = adit_stratum_pending_oldest(&p->session.pending) != NULL;
    return p->renew_at > 0 && now >= p->renew_at + (waiting ? 2 : 0);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    pool *p = context;
    if (!p->stream) {
        connect_pool(p);
        return;
    }
    const double now = clock_of(p);
    adit_error why;
    const adit_stratum_step step = adit_stratum_session_tick(&p->session, now, &why);
    if (step != ADIT_STRATUM_GO_ON) {
        drop(p, step, &why, false);
    } else if (time_to_renew(p, now)) {
        p->renewing = true;
        reconnect(p, &p->peer, 0, false);
    } else {
        begin_tick(p);
    }
}

/* Most pools give each connection a prefix of its own. One that gave the same again is left alone
 * until it sends another job. */
static void exhausted(adit_source *source, const adit_job *job)
{
    pool *p = (pool *)source;
    if (!adit_stratum_same_search(job, p->session.work.job) || p->renew_at > 0)
        return;
    const double now = clock_of(p);
    if (p->idle_since == 0)
        p->idle_since = now;
    adit_job_hold(job);
    adit_job_release(p->spent);
    p->spent = job;
    if (!p->renewing)
        p->renew_at = fmax(now + last_batches, p->session.connection.began + 1);
    adit_log_line(p->host.log, ADIT_LOG_INFO, "%s: %s", p->peer.name,
                  p->renewing
                      ? "reconnecting gives the same nonce prefix, so waiting for the next job"
                      : "reconnecting for another nonce prefix");
}

static void submit(adit_source *source, const adit_solution *solution)
{
    adit_stratum_session_submit(&((pool *)source)->session, solution, clock_of((pool *)source));
}

static void ease(adit_source *source, double seconds)
{
    pool *p = (pool *)source;
    adit_stratum_session_ease(&p->session, seconds, clock_of(p));
}

static const char *state(const pool *p)
{
    if (p->session.work.job)
        return p->idle_since > 0 ? "out of nonces" : "mining";
    if (p->session.connection.logged_in)
        return "waiting for a job";
    return p->lost ? p->trouble.message : "connecting";
}

static size_t status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    (void)room;
    const pool *p = (const pool *)source;
    const adit_job *job = p->session.work.job;
    const double idle = adit_stall_limit(idle_limit, p->session.endpoint.timeout);
    *statuses = (adit_source_status){
        .tls = p->home.tls,
        .connected = p->session.connection.logged_in,
        .active = job != NULL,
        .solo = job && ((const adit_stratum_offer *)job->origin)->solo,
        .failing =
            p->lost || (p->idle_since > 0 && adit_now() - p->stood_still - p->idle_since >= idle),
        .latency = p->session.latency,
        .last_job_ms = p->last_job_ms,
        .jobs = p->jobs,
        .work = job ? job->space : 0,
        .reconnects = p->connections > 0 ? p->connections - 1 : 0,
    };
    snprintf(statuses->name, sizeof statuses->name, "%s", p->home.name);
    adit_text_clean(statuses->state, sizeof statuses->state, state(p));
    return 1;
}

static void close_pool(adit_source *source)
{
    pool *p = (pool *)source;
    adit_stratum_session_free(&p->session);
    adit_stream_close(p->stream);
    if (p->timer)
        event_free(p->timer);
    adit_tls_close(p->tls);
    adit_job_release(p->spent);
    free(p);
}

static bool set_up(pool *p, const adit_endpoint *endpoint, adit_error *err)
{
    adit_source_host inner = p->host;
    inner.listener = (adit_listener){.context = p, .job = on_job, .verdict = on_verdict};
    if (!adit_stratum_session_init(&p->session, &inner, endpoint, err))
        return false;
    p->home = endpoint->url;
    if (p->home.tls && !(p->tls = adit_tls_open(endpoint->tls_fingerprint, endpoint->tls_ca, err)))
        return false;
    p->timer = evtimer_new(p->host.loop, on_timer, p);
    return p->timer || adit_fail(err, ADIT_E_MEMORY, "there is no memory for a pool's timer");
}

adit_source *adit_stratum_open(const adit_source_host *host, const adit_endpoint *endpoint,
                               adit_error *err)
{
    static const adit_source_ops ops = {.submit = submit,
                                        .exhausted = exhausted,
                                        .status = status,
                                        .close = close_pool,
                                        .ease = ease};
    pool *p = adit_alloc(sizeof *p, err);
    if (!p)
        return NULL;
    p->source.ops = &ops;
    p->host = *host;
    if (!set_up(p, endpoint, err)) {
        close_pool(&p->source);
        return NULL;
    }
    p->peer = p->home;
    p->idle_since = clock_of(p);
    set_timer(p, 0);
    return &p->source;
}
