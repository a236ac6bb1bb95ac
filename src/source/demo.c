#include "source/demo.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <event2/event.h>

#include "os/clock.h"
#include "os/random.h"

/* Until the rate is known: hard enough that no rig floods the console. */
#define FIRST_DIFFICULTY 2e9

/* Seconds between shares. The first comes sooner, to show at once that all is well. */
#define FIRST_SHARE_SECONDS 0.15
#define SHARE_SECONDS 1.0

#define TOLERANCE 1.6 /* the factor by which the difficulty may be off before a new job */

typedef struct demo {
    adit_source source;
    adit_source_host host;
    const adit_algorithm *algorithm;
    uint64_t height, seed;
    struct event *timer;
    double difficulty; /* 0 before the first job */
    uint64_t jobs, last_job_ms;
    bool found;
} demo;

static void issue(demo *self, double difficulty)
{
    const adit_listener *listener = &self->host.listener;
    adit_error err;
    adit_job *job =
        self->algorithm->sample_job(self->height, self->seed + self->jobs, difficulty, &err);
    if (!job) {
        event_del(self->timer);
        listener->fatal(listener->context, &err);
        return;
    }
    snprintf(job->name, sizeof job->name, "demo-%" PRIu64, ++self->jobs);
    self->difficulty = difficulty;
    self->last_job_ms = adit_unix_ms();
    listener->job(listener->context, job);
    adit_job_release(job);
}

static void on_timer(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    demo *self = context;
    const adit_listener *listener = &self->host.listener;
    if (self->jobs == 0) {
        issue(self, FIRST_DIFFICULTY);
        return;
    }
    const double rate = listener->hashrate(listener->context);
    if (!(rate > 0))
        return;
    const double fitting = fmax(rate * (self->found ? SHARE_SECONDS : FIRST_SHARE_SECONDS), 2);
    if (fabs(log(fitting / self->difficulty)) > log(TOLERANCE))
        issue(self, fitting);
}

static void submit(adit_source *source, const adit_solution *solution)
{
    demo *self = (demo *)source;
    const adit_listener *listener = &self->host.listener;
    const bool valid = self->algorithm->judge(solution->job, solution->nonce) == ADIT_SOLUTION;
    self->found |= valid;
    listener->verdict(listener->context, solution, valid ? ADIT_ACCEPTED : ADIT_REJECTED,
                      valid ? "" : "it does not meet the target", 0);
}

static size_t status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    (void)room;
    const demo *self = (const demo *)source;
    statuses[0] = (adit_source_status){.name = "demo",
                                       .connected = true,
                                       .active = true,
                                       .state = "made-up work that earns nothing",
                                       .last_job_ms = self->last_job_ms,
                                       .jobs = self->jobs};
    return 1;
}

static void close_demo(adit_source *source)
{
    demo *self = (demo *)source;
    if (self->timer)
        event_free(self->timer);
    free(self);
}

adit_source *adit_demo_open(const adit_source_host *host, const adit_algorithm *algorithm,
                            uint64_t height, adit_error *err)
{
    static const adit_source_ops ops = {.submit = submit, .status = status, .close = close_demo};
    static const struct timeval period = {.tv_usec = 100000};

    demo *self = adit_alloc(sizeof *self, err);
    if (!self)
        return NULL;
    *self = (demo){.source.ops = &ops,
                   .host = *host,
                   .algorithm = algorithm,
                   .height = height ? height : algorithm->default_height,
                   .seed = adit_random(),
                   .timer = event_new(host->loop, -1, EV_PERSIST, on_timer, self)};
    if (self->timer && event_add(self->timer, &period) == 0)
        return &self->source;
    close_demo(&self->source);
    adit_error_set(err, ADIT_E_SYSTEM, "cannot add the demo to the event loop");
    return NULL;
}
