#include "source/endpoint.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "coins/ergo/address.h"
#include "coins/ergo/node/node.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/neptune/address.h"
#include "coins/neptune/node/node.h"
#include "net/tls.h"
#include "net/url.h"
#include "source/placeholder.h"
#include "source/stratum/stratum.h"

enum {
    MAX_POOL_TEXT = 4096, /* bytes of login, and of password; pools hang up on lines of 10 KB */
    SEED_WORDS = 12,
    LONGEST_SHOWN = 60 /* letters and digits in a row; an Ergo address is shown whole */
};

/* A wallet's recovery phrase: a dozen or more words of three to eight letters. */
static bool is_seed_phrase(const char *text)
{
    unsigned words = 0;
    while (*text && words < SEED_WORDS) {
        size_t letters = 0;
        while (isalpha((unsigned char)text[letters]))
            letters++;
        if (letters > 0)
            words = letters >= 3 && letters <= 8 ? words + 1 : 0;
        else if (!isspace((unsigned char)*text))
            words = 0;
        text += letters ? letters : 1;
    }
    return words == SEED_WORDS;
}

const char *adit_secret_refusal(const char *text)
{
#define REFUSAL(what)                                                                              \
    "holds " what ", which must stay secret; adit has not sent it anywhere. Mining needs only a "  \
    "receiving address. Remove the secret from your shell's history and your files"
    if (adit_neptune_holds_key(text))
        return REFUSAL("a Neptune spending or viewing key");
    return is_seed_phrase(text) ? REFUSAL("what looks like a wallet's seed phrase") : NULL;
}

static bool check_pool_text(const char *what, const char *text, adit_error *err)
{
    char clean[MAX_POOL_TEXT + 1];
    if (strlen(text) > MAX_POOL_TEXT)
        return adit_fail(err, ADIT_E_INPUT, "the %s is over %d bytes long; pools take no more",
                         what, MAX_POOL_TEXT);
    return strcmp(adit_text_clean(clean, sizeof clean, text), text) == 0 ||
           adit_fail(err, ADIT_E_INPUT,
                     "the %s holds a control character, or is not UTF-8; type it again", what);
}

/* Refuses a login for Ergo that could pay nobody. */
static bool check_payee(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
#define WAY_THROUGH ", or add --no-address-check if the login is right"
    if (endpoint->no_address_check)
        return true;
    const char *login = endpoint->login, *wallet = adit_login_past_prefix(login);
    const char *refusal = adit_placeholder_refusal(login);
    if (!refusal)
        refusal = adit_placeholder_refusal(wallet);
    if (refusal)
        return adit_fail(err, ADIT_E_INPUT, "the login %s" WAY_THROUGH, refusal);
    if (adit_neptune_address_network(wallet) && !adit_login_names_other_coin(login))
        return adit_fail(err, ADIT_E_INPUT,
                         "the login is a Neptune address, and %s mines Ergo; give it an Ergo "
                         "address with a -u of its own" WAY_THROUGH,
                         url->name);
    const adit_ergo_login kind = adit_ergo_login_judge(login, err);
    if (kind == ADIT_ERGO_TESTNET && url->protocol == ADIT_URL_STRATUM && !endpoint->testnet)
        return adit_fail(err, ADIT_E_INPUT,
                         "the login is a testnet address, which cannot receive real ERG; give one "
                         "that begins with 9, or add --testnet if %s is a test pool" WAY_THROUGH,
                         url->name);
    return kind != ADIT_ERGO_MISTYPED;
}

static bool check_pool_login(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
    const char *login = endpoint->login;
    if (!login || !*login)
        return adit_fail(err, ADIT_E_INPUT,
                         "the pool %s needs a login: give your Ergo address, or the name of your "
                         "account there, with -u",
                         url->name);
    return check_pool_text("login", login, err) &&
           (!endpoint->password || check_pool_text("password", endpoint->password, err)) &&
           check_payee(endpoint, url, err);
}

static bool is_loopback(const char *host)
{
    uint8_t v4[4];
    struct in6_addr v6;
    return strcmp(host, "localhost") == 0 || (inet_pton(AF_INET, host, v4) == 1 && v4[0] == 127) ||
           (inet_pton(AF_INET6, host, &v6) == 1 && memcmp(&v6, &in6addr_loopback, sizeof v6) == 0);
}

static bool check_own_port(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
    if (url->protocol != ADIT_URL_NEPTUNE)
        return true;
    if (endpoint->algorithm == &adit_autolykos2)
        return adit_fail(err, ADIT_E_INPUT,
                         "neptune://%s is a Neptune node; mine it with -a neptune, or give an Ergo "
                         "node as -o http://HOST:9053",
                         url->name);
    return is_loopback(url->host) ||
           adit_fail(err, ADIT_E_INPUT,
                     "neptune://%s is not on loopback, and that port's cookie, which can spend the "
                     "node's wallet, must not leave its machine; run `adit relay` beside the node, "
                     "and give this rig -o http://NODE:9790",
                     url->name);
}

