/* A server to connect to. What this points to outlives whatever is given it. */
#ifndef ADIT_NET_PEER_H
#define ADIT_NET_PEER_H

#include "net/tls.h"

typedef struct adit_peer {
    const char *kind; /* for messages: "pool" or "node" */
    const char *host; /* a name, or an address without brackets */
    uint16_t port;
    const adit_tls *tls;            /* NULL for plain TCP */
    const struct adit_proxy *proxy; /* NULL for none */

    /* The address to begin with, modulo their number. Give the count of failures so far, and a
     * server that takes connections but is no good cannot hide the others behind the same name. */
    unsigned first;
} adit_peer;

#endif
