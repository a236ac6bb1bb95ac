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

/* One -o with its settings. The strings outlive the source; those not given are NULL. */
typedef struct adit_endpoint {
    const adit_algorithm *algorithm;
    const char *url;
    const char *login; /* as it goes on the wire: read from its file, the worker's name appended */
    const char *password;
    const char *tls_fingerprint; /* the certificate's SHA-256 in hex, in place of a CA's word */
    const char *tls_ca;          /* a PEM file, in place of the system's CAs */
    adit_difficulty_mode difficulty_mode;
    bool no_extranonce_subscribe;
    bool allow_redirect;   /* follow client.reconnect to another host */
    bool no_address_check; /* never lets a secret key through */
    bool restamp;
    bool testnet;            /* a node on a test network may be mined for */
    bool login_is_a_pools;   /* a pool in the same list has this login too, so it binds no node */
    const char *node_cookie; /* the file, for a neptune:// node that does not say where it is */
    double timeout;      /* seconds of silence after which it counts as lost; 0 for the default */
    double return_after; /* seconds that it must stay healthy to be used again; 0 likewise */
} adit_endpoint;

/* Checks all that can be checked without connecting: the URL, its fit with the algorithm and
 * the settings, the login and TLS. Fails with ADIT_E_INPUT. */
bool adit_endpoint_check(const adit_endpoint *endpoint, adit_error *err);

/* The part of that which does not look at the login. */
bool adit_endpoint_check_connection(const adit_endpoint *endpoint, const adit_url *url,
                                    adit_error *err);

/* If `text` holds a key or a seed phrase, why it is refused, in words that follow its name: "holds
 * a ...". Otherwise NULL. */
const char *adit_secret_refusal(const char *text);

/* A login as it may be shown: a long address shortened, anything like a key withheld. */
char *adit_login_shown(char *text, size_t size, const char *login);

/* The pool or node behind one checked endpoint, which is copied. */
adit_source *adit_endpoint_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                adit_error *err);

/* One source over `count` >= 1 checked endpoints of one algorithm, in order of priority. The
 * array is copied. SIGPIPE must be ignored. */
adit_source *adit_failover_open(const adit_source_host *host, const adit_endpoint *endpoints,
                                size_t count, adit_error *err);

#endif
