/* Whether mining for a source earns anything, judged from what comes of it: how its work moves on,
 * how hard that work is, and what becomes of the shares. Nothing here is reset by a reconnection.
 * It is arithmetic, with no clock of its own. engine/health.h judges the whole rig. */
#ifndef ADIT_SOURCE_HEALTH_H
#define ADIT_SOURCE_HEALTH_H

#include "source/source.h"

enum {
    ADIT_REMEMBERED_WORK = 16 /* pieces, so that a few old ones in turn are no progress */
};

/* The cause's code in reports, such as "stale_work"; "healthy" for none. */
const char *adit_cause_code(adit_cause cause);

adit_health adit_unhealthy(adit_cause cause, const char *format, ...) ADIT_PRINTF(2, 3);

/* Whether only an accepted share can show that this cause has passed. */
bool adit_cause_needs_a_share(adit_cause cause);

/* How long a stall may last: `seconds`, or less so that it counts within ten of the owner's
 * time-outs. `timeout` is 0 if the owner has set none. */
double adit_stall_limit(double seconds, double timeout);

/* "40 s", "12 minutes", "66 days". */
adit_label adit_span_text(double seconds);

/* What has come of one source. It starts zeroed, but for the first two. Times are in seconds. */
typedef struct adit_yield {
    double timeout;    /* the owner's; 0 for none */
    double block_time; /* the coin's */

    uint64_t work[ADIT_REMEMBERED_WORK], works, height;
    double work_age, height_age;
    bool unheard; /* it was closed, and has given no job since; so those ages say nothing yet */

    double share_time; /* for this rig, at the latest difficulty; 0 if unknown */
    double hard_for;   /* of hashing, since that became too long */

    struct adit_losses {
        unsigned shares[ADIT_VERDICTS]; /* in a row, since the last that was accepted */
        double age, span;               /* from the first of those to now, and to the last */
        double shortfall;               /* by which earlier losses outweigh the accepted shares */
        unsigned streak;                /* accepted in a row */
        char reason[120];               /* the last that was given */
    } losses;
} adit_yield;

/* A look at the source, `elapsed` seconds after the last. */
typedef struct adit_look {
    double elapsed;
    const adit_source_status *status;
    const adit_job *job; /* its latest, or NULL */
    double rate;         /* the best that the rig has reached, in hashes a second; 0 if unknown */
    bool hashing;        /* the rig is, for this source or another */
} adit_look;

void adit_yield_look(adit_yield *yield, const adit_look *look);
void adit_yield_verdict(adit_yield *yield, adit_verdict verdict, const char *reason);

/* Forgets the lost shares. A source that is sent none could not otherwise clear its name. */
void adit_yield_pardon(adit_yield *yield);

adit_health adit_judge_source(const adit_yield *yield, const adit_source_status *status);

#endif
