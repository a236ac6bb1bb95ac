/* libevent's HTTP server, held to limits that it cannot set by itself: on the number of
 * connections, and on the life of each. */
#ifndef ADIT_NET_SERVER_H
#define ADIT_NET_SERVER_H

#include <event2/http.h>

#include "base/error.h"

enum {
    ADIT_SERVER_HEAD_BYTES = 8192 /* the request line and the headers */
};

typedef struct adit_server_limits {
    size_t connections; /* one more closes the longest silent, so idlers cannot lock others out */
    double seconds;     /* from a connection's start, or from its last whole request */
    size_t body_bytes;
    bool keep_alive; /* otherwise a connection carries one request */
} adit_server_limits;

typedef struct adit_server adit_server;

/* Must answer: at once, or at the latest before the server is closed. */
typedef void adit_request_handler(struct evhttp_request *request, void *context);

/* Takes over a listening, non-blocking socket, even on failure. */
adit_server *adit_server_open(struct event_base *loop, evutil_socket_t listener,
                              const adit_server_limits *limits, adit_request_handler *handler,
                              void *context, adit_error *err);

/* Accepts NULL. */
void adit_server_close(adit_server *server);

#endif
