#include "net/url.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <event2/http.h>

#include "base/text.h"
#include "os/sockets.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static const struct {
    const char *name;
    adit_url_protocol protocol;
    bool tls;
} schemes[] = {
    {"stratum+tcp", ADIT_URL_STRATUM, false},
    {"stratum+ssl", ADIT_URL_STRATUM, true},
    {"stratum+tls", ADIT_URL_STRATUM, true},
    {"stratum+tcps", ADIT_URL_STRATUM, true},
    {"stratum1+tcp", ADIT_URL_STRATUM, false},
    {"stratum1+ssl", ADIT_URL_STRATUM, true},
    {"stratum2+tcp", ADIT_URL_STRATUM, false},
    {"stratum2+ssl", ADIT_URL_STRATUM, true},
    {"stratum", ADIT_URL_STRATUM, false},
    {"stratums", ADIT_URL_STRATUM, true},
    {"tcp", ADIT_URL_STRATUM, false},
    {"ssl", ADIT_URL_STRATUM, true},
    {"tls", ADIT_URL_STRATUM, true},
    {"http", ADIT_URL_HTTP, false},
    {"https", ADIT_URL_HTTP, true},
    {"daemon+http", ADIT_URL_HTTP, false},
    {"daemon+https", ADIT_URL_HTTP, true},
};

static bool made_of(const char *text, const char *alphabet)
{
    return *text && !text[strspn(text, alphabet)];
}

/* Labels of 1 to 63 characters. A dotted IPv4 address is one too. */
static bool is_name(const char *host)
{
    while (true) {
        const size_t label = strspn(host, LETTERS_AND_DIGITS "-_");
        if (label == 0 || label > 63)
            return false;
        host += label;
        if (!*host || strcmp(host, ".") == 0)
            return true;
        if (*host++ != '.')
            return false;
    }
}

/* With or without a zone, as in fe80::1%eth0. */
static bool is_ipv6(const char *host)
{
    char address[INET6_ADDRSTRLEN];
    const size_t length = strcspn(host, "%");
    if (length >= sizeof address || (host[length] && !is_name(host + length + 1)))
        return false;
    snprintf(address, sizeof address, "%.*s", (int)length, host);
    struct in6_addr parsed;
    return inet_pton(AF_INET6, address, &parsed) == 1;
}

bool adit_url_is_loopback(const adit_url *url)
{
    uint8_t v4[4];
    struct in6_addr v6;
    return strcmp(url->host, "localhost") == 0 ||
           (inet_pton(AF_INET, url->host, v4) == 1 && v4[0] == 127) ||
           (inet_pton(AF_INET6, url->host, &v6) == 1 &&
            memcmp(&v6, &in6addr_loopback, sizeof v6) == 0);
}

bool adit_url_set_peer(adit_url *url, const char *host, uint16_t port)
{
    const size_t length = strlen(host);
    const bool ipv6 = is_ipv6(host);
    if (length >= sizeof url->host || !(ipv6 || is_name(host)))
        return false;
    memmove(url->host, host, length + 1);
    for (char *c = url->host; *c && *c != '%'; c++)
        *c = (char)tolower((unsigned char)*c);
    url->port = port;
    snprintf(url->name, sizeof url->name, ipv6 ? "[%s]:%u" : "%s:%u", url->host, port);
    return true;
}

typedef const adit_url_scheme *const *own_schemes;

/* Adds to a failure the forms that a URL may take, and is false. */
static bool advise(own_schemes own, adit_error *err)
{
    adit_error_set(err, ADIT_E_INPUT,
                   "%s; write stratum+tcp://HOST:PORT or stratum+ssl://HOST:PORT for a pool, and "
                   "http://HOST:PORT",
                   err->message);
    for (; own && *own; own++)
        adit_error_set(err, ADIT_E_INPUT, "%s or %s://127.0.0.1:PORT", err->message, (*own)->name);
    return adit_fail(err, ADIT_E_INPUT, "%s for a node", err->message);
}

#define refuse(own, err, ...) (adit_error_set(err, ADIT_E_INPUT, __VA_ARGS__), advise(own, err))

static bool parse_scheme(adit_url *url, const char *scheme, own_schemes own, adit_error *err)
{
    for (own_schemes each = own; each && *each; each++) {
        if (strcasecmp(scheme, (*each)->name) == 0) {
            url->protocol = ADIT_URL_OWN;
            url->own = *each;
            return true;
        }
    }
    for (size_t i = 0; i < ADIT_COUNT(schemes); i++) {
        if (strcasecmp(scheme, schemes[i].name) == 0) {
            url->protocol = schemes[i].protocol;
            url->tls = schemes[i].tls;
            return true;
        }
    }
    if (strlen(scheme) > 24 || !made_of(scheme, LETTERS_AND_DIGITS "+-"))
        return refuse(own, err, "the URL begins with an unknown scheme");
    return refuse(own, err, "%s:// is an unknown scheme", scheme);
}

