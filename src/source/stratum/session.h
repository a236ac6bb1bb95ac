/* The conversation with a pool: logging in, jobs, shares and their verdicts. It works on byte
 * buffers and is told the time, so it needs neither a socket nor a clock. */
#ifndef ADIT_SOURCE_STRATUM_SESSION_H
#define ADIT_SOURCE_STRATUM_SESSION_H

#include "log/limiter.h"
#include "source/stratum/pending.h"
#include "source/stratum/wire.h"

enum {
    ADIT_STRATUM_MAX_BACKLOG = 1 << 20, /* bytes that the pool has not read */
    ADIT_STRATUM_MAX_JUNK = 20,         /* unusable lines in a row */
    ADIT_STRATUM_MAX_REFUSALS = 5,      /* in a row, of shares that should have counted */
    ADIT_STRATUM_MAX_REMARKS = 20 /* log lines that the pool can cause at once, and a minute */
};

/* What is to become of the connection. With any but the first, `err` says why. */
typedef enum adit_stratum_step {
    ADIT_STRATUM_GO_ON,
    ADIT_STRATUM_MOVE,      /* to `peer`, after `wait` seconds: the pool asked */
    ADIT_STRATUM_BROKEN,    /* drop it */
    ADIT_STRATUM_REJECTING, /* drop it: the pool refuses share after share */
    ADIT_STRATUM_DENIED,    /* drop it: the pool refuses the login */
} adit_stratum_step;

/* Others may read it, but only these functions change it. */
typedef struct adit_stratum_session {
    adit_endpoint endpoint;
    adit_log *log;
    adit_listener listener;
    char *login, *password; /* as JSON */

    /* What outlasts a connection. */
    char home[ADIT_HOST_SIZE]; /* the first connection's host, which no redirect can have chosen */
    adit_stratum_work work;
    adit_multiplier multiplier;
    adit_stratum_pending pending;
    double latency;
    bool answers_shares; /* some solo bridges never do */
    unsigned hang_ups;   /* in a row, on being asked for prefix changes */
    adit_limiter remarks;

    struct adit_stratum_connection {
        struct evbuffer *output; /* NULL between connections */
        adit_url peer;
        double wait;
        size_t scanned; /* bytes of input known to hold no newline */
        bool subscribed, logged_in, earned;
        unsigned junk, refusals;
        unsigned unanswered; /* shares sent since the last verdict */

        /* Times, or 0. */
        double began;
        double asked_for_prefixes; /* and no reply yet */
        double heard;              /* the last usable job or verdict */
        double last_job;
        double bad_job; /* the first since the last sign that the job in force is good */
        double ignored; /* the first share that was sent since `heard` */
        double deaf;    /* when `unanswered` reached ADIT_STRATUM_MAX_REFUSALS */
    } connection;
} adit_stratum_session;

/* `session` is zeroed. Whether or not this fails, release it with adit_stratum_session_free(). */
bool adit_stratum_session_init(adit_stratum_session *session, const adit_source_host *host,
                               const adit_endpoint *endpoint, adit_error *err);

/* Gives up on the shares that wait, and reports nothing else. */
void adit_stratum_session_free(adit_stratum_session *session);

/* Starts to log in on a new connection. What is to be sent goes to `output`. */
void adit_stratum_session_begin(adit_stratum_session *session, const adit_url *peer,
                                struct evbuffer *output, double now);

/* Consumes the whole lines in `input`. */
adit_stratum_step adit_stratum_session_read(adit_stratum_session *session, struct evbuffer *input,
                                            double now, adit_error *err);

/* Enforces the time limits. Call it several times a second while connected. */
adit_stratum_step adit_stratum_session_tick(adit_stratum_session *session, double now,
                                            adit_error *err);

/* May be called between connections, and from inside the listener. */
void adit_stratum_session_submit(adit_stratum_session *session, const adit_solution *solution,
                                 double now);

/* A share would take `seconds`: multiplies the target by the pool's difficulty, if that may help.
 */
void adit_stratum_session_ease(adit_stratum_session *session, double seconds, double now);

/* The connection is gone: withdraws the work, and gives up on the shares that wait. */
void adit_stratum_session_end(adit_stratum_session *session, bool hung_up, double now);

/* `seconds`, or the owner's time-out if that is shorter. */
double adit_stratum_patience(const adit_endpoint *endpoint, double seconds);

#endif
