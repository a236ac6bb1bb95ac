/* The pools and nodes that the owner named. */
#ifndef ADIT_SOURCE_ENDPOINT_H
#define ADIT_SOURCE_ENDPOINT_H

#include "net/url.h"
#include "source/source.h"

enum {
    ADIT_MAX_ENDPOINTS = 16
};

/* Whether a Stratum pool's set_difficulty multiplies the target in its jobs. */
typedef enum adit_difficulty_mode {
    ADIT_DIFFICULTY_AUTO,
    ADIT_DIFFICULTY_MULTIPLY,
    ADIT_DIFFICULTY_IGNORE,
} adit_difficulty_mode;

typedef struct adit_endpoint adit_endpoint;

/* The pool or node behind one checked endpoint, which is copied. */
typedef adit_source *adit_source_opener(const adit_source_host *host, const adit_endpoint *endpoint,
                                        adit_error *err);

/* How one coin's work is fetched. */
typedef struct adit_protocols {
    adit_source_opener *open_node;
    const struct adit_pool_messages *pool; /* see stratum/message.h; NULL if it has no pools */
    double block_time;                     /* the mean, in seconds */
} adit_protocols;

/* One -o with its settings. What it points to outlives the source; strings not given are NULL. */
struct adit_endpoint {
    const adit_protocols *protocols;
    const adit_value *flags; /* the coin's own */
    adit_url url;
    const char *login; /* as it goes on the wire: read from its file, the worker's name appended */
    const char *password;
    const char *tls_fingerprint; /* the certificate's SHA-256 in hex, in place of a CA's word */
    const char *tls_ca;          /* a PEM file, in place of the system's CAs */
    adit_difficulty_mode difficulty_mode;
    bool no_extranonce_subscribe;
    bool allow_redirect;   /* follow client.reconnect to another host */
    bool no_address_check; /* never lets a secret key through */
    bool testnet;          /* a node on a test network may be mined for */
    bool login_is_a_pools; /* a pool in the same list has this login too, so it binds no node */
    double timeout;        /* seconds of silence after which it counts as lost; 0 for the default */
    double return_after;   /* seconds that it must stay healthy to be used again; 0 likewise */
};

/* One source over `count` >= 1 checked endpoints of one coin, in order of priority. The
 * array is copied. SIGPIPE must be ignored. */
adit_source *adit_failover_open(const adit_source_host *host, const adit_endpoint *endpoints,
                                size_t count, adit_error *err);

#endif
