/* A name is looked up by a transfer of its own, which notes each address that libcurl would connect
 * to and lets it connect to none. The real transfer is then handed the addresses. That way it can
 * begin at any of them, and can time out: libcurl would first wait for its resolver.
 * With a proxy, the only name that is looked up is the proxy's. */
#include "net/client.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "net/proxy.h"
#include "net/transfer.h"
#include "os/clock.h"
#include "os/sockets.h"

#define TLS_PORT_HINT "if this is not a TLS port, use stratum+tcp:// or http://"

enum {
    MAX_ADDRESSES = 32,
    ADDRESS_SIZE = 64
};

/* Seconds. */
static const double first_patience = 0.25; /* with a silent address; it doubles each round */
static const double address_life = 5;

typedef struct address_list {
    char at[MAX_ADDRESSES][ADDRESS_SIZE];
    unsigned count;
} address_list;

struct adit_client {
    struct event_base *loop;
    adit_peer peer;
    const char *next_host; /* the proxy's, or else the peer's */
    uint16_t next_port;
    adit_client_owner owner;
    struct event *timer; /* begins a start; then it limits the wait for the look-up */
    const char *path;
    double seconds;

    adit_transfer *lookup;
    bool waiting; /* for it */
    address_list addresses, arriving;
    double looked_up_at;

    struct event *impatience;
    unsigned silences; /* addresses that were given up on, since the last failure */
    double deadline;

    adit_transfer *transfer;
    struct curl_slist *route;
    adit_tls_check check;
    char detail[CURL_ERROR_SIZE];
};

void adit_client_explain(const adit_client *client, CURLcode result, adit_error *err)
{
    const bool connected = client->transfer->connected, greeting = client->check.begun;
    const int number = adit_transfer_errno(client->transfer);
    const char *cause = number ? adit_socket_error_text(number) : curl_easy_strerror(result);
    if (client->check.refusal.code != ADIT_E_NONE)
        *err = client->check.refusal;
    else if (strstr(client->detail, "SSL routines:"))
        adit_error_set(err, ADIT_E_PROTOCOL, "TLS failed (%s)%s", strrchr(client->detail, ':') + 1,
                       connected ? "" : "; " TLS_PORT_HINT);
    else if (connected)
        adit_error_set(err, ADIT_E_SYSTEM, "the connection was lost (%s)", cause);
    else if (client->peer.proxy && !greeting)
        adit_proxy_explain(client->peer.proxy, client->transfer->easy, result, err);
    else if (result == CURLE_OPERATION_TIMEDOUT)
        adit_error_set(err, ADIT_E_SYSTEM,
                       greeting ? "no TLS handshake within %g s; " TLS_PORT_HINT
                                : "cannot connect within %g s; check the port, and any firewall",
                       client->seconds);
    else if (greeting)
        adit_error_set(err, ADIT_E_PROTOCOL, "it hung up during the TLS handshake; " TLS_PORT_HINT);
    else /* a refusal says more than the complaint of an address family that this machine lacks */
        adit_error_set(err, ADIT_E_SYSTEM,
                       "cannot connect (%s); check the host and port, and that the %s is running",
                       client->transfer->refused
                           ? adit_socket_error_text(ADIT_SOCKET_ERROR(ECONNREFUSED))
                           : cause,
                       client->peer.kind);
}

static void fail(adit_client *client, adit_client_end *end)
{
    adit_transfer_close(client->transfer, false);
    client->transfer = NULL;
    event_del(client->impatience);
    client->addresses.count = client->silences = 0;
    client->peer.first++;
    end->detail = client->detail;
    client->owner.done(client->owner.context, end);
}

static bool look_up(adit_client *client, adit_error *err);

/* After a new connection, and while the known addresses go on being used. */
static void refresh_addresses(adit_client *client)
{
    long connections = 0;
    adit_error ignored;
    curl_easy_getinfo(client->transfer->easy, CURLINFO_NUM_CONNECTS, &connections);
    if (connections > 0 && !client->lookup && adit_now() - client->looked_up_at > address_life)
        look_up(client, &ignored);
}

