/* Small arithmetic that every folder needs. */
#ifndef ADIT_BASE_UTIL_H
#define ADIT_BASE_UTIL_H

#include <stddef.h>

#include "base/assert.h"
#include <stdint.h>

#define ADIT_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ADIT_MIB (UINT64_C(1) << 20)

#ifndef ADIT_PRINTF_STYLE
#define ADIT_PRINTF_STYLE printf
#endif
#define ADIT_PRINTF(format_at, first_at)                                                           \
    __attribute__((format(ADIT_PRINTF_STYLE, format_at, first_at)))

static inline uint64_t adit_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t adit_max(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline uint64_t adit_div_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t adit_round_up(uint64_t a, uint64_t step)
{
    return adit_div_up(a, step) * step;
}

/* Reads a big-endian number of `size` <= 8 bytes. */
static inline uint64_t adit_load_be(const uint8_t *bytes, size_t size)
{
    ADIT_ASSERT(size <= 8);
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* Writes the low `size` <= 8 bytes of `value`, most significant first. */
static inline void adit_store_be(uint8_t *bytes, uint64_t value, size_t size)
{
    ADIT_ASSERT(size <= 8);
    for (size_t i = size; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
}

#endif