static bool parse_credentials(adit_url *url, const char *text, adit_error *err)
{
    if (url->protocol == ADIT_URL_STRATUM)
        return adit_fail(err, ADIT_E_INPUT,
                         "a pool's URL cannot hold a login; take out all up to the '@', and give "
                         "the login with -u and the password with -p");
    if (url->own)
        return adit_fail(err, ADIT_E_INPUT,
                         "a %s:// URL cannot hold a login; take out all up to the '@'",
                         url->own->name);
    if (strchr(text, '/'))
        return adit_fail(err, ADIT_E_INPUT,
                         "the URL has an '@' after a '/'; write a '/' in a password as %%2F, and "
                         "an '@' in a path as %%40");
    size_t length = 0, plain = 0;
    char *decoded = evhttp_uridecode(text, false, &length);
    if (!decoded)
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for the URL");
    while (plain < length && !iscntrl((unsigned char)decoded[plain]))
        plain++;
    const bool usable = plain == length && length <= sizeof url->credentials - 2;
    if (usable && length > 0)
        snprintf(url->credentials, sizeof url->credentials, "%s%s", decoded,
                 strchr(text, ':') ? "" : ":");
    free(decoded);
    return usable || adit_fail(err, ADIT_E_INPUT,
                               "the user and password in the URL must be at most %zu bytes, with "
                               "no control characters",
                               sizeof url->credentials - 2);
}

static bool parse_path(adit_url *url, const char *path, own_schemes own, adit_error *err)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    if (length == 0)
        return true;
    if (url->protocol == ADIT_URL_STRATUM)
        return refuse(
            own, err,
            "a pool's URL ends at its port (a login goes in -u, and a worker's name in -w)");
    if (url->own)
        return refuse(own, err, "a %s:// URL ends at its port", url->own->name);
    if (length >= sizeof url->path || !made_of(path, LETTERS_AND_DIGITS "/-._~%!$&'()*+,;=:"))
        return adit_fail(err, ADIT_E_INPUT,
                         "the URL's path must be at most %zu characters, with no spaces, '?' or "
                         "'#'; write other characters as %%XX",
                         sizeof url->path - 1);
    memcpy(url->path, path, length);
    return true;
}

/* Cuts "host", "host:port" or "[host]:port" in two. `*port` is NULL if there is none. */
static bool split_peer(char **host, char **port, adit_error *err)
{
    char *rest = *host;
    if (**host == '[') {
        rest = strchr(*host, ']');
        if (rest)
            *rest++ = '\0';
        if (!rest || !is_ipv6(++*host) || (*rest && *rest != ':'))
            return adit_fail(err, ADIT_E_INPUT,
                             "the URL's brackets must hold an IPv6 address, as in [::1]:3333");
    }
    *port = strchr(rest, ':');
    if (*port != strrchr(rest, ':'))
        return adit_fail(err, ADIT_E_INPUT,
                         "the URL has more than one ':' after its scheme; an IPv6 address goes in "
                         "brackets, as in [::1]:3333");
    if (*port)
        *(*port)++ = '\0';
    return true;
}

static bool parse_peer(adit_url *url, char *host, own_schemes own, adit_error *err)
{
    char *digits = NULL;
    if (!split_peer(&host, &digits, err))
        return false;
    unsigned long port = url->protocol == ADIT_URL_STRATUM ? 0
                         : url->own                        ? url->own->port
                         : url->tls                        ? 443
                                                           : 80;
    if (digits)
        port = made_of(digits, "0123456789") ? strtoul(digits, NULL, 10) : 0;
    if (!adit_url_set_peer(url, host, (uint16_t)port))
        return refuse(own, err, "the URL has no valid host name");
    if (port == 0 || port > UINT16_MAX)
        return adit_fail(err, ADIT_E_INPUT,
                         "the URL of %s needs a port from 1 to 65535 after the host, as in :3333",
                         url->host);
    return true;
}

/* Other miners take "#xnsub" to ask for nonce prefix changes, which adit does unasked. */
static bool drop_fragment(const adit_url *url, char *rest, adit_error *err)
{
    char *mark = strchr(rest, '#');
    if (!mark || url->protocol != ADIT_URL_STRATUM)
        return true;
    *mark++ = '\0';
    return strcasecmp(mark, "xnsub") == 0 || strcasecmp(mark, "xnsub/") == 0 ||
           adit_fail(err, ADIT_E_INPUT,
                     "a pool's URL may end in #xnsub, and in no other option; take out all from "
                     "the '#' on");
}

bool adit_url_parse(adit_url *url, const char *text, own_schemes own, adit_error *err)
{
    *url = (adit_url){.protocol = ADIT_URL_STRATUM};
    char copy[ADIT_URL_MAX + 1];
    const size_t length = strnlen(text, sizeof copy);
    if (length > ADIT_URL_MAX)
        return refuse(own, err, "the URL is over %d bytes long", ADIT_URL_MAX);
    char *rest = memcpy(copy, text, length + 1);
    adit_trim(rest);

    char *mark = strstr(rest, "://");
    if (mark) {
        *mark = '\0';
        if (!parse_scheme(url, rest, own, err))
            return false;
        rest = mark + 3;
    } else if (strstr(rest, ":/")) {
        return refuse(own, err, "the URL's scheme lacks a '/'");
    }
    if ((mark = strrchr(rest, '@'))) {
        *mark = '\0';
        if (!parse_credentials(url, rest, err))
            return false;
        rest = mark + 1;
    }
    if (!drop_fragment(url, rest, err))
        return false;
    if ((mark = strchr(rest, '/'))) {
        if (!parse_path(url, mark, own, err))
            return false;
        *mark = '\0';
    }
    return parse_peer(url, rest, own, err);
}
