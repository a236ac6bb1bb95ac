/* Reads the difficulty and the reward from a node, which need not mine. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "coins/ergo/node/node.h"
#include "coins/ergo/node/reply.h"
#include "net/json_span.h"
#include "os/clock.h"

/* In seconds. */
static const double period = 60, retry_period = 5, timeout = 15, shelf_life = 600;

typedef struct watch {
    adit_network_watch base;
    adit_log *log;
    adit_url url;
    adit_http *http;
    struct event *timer;
    double difficulty; /* until the reward has come too */
    double learnt_at;
    bool complained;
    char path[40];
} watch;

static void rest(watch *self, double seconds)
{
    const struct timeval pause = adit_timeval(seconds);
    event_add(self->timer, &pause);
}

static void fail(watch *self, const char *why)
{
    if (!self->complained)
        adit_log_line(self->log, ADIT_LOG_WARNING, "%s: it cannot tell what mining earns: %s",
                      self->url.name, why);
    self->complained = true;
    if (adit_now() - self->learnt_at > shelf_life)
        self->base.terms = (adit_network_terms){0};
    rest(self, retry_period);
}

static void ask(watch *self, const char *path, adit_http_done *done)
{
    adit_http_send(
        self->http,
        &(adit_http_request){.path = path, .max_reply = ADIT_JSON_MAX_LOAD, .timeout = timeout},
        done, self);
}

static void on_reward(void *context, const adit_http_reply *reply)
{
    watch *self = context;
    const double reward = adit_ergo_read_reward(reply);
    if (reward <= 0) {
        fail(self, "it gives no reward; let /emission through to the node");
        return;
    }
    self->base.terms = (adit_network_terms){self->difficulty, reward};
    self->learnt_at = adit_now();
    self->complained = false;
    rest(self, period);
}

static void on_info(void *context, const adit_http_reply *reply)
{
    watch *self = context;
    adit_ergo_info info;
    adit_error err;
    if (!adit_ergo_read_info(&info, reply, &err)) {
        fail(self, err.message);
    } else if (strcmp(info.network, "mainnet") != 0) {
        fail(self, "it is not on mainnet; give --network-node one that is");
    } else if (info.behind || info.difficulty <= 0) {
        fail(self, "it is not synced");
    } else {
        self->difficulty = info.difficulty;
        snprintf(self->path, sizeof self->path, "/emission/at/%" PRIu32, info.height + 1);
        ask(self, self->path, on_reward);
    }
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    ask(context, "/info", on_info);
}

static void close_watch(adit_network_watch *base)
{
    watch *self = (watch *)base;
    adit_http_close(self->http);
    if (self->timer)
        event_free(self->timer);
    free(self);
}

adit_network_watch *adit_ergo_watch_network(struct event_base *loop, adit_log *log,
                                            const adit_url *node, adit_error *err)
{
    watch *self = adit_alloc(sizeof *self, err);
    if (!self)
        return NULL;
    *self = (watch){.base.close = close_watch,
                    .log = log,
                    .url = *node,
                    .timer = evtimer_new(loop, on_timer, self)};
    if (!self->timer)
        adit_error_set(err, ADIT_E_MEMORY, "there is no memory for a timer");
    else if ((self->http = adit_http_open(loop, &self->url, NULL, NULL, err)))
        rest(self, 0);
    if (self->http)
        return &self->base;
    close_watch(&self->base);
    return NULL;
}