static void on_transferred(void *context, CURLcode result)
{
    adit_client *client = context;
    adit_client_end end = {
        result, client->transfer->connected ? ADIT_CLIENT_CONNECTED : ADIT_CLIENT_UNCONNECTED,
        client->transfer->sent, .detail = client->detail};
    if (result != CURLE_OK) {
        adit_client_explain(client, result, &end.failure);
        fail(client, &end);
        return;
    }
    event_del(client->impatience);
    refresh_addresses(client);
    end.easy = client->transfer->easy;
    client->owner.done(client->owner.context, &end);
}

/* "*:PORT:ADDRESS,ADDRESS" */
static bool set_route(adit_client *client)
{
    char text[16 + MAX_ADDRESSES * (ADDRESS_SIZE + 3)];
    int used = snprintf(text, sizeof text, "*:%u:", client->next_port);
    for (unsigned i = 0; i < client->addresses.count; i++) {
        const char *address =
            client->addresses.at[(client->peer.first + i) % client->addresses.count];
        used += snprintf(text + used, sizeof text - (size_t)used,
                         strchr(address, ':') ? "[%.*s]," : "%.*s,", (int)strcspn(address, "%"),
                         address);
    }
    text[used - 1] = '\0';
    curl_slist_free_all(client->route);
    client->route = curl_slist_append(NULL, text);
    return client->route &&
           !curl_easy_setopt(client->transfer->easy, CURLOPT_RESOLVE, client->route);
}

static bool configure(adit_client *client, adit_error *err)
{
    CURL *easy = client->transfer->easy;
    const long milliseconds =
        (long)ceil(fmin(fmax(client->deadline - adit_now(), 0.001), 1e6) * 1000);
    client->check = (adit_tls_check){.tls = client->peer.tls, .host = client->peer.host};
    if (!set_route(client) || curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, milliseconds) ||
        curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, client->detail) ||
        (client->peer.proxy && !adit_proxy_attach(client->peer.proxy, easy)) ||
        !client->owner.configure(client->owner.context, easy))
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for a connection");
    return !client->peer.tls || adit_tls_attach(&client->check, easy, err);
}

static void transfer(adit_client *client)
{
    const adit_peer *peer = &client->peer;
    adit_client_end end = {CURLE_FAILED_INIT, .stage = ADIT_CLIENT_UNCONNECTED};
    if (!client->transfer)
        client->transfer = adit_transfer_open(client->loop, on_transferred, client, &end.failure);
    if (!client->transfer || !configure(client, &end.failure) ||
        !adit_transfer_start(client->transfer, peer->tls != NULL, peer->host, peer->port,
                             client->path, &end.failure)) {
        fail(client, &end);
    } else if (client->addresses.count > 1 &&
               !peer->proxy) { /* whose greeting looks like silence */
        const struct timeval patience = adit_timeval(
            ldexp(first_patience, (int)adit_min(client->silences / client->addresses.count, 16)));
        event_add(client->impatience, &patience);
    }
}

/* libcurl would give a silent address half of all the time. The one that answers stays first. */
static void on_impatience(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_client *client = context;
    curl_off_t connected_after = 0;
    curl_easy_getinfo(client->transfer->easy, CURLINFO_CONNECT_TIME_T, &connected_after);
    if (client->transfer->sent || client->check.begun || connected_after > 0)
        return;
    adit_transfer_close(client->transfer, false);
    client->transfer = NULL;
    client->silences++;
    client->peer.first++;
    transfer(client);
}

static void begin(adit_client *client)
{
    client->deadline = adit_now() + client->seconds;
    transfer(client);
}

static curl_socket_t note_address(void *context, curlsocktype purpose,
                                  struct curl_sockaddr *address)
{
    (void)purpose;
    adit_client *client = context;
    address_list *list = &client->arriving;
    if (list->count < MAX_ADDRESSES &&
        getnameinfo(&address->addr, (socklen_t)address->addrlen, list->at[list->count],
                    ADDRESS_SIZE, NULL, 0, NI_NUMERICHOST) == 0)
        list->count++;
    return CURL_SOCKET_BAD;
}

