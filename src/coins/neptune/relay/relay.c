#include "coins/neptune/relay/relay.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <event2/buffer.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "coins/neptune/relay/mirror.h"
#include "net/bind.h"
#include "net/server.h"
#include "os/clock.h"

enum {
    MAX_CONNECTIONS = 768, /* a rig has up to three, and a process 1,024 descriptors in all */
    MAX_BODY = 32 << 10,
    MAX_LOGIN = 255
};

/* Seconds that a request may wait for the node. */
static const double patience = 10, block_patience = 90;

typedef struct waiting {
    struct evhttp_request *http;
    adit_relay_request request;
} waiting;

struct adit_relay {
    adit_mirror *mirror;
    adit_server *server;
    char login[2 * MAX_LOGIN]; /* in base64, and zeroed to its end; "" for none */
    size_t count;
    waiting *waiting[MAX_CONNECTIONS]; /* the oldest first */
};

static void reply(struct evhttp_request *http, int status)
{
    evhttp_add_header(evhttp_request_get_output_headers(http), "Content-Type", "application/json");
    evhttp_send_reply(http, status, NULL, NULL);
}

static void finish(waiting *one, const adit_neptune_answer *answer)
{
    reply(one->http,
          adit_relay_write(evhttp_request_get_output_buffer(one->http), &one->request, answer));
    free(one);
}

static void turn_away(waiting *one, const char *why)
{
    adit_neptune_answer answer = {.outcome = ADIT_RPC_NO_ANSWER};
    adit_error_set(&answer.err, ADIT_E_SYSTEM, "%s", why);
    finish(one, &answer);
}

/* Returns whether the request is done with. */
static bool serve(adit_relay *relay, waiting *one)
{
    adit_neptune_answer answer;
    if (adit_mirror_answer(relay->mirror, &one->request, &answer))
        finish(one, &answer);
    else if (adit_now() - one->request.since >
             (one->request.topic == ADIT_ASK_SUBMIT ? block_patience : patience))
        turn_away(one, "its node is slow to answer");
    else
        return false;
    return true;
}

static void on_change(void *context)
{
    adit_relay *relay = context;
    size_t kept = 0;
    for (size_t i = 0; i < relay->count; i++)
        if (!serve(relay, relay->waiting[i]))
            relay->waiting[kept++] = relay->waiting[i];
    relay->count = kept;
}

static bool has_login(const adit_relay *relay, const struct evkeyvalq *headers)
{
    static const char scheme[] = "Basic ";
    const char *given = evhttp_find_header(headers, "Authorization");
    char padded[sizeof relay->login] = "";
    if (given && strncasecmp(given, scheme, strlen(scheme)) == 0)
        strncpy(padded, given + strlen(scheme), sizeof padded - 1);
    return !*relay->login || CRYPTO_memcmp(padded, relay->login, sizeof padded) == 0;
}

/* The status that refuses a request before its body is read, or 0. Only a browser sends an Origin,
 * and a web page has no business here. */
static int screen(const adit_relay *relay, struct evhttp_request *http)
{
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(http);
    if (!has_login(relay, headers)) {
        evhttp_add_header(evhttp_request_get_output_headers(http), "WWW-Authenticate",
                          "Basic realm=\"adit relay\"");
        return 401;
    }
    if (evhttp_find_header(headers, "Origin"))
        return 403;
    return evhttp_request_get_command(http) == EVHTTP_REQ_POST ? 0 : HTTP_BADMETHOD;
}

static void on_request(struct evhttp_request *http, void *context)
{
    adit_relay *relay = context;
    const int refusal = screen(relay, http);
    waiting *one = refusal ? NULL : calloc(1, sizeof *one);
    if (!one) {
        evhttp_send_reply(http, refusal ? refusal : HTTP_SERVUNAVAIL, NULL, NULL);
        return;
    }
    one->http = http;
    one->request.since = adit_now();
    struct evbuffer *body = evhttp_request_get_input_buffer(http);
    if (!adit_relay_read(&one->request, (const char *)evbuffer_pullup(body, -1),
                         evbuffer_get_length(body), evhttp_request_get_output_buffer(http))) {
        reply(http, HTTP_OK);
        free(one);
    } else if (serve(relay, one)) {
        return;
    } else if (relay->count < MAX_CONNECTIONS) {
        relay->waiting[relay->count++] = one;
    } else {
        turn_away(one, "too many requests are waiting for its node");
    }
}

static bool take_login(adit_relay *relay, const char *login, adit_error *err)
{
    if (!login)
        return true;
    const char *colon = strchr(login, ':');
    if (!colon || !colon[1] || strlen(login) > MAX_LOGIN)
        return adit_fail(
            err, ADIT_E_INPUT,
            "--login must be USER:PASSWORD, of at most %d bytes, or @FILE for a file that holds it",
            MAX_LOGIN);
    EVP_EncodeBlock((unsigned char *)relay->login, (const unsigned char *)login,
                    (int)strlen(login));
    return true;
}

static bool start(adit_relay *relay, struct event_base *loop, adit_log *log,
                  const adit_relay_options *options, adit_error *err)
{
    static const adit_server_limits limits = {
        .connections = MAX_CONNECTIONS, .seconds = 120, .body_bytes = MAX_BODY, .keep_alive = true};
    adit_address address;
    if (!take_login(relay, options->login, err) ||
        !adit_address_parse(&address, "--listen", options->listen, err) ||
        !(relay->mirror = adit_mirror_open(loop, log, &options->node, on_change, relay, err)))
        return false;
    const evutil_socket_t listener = adit_address_listen(&address, "--listen", err);
    if (listener < 0 ||
        !(relay->server = adit_server_open(loop, listener, &limits, on_request, relay, err)))
        return false;
    char text[64];
    adit_log_line(log, ADIT_LOG_INFO, "relaying on http://%s for %s",
                  adit_address_text(text, sizeof text, &address),
                  adit_address_is_loopback(&address)
                      ? "this machine alone; for other rigs, add --listen 0.0.0.0:PORT"
                  : options->login ? "rigs that give the login"
                                   : "any rig that can reach it; --login limits that");
    return true;
}

adit_relay *adit_relay_open(struct event_base *loop, adit_log *log,
                            const adit_relay_options *options, adit_error *err)
{
    adit_relay *relay = adit_alloc(sizeof *relay, err);
    if (relay && start(relay, loop, log, options, err))
        return relay;
    adit_relay_close(relay);
    return NULL;
}

bool adit_relay_has_block(const adit_relay *relay)
{
    return adit_mirror_has_block(relay->mirror);
}

void adit_relay_close(adit_relay *relay)
{
    if (!relay)
        return;
    for (size_t i = 0; i < relay->count; i++)
        turn_away(relay->waiting[i], "it is stopping");
    adit_server_close(relay->server);
    adit_mirror_close(relay->mirror);
    free(relay);
}
