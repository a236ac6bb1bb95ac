/* The link to a node's own port. The node allows five connections, its owner's wallet among them,
 * so every channel shares one. A query is a chain of calls, each chosen from what is known so far.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>
#include <event2/event.h>

#include "coins/neptune/flags.h"
#include "coins/neptune/node/port_message.h"
#include "net/stream.h"
#include "os/clock.h"

#define WRONG_PORT                                                                                 \
    "check that this is the node's own port (its --rpc-port), not the one for JSON-RPC"

typedef struct port_link port_link;

typedef struct channel {
    port_link *owner;
    bool busy;
    adit_neptune_query query;
    adit_neptune_answer answer;
    double asked;
    struct event *ended; /* fires at the deadline, or when the answer is ready */
    bool ready;
    adit_port_method method; /* of the call under way */
    uint64_t call;           /* its id; 0 if there is none */
} channel;

struct port_link {
    adit_neptune_link link;
    struct event_base *loop;
    const adit_url *url;
    const char *cookie_file; /* the owner's, or NULL */
    channel channels[ADIT_NEPTUNE_CHANNELS];
    uint64_t calls, connections;

    adit_stream *stream;
    bool connected;
    char *frame; /* the reply that is arriving */
    size_t frame_length, frame_filled;

    /* Learnt anew on each connection, since a node that restarts has a new cookie. */
    char network[64];
    char hinted_file[4096];
    bool has_cookie;
    uint8_t cookie[ADIT_COOKIE_BYTES];
};

static void finish(channel *its, adit_rpc_outcome outcome)
{
    its->answer.outcome = outcome;
    its->call = 0;
    its->ready = true;
    event_active(its->ended, EV_TIMEOUT, 0);
}

static bool is_waiting(const channel *its)
{
    return its->busy && !its->ready;
}

static void disconnect(port_link *self)
{
    adit_stream_close(self->stream);
    free(self->frame);
    self->stream = NULL;
    self->connected = false;
    self->frame = NULL;
    self->network[0] = self->hinted_file[0] = '\0';
    self->has_cookie = false;
}

static void lose(port_link *self, const char *why)
{
    disconnect(self);
    for (channel *its = self->channels; its < self->channels + ADIT_NEPTUNE_CHANNELS; its++) {
        if (is_waiting(its)) {
            adit_error_set(&its->answer.err, ADIT_E_SYSTEM, "%s", why);
            finish(its, ADIT_RPC_NO_ANSWER);
        }
    }
}

static void call(channel *its, adit_port_method method)
{
    port_link *self = its->owner;
    its->method = method;
    its->call = ++self->calls;
    const adit_port_request request = {method, its->call, &its->query, self->network, self->cookie};
    if (adit_port_write(adit_stream_output(self->stream), &request))
        its->answer.sent |= method == ADIT_PORT_NEW_TIP;
    else
        lose(self, "there is no memory for a request");
}

static adit_port_method first_method(const channel *its)
{
    const adit_neptune_payee *payee = its->query.payee;
    switch (its->query.topic) {
    case ADIT_ASK_HEADER:
        return ADIT_PORT_HEADER;
    case ADIT_ASK_TEMPLATE:
        return payee->connection == its->owner->connections ? ADIT_PORT_PUZZLE
                                                            : ADIT_PORT_VALIDATE_ADDRESS;
    case ADIT_ASK_SUBMIT:
        return ADIT_PORT_NEW_TIP;
    default:
        return ADIT_PORT_BLOCK_DIGEST;
    }
}

/* The cookie goes only to a peer that has answered as a node does. */
static void advance(channel *its)
{
    port_link *self = its->owner;
    const char *file = self->cookie_file ? self->cookie_file : self->hinted_file;
    if (!*self->network || its->query.topic == ADIT_ASK_NETWORK)
        call(its, ADIT_PORT_NETWORK);
    else if (!*file)
        call(its, ADIT_PORT_COOKIE_HINT);
    else if (self->has_cookie || (self->has_cookie = adit_port_read_cookie(
                                      self->cookie, file, self->url->port, &its->answer.err)))
        call(its, first_method(its));
    else
        finish(its, ADIT_RPC_NO_ANSWER);
}

static void conclude(channel *its, bool ok)
{
    finish(its, ok ? ADIT_RPC_RESULT : ADIT_RPC_REFUSED);
}

static void take_network(channel *its, adit_json_span value)
{
    port_link *self = its->owner;
    const bool ok =
        adit_neptune_read_fact(&its->answer, ADIT_ASK_NETWORK, value, &adit_neptune_port_form);
    if (ok)
        snprintf(self->network, sizeof self->network, "%.*s", (int)value.length, value.text);
    if (ok && its->query.topic != ADIT_ASK_NETWORK)
        advance(its);
    else
        conclude(its, ok);
}

