/* Several pools and nodes as one source. A backup is connected only while it may be needed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/random.h"
#include "source/endpoint.h"
#include "source/failover_policy.h"
#include "source/health.h"
#include "source/stratum/stratum.h"

/* Seconds. */
static const double review_period = 0.1;
static const double longest_step = 0.5; /* a process that stood still has seen nothing */
static const double linger = 2; /* for the last solutions of a source that is no longer wanted */
static const double reopen_pause = 30;
static const double first_retrial = 5, last_retrial = 300;

typedef struct failover failover;

typedef struct member {
    failover *owner;
    adit_endpoint endpoint;
    adit_source *source; /* NULL while closed */
    uint64_t opening;    /* which of the failover's made `source` */
    const adit_job *job; /* its latest */
    size_t pending;      /* solutions that await its verdict */
    double wanted_at, reopen_at;
    bool gave_up;
    double retrial; /* the pause before one that gave up is opened again; 0 for never */
    bool on_trial;  /* it gave up, has been opened again, and is forgiven if it gives work */
    adit_yield yield;
    adit_source_status idle; /* shown while closed, with the counts of earlier openings */
} member;

struct failover {
    adit_source source;
    adit_source_host host;
    struct event *review;
    size_t count, active, last_used; /* an index of `count` means none */
    uint64_t openings;
    double reviewed_at;
    double best_rate;
    bool working; /* the listener has a job */
    bool closing;
    member members[ADIT_MAX_ENDPOINTS];
    adit_standing standings[ADIT_MAX_ENDPOINTS];
};

static size_t index_of(const member *m)
{
    return (size_t)(m - m->owner->members);
}

/* NULL if the source that gave the job has been closed since. */
static member *giver(failover *f, const adit_job *job)
{
    for (member *m = f->members; m < f->members + f->count; m++)
        if (m->source && m->opening == job->giver)
            return m;
    return NULL;
}

static void publish(failover *f)
{
    const adit_job *job = f->active < f->count ? f->members[f->active].job : NULL;
    const bool news = job || f->working;
    f->working = job != NULL;
    if (news)
        f->host.listener.job(f->host.listener.context, job);
}

static adit_source_status account_of(const member *m)
{
    adit_source_status status = m->idle;
    if (!m->source)
        return status;
    m->source->ops->status(m->source, &status, 1);
    status.jobs += m->idle.jobs;
    status.reconnects += m->idle.reconnects;
    for (size_t fate = 0; fate < ADIT_BLOCK_FATES; fate++)
        status.blocks[fate] += m->idle.blocks[fate];
    status.last_job_ms = adit_max(status.last_job_ms, m->idle.last_job_ms);
    status.failing |= m->gave_up;
    if (m->gave_up)
        memcpy(status.state, m->idle.state, sizeof status.state);
    return status;
}

static adit_source_status status_of(const member *m)
{
    adit_source_status status = account_of(m);
    status.health = adit_judge_source(&m->yield, &status);
    return status;
}

static bool is_sound(const adit_source_status *status)
{
    return status->health.cause == ADIT_HEALTHY || status->health.cause == ADIT_CONNECTING;
}

static void look(member *m, double elapsed, bool hashing)
{
    const adit_source_status status = account_of(m);
    adit_yield_look(&m->yield,
                    &(adit_look){elapsed, &status, m->job, m->owner->best_rate, hashing});
}

static void observe(member *m, double now)
{
    const adit_source_status status = status_of(m);
    adit_standing_observe(&m->owner->standings[index_of(m)], m->job != NULL, !is_sound(&status),
                          now);
}

static void set_job(member *m, const adit_job *job)
{
    adit_job_hold(job);
    adit_job_release(m->job);
    m->job = job;
}

/* Returns whether the choice has changed. */
static bool choose(failover *f)
{
    const size_t before = f->active;
    f->active = adit_failover_choose(f->standings, f->count, before);
    if (f->active < f->count && f->active != f->last_used) {
        const adit_health left = status_of(&f->members[f->last_used]).health;
        const bool explained = (f->active > f->last_used && *left.words) ||
                               adit_cause_needs_a_share(left.cause) ||
                               left.cause == ADIT_STALE_WORK;
        adit_log_event(f->host.log,
                       f->active < f->last_used ? ADIT_EVENT_RETURN : ADIT_EVENT_FAILOVER,
                       ADIT_LOG_INFO, "%s %s%s%s",
                       f->active < f->last_used ? "switching back to" : "switching to",
                       f->members[f->active].idle.name, explained ? ", since " : "",
                       explained ? left.words : "");
        adit_yield_pardon(&f->members[f->last_used].yield);
        f->last_used = f->active;
    }
    return f->active != before;
}

