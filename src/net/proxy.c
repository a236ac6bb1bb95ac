#include "net/proxy.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    LOGIN_NEEDED = 407
};

static bool has_scheme(const char *text, const char *scheme)
{
    return strncasecmp(text, scheme, strlen(scheme)) == 0;
}

/* A proxy has no usual port, and the URL's parser would give it HTTP's. */
static bool ends_in_port(const char *text)
{
    const char *colon = strrchr(text, ':');
    return colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789/")];
}

bool adit_proxy_parse(adit_proxy *proxy, const char *text, adit_error *err)
{
    const char *mark = strstr(text, "://");
    proxy->socks = !mark || has_scheme(text, "socks5://") || has_scheme(text, "socks5h://");
    char as_http[ADIT_URL_MAX + 8];
    snprintf(as_http, sizeof as_http, "http://%s", mark ? mark + 3 : text);
    if ((proxy->socks || has_scheme(text, "http://")) && ends_in_port(as_http) &&
        adit_url_parse(&proxy->url, as_http, NULL, err) && !*proxy->url.path)
        return true;
    return adit_fail(err, ADIT_E_INPUT,
                     "takes socks5://HOST:PORT or http://HOST:PORT, with any USER:PASSWORD@ before "
                     "the host; write a '/' in those as %%2F");
}

/* libcurl undoes %XX escapes in both. */
static bool set_login(const char *credentials, CURL *easy)
{
    const int split = (int)strcspn(credentials, ":");
    char *user = curl_easy_escape(easy, split ? credentials : "", split);
    char *password = curl_easy_escape(easy, credentials + split + 1, 0);
    const bool ok = user && password && !curl_easy_setopt(easy, CURLOPT_PROXYUSERNAME, user) &&
                    !curl_easy_setopt(easy, CURLOPT_PROXYPASSWORD, password);
    curl_free(user);
    curl_free(password);
    return ok;
}

bool adit_proxy_attach(const adit_proxy *proxy, CURL *easy)
{
    char url[sizeof proxy->url.name + 16];
    snprintf(url, sizeof url, "%s://%s", proxy->socks ? "socks5h" : "http", proxy->url.name);
    return !curl_easy_setopt(easy, CURLOPT_PROXY, url) &&
           !curl_easy_setopt(easy, CURLOPT_NOPROXY, "") &&
           !curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, (long)!proxy->socks) &&
           !curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L) &&
           !curl_easy_setopt(easy, CURLOPT_SOCKS5_AUTH, (long)CURLAUTH_BASIC) &&
           (!*proxy->url.credentials || set_login(proxy->url.credentials, easy));
}

void adit_proxy_explain(const adit_proxy *proxy, CURL *easy, CURLcode result, adit_error *err)
{
    long status = 0, socks = CURLPX_OK;
    curl_easy_getinfo(easy, CURLINFO_HTTP_CONNECTCODE, &status);
    curl_easy_getinfo(easy, CURLINFO_PROXY_ERROR, &socks);
    const bool login =
        status == LOGIN_NEEDED || socks == CURLPX_USER_REJECTED || socks == CURLPX_NO_AUTH;
    const bool refused = status >= 300 || (socks >= CURLPX_REPLY_ADDRESS_TYPE_NOT_SUPPORTED &&
                                           socks <= CURLPX_REPLY_UNASSIGNED);
    const char *what =
        login                             ? "wants another login; put USER:PASSWORD@ in --proxy"
        : refused                         ? "cannot or will not reach it; check the host and port"
        : result == CURLE_COULDNT_CONNECT ? "cannot be reached, and adit does not go round it"
        : result == CURLE_OPERATION_TIMEDOUT ? "made no connection in time"
        : proxy->socks ? "does not answer as a SOCKS5 proxy; for an HTTP one, write http://"
                       : "does not answer as an HTTP proxy; for a SOCKS5 one, write socks5://";
    adit_error_set(err, ADIT_E_SYSTEM, "the proxy %s %s", proxy->url.name, what);
}