static void take_address(channel *its, adit_json_span value)
{
    adit_neptune_payee *payee = its->query.payee;
    if (adit_json_is(value, "null")) {
        adit_error_set(
            &its->answer.err, ADIT_E_PROTOCOL,
            "the node refuses the address; give -u one for the network that the node is on");
        finish(its, ADIT_RPC_INVALID_ADDRESS);
        return;
    }
    free(payee->parsed);
    payee->parsed =
        value.text && value.length <= ADIT_JSON_MAX_LOAD ? strndup(value.text, value.length) : NULL;
    payee->connection = payee->parsed ? its->owner->connections : 0;
    if (payee->parsed)
        advance(its);
    else
        conclude(its, adit_fail(&its->answer.err, ADIT_E_PROTOCOL,
                                "cannot read what the node makes of the address"));
}

/* The puzzle is a kilobyte, and tells whether the block has to be fetched again. */
static void take_puzzle(channel *its, adit_json_span value)
{
    adit_neptune_payee *payee = its->query.payee;
    if (*value.text == 'n') {
        conclude(its, true);
    } else if (its->method == ADIT_PORT_FULL_PUZZLE) {
        its->answer.template = adit_port_read_template(value, &its->answer.err);
        adit_neptune_template_set(&payee->latest, its->answer.template);
        conclude(its, payee->latest != NULL);
    } else if (adit_port_puzzle_is(value, payee->latest)) {
        its->answer.template = adit_neptune_template_hold(payee->latest);
        conclude(its, true);
    } else {
        call(its, ADIT_PORT_FULL_PUZZLE);
    }
}

static void take_result(channel *its, adit_json_span value)
{
    port_link *self = its->owner;
    adit_neptune_answer *answer = &its->answer;
    switch (its->method) {
    case ADIT_PORT_NETWORK:
        take_network(its, adit_json_whole(value));
        break;
    case ADIT_PORT_COOKIE_HINT:
        if (adit_port_read_hint(self->hinted_file, sizeof self->hinted_file, value, &answer->err))
            advance(its);
        else
            conclude(its, false);
        break;
    case ADIT_PORT_VALIDATE_ADDRESS:
        take_address(its, adit_json_whole(value));
        break;
    case ADIT_PORT_PUZZLE:
    case ADIT_PORT_FULL_PUZZLE:
        take_puzzle(its, value);
        break;
    case ADIT_PORT_NEW_TIP:
        adit_error_set(&answer->err, ADIT_E_PROTOCOL, "the node refuses the block");
        finish(its, adit_json_is(adit_json_whole(value), "true") ? ADIT_RPC_RESULT
                                                                 : ADIT_RPC_INVALID_BLOCK);
        break;
    default:
        conclude(its, adit_neptune_read_fact(answer, its->query.topic, adit_json_whole(value),
                                             &adit_neptune_port_form));
    }
}

/* A reply that nobody waits for has come after its deadline. */
static void take_reply(port_link *self, adit_json_span reply)
{
    uint64_t id = 0;
    if (!adit_port_read_id(&id, reply)) {
        lose(self, "its reply is not a Neptune node's; " WRONG_PORT);
        return;
    }
    for (channel *its = self->channels; its < self->channels + ADIT_NEPTUNE_CHANNELS; its++) {
        if (its->call != id || !is_waiting(its))
            continue;
        adit_json_span value;
        const adit_port_result result =
            adit_port_read_result(&value, its->method, reply, &its->answer.err);
        its->answer.reached = true;
        self->has_cookie &= result != ADIT_PORT_BAD_COOKIE;
        if (result == ADIT_PORT_OK)
            take_result(its, value);
        else /* no fault of the query's, and so no verdict on a block */
            finish(its, ADIT_RPC_NO_ANSWER);
        return;
    }
}

static bool begin_frame(port_link *self, struct evbuffer *input)
{
    uint8_t prefix[4];
    if (evbuffer_get_length(input) < sizeof prefix)
        return false;
    evbuffer_remove(input, prefix, sizeof prefix);
    self->frame_length = (size_t)adit_load_be(prefix, sizeof prefix);
    self->frame_filled = 0;
    if (self->frame_length > ADIT_NEPTUNE_MAX_BLOCK)
        lose(self, "its reply is longer than the limit of 32 MiB; " WRONG_PORT);
    else if (!(self->frame = malloc(self->frame_length + 1)))
        lose(self, "there is no memory for its reply");
    return self->frame != NULL;
}

