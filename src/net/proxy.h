/* A SOCKS5 or HTTP proxy, as --proxy takes it. It is handed the names of servers, to look up. */
#ifndef ADIT_NET_PROXY_H
#define ADIT_NET_PROXY_H

#include <curl/curl.h>

#include "net/url.h"

typedef struct adit_proxy {
    bool socks;
    adit_url url;
} adit_proxy;

/* Fails with ADIT_E_INPUT, and with a message that does not repeat the login. */
bool adit_proxy_parse(adit_proxy *proxy, const char *text, adit_error *err);

/* Sends all of a handle's connections through it, whatever the environment says. Fails for lack of
 * memory. */
bool adit_proxy_attach(const adit_proxy *proxy, CURL *easy);

/* Why there is no connection, when it failed before any word with the server. */
void adit_proxy_explain(const adit_proxy *proxy, CURL *easy, CURLcode result, adit_error *err);

#endif
