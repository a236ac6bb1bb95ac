/* Whom to trust. A server is trusted if a CA vouches for its certificate and name, or if its
 * certificate is the pinned one. There is no way to trust just any server. */
#ifndef ADIT_NET_TLS_H
#define ADIT_NET_TLS_H

#include <curl/curl.h>

#include "base/error.h"

typedef struct adit_tls adit_tls;

/* `fingerprint` is a certificate's SHA-256 in hex, colons allowed, and `ca_file` a PEM file. With
 * both NULL, the system's CAs decide. Files are read now, and never again. Fails with
 * ADIT_E_INPUT if either is unusable. */
adit_tls *adit_tls_open(const char *fingerprint, const char *ca_file, adit_error *err);

/* Returns `tls`, which then takes one more close. Both accept NULL. */
adit_tls *adit_tls_hold(adit_tls *tls);
void adit_tls_close(adit_tls *tls);

/* The handshakes of one transfer. */
typedef struct adit_tls_check {
    const adit_tls *tls;
    const char *host;
    bool begun;
    adit_error refusal; /* of the certificate, with the way out; else ADIT_E_NONE */
} adit_tls_check;

/* Makes `check`, which outlives them, the judge of `easy`'s handshakes. A refusal ends the
 * handshake, so that not a byte is sent. */
bool adit_tls_attach(adit_tls_check *check, CURL *easy, adit_error *err);

#endif
