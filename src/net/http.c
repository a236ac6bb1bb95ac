#include "net/http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <event2/buffer.h>

#include "base/assert.h"
#include "net/client.h"
#include "os/clock.h"

struct adit_http {
    struct event_base *loop;
    const adit_url *url;
    adit_tls *tls;
    adit_client *client;
    struct curl_slist *headers;

    /* The request under way, if there is a `done`. */
    adit_http_done *done;
    void *context;
    adit_http_request request;
    char path[1024];
    char *json;
    double started;
    size_t header_bytes; /* with those of interim replies, and trailers */
    bool headers_ended;
    uint64_t date_ms;
    struct evbuffer *body;
};

static size_t on_header(const char *line, size_t one, size_t length, void *context)
{
    (void)one;
    adit_http *http = context;
    char date[40];
    if (length > 5 && strncasecmp(line, "Date:", 5) == 0) {
        snprintf(date, sizeof date, "%.*s", (int)length - 5, line + 5);
        const time_t seconds = curl_getdate(date, NULL);
        http->date_ms = seconds > 0 ? (uint64_t)seconds * 1000 : 0;
    }
    if (length > 5 && strncmp(line, "HTTP/", 5) == 0)
        http->headers_ended = false;
    http->headers_ended |= *line == '\r' || *line == '\n';
    http->header_bytes += length;
    return http->header_bytes <= ADIT_HTTP_MAX_HEADERS ? length : 0;
}

static size_t on_body(const char *bytes, size_t one, size_t length, void *context)
{
    (void)one;
    adit_http *http = context;
    const bool fits = length <= http->request.max_reply - evbuffer_get_length(http->body);
    return fits && evbuffer_add(http->body, bytes, length) == 0 ? length : 0;
}

static bool set_method(const adit_http *http, CURL *easy)
{
    if (!http->request.json)
        return !curl_easy_setopt(easy, CURLOPT_HTTPGET, 1L) &&
               !curl_easy_setopt(easy, CURLOPT_HTTPHEADER, http->headers->next);
    return http->json && !curl_easy_setopt(easy, CURLOPT_POSTFIELDS, http->json) &&
           !curl_easy_setopt(easy, CURLOPT_HTTPHEADER, http->headers);
}

/* libcurl sends a request again by itself if a kept connection dies, and only then. */
static bool configure(void *context, CURL *easy)
{
    adit_http *http = context;
    const long only_once = http->request.only_once;
    const char *login = *http->url->credentials ? http->url->credentials : NULL;
    return set_method(http, easy) && !curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, only_once) &&
           !curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, only_once) &&
           !curl_easy_setopt(easy, CURLOPT_USERPWD, login) &&
           !curl_easy_setopt(easy, CURLOPT_USERAGENT, "adit/" ADIT_VERSION) &&
           !curl_easy_setopt(easy, CURLOPT_MAXFILESIZE_LARGE,
                             (curl_off_t)http->request.max_reply) &&
           !curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header) &&
           !curl_easy_setopt(easy, CURLOPT_HEADERDATA, http) &&
           !curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body) &&
           !curl_easy_setopt(easy, CURLOPT_WRITEDATA, http);
}

/* libcurl has one result for a bad chunk and a broken connection. */
static bool was_cut_off(const adit_client_end *end)
{
    return end->result == CURLE_OK || end->result == CURLE_GOT_NOTHING ||
           end->result == CURLE_PARTIAL_FILE || end->result == CURLE_SEND_ERROR ||
           (end->result == CURLE_RECV_ERROR && !strstr(end->detail, "chunk"));
}

static void explain(const adit_http *http, const adit_client_end *end, adit_error *err)
{
    if (end->stage != ADIT_CLIENT_CONNECTED || end->failure.code == ADIT_E_PROTOCOL)
        *err = end->failure;
    else if (end->result == CURLE_OPERATION_TIMEDOUT)
        adit_error_set(err, ADIT_E_SYSTEM,
                       "no reply within %g s; if the node is only slow, raise --pool-timeout",
                       http->request.timeout);
    else if (was_cut_off(end))
        adit_error_set(err, ADIT_E_PROTOCOL, "the connection closed before a whole reply came%s",
                       http->tls ? "" : "; if this port needs TLS, use https://");
    else if (end->result == CURLE_FILESIZE_EXCEEDED ||
             (end->result == CURLE_WRITE_ERROR && http->header_bytes <= ADIT_HTTP_MAX_HEADERS))
        adit_error_set(err, ADIT_E_PROTOCOL, "the reply is longer than the limit of %zu KiB",
                       http->request.max_reply >> 10);
    else
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "the reply is not HTTP, or has over %d KiB of headers; check that this is "
                       "the port of the node's API",
                       ADIT_HTTP_MAX_HEADERS >> 10);
}

