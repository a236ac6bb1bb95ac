#include "net/tls.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/hex.h"
#include "os/authorities.h"
#include "os/files.h"
#include "os/host.h"

enum {
    DIGEST_SIZE = 32,
    MAX_CHAIN = 10
};

struct adit_tls {
    unsigned holders;
    X509_STORE *authorities; /* NULL if there is a pin */
    bool follows_system;     /* whose store may have more of them than it lists */
    uint8_t pin[DIGEST_SIZE];
};

/* Takes the digits alone, or a whole line from `openssl x509 -fingerprint -sha256`. */
static bool parse_fingerprint(uint8_t pin[DIGEST_SIZE], const char *text, adit_error *err)
{
    const char *label_end = strchr(text, '=');
    char digits[2 * DIGEST_SIZE + 2] = "";
    size_t used = 0;
    for (text = label_end ? label_end + 1 : text; *text && used + 1 < sizeof digits; text++) {
        if (!strchr(": \t\r\n", *text))
            digits[used++] = *text;
    }
    return adit_hex_decode(pin, DIGEST_SIZE, digits) ||
           adit_fail(err, ADIT_E_INPUT,
                     "--tls-fingerprint takes the SHA-256 of the server's certificate: 64 hex "
                     "digits, with or without colons");
}

static bool trust_file(X509_STORE *store, const char *path, adit_error *err)
{
    if (!adit_file_is_readable(path))
        return adit_fail(err, ADIT_E_INPUT, "--tls-ca: cannot read %s: %s", path, strerror(errno));
    if (!X509_STORE_load_locations(store, path, NULL))
        return adit_fail(err, ADIT_E_INPUT,
                         "--tls-ca: %s holds no PEM certificate; convert a DER file with "
                         "`openssl x509 -inform der`",
                         path);
    /* Whatever the owner put in the file is trusted, be it a root or not. */
    X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
    return true;
}

static void trust_stored(void *store, const uint8_t *der, size_t size)
{
    X509 *authority = d2i_X509(NULL, &der, (long)size);
    if (authority)
        X509_STORE_add_cert(store, authority);
    X509_free(authority);
}

/* OpenSSL knows only where the distribution that built it keeps its CAs, and a static build runs on
 * others too. */
static void trust_system(adit_tls *tls)
{
    X509_STORE *store = tls->authorities;
    X509_STORE_set_default_paths(store);
    if (getenv("SSL_CERT_FILE") || getenv("SSL_CERT_DIR") ||
        adit_file_is_readable(X509_get_default_cert_file()))
        return;
    tls->follows_system = true;
    adit_authorities_list(trust_stored, store);
    for (size_t i = 0; adit_host.authorities[i]; i++) {
        if (X509_STORE_load_locations(store, adit_host.authorities[i], NULL))
            return;
    }
}

static void fetch_root(X509_STORE *store, STACK_OF(X509) * sent)
{
    adit_certificate chain[MAX_CHAIN] = {0};
    size_t count = 0;
    for (int size; count < MAX_CHAIN && (int)count < sk_X509_num(sent) &&
                   (size = i2d_X509(sk_X509_value(sent, (int)count), &chain[count].der)) > 0;)
        chain[count++].size = (size_t)size;
    adit_authorities_fetch(chain, count, trust_stored, store);
    for (size_t i = 0; i < count; i++)
        OPENSSL_free(chain[i].der);
}

/* A context serves for one check. The second has the same demands, the host's name among them. */
static bool verify_again(X509_STORE_CTX *chain, X509_STORE *store)
{
    X509_STORE_CTX *again = X509_STORE_CTX_new();
    bool trusted = false;
    if (again &&
        X509_STORE_CTX_init(again, store, X509_STORE_CTX_get0_cert(chain),
                            X509_STORE_CTX_get0_untrusted(chain)) &&
        X509_VERIFY_PARAM_set1(X509_STORE_CTX_get0_param(again),
                               X509_STORE_CTX_get0_param(chain))) {
        trusted = X509_verify_cert(again) == 1;
        X509_STORE_CTX_set_error(chain, X509_STORE_CTX_get_error(again));
    }
    X509_STORE_CTX_free(again);
    return trusted;
}

static bool verify(X509_STORE_CTX *chain, const adit_tls *tls)
{
    if (X509_verify_cert(chain) == 1)
        return true;
    const int reason = X509_STORE_CTX_get_error(chain);
    if (!tls->follows_system || (reason != X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY &&
                                 reason != X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN))
        return false;
    fetch_root(tls->authorities, X509_STORE_CTX_get0_untrusted(chain));
    return verify_again(chain, tls->authorities);
}

static const char *way_out(int reason)
{
    switch (reason) {
    case X509_V_ERR_CERT_NOT_YET_VALID:
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return "check this machine's clock";
    case X509_V_ERR_HOSTNAME_MISMATCH:
    case X509_V_ERR_IP_ADDRESS_MISMATCH:
        return "use the name that the certificate was issued for";
    default:
        return "give its CA with --tls-ca FILE";
    }
}

