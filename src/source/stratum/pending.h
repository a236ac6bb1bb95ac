/* The shares that have been sent and await a verdict, found by the id of their request. */
#ifndef ADIT_SOURCE_STRATUM_PENDING_H
#define ADIT_SOURCE_STRATUM_PENDING_H

#include "source/source.h"

enum {
    ADIT_STRATUM_MAX_PENDING = 4096
};

typedef struct adit_stratum_share {
    adit_solution solution; /* holds its job */
    double sent;
} adit_stratum_share;

/* A window of ids from `oldest` up to `next`. It starts zeroed, with both set to the first id. */
typedef struct adit_stratum_pending {
    uint64_t oldest, next;
    adit_stratum_share shares[ADIT_STRATUM_MAX_PENDING];
} adit_stratum_pending;

static inline bool adit_stratum_pending_full(const adit_stratum_pending *pending)
{
    return pending->next - pending->oldest == ADIT_STRATUM_MAX_PENDING;
}

/* NULL if none waits. Its id is `oldest`. */
const adit_stratum_share *adit_stratum_pending_oldest(const adit_stratum_pending *pending);

/* Returns the id to send it under. The window is not full. */
uint64_t adit_stratum_pending_add(adit_stratum_pending *pending, const adit_solution *solution,
                                  double now);

/* Fails if no such share waits. Otherwise the caller must release its job. */
bool adit_stratum_pending_take(adit_stratum_pending *pending, uint64_t id,
                               adit_stratum_share *share);

#endif
