/* Remembers which nonces have been handed out, so that none is tried twice: not by two devices, not
 * when a job comes back, and not when two prefixes of one space overlap. The caller locks. */
#ifndef ADIT_ENGINE_NONCES_H
#define ADIT_ENGINE_NONCES_H

#include "search/job.h"

enum {
    /* A job takes one or two. When all are taken, the longest unused is forgotten. */
    ADIT_LEDGER_SPANS = 1024
};

/* Nonces of one space that are used up, both ends included. Spans never overlap. */
typedef struct adit_ledger_span {
    uint64_t space, first, last;
    uint64_t needed_at; /* by the ledger's clock */
} adit_ledger_span;

/* Starts zeroed, but for the seed. */
typedef struct adit_ledger {
    uint64_t seed; /* picks where a new range starts, so that rigs that share one rarely meet */
    uint64_t clock;
    size_t count;
    adit_ledger_span spans[ADIT_LEDGER_SPANS];
} adit_ledger;

/* Hands out up to `wanted` >= 1 consecutive nonces of the job's range, from `*first` on. Returns
 * how many: 0 once the whole range is used up. */
uint32_t adit_ledger_take(adit_ledger *ledger, uint64_t *first, const adit_job *job,
                          uint32_t wanted);

#endif