/* Stands in for OpenSSL's whole check of the chain. libcurl's own pin is of the key alone. */
static int judge_certificate(X509_STORE_CTX *chain, void *context)
{
    adit_tls_check *check = context;
    const adit_tls *tls = check->tls;
    const bool pinned = !tls->authorities;
    uint8_t digest[DIGEST_SIZE];
    if (!X509_digest(X509_STORE_CTX_get0_cert(chain), EVP_sha256(), digest, NULL))
        return 0;
    if (pinned ? memcmp(digest, tls->pin, sizeof digest) == 0 : verify(chain, tls))
        return 1;

    char seen[2 * DIGEST_SIZE + 1];
    adit_hex_encode(seen, digest, sizeof digest);
    if (pinned) {
        X509_STORE_CTX_set_error(chain, X509_V_ERR_CERT_REJECTED);
        return adit_fail(&check->refusal, ADIT_E_PROTOCOL,
                         "the TLS certificate is not the pinned one; if its owner confirms the "
                         "change, use --tls-fingerprint %s",
                         seen);
    }
    const int reason = X509_STORE_CTX_get_error(chain);
    return adit_fail(&check->refusal, ADIT_E_PROTOCOL,
                     "the TLS certificate is not trusted (%s); %s or, if you know that it is the "
                     "right one, pin it with --tls-fingerprint %s",
                     X509_verify_cert_error_string(reason), way_out(reason), seen);
}

static bool configure(adit_tls *tls, const char *fingerprint, const char *ca_file, adit_error *err)
{
    if (fingerprint && ca_file)
        return adit_fail(err, ADIT_E_INPUT,
                         "--tls-fingerprint and --tls-ca each decide whom to trust; give one");
    if (fingerprint)
        return parse_fingerprint(tls->pin, fingerprint, err);
    if (!(tls->authorities = X509_STORE_new()))
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for the CAs");
    if (ca_file)
        return trust_file(tls->authorities, ca_file, err);
    trust_system(tls);
    return true;
}

adit_tls *adit_tls_open(const char *fingerprint, const char *ca_file, adit_error *err)
{
    adit_tls *tls = adit_alloc(sizeof *tls, err);
    if (adit_tls_hold(tls) && !configure(tls, fingerprint, ca_file, err)) {
        adit_tls_close(tls);
        tls = NULL;
    }
    ERR_clear_error(); /* or the next connection on this thread would take the blame */
    return tls;
}

adit_tls *adit_tls_hold(adit_tls *tls)
{
    if (tls)
        tls->holders++;
    return tls;
}

void adit_tls_close(adit_tls *tls)
{
    if (!tls || --tls->holders > 0)
        return;
    X509_STORE_free(tls->authorities);
    free(tls);
}

/* An address is matched against the certificate's addresses, and a name against its names. Neither
 * a zone nor a final dot is part of a certificate. */
static bool expect_host(X509_VERIFY_PARAM *expected, const char *host)
{
    char bare[256];
    size_t length = strcspn(host, "%");
    if (length > 0 && host[length - 1] == '.')
        length--;
    snprintf(bare, sizeof bare, "%.*s", (int)length, host);
    X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return X509_VERIFY_PARAM_set1_ip_asc(expected, bare) ||
           (length > 0 && X509_VERIFY_PARAM_set1_host(expected, bare, 0));
}

static CURLcode begin_handshake(CURL *easy, void *ssl_context, void *context)
{
    (void)easy;
    SSL_CTX *ssl = ssl_context;
    adit_tls_check *check = context;
    check->begun = true;
    SSL_CTX_set_verify(ssl, SSL_VERIFY_PEER, NULL); /* libcurl 8 would finish the handshake */
    SSL_CTX_set_cert_verify_callback(ssl, judge_certificate, check);
    SSL_CTX_set_keylog_callback(ssl, NULL); /* libcurl would write the keys to $SSLKEYLOGFILE */
    SSL_CTX_set_mode(ssl, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER); /* a stream's may, as it grows */
#ifdef SSL_OP_IGNORE_UNEXPECTED_EOF
    /* Few servers say goodbye, and both protocols notice a message that was cut short. */
    SSL_CTX_set_options(ssl, SSL_OP_IGNORE_UNEXPECTED_EOF);
#endif
    const bool ready = SSL_CTX_set1_verify_cert_store(ssl, check->tls->authorities) &&
                       expect_host(SSL_CTX_get0_param(ssl), check->host);
    ERR_clear_error();
    return ready ? CURLE_OK : CURLE_OUT_OF_MEMORY;
}

/* libcurl is left with no CAs, which it would read again for each connection, and with no session
 * to resume, which would skip the judge. It still demands the judge's consent. */
bool adit_tls_attach(adit_tls_check *check, CURL *easy, adit_error *err)
{
    if (curl_global_sslset(CURLSSLBACKEND_OPENSSL, NULL, NULL) != CURLSSLSET_OK ||
        curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, begin_handshake) ||
        curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, check) ||
        curl_easy_setopt(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2) ||
        curl_easy_setopt(easy, CURLOPT_CAINFO, NULL) ||
        curl_easy_setopt(easy, CURLOPT_CAPATH, NULL) ||
        curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L) ||
        curl_easy_setopt(easy, CURLOPT_SSL_SESSIONID_CACHE, 0L) ||
        curl_easy_setopt(easy, CURLOPT_SSL_ENABLE_ALPN, 0L))
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "this libcurl does not use OpenSSL; build adit with one that does");
    return true;
}
