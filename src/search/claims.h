/* What a search kernel hands back. Host code and kernels share this file. */
#ifndef ADIT_SEARCH_CLAIMS_H
#define ADIT_SEARCH_CLAIMS_H

#include "device/kernel/types.h"

#define ADIT_MAX_CLAIMS 253

/* The counters start at zero. A kernel adds one to `count` for each hit, atomically, and stores the
 * hit only if there was room; a count above ADIT_MAX_CLAIMS makes the host run the range again in
 * pieces. */
typedef struct adit_claims {
    uint32_t count;
    uint32_t skipped;                 /* nonces that were dropped before their hash was known */
    uint32_t begun;                   /* for a kernel whose groups help themselves to nonces */
    uint32_t offset[ADIT_MAX_CLAIMS]; /* from the launch's first nonce, in any order */
} adit_claims;

#endif
