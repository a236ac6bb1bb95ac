#include "report/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <event2/buffer.h>
#include <event2/event.h>
#include <openssl/crypto.h>

#include "base/blob.h"
#include "net/bind.h"
#include "net/server.h"
#include "os/clock.h"
#include "report/history_json.h"
#include "report/metrics.h"
#include "report/recent.h"
#include "report/summary.h"
#include "report/t_rex.h"
#include "source/health.h"

#define SCRIPT "text/javascript; charset=utf-8"
#define PLAIN_TEXT "text/plain; charset=utf-8"

enum {
    MAX_TOKEN = 256,
    UNAUTHORIZED = 401,
    FORBIDDEN = 403,
};

extern const adit_blob adit_blob_page_html, adit_blob_page_css, adit_blob_page_js,
    adit_blob_page_text_js, adit_blob_page_plot_js, adit_blob_page_figures_js;

struct adit_api_server {
    adit_server *server;
    struct event *sampler;
    void (*take_snapshot)(void *context, adit_snapshot *snapshot);
    void (*pause)(void *context, size_t device, bool paused);
    void *context;
    char token[MAX_TOKEN + 1]; /* padded with zeros; empty for none */
    char url[80];
    adit_snapshot snapshot;
    char rig[64];
    const adit_history *history;
    adit_recent recent;
};

static const adit_snapshot *fresh_snapshot(adit_api_server *api)
{
    api->take_snapshot(api->context, &api->snapshot);
    return &api->snapshot;
}

static int append(const char *bytes, size_t size, void *body)
{
    return evbuffer_add(body, bytes, size);
}

static int write_json(struct evbuffer *body, json_t *json, size_t flags)
{
    const bool ok = json && json_dump_callback(json, append, body, flags) == 0;
    json_decref(json);
    evbuffer_add(body, "\n", 1);
    return ok ? HTTP_OK : HTTP_INTERNAL;
}

/* Each of these writes a body and returns its status. */

