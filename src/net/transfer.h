/* One libcurl handle, driven by the event loop. SIGPIPE must be ignored. */
#ifndef ADIT_NET_TRANSFER_H
#define ADIT_NET_TRANSFER_H

#include <curl/curl.h>

#include "base/error.h"

struct event;
struct event_base;

/* Called from the loop, once for each start. It may start again, or close the transfer. */
typedef void adit_transfer_done(void *context, CURLcode result);

typedef struct adit_transfer {
    CURL *easy; /* for the owner's options, and for what libcurl has to tell */

    /* Since the last start. */
    bool sent;      /* it has had a connection, so a request may have left */
    bool connected; /* and is not making another, as it does when a kept one dies */
    bool refused;   /* by an address before the last */

    /* The rest is private. */
    CURLM *multi;
    struct event_base *loop;
    struct event *timer, *nudge, *sockets[8];
    adit_transfer_done *done;
    void *context;
} adit_transfer;

/* The handle speaks HTTP/1.1, with or without TLS, and nothing else. It follows no redirect, and
 * takes neither a proxy nor a login from the environment. It keeps one connection between starts.
 */
adit_transfer *adit_transfer_open(struct event_base *loop, adit_transfer_done *done, void *context,
                                  adit_error *err);

/* Never waits, not even for a resolver that hangs, and `done` is not called. Accepts NULL. */
void adit_transfer_close(adit_transfer *transfer, bool may_be_resolving);

/* `path` is "" or begins with '/'. `host` is a name, or an address without brackets. */
bool adit_transfer_start(adit_transfer *transfer, bool tls, const char *host, uint16_t port,
                         const char *path, adit_error *err);

/* The errno of the last failure on a socket, or 0. */
int adit_transfer_errno(const adit_transfer *transfer);

#endif
