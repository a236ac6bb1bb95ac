/* Adds up the halves of at most 32 rows, with no carry from one addition to the next. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_HALF_SUM_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_HALF_SUM_H

#include "device/kernel/dialect.h"

/* From compute capability 10 on, a 64-bit addition takes only aligned pairs of registers, so every
 * kernel needs a few more. Widening each word to a pair would cost more than adding it. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
#define REGISTER_PAIRS
#endif

#ifdef REGISTER_PAIRS

/* Two words are added as one number. Their true sum is less than 2^45 above `rough` * 2^40, which
 * tells how often it has wrapped. */
typedef struct {
    u64 wrapped[2];
    u32 rough[2];
} half_sum;

DEVICE void include_half(half_sum *s, uint4 w)
{
    s->wrapped[0] += join64(w.x, w.y);
    s->wrapped[1] += join64(w.z, w.w);
    s->rough[0] += w.y >> 8;
    s->rough[1] += w.w >> 8;
}

DEVICE u64 column_of(const half_sum *s, u32 i)
{
    const u64 wrapped = s->wrapped[i / 2], least = (u64)s->rough[i / 2] << 8;
    return i % 2 == 0 ? low32(wrapped) : least + (high32(wrapped) - low32(least));
}

#else

typedef struct {
    u64 column[4]; /* each below 2^37 */
} half_sum;

DEVICE void include_half(half_sum *s, uint4 w)
{
    s->column[0] += w.x;
    s->column[1] += w.y;
    s->column[2] += w.z;
    s->column[3] += w.w;
}

DEVICE u64 column_of(const half_sum *s, u32 i)
{
    return s->column[i];
}

#endif

/* As 128 bits and a word of carries. */
DEVICE void carry_half(u32 sum[5], const half_sum *s)
{
    u64 carry = 0;
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        carry = high32(carry) + column_of(s, i);
        sum[i] = low32(carry);
    }
    sum[4] = high32(carry);
}

#endif
