#include "net/stream.h"

#include <stdlib.h>

#include <event2/buffer.h>
#include <event2/event.h>

#include "net/client.h"
#include "os/sockets.h"

enum {
    PIECE = 64 << 10 /* bytes each way, in one turn of the loop */
};

struct adit_stream {
    struct event_base *loop;
    adit_stream_listener listener;
    const char *kind;
    double seconds;
    adit_client *client;
    CURL *easy; /* while it is connected */
    struct event *readable, *writable;
    struct evbuffer *input, *output;
};

static void end(adit_stream *stream, CURLcode result)
{
    adit_error why;
    if (result == CURLE_OK)
        adit_error_set(&why, ADIT_E_SYSTEM, "the %s closed the connection", stream->kind);
    else
        adit_client_explain(stream->client, result, &why);
    stream->easy = NULL;
    event_del(stream->readable);
    event_del(stream->writable);
    stream->listener.closed(stream->listener.context, &why);
}

/* TLS may hold bytes that the socket no longer shows, so reading goes on until there are none. */
void adit_stream_pause(adit_stream *stream, bool paused)
{
    if (stream->easy && paused)
        event_del(stream->readable);
    else if (stream->easy)
        event_add(stream->readable, &(struct timeval){0});
}

static void on_readable(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_stream *stream = context;
    char piece[PIECE];
    size_t size = 0;
    const CURLcode result = curl_easy_recv(stream->easy, piece, sizeof piece, &size);
    if (result == CURLE_AGAIN) {
        event_add(stream->readable, NULL);
    } else if (result != CURLE_OK || size == 0) {
        end(stream, result);
    } else if (evbuffer_add(stream->input, piece, size) != 0) {
        end(stream, CURLE_OUT_OF_MEMORY);
    } else {
        adit_stream_pause(stream, false);
        stream->listener.received(stream->listener.context, stream->input);
    }
}

static void await_room(adit_stream *stream)
{
    if (stream->easy && evbuffer_get_length(stream->output) > 0)
        event_add(stream->writable, NULL);
}

static void on_writable(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_stream *stream = context;
    const size_t size = adit_min(evbuffer_get_length(stream->output), PIECE);
    const void *piece = evbuffer_pullup(stream->output, (ev_ssize_t)size);
    size_t sent = 0;
    const CURLcode result =
        piece ? curl_easy_send(stream->easy, piece, size, &sent) : CURLE_OUT_OF_MEMORY;
    if (result != CURLE_OK && result != CURLE_AGAIN) {
        end(stream, result);
        return;
    }
    evbuffer_drain(stream->output, sent);
    await_room(stream);
}

static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change, void *context)
{
    (void)output, (void)change;
    await_room(context);
}

static bool configure(void *context, CURL *easy)
{
    (void)context;
    return !curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L) &&
           !curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L) &&
           !curl_easy_setopt(easy, CURLOPT_TCP_KEEPIDLE, 20L) &&
           !curl_easy_setopt(easy, CURLOPT_TCP_KEEPINTVL, 5L);
}

static void begin(adit_stream *stream, CURL *easy)
{
    curl_socket_t fd = CURL_SOCKET_BAD;
    curl_easy_getinfo(easy, CURLINFO_ACTIVESOCKET, &fd);
    /* With the keep-alives, a peer that has vanished is noticed within about 45 s. */
    adit_socket_limit_silence(fd, 45000);
    event_assign(stream->readable, stream->loop, (evutil_socket_t)fd, EV_READ, on_readable, stream);
    event_assign(stream->writable, stream->loop, (evutil_socket_t)fd, EV_WRITE, on_writable,
                 stream);
    stream->easy = easy;
    adit_stream_pause(stream, false);
    await_room(stream);
    stream->listener.connected(stream->listener.context);
}

static void on_attempt(void *context, const adit_client_end *attempt)
{
    adit_stream *stream = context;
    const adit_stream_listener *listener = &stream->listener;
    if (attempt->result == CURLE_OK) {
        begin(stream, attempt->easy);
    } else if (attempt->stage == ADIT_CLIENT_LOOKING_UP && listener->delayed) {
        adit_client_start(stream->client, "", stream->seconds);
        listener->delayed(listener->context, &attempt->failure);
    } else {
        listener->closed(listener->context, &attempt->failure);
    }
}

adit_stream *adit_stream_open(struct event_base *loop, const adit_peer *peer, double seconds,
                              const adit_stream_listener *listener, adit_error *err)
{
    adit_stream *stream = adit_alloc(sizeof *stream, err);
    if (!stream)
        return NULL;
    const adit_client_owner owner = {configure, on_attempt, stream};
    *stream = (adit_stream){.loop = loop,
                            .listener = *listener,
                            .kind = peer->kind,
                            .seconds = seconds,
                            .client = adit_client_open(loop, peer, &owner, err),
                            .readable = evtimer_new(loop, on_readable, stream),
                            .writable = evtimer_new(loop, on_writable, stream),
                            .input = evbuffer_new(),
                            .output = evbuffer_new()};
    if (stream->client && stream->readable && stream->writable && stream->input && stream->output &&
        evbuffer_add_cb(stream->output, on_output, stream)) {
        adit_client_start(stream->client, "", seconds);
        return stream;
    }
    adit_stream_close(stream);
    adit_error_set(err, ADIT_E_MEMORY, "there is no memory for a connection");
    return NULL;
}

void adit_stream_close(adit_stream *stream)
{
    if (!stream)
        return;
    if (stream->readable)
        event_free(stream->readable);
    if (stream->writable)
        event_free(stream->writable);
    if (stream->input)
        evbuffer_free(stream->input);
    if (stream->output)
        evbuffer_free(stream->output);
    adit_client_close(stream->client);
    free(stream);
}

struct evbuffer *adit_stream_output(adit_stream *stream)
{
    return stream->output;
}
