#include "coins/endpoint.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "net/tls.h"

enum {
    MAX_POOL_TEXT = 4096, /* bytes of login, and of password; pools hang up on lines of 10 KB */
    SEED_WORDS = 12,
    LONGEST_SHOWN = 60 /* letters and digits in a row; most addresses are shown whole */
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

bool adit_check_no_secret(const char *text, adit_error *err)
{
    const char *secret = NULL;
    for (const adit_coin *const *coin = adit_coins; *coin && !secret; coin++)
        secret = (*coin)->secret_in ? (*coin)->secret_in(text) : NULL;
    if (!secret && is_seed_phrase(text))
        secret = "what looks like a wallet's seed phrase";
    return !secret ||
           adit_fail(
               err, ADIT_E_INPUT,
               "holds %s, which must stay secret; adit has not sent it anywhere. Mining needs only "
               "a receiving address. Remove the secret from your shell's history and your files",
               secret);
}

const adit_coin *adit_other_coins_address(const char *login, const adit_endpoint *endpoint)
{
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        if (&(*coin)->protocols != endpoint->protocols && (*coin)->is_address(login))
            return *coin;
    return NULL;
}

bool adit_is_long_address(const char *text)
{
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        if ((*coin)->long_addresses && (*coin)->is_address(text))
            return true;
    return false;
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

static bool check_pool_login(const adit_coin *coin, const adit_endpoint *endpoint, adit_error *err)
{
    const char *login = endpoint->login;
    if (!coin->protocols.pool)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s: no pool protocol is public for %s's current rules; mine solo against "
                         "your own node, as in -o %s",
                         endpoint->url.name, coin->algorithm->coin, coin->node_url);
    if (!login || !*login)
        return adit_fail(err, ADIT_E_INPUT,
                         "the pool %s needs a login: give your %s address, or the name of your "
                         "account there, with -u",
                         endpoint->url.name, coin->algorithm->coin);
    return check_pool_text("login", login, err) &&
           (!endpoint->password || check_pool_text("password", endpoint->password, err));
}

static bool check_url(const adit_coin *coin, const adit_url *url, adit_error *err)
{
    const adit_coin *owner = adit_coin_of_url(url);
    if (owner && owner != coin)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s://%s is %s node; mine it with -a %s, or give %s node as -o %s",
                         url->own->name, url->name, owner->a_coin, owner->algorithm->name,
                         coin->a_coin, coin->node_url);
    return !coin->check_url || coin->check_url(url, err);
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
static bool refuse_flag(const char *flag, const char *needs, const adit_url *url, adit_error *err)
{
    return adit_fail(
        err, ADIT_E_INPUT,
        "--%s is for %s, which %s is not; put it after the -o that it describes, or leave it out",
        flag, needs, url->name);
}

static bool check_pool_flags(const adit_endpoint *endpoint, adit_error *err)
{
    const char *flag = endpoint->difficulty_mode != ADIT_DIFFICULTY_AUTO ? "difficulty-mode"
                       : endpoint->no_extranonce_subscribe               ? "no-extranonce-subscribe"
                       : endpoint->allow_redirect                        ? "allow-redirect"
                                                                         : NULL;
    return !flag || endpoint->url.protocol == ADIT_URL_STRATUM ||
           refuse_flag(flag, "a pool", &endpoint->url, err);
}

bool adit_endpoint_takes(const adit_endpoint *endpoint, const adit_coin *owner,
                         const adit_option *option)
{
    return option->own_scheme ? endpoint->url.own == owner->scheme
                              : endpoint->protocols == &owner->protocols;
}

bool adit_endpoint_check_flags(const adit_endpoint *endpoint, const adit_coin *owner,
                               const adit_value *flags, adit_error *err)
{
    for (size_t i = 0; flags && i < owner->option_count; i++) {
        const adit_option *option = &owner->options[i];
        const bool given = option->value ? flags[i].text != NULL : adit_value_is_on(&flags[i]);
        if (!given || adit_endpoint_takes(endpoint, owner, option))
            continue;
        char needs[100];
        if (option->own_scheme)
            snprintf(needs, sizeof needs, "a %s:// URL", owner->scheme->name);
        else
            snprintf(needs, sizeof needs, "%s node", owner->a_coin);
        return refuse_flag(option->name, needs, &endpoint->url, err);
    }
    return true;
}

bool adit_endpoint_check_connection(const adit_endpoint *endpoint, const adit_coin *coin,
                                    adit_error *err)
{
    return check_url(coin, &endpoint->url, err) && check_pool_flags(endpoint, err) &&
           check_tls(endpoint, &endpoint->url, err);
}

bool adit_endpoint_check(const adit_endpoint *endpoint, const adit_coin *coin, adit_error *err)
{
    if (endpoint->login && !adit_check_no_secret(endpoint->login, err))
        return adit_fail(err, ADIT_E_INPUT, "the login %s", err->message);
    return adit_endpoint_check_connection(endpoint, coin, err) &&
           (endpoint->url.protocol != ADIT_URL_STRATUM || check_pool_login(coin, endpoint, err)) &&
           coin->check_login(endpoint, err);
}

char *adit_login_shown(char *text, size_t size, const char *login)
{
    adit_error ignored;
    if (login && !adit_check_no_secret(login, &ignored))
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
        else if (adit_is_long_address(at))
            snprintf(shown + used, sizeof shown - used, "%.16s...%.8s", at, at + run - 8);
        else /* it could be a key of some other kind */
            snprintf(shown + used, sizeof shown - used, "%.4s...%.4s", at, at + run - 4);
        used = strlen(shown);
        at += run;
    }
    return adit_text_clean(text, size, shown);
}