static int write_summary(adit_api_server *api, struct evbuffer *body)
{
    json_t *summary = adit_summary(fresh_snapshot(api));
    json_object_set_new(summary, "api_control", json_boolean(api->pause != NULL));
    json_object_set_new(summary, "rig", json_string(api->rig));
    json_object_set_new(summary, "time", json_real((double)adit_unix_ms() / 1e3));
    json_object_set_new(summary, "totals", adit_totals_json(api->history));
    json_object_set_new(summary, "history_revision",
                        json_integer((json_int_t)api->history->revision));
    return write_json(body, summary, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

static int write_t_rex(adit_api_server *api, struct evbuffer *body)
{
    return write_json(body, adit_t_rex_summary(fresh_snapshot(api), &api->recent),
                      JSON_COMPACT | JSON_REAL_PRECISION(6));
}

static int write_history(adit_api_server *api, struct evbuffer *body)
{
    return write_json(body, adit_history_json(api->history), ADIT_HISTORY_DUMP);
}

static int write_recent(adit_api_server *api, struct evbuffer *body)
{
    return write_json(body, adit_recent_json(&api->recent), JSON_COMPACT | JSON_REAL_PRECISION(9));
}

static int write_metrics(adit_api_server *api, struct evbuffer *body)
{
    adit_metrics(body, fresh_snapshot(api));
    return HTTP_OK;
}

/* This route needs no token, so where there is one it keeps the words, which name pools, back. */
static int write_health(adit_api_server *api, struct evbuffer *body)
{
    const adit_health *health = &fresh_snapshot(api)->health;
    if (health->cause == ADIT_HEALTHY) {
        evbuffer_add_printf(body, "ok\n");
        return HTTP_OK;
    }
    evbuffer_add_printf(body, "unhealthy\n%s%s%s\n", adit_cause_code(health->cause),
                        *api->token ? "" : ": ", *api->token ? "" : health->words);
    return HTTP_SERVUNAVAIL;
}

static const struct route {
    const char *path, *type;
    bool guarded; /* by the token */
    int (*write)(adit_api_server *api, struct evbuffer *body);
    const adit_blob *file;
} routes[] = {
    {"/api/v1/summary", "application/json", true, write_summary, NULL},
    {"/api/v1/history", "application/json", true, write_history, NULL},
    {"/summary", "application/json", true, write_t_rex, NULL},
    {"/metrics", "text/plain; version=0.0.4; charset=utf-8", true, write_metrics, NULL},
    {"/healthz", PLAIN_TEXT, false, write_health, NULL},
    {"/", "text/html; charset=utf-8", false, NULL, &adit_blob_page_html},
    {"/page/style.css", "text/css; charset=utf-8", false, NULL, &adit_blob_page_css},
    {"/page/script.js", SCRIPT, false, NULL, &adit_blob_page_js},
    {"/page/text.js", SCRIPT, false, NULL, &adit_blob_page_text_js},
    {"/page/plot.js", SCRIPT, false, NULL, &adit_blob_page_plot_js},
    {"/page/figures.js", SCRIPT, false, NULL, &adit_blob_page_figures_js},
    {"/page/recent", "application/json", true, write_recent, NULL},
};

static const struct route *find_route(struct evhttp_request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    for (size_t i = 0; path && i < ADIT_COUNT(routes); i++)
        if (strcmp(path, routes[i].path) == 0)
            return &routes[i];
    return NULL;
}

static void add_header(struct evhttp_request *request, const char *name, const char *value)
{
    evhttp_add_header(evhttp_request_get_output_headers(request), name, value);
}

/* Sends what is in the request's output buffer. */
static void reply(struct evhttp_request *request, int status, const char *type)
{
    add_header(request, "Content-Type", type);
    add_header(request, "Cache-Control", "no-store");
    add_header(request, "X-Content-Type-Options", "nosniff");
    add_header(request, "Content-Security-Policy",
               "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
               "img-src data:; base-uri 'none'; form-action 'none'");
    if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
        evbuffer_drain(evhttp_request_get_output_buffer(request), SIZE_MAX);
    evhttp_send_reply(request, status, NULL, NULL);
}

static void refuse(struct evhttp_request *request, int status, const char *why)
{
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", why);
    reply(request, status, PLAIN_TEXT);
}

/* In a time that does not depend on the token. */
static bool is_token(const adit_api_server *api, const char *given)
{
    char padded[MAX_TOKEN + 1] = "";
    memcpy(padded, given, strnlen(given, sizeof padded));
    return CRYPTO_memcmp(padded, api->token, sizeof padded) == 0;
}

/* Refuses the request unless it bears the token. */
static bool admit(const adit_api_server *api, struct evhttp_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *header =
        evhttp_find_header(evhttp_request_get_input_headers(request), "Authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0) {
        add_header(request, "WWW-Authenticate", "Bearer");
        refuse(request, UNAUTHORIZED, "send the header Authorization: Bearer TOKEN");
        return false;
    }
    const char *given = header + strlen(scheme);
    if (is_token(api, given + strspn(given, " ")))
        return true;
    refuse(request, FORBIDDEN, "wrong token");
    return false;
}

/* A query of "device=" and an index or a PCI address; none for the whole rig. */
static bool find_device(size_t *device, const adit_snapshot *snapshot, const char *query)
{
    static const char key[] = "device=";
    *device = ADIT_WHOLE_RIG;
    if (!query)
        return true;
    size_t length = 0;
    char *name = strncmp(query, key, strlen(key)) == 0
                     ? evhttp_uridecode(query + strlen(key), false, &length)
                     : NULL;
    for (size_t i = 0; name && length == strlen(name) && i < snapshot->device_count; i++) {
        const adit_device_info *info = &snapshot->devices[i].info;
        char index[16];
        snprintf(index, sizeof index, "%u", info->index);
        adit_pci pci;
        if (strcmp(name, index) == 0 ||
            (adit_pci_parse(&pci, name) && adit_pci_same(pci, info->pci)))
            *device = i;
    }
    free(name);
    return *device != ADIT_WHOLE_RIG;
}

/* The token is the defence: another site's page cannot send its header without a consent that this
 * server never gives. A browser's own word on where a request comes from is a second one. */
static bool is_from_elsewhere(struct evhttp_request *request)
{
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    const char *site = evhttp_find_header(headers, "Sec-Fetch-Site");
    const char *origin = evhttp_find_header(headers, "Origin");
    const char *host = evhttp_find_header(headers, "Host");
    if (site)
        return strcmp(site, "same-origin") != 0;
    const char *mark = origin ? strstr(origin, "://") : NULL;
    return origin && !(mark && host && strcasecmp(mark + 3, host) == 0);
}

static void obey(adit_api_server *api, struct evhttp_request *request, bool paused)
{
    size_t device;
    if (!find_device(&device, fresh_snapshot(api),
                     evhttp_uri_get_query(evhttp_request_get_evhttp_uri(request)))) {
        refuse(request, HTTP_NOTFOUND,
               "no such device; give ?device=INDEX, ?device=PCI_ADDRESS, or nothing for the rig");
        return;
    }
    api->pause(api->context, device, paused);
    reply(request, write_summary(api, evhttp_request_get_output_buffer(request)),
          "application/json");
}

/* Returns whether the request was one to pause or resume. */
static bool answer_order(adit_api_server *api, struct evhttp_request *request)
{
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    const bool paused = path && strcmp(path, "/api/v1/pause") == 0;
    if (!paused && !(path && strcmp(path, "/api/v1/resume") == 0))
        return false;
    if (evhttp_request_get_command(request) != EVHTTP_REQ_POST) {
        add_header(request, "Allow", "POST");
        refuse(request, HTTP_BADMETHOD, "use POST");
    } else if (!api->pause) {
        refuse(request, FORBIDDEN, "this API is read-only; start adit with --api-control");
    } else if (is_from_elsewhere(request)) {
        refuse(request, FORBIDDEN, "another site's page cannot control this rig");
    } else if (admit(api, request)) {
        obey(api, request, paused);
    }
    return true;
}

static void on_request(struct evhttp_request *request, void *context)
{
    adit_api_server *api = context;
    const struct route *route = find_route(request);
    struct evbuffer *body = evhttp_request_get_output_buffer(request);

    if (answer_order(api, request))
        return;
    if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD))) {
        add_header(request, "Allow", "GET, HEAD");
        refuse(request, HTTP_BADMETHOD, "this route is read-only");
    } else if (!route) {
        refuse(
            request, HTTP_NOTFOUND,
            "the routes are /, /api/v1/summary, /api/v1/history, /summary, /metrics and /healthz");
    } else if (route->file) {
        evbuffer_add_reference(body, route->file->data, route->file->size, NULL, NULL);
        reply(request, HTTP_OK, route->type);
    } else if (!route->guarded || !*api->token || admit(api, request)) {
        reply(request, route->write(api, body), route->type);
    }
}