/* Offers the blocks that wait for a lost node to the other nodes. Returns whether any waited. */
static bool pass_blocks_on(failover *f, member *m)
{
    const adit_source_status status = account_of(m);
    if (status.blocks_waiting == 0 || status.connected || !m->source->ops->pass_blocks)
        return false;
    for (member *other = f->members; other < f->members + f->count; other++) {
        if (other == m || !other->source || other->source->ops != m->source->ops)
            continue;
        const size_t passed = m->source->ops->pass_blocks(m->source, other->source);
        m->pending -= passed;
        other->pending += passed;
    }
    return true;
}

static bool pass_all_blocks_on(failover *f)
{
    bool stranded = false;
    for (size_t i = 0; i < f->count; i++)
        stranded |= pass_blocks_on(f, &f->members[i]);
    return stranded;
}

/* Work changes hands at once. Opening and closing wait for the review, outside any report. */
static void on_job(void *context, const adit_job *job)
{
    member *m = context;
    failover *f = m->owner;
    if (f->closing || !m->source)
        return;
    if (job)
        ((adit_job *)job)->giver = m->opening;
    if (job && m->on_trial) {
        m->gave_up = m->on_trial = false;
        m->retrial = 0;
        snprintf(m->idle.state, sizeof m->idle.state, "standby");
    }
    set_job(m, m->gave_up ? NULL : job);
    look(m, 0, false);
    observe(m, adit_now());
    if (choose(f) || f->active == index_of(m))
        publish(f);
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    member *m = context;
    const adit_listener *listener = &m->owner->host.listener;
    m->pending--;
    if (index_of(m) == m->owner->last_used)
        adit_yield_verdict(&m->yield, verdict, reason);
    if (verdict == ADIT_ACCEPTED)
        adit_standing_earned(&m->owner->standings[index_of(m)]);
    listener->verdict(listener->context, solution, verdict, reason, seconds);
}

/* ADIT_E_UNAVAILABLE means that its owner may mend the source while we run. */
static void on_fatal(void *context, const adit_error *err)
{
    member *m = context;
    failover *f = m->owner;
    const adit_tone tone = m->gave_up ? ADIT_LOG_DEBUG : ADIT_LOG_ERROR;
    m->gave_up = true;
    m->on_trial = false;
    m->retrial = err->code == ADIT_E_UNAVAILABLE
                     ? fmin(fmax(2 * m->retrial, first_retrial), last_retrial)
                     : 0;
    m->reopen_at = adit_now() + m->retrial;
    adit_text_clean(m->idle.state, sizeof m->idle.state, err->message);
    on_job(m, NULL);
    for (size_t i = 0; i < f->count; i++) {
        if (!f->members[i].gave_up) {
            adit_log_line(f->host.log, tone, "giving up on %s%s: %s", m->idle.name,
                          m->retrial > 0 ? " for now" : "", err->message);
            return;
        }
    }
    f->host.listener.fatal(f->host.listener.context, err);
}

static bool open_member(member *m, double now, adit_error *err)
{
    failover *f = m->owner;
    adit_source_host host = f->host;
    host.listener =
        (adit_listener){.context = m, .job = on_job, .verdict = on_verdict, .fatal = on_fatal};
    adit_source_opener *open = m->endpoint.url.protocol == ADIT_URL_STRATUM
                                   ? adit_stratum_open
                                   : m->endpoint.protocols->open_node;
    m->source = open(&host, &m->endpoint, err);
    m->idle.failing = !m->source;
    m->on_trial = m->gave_up && m->source;
    if (!m->on_trial)
        adit_text_clean(m->idle.state, sizeof m->idle.state, m->source ? "standby" : err->message);
    if (!m->source) {
        m->reopen_at = now + reopen_pause;
        return false;
    }
    m->opening = ++f->openings;
    adit_standing_opened(&f->standings[index_of(m)], now);
    return true;
}

static void close_member(member *m)
{
    const adit_source_status last = account_of(m);
    m->idle.jobs = last.jobs;
    m->idle.reconnects = last.reconnects;
    memcpy(m->idle.blocks, last.blocks, sizeof last.blocks);
    memcpy(m->idle.pays, last.pays, sizeof last.pays);
    m->idle.last_job_ms = last.last_job_ms;
    m->idle.failing = m->gave_up;
    adit_source *source = m->source;
    m->source = NULL;
    m->on_trial = false;
    source->ops->close(source);
    set_job(m, NULL);
    m->yield.unheard = true;
    adit_standing_closed(&m->owner->standings[index_of(m)]);
}

static void tend(member *m, bool wanted, double now)
{
    adit_error err;
    if (wanted)
        m->wanted_at = now;
    if (wanted && !m->source && now >= m->reopen_at && !open_member(m, now, &err))
        adit_log_line(m->owner->host.log, ADIT_LOG_WARNING, "%s: %s", m->idle.name, err.message);
    if (m->source && m->pending == 0 && now - m->wanted_at >= linger &&
        (m->gave_up || account_of(m).blocks_followed == 0))
        close_member(m);
}