static void on_input(void *context, struct evbuffer *input)
{
    port_link *self = context;
    while (self->stream && (self->frame || begin_frame(self, input))) {
        self->frame_filled += (size_t)evbuffer_remove(input, self->frame + self->frame_filled,
                                                      self->frame_length - self->frame_filled);
        if (self->frame_filled < self->frame_length)
            return;
        char *frame = self->frame;
        self->frame = NULL;
        take_reply(self, (adit_json_span){frame, self->frame_length});
        free(frame);
    }
}

static void on_closed(void *context, const adit_error *why)
{
    (void)why;
    port_link *self = context;
    if (!self->connected)
        lose(self, "cannot connect; check that the node is running on this machine, with this "
                   "--rpc-port");
    else if (*self->network)
        lose(self, "the node has closed the connection");
    else
        lose(self, "the node hangs up at once; it takes five connections, so close a neptune-cli "
                   "or dashboard, let rigs share `adit relay`, and " WRONG_PORT);
}

static void on_connected(void *context)
{
    port_link *self = context;
    self->connected = true;
    self->connections++;
    for (channel *its = self->channels; its < self->channels + ADIT_NEPTUNE_CHANNELS; its++)
        if (is_waiting(its))
            advance(its);
}

/* Hanging up makes the node drop its work for us, so not while it has a block to judge. */
static void time_out(channel *its)
{
    port_link *self = its->owner;
    const bool greeted = *self->network != '\0';
    adit_error_set(&its->answer.err, ADIT_E_SYSTEM, "no reply within %g s; %s", its->query.timeout,
                   greeted ? "if the node is only slow, raise --pool-timeout" : WRONG_PORT);
    its->answer.outcome = ADIT_RPC_NO_ANSWER;
    its->ready = true;
    if (!self->channels[ADIT_CHANNEL_BLOCKS].busy)
        lose(self, its->answer.err.message);
}

static void on_ended(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    channel *its = context;
    if (!its->ready)
        time_out(its);
    event_del(its->ended);
    adit_neptune_answer answer = its->answer;
    answer.seconds = adit_now() - its->asked;
    its->answer.template = NULL;
    its->busy = false;
    its->query.done(its->query.context, &answer);
    adit_neptune_template_release(answer.template);
}

static bool connect_port(port_link *self, double seconds, adit_error *err)
{
    const adit_peer peer = {.kind = "node", .host = self->url->host, .port = self->url->port};
    const adit_stream_listener listener = {on_connected, on_input, on_closed, .context = self};
    self->stream = adit_stream_open(self->loop, &peer, seconds, &listener, err);
    return self->stream != NULL;
}

static void ask(adit_neptune_link *link, const adit_neptune_query *query)
{
    port_link *self = (port_link *)link;
    channel *its = &self->channels[adit_neptune_channel_of(query->topic)];
    *its = (channel){
        .owner = self, .busy = true, .query = *query, .asked = adit_now(), .ended = its->ended};
    const struct timeval timeout = adit_timeval(query->timeout);
    event_add(its->ended, &timeout);
    if (self->connected)
        advance(its);
    else if (!self->stream && !connect_port(self, query->timeout, &its->answer.err))
        finish(its, ADIT_RPC_NO_ANSWER);
}

static void close_link(adit_neptune_link *link)
{
    port_link *self = (port_link *)link;
    disconnect(self);
    for (channel *its = self->channels; its < self->channels + ADIT_NEPTUNE_CHANNELS; its++) {
        adit_neptune_template_release(its->answer.template);
        if (its->ended)
            event_free(its->ended);
    }
    free(self);
}

adit_neptune_link *adit_neptune_port_link_open(struct event_base *loop,
                                               const adit_endpoint *endpoint, adit_error *err)
{
    port_link *self = adit_alloc(sizeof *self, err);
    if (!self)
        return NULL;
    self->link = (adit_neptune_link){&adit_neptune_port_form, ask, close_link};
    self->loop = loop;
    self->url = &endpoint->url;
    self->cookie_file = adit_flag(endpoint->flags, ADIT_NEPTUNE_NODE_COOKIE).text;
    for (channel *its = self->channels; its < self->channels + ADIT_NEPTUNE_CHANNELS; its++) {
        if (!(its->ended = evtimer_new(loop, on_ended, its))) {
            close_link(&self->link);
            adit_error_set(err, ADIT_E_MEMORY, "there is no memory for a timer");
            return NULL;
        }
    }
    return &self->link;
}
