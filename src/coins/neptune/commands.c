/* `adit relay` and `adit submit`, which talk to a Neptune node and use no device. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include <event2/event.h>

#include "base/text.h"
#include "coins/endpoint.h"
#include "coins/neptune/coin.h"
#include "coins/neptune/flags.h"
#include "coins/neptune/node/resend.h"
#include "coins/neptune/relay/relay.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/textfile.h"

#define DEFAULT_PORT "9790"

enum {
    BLOCK_GRACE_SECONDS = 10
};

static bool choose_node(adit_endpoint *node, const adit_call *call, bool relaying, adit_error *err)
{
    const adit_coin *coin = &adit_neptune_coin;
    *node = call->server;
    if (!adit_coins_parse_url(&node->url, call->url ? call->url : coin->node_url, err))
        return false;
    if (call->url_count > 1 || node->url.protocol == ADIT_URL_STRATUM ||
        (relaying && !node->url.own))
        return adit_fail(
            err, ADIT_E_INPUT, "`adit %s` takes one -o, for a Neptune node's %s, as in -o %s",
            relaying ? "relay" : "submit", relaying ? "own port" : "port or relay", coin->node_url);
    return adit_endpoint_check_flags(node, coin, call->flags, err) &&
           adit_endpoint_check_connection(node, coin, err);
}

static struct event_base *open_loop(adit_error *err)
{
    adit_signals_ignore_pipes();
    struct event_base *loop = event_base_new();
    if (!loop)
        adit_error_set(err, ADIT_E_SYSTEM, "cannot start the event loop; is `ulimit -n` too low?");
    return loop;
}

/* A closed stream is freed only once the callbacks that it deferred have had their turn. */
static void close_loop(struct event_base *loop)
{
    if (!loop)
        return;
    event_base_loop(loop, EVLOOP_NONBLOCK);
    event_base_free(loop);
}

static void on_stop(evutil_socket_t number, short what, void *loop)
{
    (void)number, (void)what;
    event_base_loopbreak(loop);
}

/* The mirror's timer ends each turn of the loop, and a second signal breaks it. */
static void see_block_off(struct event_base *loop, const adit_relay *relay, adit_log *log)
{
    const double end = adit_now() + BLOCK_GRACE_SECONDS;
    if (adit_relay_has_block(relay))
        adit_log_line(log, ADIT_LOG_WARNING,
                      "a block is waiting for the node: offering it for up to %d s; signal again "
                      "to leave at once",
                      BLOCK_GRACE_SECONDS);
    while (adit_relay_has_block(relay) && adit_now() < end &&
           event_base_loop(loop, EVLOOP_ONCE) == 0 && !event_base_got_break(loop))
        continue;
}

static bool run_until_stopped(struct event_base *loop, const adit_relay *relay, adit_log *log,
                              adit_error *err)
{
    struct event *stops[] = {evsignal_new(loop, SIGINT, on_stop, loop),
                             evsignal_new(loop, SIGTERM, on_stop, loop)};
    const bool ok = stops[0] && stops[1] && event_add(stops[0], NULL) == 0 &&
                    event_add(stops[1], NULL) == 0 && event_base_dispatch(loop) >= 0;
    if (ok)
        see_block_off(loop, relay, log);
    for (size_t i = 0; i < ADIT_COUNT(stops); i++)
        if (stops[i])
            event_free(stops[i]);
    return ok || adit_fail(err, ADIT_E_SYSTEM, "the event loop failed");
}

bool adit_neptune_relay(const adit_call *call, adit_error *err)
{
    const char *listen = call->flags[ADIT_NEPTUNE_LISTEN].text;
    adit_relay_options options = {.listen = listen ? listen : DEFAULT_PORT,
                                  .login = call->flags[ADIT_NEPTUNE_LOGIN].text};
    char *from_file = NULL;
    if (!choose_node(&options.node, call, true, err))
        return false;
    if (options.login && *options.login == '@') {
        if (!(from_file = adit_textfile_read(options.login + 1, ADIT_MAX_VALUE, err)))
            return false;
        adit_trim(from_file);
        options.login = from_file;
    }
    adit_log *log = adit_log_open(&call->log, err);
    struct event_base *loop = log ? open_loop(err) : NULL;
    adit_relay *relay = loop ? adit_relay_open(loop, log, &options, err) : NULL;
    const bool ok = relay && run_until_stopped(loop, relay, log, err);
    adit_relay_close(relay);
    close_loop(loop);
    adit_log_close(log);
    free(from_file);
    return ok;
}

bool adit_neptune_submit(const adit_call *call, adit_error *err)
{
    adit_endpoint node;
    if (!call->operand)
        return adit_fail(
            err, ADIT_E_INPUT,
            "name the file that holds the block, as the log does: adit submit -o URL FILE");
    struct event_base *loop = choose_node(&node, call, false, err) ? open_loop(err) : NULL;
    const bool ok = loop && adit_neptune_resend(loop, &node, call->operand, err);
    close_loop(loop);
    if (ok)
        puts("The node has taken the block.");
    return ok;
}
