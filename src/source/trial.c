#include "source/trial.h"

#include <event2/event.h>

#include "os/clock.h"

typedef struct trial {
    bool has_work;
    adit_error fatal;
} trial;

static void on_job(void *context, const adit_job *job)
{
    ((trial *)context)->has_work = job != NULL;
}

static void on_fatal(void *context, const adit_error *err)
{
    ((trial *)context)->fatal = *err;
}

/* Some pools send a job before they have judged the login. */
static bool await_work(const trial *t, struct event_base *loop, const adit_source *source,
                       double seconds, adit_error *err)
{
    const struct timeval step = adit_timeval(0.05);
    const double deadline = adit_now() + seconds;
    adit_source_status status;
    do {
        event_base_loopexit(loop, &step);
        event_base_dispatch(loop);
        source->ops->status(source, &status, 1);
        if (t->fatal.code != ADIT_E_NONE)
            return adit_fail(err, t->fatal.code, "%s", t->fatal.message);
        if (t->has_work && status.connected)
            return true;
    } while (!status.failing && adit_now() < deadline);
    return adit_fail(err, ADIT_E_UNAVAILABLE, "%s gave no work: %s", status.name, status.state);
}

bool adit_source_try(const adit_endpoint *endpoint, double seconds, adit_error *err)
{
    trial t = {0};
    const adit_source_host host = {.loop = event_base_new(),
                                   .listener = {.context = &t, .job = on_job, .fatal = on_fatal}};
    if (!host.loop)
        return adit_fail(err, ADIT_E_SYSTEM, "cannot start the event loop");
    adit_source *source = adit_failover_open(&host, endpoint, 1, err);
    const bool ok = source && await_work(&t, host.loop, source, seconds, err);
    if (source)
        source->ops->close(source);
    event_base_loop(host.loop, EVLOOP_NONBLOCK); /* lets a closed stream free itself */
    event_base_free(host.loop);
    return ok;
}
