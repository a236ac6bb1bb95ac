#ifndef ADIT_COINS_ERGO_SEARCH_WORK_H
#define ADIT_COINS_ERGO_SEARCH_WORK_H

#include "base/u256.h"
#include "base/util.h"

/* adit_job.work. A nonce solves it when its hit is below `target`. */
typedef struct adit_autolykos_work {
    uint8_t msg[32];
    uint32_t height;
    uint32_t rows; /* N; only checks use another than the height's */
    adit_u256 target;
} adit_autolykos_work;

#endif
