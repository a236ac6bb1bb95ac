/* One connection that carries bytes both ways, with or without TLS. It moves them a piece at a
 * time, and lets the loop turn between pieces. Neither buffer has a limit: that is the owner's to
 * set. SIGPIPE must be ignored. */
#ifndef ADIT_NET_STREAM_H
#define ADIT_NET_STREAM_H

#include "net/peer.h"

struct evbuffer;
struct event_base;

typedef struct adit_stream adit_stream;

/* All are called from the loop, and any may close the stream. */
typedef struct adit_stream_listener {
    void (*connected)(void *context);

    /* More has come. What is not drained from `input` is still there the next time. */
    void (*received)(void *context, struct evbuffer *input);

    /* It could not connect, or the connection has ended. Only adit_stream_close() is left to do. */
    void (*closed)(void *context, const adit_error *why);

    /* Optional. The resolver has let the time pass once more, and the stream goes on waiting for
     * it. Without this, that closes the stream. */
    void (*delayed)(void *context, const adit_error *why);

    void *context;
} adit_stream_listener;

/* Looks the name up and connects, allowing `seconds` for each. Copies `peer` and `listener`. */
adit_stream *adit_stream_open(struct event_base *loop, const adit_peer *peer, double seconds,
                              const adit_stream_listener *listener, adit_error *err);

/* Never waits, drops what has not been sent, and calls nothing back. Accepts NULL. */
void adit_stream_close(adit_stream *stream);

/* The stream's own buffer. Whatever is appended to it is sent, once there is a connection. */
struct evbuffer *adit_stream_output(adit_stream *stream);

/* While a connected stream is paused, what the server sends waits in the network. */
void adit_stream_pause(adit_stream *stream, bool paused);

#endif