static void on_end(void *context, const adit_client_end *end)
{
    adit_http *http = context;
    adit_http_reply reply = {.sent = end->sent, .seconds = adit_now() - http->started};
    long status = 0;
    if (end->result == CURLE_OK && http->headers_ended)
        curl_easy_getinfo(end->easy, CURLINFO_RESPONSE_CODE, &status);
    if (status >= 200) {
        reply.status = (int)status;
        reply.date_ms = http->date_ms;
        reply.body = (const char *)evbuffer_pullup(http->body, -1);
        reply.length = reply.body ? evbuffer_get_length(http->body) : 0;
    } else {
        explain(http, end, &reply.failure);
    }
    free(http->json);
    http->json = NULL;
    adit_http_done *done = http->done;
    http->done = NULL;
    done(http->context, &reply);
    evbuffer_drain(http->body, SIZE_MAX);
}

void adit_http_send(adit_http *http, const adit_http_request *request, adit_http_done *done,
                    void *context)
{
    ADIT_ASSERT(!http->done);
    http->done = done;
    http->context = context;
    http->request = *request;
    http->json = request->json ? strdup(request->json) : NULL;
    snprintf(http->path, sizeof http->path, "%s%s", http->url->path, request->path);
    http->started = adit_now();
    http->header_bytes = http->date_ms = 0;
    http->headers_ended = false;
    adit_client_start(http->client, http->path, request->timeout);
}

/* The first header is for a POST only. The last keeps libcurl from asking leave to send one. */
static bool list_headers(adit_http *http)
{
    http->headers = curl_slist_append(NULL, "Content-Type: application/json");
    return http->headers && curl_slist_append(http->headers, "Accept: application/json") &&
           curl_slist_append(http->headers, "Expect:");
}

static adit_http *open_with(struct event_base *loop, const adit_url *url, adit_tls *tls,
                            adit_error *err)
{
    adit_http *http = adit_alloc(sizeof *http, err);
    if (!http)
        return NULL;
    const adit_peer peer = {
        .kind = "node", .host = url->host, .port = url->port, .tls = tls, .proxy = url->proxy};
    const adit_client_owner owner = {configure, on_end, http};
    *http = (adit_http){.loop = loop,
                        .url = url,
                        .tls = adit_tls_hold(tls),
                        .client = adit_client_open(loop, &peer, &owner, err),
                        .body = evbuffer_new()};
    if (http->client && http->body && list_headers(http))
        return http;
    adit_http_close(http);
    adit_error_set(err, ADIT_E_MEMORY, "there is no memory for an HTTP client");
    return NULL;
}

adit_http *adit_http_open(struct event_base *loop, const adit_url *url, const char *fingerprint,
                          const char *ca, adit_error *err)
{
    adit_tls *tls = NULL;
    if (url->tls && !(tls = adit_tls_open(fingerprint, ca, err)))
        return NULL;
    adit_http *http = open_with(loop, url, tls, err);
    adit_tls_close(tls);
    return http;
}

adit_http *adit_http_open_another(const adit_http *first, adit_error *err)
{
    return open_with(first->loop, first->url, first->tls, err);
}

void adit_http_close(adit_http *http)
{
    if (!http)
        return;
    adit_client_close(http->client);
    adit_tls_close(http->tls);
    curl_slist_free_all(http->headers);
    if (http->body)
        evbuffer_free(http->body);
    free(http->json);
    free(http);
}

bool adit_http_may_pass(int status)
{
    return status / 100 == 5 || status == 408 || status == 429;
}

bool adit_http_refuse_status(int status, const char *coin, adit_error *err)
{
    if (status == 401 || status == 403)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "access is denied (HTTP %d); if a proxy guards the node, give its login "
                         "as http://USER:PASSWORD@HOST:PORT",
                         status);
    if (status / 100 == 3)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "it redirects elsewhere (HTTP %d), which adit never follows; give the "
                         "node's own address to -o",
                         status);
    if (status == 413)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "the request is too large for it (HTTP 413); let any proxy before the "
                         "node pass 16 MiB");
    if (adit_http_may_pass(status))
        return adit_fail(err, ADIT_E_PROTOCOL, "it is busy or failing (HTTP %d)", status);
    return adit_fail(err, ADIT_E_PROTOCOL,
                     "it answers HTTP %d; check that this is the API of a node for %s", status,
                     coin);
}
