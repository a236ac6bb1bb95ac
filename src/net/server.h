/* libevent's HTTP server, held to limits that it cannot set by itself: on the number of
 * connections, and on the whole life of each. A connection carries one request. */
#ifndef ADIT_NET_SERVER_H
#define ADIT_NET_SERVER_H

#include <event2/http.h>

#include "base/error.h"

enum {
    ADIT_SERVER_CONNECTIONS = 64, /* one more closes the oldest, so idlers cannot lock others out */
    ADIT_SERVER_SECONDS = 5,
    ADIT_SERVER_HEAD_BYTES = 8192, /* the request line and the headers; no body is taken */
};

typedef struct adit_server adit_server;

/* Must answer before it returns. */
typedef void adit_request_handler(struct evhttp_request *request, void *context);

/* Takes over a listening, non-blocking socket, even on failure. */
adit_server *adit_server_open(struct event_base *loop, int listener, adit_request_handler *handler,
                              void *context, adit_error *err);

/* Accepts NULL. */
void adit_server_close(adit_server *server);

#endif
