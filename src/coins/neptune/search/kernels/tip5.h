/* Tip5's layers with one whole state in each thread, in the dialect of device/kernel/dialect.h.
 * Lane numbers and counts must be constants, so that every loop unrolls and every weight folds. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_TIP5_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_TIP5_H

#include "coins/neptune/search/kernels/field.h"

#define LIMB_BITS 22

DEVICE u32 mds_weight(u32 difference)
{
    const u32 column[TIP5_LANES] = {TIP5_MDS_COLUMN};
    return column[difference % TIP5_LANES];
}

DEVICE void box_all(u64 state[TIP5_LANES], LOCAL const u8 *lookup)
{
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[i] =
            i < TIP5_LOOKUP_LANES ? look_up(lookup, canonical(state[i])) : seventh_power(state[i]);
}

/* A part of the linear layer, straight from its definition: `sum` plus what lanes [first, end) give
 * to lane `row`. */
DEVICE u64 mix_row(u64 sum, u32 row, const u64 *in, u32 first, u32 end)
{
    u64 low = low32(sum), high = high32(sum);
    UNROLL
    for (u32 j = 0; j < TIP5_LANES; j++) {
        if (j >= first && j < end) {
            low = multiply_add(low32(in[j]), mds_weight(row - j), low);
            high = multiply_add(high32(in[j]), mds_weight(row - j), high);
        }
    }
    return fold(low, high);
}

/* The whole layer multiplies by a polynomial modulo x^16 - 1, which splits into x^8 + 1, x^4 + 1
 * and x^4 - 1. These are the polynomial's coefficients modulo x^n - sign, times n / 4, for any
 * exponent. */
DEVICE int32_t factor_weight(u32 n, int32_t sign, u32 exponent)
{
    int32_t weight = 0;
    UNROLL
    for (u32 wraps = 0; wraps < 4; wraps++) {
        if (wraps < TIP5_LANES / n)
            weight += (wraps % 2 ? sign : 1) * (int32_t)mds_weight(exponent + wraps * n);
    }
    return weight * (int32_t)(n / 4);
}

/* The product modulo x^n - sign, for n of 4 or 8. Its matrix has the form (A B; C A), so three
 * half-size products serve: A (x + y) + (B - A) y, and A (x + y) + (C - A) x. */
DEVICE void multiply_factor(int64_t *out, const int32_t *in, u32 n, int32_t sign)
{
    const u32 m = n / 2;
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        if (i >= m)
            continue;
        int64_t both = 0;
        UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (j < m)
                both += (int64_t)(in[j] + in[j + m]) * factor_weight(n, sign, i - j);
        }
        out[i] = out[i + m] = both;
        UNROLL
        for (u32 j = 0; j < 4; j++) {
            if (j >= m)
                continue;
            const int32_t a = factor_weight(n, sign, i - j);
            out[i] += (int64_t)in[j + m] * (factor_weight(n, sign, i - j - m) - a);
            out[i + m] += (int64_t)in[j] * (factor_weight(n, sign, i - j + m) - a);
        }
    }
}

/* Four times the MDS matrix on 22-bit numbers, in 72 multiplications. Overwrites `x`. */
DEVICE void mix_limb(int64_t out[TIP5_LANES], int32_t x[TIP5_LANES])
{
    UNROLL
    for (u32 n = 8; n >= 4; n -= 4) {
        UNROLL
        for (u32 i = 0; i < 8; i++) {
            if (i < n) {
                const int32_t difference = x[i] - x[i + n];
                x[i] += x[i + n];
                x[i + n] = difference;
            }
        }
    }
    multiply_factor(out, x, 4, 1);
    multiply_factor(out + 4, x + 4, 4, -1);
    multiply_factor(out + 8, x + 8, 8, -1);
    UNROLL
    for (u32 n = 4; n <= 8; n += 4) {
        UNROLL
        for (u32 i = 0; i < 8; i++) {
            if (i < n) {
                const int64_t difference = out[i] - out[i + n];
                out[i] += out[i + n];
                out[i + n] = difference;
            }
        }
    }
}

DEVICE void mix_bits(int64_t out[TIP5_LANES], const u64 state[TIP5_LANES], u32 first_bit)
{
    int32_t limbs[TIP5_LANES];
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        limbs[i] = (int32_t)(low32(state[i] >> first_bit) & ((1u << LIMB_BITS) - 1));
    mix_limb(out, limbs);
}

/* The whole linear layer. The two lower limbs' sums together stay below 2^63.01. */
DEVICE void mix_all(u64 state[TIP5_LANES], LOCAL const u64 *constants)
{
    int64_t sums[TIP5_LANES];
    u64 low[TIP5_LANES];
    mix_bits(sums, state, 0);
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        low[i] = ((u64)sums[i] >> 2) + low32(constants[i]);
    mix_bits(sums, state, LIMB_BITS);
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        low[i] += (u64)sums[i] << (LIMB_BITS - 2);
    mix_bits(sums, state, 2 * LIMB_BITS);
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[i] = fold(low[i], ((u64)sums[i] << (2 * LIMB_BITS - 32 - 2)) + high32(constants[i]));
}

#endif
