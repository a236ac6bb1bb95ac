/* A Stratum session whose pool, clock and engine are the test. JSON is written with ' for ". */
#ifndef ADIT_TESTS_SCRIPTED_POOL_H
#define ADIT_TESTS_SCRIPTED_POOL_H

#include "source/stratum/session.h"

typedef struct scripted_pool {
    adit_stratum_session session;
    struct evbuffer *input, *output;
    double now;
    adit_error err;
    const adit_job *job; /* as last reported */
    const adit_job *held[64];
    size_t held_count;
    unsigned verdicts[ADIT_VERDICTS];
    char sent[1000];
} scripted_pool;

/* cmocka's set-up and tear-down; the state is a scripted_pool that is not connected yet. */
int scripted_pool_set_up(void **state);
int scripted_pool_tear_down(void **state);

/* Hangs up, if connected, and starts again. Nothing from before is left to be heard. */
void pool_connects(scripted_pool *pool);

/* Connects and logs in with the prefix 421f, and leaves nothing to be heard. */
void pool_logs_in(scripted_pool *pool);

adit_stratum_step pool_says(scripted_pool *pool, const char *format, ...) ADIT_PRINTF(2, 3);
adit_stratum_step pool_waits(scripted_pool *pool, double seconds);

/* The next line that the session has sent, or "". */
const char *pool_hears(scripted_pool *pool);

/* Submits a nonce, and returns the id of the request, or 0 if none was sent. */
unsigned pool_gets_share(scripted_pool *pool, const adit_job *job, uint64_t nonce);

#endif
