#include "net/server.h"

#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>

#include "os/clock.h"
#include "os/process.h"

enum {
    RESERVED_DESCRIPTORS = 256 /* for drivers, pools and nodes */
};

/* evhttp tells of a connection only once it has a whole request. So the server makes each
 * connection's bufferevent itself, and keeps a reference by which to watch it and to end it. */
typedef struct visitor {
    struct bufferevent *stream;
    double since;
} visitor;

struct adit_server {
    struct evhttp *http;
    struct evconnlistener *listener; /* `http` owns it */
    struct event *sweeper;
    adit_request_handler *handler;
    void *context;
    adit_server_limits limits;
    size_t count;
    visitor visitors[]; /* the longest silent first */
};

/* No request within the limits leaves this much unread. */
static size_t most_input(const adit_server *server)
{
    return 2 * ADIT_SERVER_HEAD_BYTES + server->limits.body_bytes;
}

/* Freeing a bufferevent clears its callbacks. */
static bool has_left(const visitor *v)
{
    bufferevent_event_cb on_event;
    bufferevent_getcb(v->stream, NULL, NULL, &on_event, NULL);
    return !on_event;
}

static void show_out(const visitor *v)
{
    if (!has_left(v))
        bufferevent_trigger_event(v->stream, BEV_EVENT_READING | BEV_EVENT_TIMEOUT, 0);
    bufferevent_decref(v->stream);
}

/* Lets go of the connections that have ended or overstayed, and of the oldest to make room. */
static void sweep(adit_server *server, size_t room)
{
    const double now = adit_now();
    size_t kept = 0;
    for (size_t i = 0; i < server->count; i++) {
        const visitor v = server->visitors[i];
        if (has_left(&v) || now - v.since > server->limits.seconds ||
            evbuffer_get_length(bufferevent_get_input(v.stream)) >= most_input(server))
            show_out(&v);
        else
            server->visitors[kept++] = v;
    }
    const size_t excess = kept + room - adit_min(kept + room, server->limits.connections);
    for (size_t i = 0; i < excess; i++)
        show_out(&server->visitors[i]);
    server->count = kept - excess;
    memmove(server->visitors, server->visitors + excess, server->count * sizeof(visitor));
}

static void on_sweeper(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    adit_server *server = context;
    sweep(server, 0);
    evconnlistener_enable(server->listener);
}

/* Without descriptors to spare, accept() would fail again at once: pause until the next sweep. */
static void on_accept_error(struct evconnlistener *listener, void *unused)
{
    (void)unused;
    evconnlistener_disable(listener);
}

/* libevent spins on an input that is full and that evhttp leaves unread. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context)
{
    const adit_server *server = context;
    if (change->n_added > 0 && evbuffer_get_length(input) >= most_input(server))
        event_active(server->sweeper, 0, 0);
}

static struct bufferevent *on_connection(struct event_base *loop, void *context)
{
    adit_server *server = context;
    sweep(server, 1);
    struct bufferevent *stream = bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE);
    if (stream) {
        /* evhttp goes on reading, without a bound, while it writes its answer. */
        bufferevent_setwatermark(stream, EV_READ, 0, most_input(server));
        evbuffer_add_cb(bufferevent_get_input(stream), on_input, server);
        bufferevent_incref(stream);
        server->visitors[server->count++] = (visitor){stream, adit_now()};
    }
    return stream;
}

static void on_close(struct evhttp_connection *connection, void *context)
{
    (void)connection;
    const adit_server *server = context;
    event_active(server->sweeper, 0, 0); /* EV_TIMEOUT would put its next turn off by a period */
}

static void renew(adit_server *server, struct bufferevent *stream)
{
    for (size_t i = 0; i < server->count; i++) {
        if (server->visitors[i].stream == stream) {
            memmove(&server->visitors[i], &server->visitors[i + 1],
                    (server->count - i - 1) * sizeof(visitor));
            server->visitors[server->count - 1] = (visitor){stream, adit_now()};
            return;
        }
    }
}

static void on_request(struct evhttp_request *request, void *context)
{
    adit_server *server = context;
    struct evhttp_connection *connection = evhttp_request_get_connection(request);
    evhttp_connection_set_closecb(connection, on_close, server);
    if (server->limits.keep_alive)
        renew(server, evhttp_connection_get_bufferevent(connection));
    else
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
    server->handler(request, server->context);
}

static bool start(adit_server *server, struct event_base *loop, evutil_socket_t listener)
{
    static const struct timeval period = {.tv_usec = 250000};
    server->http = evhttp_new(loop);
    struct evhttp_bound_socket *bound =
        server->http ? evhttp_accept_socket_with_handle(server->http, listener) : NULL;
    if (!bound) {
        evutil_closesocket(listener);
        return false;
    }
    server->listener = evhttp_bound_socket_get_listener(bound);
    evconnlistener_set_error_cb(server->listener, on_accept_error);
    evhttp_set_max_headers_size(server->http, ADIT_SERVER_HEAD_BYTES);
    evhttp_set_max_body_size(server->http, (ev_ssize_t)server->limits.body_bytes);
    evhttp_set_allowed_methods(server->http, UINT16_MAX); /* the handler words the refusal */
    evhttp_set_bevcb(server->http, on_connection, server);
    evhttp_set_gencb(server->http, on_request, server);
    server->sweeper = event_new(loop, -1, EV_PERSIST, on_sweeper, server);
    return server->sweeper && event_add(server->sweeper, &period) == 0;
}

adit_server *adit_server_open(struct event_base *loop, evutil_socket_t listener,
                              const adit_server_limits *limits, adit_request_handler *handler,
                              void *context, adit_error *err)
{
    adit_server *server = adit_alloc(sizeof *server + limits->connections * sizeof(visitor), err);
    if (!server) {
        evutil_closesocket(listener);
        return NULL;
    }
    const size_t descriptors = adit_descriptor_limit();
    const size_t spare = descriptors - adit_min(descriptors, RESERVED_DESCRIPTORS);
    server->limits = *limits;
    server->limits.connections = adit_min(limits->connections, adit_max(spare, descriptors / 8));
    server->handler = handler;
    server->context = context;
    if (start(server, loop, listener))
        return server;
    adit_server_close(server);
    adit_error_set(err, ADIT_E_SYSTEM, "cannot add a server to the event loop");
    return NULL;
}

void adit_server_close(adit_server *server)
{
    if (!server)
        return;
    sweep(server, server->limits.connections);
    if (server->http)
        evhttp_free(server->http);
    if (server->sweeper)
        event_free(server->sweeper);
    free(server);
}
