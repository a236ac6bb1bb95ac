#define CURL_DISABLE_DEPRECATION /* for curl_multi_socket_all(), and what libcurl 7.81 has */
#include "net/transfer.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/sockets.h"

/* When one address fails, libcurl 7.88 sets no timer to try the next. So until there is a
 * connection, it is called this often. */
static const struct timeval nudge_period = {0, 10000};

static void report_if_done(adit_transfer *transfer)
{
    int count = 0;
    const CURLMsg *message = curl_multi_info_read(transfer->multi, &count);
    if (!message)
        return;
    event_del(transfer->nudge);
    transfer->done(transfer->context, message->data.result);
}

/* A timer has no socket, which is CURL_SOCKET_TIMEOUT. */
static void on_event(evutil_socket_t fd, short what, void *context)
{
    adit_transfer *transfer = context;
    const int ready =
        (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    int running = 0;
    curl_multi_socket_action(transfer->multi, (curl_socket_t)fd, ready, &running);
    report_if_done(transfer);
}

static void on_nudge(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_transfer *transfer = context;
    int running = 0;
    curl_multi_socket_all(transfer->multi, &running);
    report_if_done(transfer);
}

static void free_event(struct event **event)
{
    if (*event)
        event_free(*event);
    *event = NULL;
}

static int watch_socket(CURL *easy, curl_socket_t fd, int wanted, void *context, void *assigned)
{
    (void)easy, (void)assigned;
    adit_transfer *transfer = context;
    struct event **spare = NULL;
    for (size_t i = 0; i < ADIT_COUNT(transfer->sockets); i++) {
        if (transfer->sockets[i] && (curl_socket_t)event_get_fd(transfer->sockets[i]) == fd)
            free_event(&transfer->sockets[i]);
        if (!transfer->sockets[i])
            spare = &transfer->sockets[i];
    }
    if (wanted == CURL_POLL_REMOVE)
        return 0;
    const int what =
        (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
    if (spare)
        *spare = event_new(transfer->loop, (evutil_socket_t)fd, (short)(what | EV_PERSIST),
                           on_event, transfer);
    if (spare && *spare)
        event_add(*spare, NULL);
    return 0; /* a socket that cannot be watched ends in a time-out */
}

static int set_timer(CURLM *multi, long milliseconds, void *context)
{
    (void)multi;
    const adit_transfer *transfer = context;
    if (milliseconds < 0)
        return event_del(transfer->timer);
    const struct timeval wait = adit_timeval((double)milliseconds / 1000);
    return event_add(transfer->timer, &wait);
}

int adit_transfer_errno(const adit_transfer *transfer)
{
    long number = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &number);
    return (int)number;
}

static int on_new_socket(void *context, curl_socket_t fd, curlsocktype purpose)
{
    (void)purpose;
    adit_transfer *transfer = context;
    evutil_make_socket_closeonexec((evutil_socket_t)fd);
    transfer->connected = false;
    transfer->refused |= adit_transfer_errno(transfer) == ADIT_SOCKET_ERROR(ECONNREFUSED);
    event_add(transfer->nudge, &nudge_period);
    return CURL_SOCKOPT_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
static int on_connected(void *context, char *peer, char *local, int peer_port, int local_port)
{
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    adit_transfer *transfer = context;
    transfer->sent = transfer->connected = true;
    event_del(transfer->nudge);
    return CURL_PREREQFUNC_OK;
}

/* Redirects and .netrc are off unless they are asked for. */
static bool configure(adit_transfer *transfer)
{
    CURL *easy = transfer->easy;
    CURLM *multi = transfer->multi;
    return !curl_multi_setopt(multi, CURLMOPT_SOCKETFUNCTION, watch_socket) &&
           !curl_multi_setopt(multi, CURLMOPT_SOCKETDATA, transfer) &&
           !curl_multi_setopt(multi, CURLMOPT_TIMERFUNCTION, set_timer) &&
           !curl_multi_setopt(multi, CURLMOPT_TIMERDATA, transfer) &&
           !curl_multi_setopt(multi, CURLMOPT_MAXCONNECTS, 1L) &&
           !curl_easy_setopt(easy, CURLOPT_SOCKOPTFUNCTION, on_new_socket) &&
           !curl_easy_setopt(easy, CURLOPT_SOCKOPTDATA, transfer) &&
           !curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected) &&
           !curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer) &&
           !curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) &&
           !curl_easy_setopt(easy, CURLOPT_PROXY, "") &&
           !curl_easy_setopt(easy, CURLOPT_PROTOCOLS, (long)(CURLPROTO_HTTP | CURLPROTO_HTTPS)) &&
           !curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
           !curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
}

adit_transfer *adit_transfer_open(struct event_base *loop, adit_transfer_done *done, void *context,
                                  adit_error *err)
{
    adit_transfer *transfer = adit_alloc(sizeof *transfer, err);
    if (!transfer)
        return NULL;
    *transfer = (adit_transfer){.easy = curl_easy_init(), /* the first one sets libcurl up */
                                .loop = loop,
                                .timer = evtimer_new(loop, on_event, transfer),
                                .nudge = event_new(loop, -1, EV_PERSIST, on_nudge, transfer),
                                .done = done,
                                .context = context};
    transfer->multi = curl_multi_init();
    if (transfer->easy && transfer->multi && transfer->timer && transfer->nudge &&
        configure(transfer))
        return transfer;
    adit_transfer_close(transfer, false);
    adit_error_set(err, ADIT_E_UNAVAILABLE,
                   "libcurl cannot start; it is out of memory, or older than 7.81");
    return NULL;
}

static void *free_handles(void *context)
{
    adit_transfer *transfer = context;
    curl_easy_cleanup(transfer->easy);
    curl_multi_cleanup(transfer->multi);
    free(transfer);
    return NULL;
}

/* libcurl waits for its resolver's thread as it lets go of a handle, so another thread does that.
 * If none can be had, the handle is left. */
void adit_transfer_close(adit_transfer *transfer, bool may_be_resolving)
{
    if (!transfer)
        return;
    curl_multi_setopt(transfer->multi, CURLMOPT_SOCKETFUNCTION, NULL);
    curl_multi_setopt(transfer->multi, CURLMOPT_TIMERFUNCTION, NULL);
    free_event(&transfer->timer);
    free_event(&transfer->nudge);
    for (size_t i = 0; i < ADIT_COUNT(transfer->sockets); i++)
        free_event(&transfer->sockets[i]);
    pthread_t thread;
    if (!may_be_resolving)
        free_handles(transfer);
    else if (adit_thread_start(&thread, free_handles, transfer) == 0)
        pthread_detach(thread);
}

bool adit_transfer_start(adit_transfer *transfer, bool tls, const char *host, uint16_t port,
                         const char *path, adit_error *err)
{
    char url[2048];
    snprintf(url, sizeof url, strchr(host, ':') ? "%s://[%s]:%u%s" : "%s://%s:%u%s",
             tls ? "https" : "http", host, port, path);
    transfer->sent = transfer->connected = transfer->refused = false;
    if (curl_multi_remove_handle(transfer->multi, transfer->easy) ||
        curl_easy_setopt(transfer->easy, CURLOPT_URL, url) ||
        curl_multi_add_handle(transfer->multi, transfer->easy) ||
        event_add(transfer->nudge, &nudge_period))
        return adit_fail(err, ADIT_E_MEMORY, "there is no memory for a connection");
    return true;
}
