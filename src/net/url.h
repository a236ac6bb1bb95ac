/* The address of a pool or node, as -o takes it. */
#ifndef ADIT_NET_URL_H
#define ADIT_NET_URL_H

#include "base/error.h"

enum {
    ADIT_URL_MAX = 8192, /* bytes of text */
    ADIT_HOST_SIZE = 254
};

typedef enum adit_url_protocol {
    ADIT_URL_STRATUM,
    ADIT_URL_HTTP,
    ADIT_URL_OWN, /* a protocol that one coin's nodes alone speak */
} adit_url_protocol;

/* The scheme of such a protocol. Its URLs have neither a login nor a path. */
typedef struct adit_url_scheme {
    const char *name;
    uint16_t port; /* unless another is given */
} adit_url_scheme;

typedef struct adit_url {
    adit_url_protocol protocol;
    const adit_url_scheme *own; /* NULL but for ADIT_URL_OWN */
    bool tls;
    char host[ADIT_HOST_SIZE];      /* a name in lower case, or an address without brackets */
    uint16_t port;                  /* HTTP's defaults to 80 or 443 */
    char name[ADIT_HOST_SIZE + 8];  /* "host:port" or "[::1]:port": all that may be shown */
    const struct adit_proxy *proxy; /* the way there, which outlives this; NULL for straight */

    /* HTTP only, and never shown. */
    char path[512];        /* "", or from its '/' on; no final '/', and safe in a request line */
    char credentials[512]; /* "", or "user:password" with its %XX escapes undone */
} adit_url;

/* `own` lists the coins' schemes up to a NULL, or is NULL. Fails with ADIT_E_INPUT, and with a
 * message that repeats neither credentials nor path. */
bool adit_url_parse(adit_url *url, const char *text, const adit_url_scheme *const *own,
                    adit_error *err);

bool adit_url_is_loopback(const adit_url *url);

/* Points a parsed URL elsewhere. Fails, changing nothing, if `host` is no name or address. */
bool adit_url_set_peer(adit_url *url, const char *host, uint16_t port);

#endif
