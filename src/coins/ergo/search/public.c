#include "adit/autolykos2.h"

#include <string.h>

#include "coins/ergo/search/reference.h"

static adit_u256 hit_of(uint32_t height, const uint8_t msg[32], const uint8_t nonce[8])
{
    adit_autolykos_work work = {.height = height, .rows = adit_autolykos_rows(height)};
    memcpy(work.msg, msg, sizeof work.msg);
    return adit_autolykos_hit(&work, adit_load_be(nonce, 8));
}

uint32_t adit_autolykos2_rows(uint32_t height)
{
    return adit_autolykos_rows(height);
}

void adit_autolykos2_hit(uint8_t hit[32], uint32_t height, const uint8_t msg[32],
                         const uint8_t nonce[8])
{
    adit_u256_to_bytes(hit, hit_of(height, msg, nonce));
}

bool adit_autolykos2_verify(uint32_t height, const uint8_t msg[32], const uint8_t nonce[8],
                            const uint8_t target[32])
{
    return adit_u256_compare(hit_of(height, msg, nonce), adit_u256_from_bytes(target)) < 0;
}
