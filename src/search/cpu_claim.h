#ifndef ADIT_SEARCH_CPU_CLAIM_H
#define ADIT_SEARCH_CPU_CLAIM_H

#include "search/claims.h"

/* Records a CPU kernel's hit, from any thread. */
static inline void adit_cpu_claim(adit_claims *claims, uint32_t offset)
{
    const uint32_t at = __atomic_fetch_add(&claims->count, 1, __ATOMIC_RELAXED);
    if (at < ADIT_MAX_CLAIMS)
        claims->offset[at] = offset;
}

#endif
