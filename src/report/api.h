/* The HTTP server: /metrics, the summary and the history, /healthz, a page at /, and pause and
 * resume. It lives on the event loop's thread and never waits for a client. The process must ignore
 * SIGPIPE. */
#ifndef ADIT_REPORT_API_H
#define ADIT_REPORT_API_H

#include "report/history.h"

typedef struct adit_api_server adit_api_server;

typedef struct adit_api_options {
    /* "HOST:PORT", "[V6]:PORT", or "PORT" or ":PORT" for 127.0.0.1. A host is a numeric address or
     * "localhost". Port 0 takes any free one. */
    const char *address;
    const char *token; /* may be NULL */

    const char *rig;             /* its name */
    const adit_history *history; /* outlives the server */

    void (*snapshot)(void *context, adit_snapshot *snapshot);
    /* NULL for a read-only server; needs a token. `device` is as adit_engine_pause() takes it. */
    void (*pause)(void *context, size_t device, bool paused);
    void *context;
} adit_api_options;

/* Checks the address and the token without listening. Fails with ADIT_E_INPUT. */
bool adit_api_check(const adit_api_options *options, adit_error *err);

/* Copies the options. Warns in the log if others can reach the address without a token. */
adit_api_server *adit_api_open(struct event_base *loop, adit_log *log,
                               const adit_api_options *options, adit_error *err);

/* "http://127.0.0.1:4067/", with the port that was bound. */
const char *adit_api_url(const adit_api_server *server);

/* Accepts NULL. */
void adit_api_close(adit_api_server *server);

#endif