static void on_sampler(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    adit_api_server *api = context;
    adit_recent_add(&api->recent, fresh_snapshot(api));
}

static bool check_token(const char *token, adit_error *err)
{
    if (!token)
        return true;
    size_t length = 0;
    while (token[length] > ' ' && token[length] <= '~')
        length++;
    if (length == 0 || length > MAX_TOKEN || token[length] != '\0')
        return adit_fail(err, ADIT_E_INPUT,
                         "the API token must be 1 to %d ASCII characters, without spaces",
                         MAX_TOKEN);
    return true;
}

bool adit_api_check(const adit_api_options *options, adit_error *err)
{
    adit_address address;
    return adit_address_parse(&address, "--api", options->address, err) &&
           check_token(options->token, err);
}

static bool start(adit_api_server *api, struct event_base *loop, adit_address *address,
                  adit_error *err)
{
    static const adit_server_limits limits = {.connections = 64, .seconds = 5};
    static const struct timeval period = {.tv_sec = ADIT_RECENT_SECONDS};
    api->sampler = event_new(loop, -1, EV_PERSIST, on_sampler, api);
    if (!api->sampler || event_add(api->sampler, &period) != 0)
        return adit_fail(err, ADIT_E_SYSTEM, "cannot add the API to the event loop");
    const evutil_socket_t listener = adit_address_listen(address, "--api", err);
    api->server =
        listener < 0 ? NULL : adit_server_open(loop, listener, &limits, on_request, api, err);
    return api->server;
}

adit_api_server *adit_api_open(struct event_base *loop, adit_log *log,
                               const adit_api_options *options, adit_error *err)
{
    adit_address address;
    if (!adit_address_parse(&address, "--api", options->address, err) ||
        !check_token(options->token, err))
        return NULL;
    adit_api_server *api = adit_alloc(sizeof *api, err);
    if (!api || !start(api, loop, &address, err)) {
        adit_api_close(api);
        return NULL;
    }
    api->take_snapshot = options->snapshot;
    api->pause = options->token ? options->pause : NULL;
    api->context = options->context;
    api->history = options->history;
    adit_text_clean(api->rig, sizeof api->rig, options->rig);
    snprintf(api->token, sizeof api->token, "%s", options->token ? options->token : "");

    char text[64];
    snprintf(api->url, sizeof api->url, "http://%s/",
             adit_address_text(text, sizeof text, &address));
    if (!options->token && !adit_address_is_loopback(&address))
        adit_log_line(
            log, ADIT_LOG_WARNING,
            "anyone who can reach %s can read this rig's figures; --api-token limits that", text);
    return api;
}

const char *adit_api_url(const adit_api_server *server)
{
    return server->url;
}

void adit_api_close(adit_api_server *server)
{
    if (!server)
        return;
    adit_server_close(server->server);
    if (server->sampler)
        event_free(server->sampler);
    free(server);
}
