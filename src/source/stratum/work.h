/* One connection's jobs: the terms that the pool has set, the job in force, and which earlier jobs
 * still count. */
#ifndef ADIT_SOURCE_STRATUM_WORK_H
#define ADIT_SOURCE_STRATUM_WORK_H

#include "source/endpoint.h"
#include "source/stratum/multiplier.h"

/* Starts zeroed, and is reset before its first use. */
typedef struct adit_stratum_work {
    adit_stratum_prefix prefix; /* these three apply from the next job on */
    double difficulty;
    adit_u256 target; /* from mining.set_target, in place of the job's own; or zero */
    bool offered;
    adit_stratum_offer offer; /* the latest */
    const adit_job *job;      /* in force, or NULL */
} adit_stratum_work;

/* Forgets the terms and the job. Every job so far is dead. */
void adit_stratum_work_reset(adit_stratum_work *work);

/* Notes a job. It may come before the login is over, and even before the first prefix. */
void adit_stratum_work_offer(adit_stratum_work *work, const adit_stratum_job *job);

/* Puts the latest offer in force; there is one, and a prefix. A failure leaves `job` as it was. */
bool adit_stratum_work_adopt(adit_stratum_work *work, const adit_pool_messages *coin,
                             const adit_multiplier *multiplier, adit_error *err);

/* Why the pool can no longer take this solution; NULL if it can. */
const char *adit_stratum_work_spoiled(const adit_stratum_work *work, const adit_solution *solution);

/* Whether two jobs search the same nonces for the same hashes. */
bool adit_stratum_same_search(const adit_job *a, const adit_job *b);

#endif
