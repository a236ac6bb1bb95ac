#include "coins/ergo/search/reference.h"

#include <string.h>

#include "base/blake2b.h"

enum {
    ROW = ADIT_AUTOLYKOS_ROW_SIZE,
    COUNTERS = 1024
};

void adit_autolykos_row(uint8_t row[ROW], uint32_t height, uint32_t index)
{
    uint8_t message[8 + 8 * COUNTERS] = {0};
    adit_store_be(message, index, 4);
    adit_store_be(message + 4, height, 4);
    for (size_t i = 0; i < COUNTERS; i++)
        adit_store_be(message + 8 + 8 * i + 6, i, 2); /* as 64 bits; the upper 48 are zero */

    uint8_t digest[32];
    adit_blake2b256(digest, message, sizeof message);
    memcpy(row, digest + 1, ROW);
}

void adit_autolykos_indexes(uint32_t indexes[ADIT_AUTOLYKOS_READS], const adit_autolykos_work *work,
                            uint64_t nonce)
{
    uint8_t message[ROW + 32 + 8]; /* a row, msg, the nonce */
    memcpy(message + ROW, work->msg, 32);
    adit_store_be(message + ROW + 32, nonce, 8);

    uint8_t first[32];
    adit_blake2b256(first, message + ROW, sizeof message - ROW);
    indexes[0] = (uint32_t)(adit_load_be(first + 24, 8) % work->rows);
    adit_autolykos_row(message, work->height, indexes[0]);

    uint8_t seed[32 + 3]; /* a window of four bytes slides along it and wraps round */
    adit_blake2b256(seed, message, sizeof message);
    memcpy(seed + 32, seed, 3);
    for (size_t k = 0; k < 32; k++)
        indexes[1 + k] = (uint32_t)(adit_load_be(seed + k, 4) % work->rows);
}

adit_u256 adit_autolykos_hit(const adit_autolykos_work *work, uint64_t nonce)
{
    uint32_t indexes[ADIT_AUTOLYKOS_READS];
    adit_autolykos_indexes(indexes, work, nonce);

    adit_u256 sum = {{0}};
    for (size_t k = 1; k < ADIT_AUTOLYKOS_READS; k++) {
        uint8_t row[32] = {0};
        adit_autolykos_row(row + 1, work->height, indexes[k]);
        adit_u256_add(&sum, sum, adit_u256_from_bytes(row)); /* stays below 2^253 */
    }

    uint8_t bytes[32], digest[32];
    adit_u256_to_bytes(bytes, sum);
    adit_blake2b256(digest, bytes, sizeof bytes);
    return adit_u256_from_bytes(digest);
}
