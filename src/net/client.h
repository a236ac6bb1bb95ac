/* Transfers to one server, one at a time: finds its addresses, tries them in turn, judges its
 * certificate, and puts into words what went wrong. net/stream.c and HTTP are built on it. */
#ifndef ADIT_NET_CLIENT_H
#define ADIT_NET_CLIENT_H

#include <curl/curl.h>

#include "net/peer.h"

struct event_base;

typedef struct adit_client adit_client;

typedef enum adit_client_stage {
    ADIT_CLIENT_LOOKING_UP, /* the resolver is slow; a later start takes up the same look-up */
    ADIT_CLIENT_UNCONNECTED,
    ADIT_CLIENT_CONNECTED,
} adit_client_stage;

typedef struct adit_client_end {
    CURLcode result;
    adit_client_stage stage;
    bool sent;  /* false if no request can have left */
    CURL *easy; /* only on success; it stays the client's, and is good until the next start */
    const char *detail; /* libcurl's own words */
    adit_error failure; /* set unless it succeeded */
} adit_client_end;

/* Both are called from the loop. */
typedef struct adit_client_owner {
    /* Sets all of the owner's options, before each transfer. Fails for lack of memory. */
    bool (*configure)(void *context, CURL *easy);
    /* Once for each start. It may start again, or close the client. */
    void (*done)(void *context, const adit_client_end *end);
    void *context;
} adit_client_owner;

/* Copies `peer` and `owner`. Nothing is contacted yet. */
adit_client *adit_client_open(struct event_base *loop, const adit_peer *peer,
                              const adit_client_owner *owner, adit_error *err);

/* Never waits, and `done` is not called. Accepts NULL. */
void adit_client_close(adit_client *client);

/* Allows `seconds` for a look-up, and as many for the transfer. The name is looked up for the first
 * transfer, in the background after a new connection, and after each failure, when another address
 * goes first. `path` must last until `done`.
 */
void adit_client_start(adit_client *client, const char *path, double seconds);

/* Why a call on the handle of a successful transfer has failed since. */
void adit_client_explain(const adit_client *client, CURLcode result, adit_error *err);

#endif