static bool check_neptune(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
    if (url->protocol == ADIT_URL_STRATUM)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s: no pool protocol is public for Neptune's current rules; mine solo "
                         "against your own node, as in -o neptune://127.0.0.1:9799",
                         url->name);
    const char *login = endpoint->login;
    if (login && !endpoint->no_address_check &&
        adit_ergo_login_judge(login, err) != ADIT_ERGO_ACCOUNT)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s: the login is an Ergo address; give this node a Neptune address "
                         "(nolgam1...) with a -u of its own",
                         url->name);
    return adit_neptune_address_check(login, endpoint->no_address_check, err);
}

static bool check_tls(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
    if (!endpoint->tls_fingerprint && !endpoint->tls_ca)
        return true;
    if (!url->tls)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s has no TLS, so %s would protect nothing; use %s, or leave it out",
                         url->name, endpoint->tls_ca ? "--tls-ca" : "--tls-fingerprint",
                         url->protocol == ADIT_URL_HTTP ? "https://" : "stratum+ssl://");
    adit_tls *tls = adit_tls_open(endpoint->tls_fingerprint, endpoint->tls_ca, err);
    const bool usable = tls != NULL;
    adit_tls_close(tls);
    return usable;
}

/* A flag after the wrong -o would otherwise be lost without a word. */
static bool check_fit(const adit_endpoint *endpoint, const adit_url *url, adit_error *err)
{
    const char *const pool = url->protocol == ADIT_URL_STRATUM ? NULL : "a pool";
    const char *const neptune = endpoint->algorithm == &adit_autolykos2 ? "a Neptune node" : NULL;
    const char *const own_port = url->protocol == ADIT_URL_NEPTUNE ? NULL : "a neptune:// URL";
    const struct {
        bool given;
        const char *flag, *needs;
    } settings[] = {
        {endpoint->difficulty_mode != ADIT_DIFFICULTY_AUTO, "difficulty-mode", pool},
        {endpoint->no_extranonce_subscribe, "no-extranonce-subscribe", pool},
        {endpoint->allow_redirect, "allow-redirect", pool},
        {endpoint->restamp, "restamp", neptune},
        {endpoint->node_cookie != NULL, "node-cookie", own_port},
    };
    for (size_t i = 0; i < ADIT_COUNT(settings); i++)
        if (settings[i].given && settings[i].needs)
            return adit_fail(err, ADIT_E_INPUT,
                             "--%s is for %s, which %s is not; put it after the -o that it "
                             "describes, or leave it out",
                             settings[i].flag, settings[i].needs, url->name);
    return true;
}

bool adit_endpoint_check_connection(const adit_endpoint *endpoint, const adit_url *url,
                                    adit_error *err)
{
    return check_own_port(endpoint, url, err) && check_fit(endpoint, url, err) &&
           check_tls(endpoint, url, err);
}

bool adit_endpoint_check(const adit_endpoint *endpoint, adit_error *err)
{
    const char *refusal = endpoint->login ? adit_secret_refusal(endpoint->login) : NULL;
    if (refusal)
        return adit_fail(err, ADIT_E_INPUT, "the login %s", refusal);
    adit_url url;
    if (!adit_url_parse(&url, endpoint->url, err) ||
        !adit_endpoint_check_connection(endpoint, &url, err))
        return false;
    if (endpoint->algorithm != &adit_autolykos2)
        return check_neptune(endpoint, &url, err);
    if (url.protocol == ADIT_URL_STRATUM)
        return check_pool_login(endpoint, &url, err);
    return !endpoint->login || endpoint->login_is_a_pools || check_payee(endpoint, &url, err);
}

adit_source *adit_endpoint_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                adit_error *err)
{
    adit_url url;
    if (!adit_url_parse(&url, endpoint->url, err))
        return NULL;
    if (url.protocol == ADIT_URL_STRATUM)
        return adit_stratum_open(host, endpoint, err);
    if (endpoint->algorithm == &adit_autolykos2)
        return adit_ergo_node_open(host, endpoint, err);
    return adit_neptune_node_open(host, endpoint, err);
}

char *adit_login_shown(char *text, size_t size, const char *login)
{
    if (login && adit_secret_refusal(login))
        login = "(withheld: it looks like a secret key)";
    char shown[512] = "";
    size_t used = 0;
    for (const char *at = login ? login : ""; *at && used + LONGEST_SHOWN < sizeof shown;) {
        size_t run = 0;
        while (isalnum((unsigned char)at[run]))
            run++;
        run += run == 0;
        if (run <= LONGEST_SHOWN)
            snprintf(shown + used, sizeof shown - used, "%.*s", (int)run, at);
        else if (adit_neptune_address_network(at))
            snprintf(shown + used, sizeof shown - used, "%.16s...%.8s", at, at + run - 8);
        else /* it could be a key of some other kind */
            snprintf(shown + used, sizeof shown - used, "%.4s...%.4s", at, at + run - 4);
        used = strlen(shown);
        at += run;
    }
    return adit_text_clean(text, size, shown);
}
