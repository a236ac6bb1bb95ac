/* The address that a server listens on. Nothing here looks a name up. */
#ifndef ADIT_NET_BIND_H
#define ADIT_NET_BIND_H

#include <event2/util.h>

#include "base/error.h"
#include "os/sockets.h"

typedef union adit_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} adit_address;

/* PORT, for loopback, or HOST:PORT. `flag` names the setting in a failure, here and below. */
bool adit_address_parse(adit_address *address, const char *flag, const char *text, adit_error *err);

bool adit_address_is_loopback(const adit_address *address);

/* "127.0.0.1:4067" or "[::1]:4067". Returns `text`. */
char *adit_address_text(char *text, size_t size, const adit_address *address);

/* A listening, non-blocking socket, or -1. A port of 0 is replaced by the one that was bound. */
evutil_socket_t adit_address_listen(adit_address *address, const char *flag, adit_error *err);

#endif
