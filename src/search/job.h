/* One piece of work from a source. A job never changes once shared, and lives as long as anyone
 * holds it, so a solution is always submitted in the terms of the job that it came from. */
#ifndef ADIT_SEARCH_JOB_H
#define ADIT_SEARCH_JOB_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"

typedef struct adit_algorithm adit_algorithm;

typedef struct adit_job {
    const adit_algorithm *algorithm;
    void *work; /* the algorithm's own struct */
    uint64_t height;
    double difficulty; /* expected hashes a solution */

    /* The nonces that may be tried, both ends included. Jobs with the same `space` give the same
     * hash for the same nonce, so a range searched for one is not searched again for another. */
    uint64_t first_nonce, last_nonce;
    uint64_t space;

    char name[40]; /* for the log */

    /* The source's own note on the job, and how to release it from any thread. May be NULL. */
    void *origin;
    void (*release_origin)(void *origin);

    /* Which of its sources the failover had the job from. Only the event loop's thread uses it. */
    uint64_t giver;

    atomic_uint holders;
} adit_job;

/* A job with one holder, every nonce allowed, and `work_size` zeroed bytes of work. */
adit_job *adit_job_create(const adit_algorithm *algorithm, size_t work_size, adit_error *err);

/* Both may be called from any thread, and accept NULL. */
const adit_job *adit_job_hold(const adit_job *job);
void adit_job_release(const adit_job *job);

#endif