static bool may_serve(const member *m)
{
    return !m->gave_up || m->on_trial || (m->retrial > 0 && !m->source);
}

static void judge_members(failover *f, double now)
{
    const adit_listener *listener = &f->host.listener;
    const double rate = listener->hashrate ? listener->hashrate(listener->context) : NAN;
    const double elapsed = fmin(now - f->reviewed_at, longest_step);
    f->reviewed_at = now;
    f->best_rate = fmax(f->best_rate, rate);
    for (member *m = f->members; m < f->members + f->count; m++) {
        look(m, elapsed, rate > 0);
        if (m->job && m->source->ops->ease && status_of(m).health.cause == ADIT_TOO_HARD)
            m->source->ops->ease(m->source, m->yield.share_time);
        observe(m, now);
    }
}

static void on_review(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    failover *f = context;
    const double now = adit_now();
    judge_members(f, now);
    if (choose(f))
        publish(f);
    const bool stranded = pass_all_blocks_on(f);
    const size_t wanted = adit_failover_wanted(f->standings, f->count, now);
    for (size_t i = 0; i < f->count; i++) {
        member *m = &f->members[i];
        const bool courier = stranded && m->endpoint.url.protocol != ADIT_URL_STRATUM;
        tend(m, (i < wanted || i == f->active || courier) && may_serve(m), now);
    }
}

static void submit(adit_source *source, const adit_solution *solution)
{
    failover *f = (failover *)source;
    member *m = giver(f, solution->job);
    if (!m) {
        f->host.listener.verdict(f->host.listener.context, solution, ADIT_STALE,
                                 "its source is no longer in use", 0);
        return;
    }
    pass_all_blocks_on(f); /* the older go first */
    m->pending++;
    m->source->ops->submit(m->source, solution);
}

static void exhausted(adit_source *source, const adit_job *job)
{
    const member *m = giver((failover *)source, job);
    if (m && m->source->ops->exhausted)
        m->source->ops->exhausted(m->source, job);
}

static size_t status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    const failover *f = (const failover *)source;
    const size_t count = (size_t)adit_min(f->count, room);
    for (size_t i = 0; i < count; i++) {
        adit_source_status *status = &statuses[i];
        *status = status_of(&f->members[i]);
        const bool first_to_answer = f->active == f->count && i == f->last_used && is_sound(status);
        status->active = i == f->active || (first_to_answer && status->connected);
        if (!status->active && is_sound(status) && f->members[i].job)
            snprintf(status->state, sizeof status->state, "%s",
                     i < f->active ? "back; waiting to see that it stays up" : "standby");
    }
    return count;
}

static void close_all(adit_source *source)
{
    failover *f = (failover *)source;
    f->closing = true;
    for (size_t i = 0; i < f->count; i++) {
        if (f->members[i].source)
            close_member(&f->members[i]);
    }
    if (f->review)
        event_free(f->review);
    free(f);
}

static bool set_up(failover *f, const adit_endpoint *endpoints, adit_error *err)
{
    for (size_t i = 0; i < f->count; i++) {
        member *m = &f->members[i];
        *m = (member){.owner = f, .endpoint = endpoints[i], .idle = {.state = "standby"}};
        m->yield = (adit_yield){.timeout = endpoints[i].timeout,
                                .block_time = endpoints[i].protocols->block_time};
        m->idle.tls = m->endpoint.url.tls;
        snprintf(m->idle.name, sizeof m->idle.name, "%s", m->endpoint.url.name);
        f->standings[i].return_after = endpoints[i].return_after;
    }
    const struct timeval period = adit_timeval(review_period);
    f->review = event_new(f->host.loop, -1, EV_PERSIST, on_review, f);
    if (!f->review || event_add(f->review, &period) != 0)
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for a timer");
    return open_member(&f->members[0], adit_now(), err);
}

adit_source *adit_failover_open(const adit_source_host *host, const adit_endpoint *endpoints,
                                size_t count, adit_error *err)
{
    static const adit_source_ops ops = {
        .submit = submit, .exhausted = exhausted, .status = status, .close = close_all};
    if (count == 0 || count > ADIT_MAX_ENDPOINTS) {
        adit_error_set(err, ADIT_E_INPUT, "give 1 to %d pools or nodes with -o",
                       ADIT_MAX_ENDPOINTS);
        return NULL;
    }
    failover *f = adit_alloc(sizeof *f, err);
    if (!f)
        return NULL;
    f->source.ops = &ops;
    f->host = *host;
    f->count = f->active = count;
    f->reviewed_at = adit_now();
    f->openings = adit_random() >> 1; /* so that it disowns the jobs of one that it replaces */
    if (set_up(f, endpoints, err))
        return &f->source;
    close_all(&f->source);
    return NULL;
}
