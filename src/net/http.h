/* An HTTP client for one server, one request at a time, over a connection that it keeps open. It
 * follows no redirect and uses no proxy but its URL's. */
#ifndef ADIT_NET_HTTP_H
#define ADIT_NET_HTTP_H

#include "net/url.h"

struct event_base;

enum {
    ADIT_HTTP_MAX_HEADERS = 16 << 10 /* bytes */
};

typedef struct adit_http adit_http;

typedef struct adit_http_request {
    const char *path; /* from its '/' on; it follows the URL's own path */
    const char *json; /* the body of a POST, which is copied; NULL for a GET */
    size_t max_reply; /* bytes of body; a longer reply is refused as soon as that shows */
    double timeout;   /* seconds for the whole exchange; a look-up before it gets as many */

    /* The request must not reach the server twice. It goes on a new connection, since a kept one
     * may be closing, and then there is no telling whether it arrived. */
    bool only_once;
} adit_http_request;

typedef struct adit_http_reply {
    int status;         /* 0 if no whole reply came */
    adit_error failure; /* why not */
    bool sent;          /* false if the request cannot have reached the server */
    const char *body;   /* not terminated, and valid only during the callback */
    size_t length;
    double seconds;
    uint64_t date_ms; /* the server's clock, to the second; 0 if it does not tell */
} adit_http_reply;

/* Called from the loop. It may send again, but must not close the client. */
typedef void adit_http_done(void *context, const adit_http_reply *reply);

/* `url` outlives the client; `fingerprint` and `ca` are as adit_tls_open() takes them. Nothing
 * is contacted yet. */
adit_http *adit_http_open(struct event_base *loop, const adit_url *url, const char *fingerprint,
                          const char *ca, adit_error *err);

/* One more client of the same server, for requests side by side. It shares the CAs that `first` has
 * read, and either may be closed before the other. */
adit_http *adit_http_open_another(const adit_http *first, adit_error *err);

/* Abandons a request that is under way, without calling back. Accepts NULL. */
void adit_http_close(adit_http *http);

/* Only while no request is under way. `done` is called exactly once, and never from inside. */
void adit_http_send(adit_http *http, const adit_http_request *request, adit_http_done *done,
                    void *context);

/* Whether a status says that the server is busy or failing, rather than that the request is bad. */
bool adit_http_may_pass(int status);

/* Fails with what an unwelcome status means, coming from what should be a `coin`'s node. */
bool adit_http_refuse_status(int status, const char *coin, adit_error *err);

#endif
