/* Autolykos v2, written for reading. Every kernel is held to this. */
#ifndef ADIT_COINS_ERGO_SEARCH_REFERENCE_H
#define ADIT_COINS_ERGO_SEARCH_REFERENCE_H

#include "coins/ergo/search/schedule.h"
#include "coins/ergo/search/work.h"

enum {
    ADIT_AUTOLYKOS_ROW_SIZE = 31,
    ADIT_AUTOLYKOS_READS = 33 /* rows a nonce: one for the seed, and 32 to add up */
};

void adit_autolykos_row(uint8_t row[ADIT_AUTOLYKOS_ROW_SIZE], uint32_t height, uint32_t index);

/* The rows that a nonce reads, the seed's first. */
void adit_autolykos_indexes(uint32_t indexes[ADIT_AUTOLYKOS_READS], const adit_autolykos_work *work,
                            uint64_t nonce);

/* The nonce's bytes are the number, big-endian. `work->target` plays no part. */
adit_u256 adit_autolykos_hit(const adit_autolykos_work *work, uint64_t nonce);

#endif