static void on_looked_up(void *context, CURLcode result)
{
    adit_client *client = context;
    adit_transfer_close(client->lookup, false);
    client->lookup = NULL;
    client->looked_up_at = adit_now();
    if (client->arriving.count > 0)
        client->addresses = client->arriving;
    client->arriving.count = 0;
    if (!client->waiting)
        return;
    client->waiting = false;
    event_del(client->timer);
    if (client->addresses.count > 0) {
        begin(client);
        return;
    }
    adit_client_end end = {result, .stage = ADIT_CLIENT_UNCONNECTED};
    adit_error_set(&end.failure, ADIT_E_SYSTEM,
                   "cannot find the %s; check its spelling, and this machine's DNS",
                   client->peer.proxy ? "proxy" : "host");
    fail(client, &end);
}

static bool look_up(adit_client *client, adit_error *err)
{
    adit_transfer *lookup = adit_transfer_open(client->loop, on_looked_up, client, err);
    if (!lookup)
        return false;
    curl_easy_setopt(lookup->easy, CURLOPT_OPENSOCKETFUNCTION, note_address);
    curl_easy_setopt(lookup->easy, CURLOPT_OPENSOCKETDATA, client);
    curl_easy_setopt(lookup->easy, CURLOPT_CONNECTTIMEOUT_MS, (long)INT32_MAX); /* 0 means 300 s */
    if (adit_transfer_start(lookup, false, client->next_host, client->next_port, "", err))
        client->lookup = lookup;
    else
        adit_transfer_close(lookup, false);
    return client->lookup != NULL;
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_client *client = context;
    adit_client_end end = {CURLE_COULDNT_RESOLVE_HOST, ADIT_CLIENT_UNCONNECTED, .detail = ""};
    if (client->waiting) {
        client->waiting = false;
        end.stage = ADIT_CLIENT_LOOKING_UP;
        adit_error_set(&end.failure, ADIT_E_SYSTEM,
                       "no address for the %s within %g s; check this machine's DNS",
                       client->peer.proxy ? "proxy" : "host", client->seconds);
        client->owner.done(client->owner.context, &end);
    } else if (client->addresses.count > 0) {
        begin(client);
    } else if (client->lookup || look_up(client, &end.failure)) {
        client->waiting = true;
        const struct timeval limit = adit_timeval(client->seconds);
        event_add(client->timer, &limit);
    } else {
        fail(client, &end);
    }
}

void adit_client_start(adit_client *client, const char *path, double seconds)
{
    client->path = path;
    client->seconds = seconds;
    event_add(client->timer, &(struct timeval){0});
}

adit_client *adit_client_open(struct event_base *loop, const adit_peer *peer,
                              const adit_client_owner *owner, adit_error *err)
{
    adit_client *client = adit_alloc(sizeof *client, err);
    if (!client)
        return NULL;
    client->loop = loop;
    client->peer = *peer;
    client->next_host = peer->proxy ? peer->proxy->url.host : peer->host;
    client->next_port = peer->proxy ? peer->proxy->url.port : peer->port;
    client->owner = *owner;
    client->timer = evtimer_new(loop, on_timer, client);
    client->impatience = evtimer_new(loop, on_impatience, client);
    if (client->timer && client->impatience)
        return client;
    adit_client_close(client);
    adit_error_set(err, ADIT_E_MEMORY, "there is no memory for a connection");
    return NULL;
}

void adit_client_close(adit_client *client)
{
    if (!client)
        return;
    adit_transfer_close(client->lookup, true);
    adit_transfer_close(client->transfer, false);
    curl_slist_free_all(client->route);
    if (client->timer)
        event_free(client->timer);
    if (client->impatience)
        event_free(client->impatience);
    free(client);
}
