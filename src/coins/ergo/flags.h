/* Ergo's own flags, for adit_flag(). Their rows are in coin.c. */
#ifndef ADIT_COINS_ERGO_FLAGS_H
#define ADIT_COINS_ERGO_FLAGS_H

#include "base/util.h"
#include "base/value.h"

enum {
    ADIT_ERGO_MSG,
    ADIT_ERGO_NONCE,
    ADIT_ERGO_TARGET,
    ADIT_ERGO_SWEEP,
    ADIT_ERGO_VARIANTS,
    ADIT_ERGO_BLOCK_SECONDS,
    ADIT_ERGO_TABLE_LIMIT,
    ADIT_ERGO_HOST_MEMORY,
    ADIT_ERGO_NO_PREBUILD,
    ADIT_ERGO_FLAGS
};

/* Flags that say nothing but how many bytes the tables may take on a device, with 1 MiB for the
 * host. They last as long as the block. */
#define ADIT_ERGO_LIMITED(bytes)                                                                   \
    ((const adit_value[ADIT_ERGO_FLAGS]){[ADIT_ERGO_TABLE_LIMIT].number =                          \
                                             (double)(bytes) / ADIT_MIB,                           \
                                         [ADIT_ERGO_HOST_MEMORY].number = 1})

#endif
