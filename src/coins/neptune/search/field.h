/* Arithmetic modulo p = 2^64 - 2^32 + 1, on the host. Arguments may be any 64-bit numbers; results
 * are below p.
 *
 * A word's *value* is what Neptune prints and compares. Its *Montgomery word* is the value times
 * R = 2^64 mod p, and is what Tip5's lookup reads. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_FIELD_H
#define ADIT_COINS_NEPTUNE_SEARCH_FIELD_H

#include <stdint.h>

#include "base/assert.h"

#define ADIT_FIELD_P UINT64_C(0xffffffff00000001)
#define ADIT_FIELD_R UINT64_C(0xffffffff)
#define ADIT_FIELD_R_INVERSE UINT64_C(0xfffffffe00000001)

typedef unsigned __int128 adit_u128;

static inline uint64_t adit_field_canonical(uint64_t x)
{
    return x >= ADIT_FIELD_P ? x - ADIT_FIELD_P : x;
}

/* Uses 2^64 = 2^32 - 1 and 2^96 = -1 (mod p). A wrap of 2^64 is worth R, and neither correction
 * can wrap again. */
static inline uint64_t adit_field_reduce(adit_u128 x)
{
    const uint64_t low = (uint64_t)x, top = (uint64_t)(x >> 96);
    const uint64_t middle = (uint32_t)(x >> 64) * ADIT_FIELD_R;
    const uint64_t difference = low - top - (low < top ? ADIT_FIELD_R : 0);
    const uint64_t sum = difference + middle;
    ADIT_ASSERT(low >= top || low - top >= ADIT_FIELD_R);
    ADIT_ASSERT(sum >= middle || sum <= UINT64_MAX - ADIT_FIELD_R);
    return adit_field_canonical(sum + (ADIT_FIELD_R & (0 - (uint64_t)(sum < middle))));
}

static inline uint64_t adit_field_add(uint64_t a, uint64_t b)
{
    return adit_field_reduce((adit_u128)a + b);
}

static inline uint64_t adit_field_subtract(uint64_t a, uint64_t b)
{
    return adit_field_add(a, ADIT_FIELD_P - adit_field_canonical(b));
}

static inline uint64_t adit_field_multiply(uint64_t a, uint64_t b)
{
    return adit_field_reduce((adit_u128)a * b);
}

static inline uint64_t adit_field_to_montgomery(uint64_t value)
{
    return adit_field_multiply(value, ADIT_FIELD_R);
}

static inline uint64_t adit_field_from_montgomery(uint64_t word)
{
    return adit_field_multiply(word, ADIT_FIELD_R_INVERSE);
}

static inline uint64_t adit_field_power(uint64_t x, uint64_t exponent)
{
    uint64_t result = 1;
    for (; exponent; exponent >>= 1, x = adit_field_multiply(x, x)) {
        if (exponent & 1)
            result = adit_field_multiply(result, x);
    }
    return result;
}

/* The one y with y^7 = x. The exponent is the inverse of 7 modulo p - 1. */
static inline uint64_t adit_field_seventh_root(uint64_t x)
{
    return adit_field_power(x, UINT64_C(10540996611094048183));
}

#endif
