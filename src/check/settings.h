/* What the owner asked of `adit check`. */
#ifndef ADIT_CHECK_SETTINGS_H
#define ADIT_CHECK_SETTINGS_H

#include <stdatomic.h>

#include "check/coin_checks.h"
#include "device/discovery.h"

#define ADIT_CHECK_NAMES "hashes, memory, shared-memory, barrier, sparse"

enum {
    ADIT_CHECK_MAX_COINS = 8,
    ADIT_BARRIER_MAX_GROUPS = 34359738 /* 125 elements each, and fewer than 2^32 in all */
};

/* All zero is the default for every member past `coins`. */
typedef struct adit_check_settings {
    adit_check_coin coins[ADIT_CHECK_MAX_COINS + 1]; /* hashes: up to one with no algorithm */
    const char *only;                                /* a comma list of ADIT_CHECK_NAMES */
    bool json;
    double duration;            /* repeat the checks on each device for this many seconds */
    uint64_t memory_limit;      /* memory, shared-memory: the most bytes to test */
    uint32_t groups;            /* barrier */
    uint32_t runs;              /* barrier: of each variant */
    const char *artifacts;      /* barrier: the folder to dump into */
    const char *sparse_library; /* sparse: the path of cuSPARSELt */
    double patience;            /* seconds without progress after which a device hangs */
    const atomic_bool *stop;    /* once set, no further check starts, and the report is printed */
} adit_check_settings;

#endif
