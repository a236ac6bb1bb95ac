/* Rehashes a device's claims on the CPU, and keeps the score. Mining, benchmarks and checks all
 * judge through this, and differ only in what they put up with. */
#ifndef ADIT_SEARCH_AUDIT_H
#define ADIT_SEARCH_AUDIT_H

#include "search/pipeline.h"

/* Starts zeroed. */
typedef struct adit_audit {
    uint64_t hashes, solutions;
    uint64_t wrong; /* hardware errors: claims that were garbled, or no hit */
    uint64_t wrong_in_a_row;
    uint64_t last_wrong; /* the nonce of the last that was no hit */
    double expected;     /* solutions due from so many hashes */
    double drought;      /* those due since the last batch that had a claim */
} adit_audit;

/* Books a finished batch, but for its claims: pass those on at once, or later. */
void adit_audit_batch(adit_audit *audit, const adit_result *result);

/* Returns how many of them are solutions. */
size_t adit_audit_claims(adit_audit *audit, const adit_job *job, const uint64_t *claims,
                         size_t count);

/* Whether the solutions, a Poisson count, fall more than so many standard deviations short. */
bool adit_audit_falls_short(const adit_audit *audit, double deviations);

#endif
