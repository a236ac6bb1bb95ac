/* Tip5's layers on several states at once, in the terms of device/cpu/vector.h.
 *
 * Words are any 64-bit numbers, so one may stand at or above p, except where a function says so. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_CPU_TIP5_H
#define ADIT_COINS_NEPTUNE_SEARCH_CPU_TIP5_H

#include <stdbool.h>
#include <stddef.h>

#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5_shape.h"
#include "device/cpu/vector.h"

/* The S-boxes */

/* As adit_field_reduce(), but for its last step. */
VECTOR_INLINE vec reduce(vec low, vec high)
{
    const vec r = vec_all(ADIT_FIELD_R);
    const vec borrowed = low - (high >> 32);
    const vec difference = vec_add_below(borrowed, -r, low, borrowed);
    const vec sum = difference + vec_multiply32(high, r);
    return vec_add_below(sum, r, sum, difference);
}

/* A product of halves plus two more halves never passes 2^64 - 1, so nothing here carries. */
VECTOR_INLINE vec multiply(vec a, vec b)
{
    const vec a_high = vec_rotate(a, 32), b_high = vec_rotate(b, 32);
    const vec bottom = vec_multiply32(a, b);
    const vec left = vec_multiply32(a_high, b) + (bottom >> 32);
    const vec right = vec_multiply32(a, b_high) + (left & UINT32_MAX);
    const vec top = vec_multiply32(a_high, b_high) + (left >> 32) + (right >> 32);
    return reduce(vec_join32(bottom, right), top);
}

VECTOR_INLINE vec square(vec a)
{
    const vec a_high = vec_rotate(a, 32);
    const vec bottom = vec_multiply32(a, a), cross = vec_multiply32(a_high, a);
    const vec top = vec_multiply32(a_high, a_high) + ((cross + (bottom >> 33)) >> 31);
    return reduce(bottom + (cross << 33), top);
}

/* TIP5_LOOKUP of a byte in each 16-bit slot, by two Montgomery products modulo 257. With 2^16 = 1
 * and v < 2^16, the upper half of (v / 257 mod 2^16) * 257 is -v, in [0, 256]. Only byte 255 has a
 * square of 2^16: its cube comes out as 0, and 0 - 1 is 255 as well. */
VECTOR_INLINE vec16 look_up_bytes(vec16 byte)
{
    const vec16 modulus = (vec16){0} + 257, x = byte + 1;
    const vec16 scaled = x - (x << 8); /* x / 257 mod 2^16 */
    const vec16 minus_square = vec_multiply_high16(scaled * x, modulus);
    return vec_multiply_high16(scaled * minus_square, modulus) - 1;
}

VECTOR_INLINE vec look_up(vec word)
{
    const vec16 pairs =
        (vec16)vec_add_below(word, vec_all(ADIT_FIELD_R), vec_all(ADIT_FIELD_P - 1), word);
    return (vec)((look_up_bytes(pairs & 0xff) & 0xff) | look_up_bytes(pairs >> 8) << 8);
}

/* The S-boxes of `count` lanes from `first_lane`. The powers go one product at a time through all
 * the lanes, so that the core always has independent work in sight. */
VECTOR_INLINE void substitute(vec *boxed, const vec *words, size_t first_lane, size_t count)
{
    const size_t lookups = first_lane < TIP5_LOOKUP_LANES ? TIP5_LOOKUP_LANES - first_lane : 0;
    vec cubes[TIP5_LANES];
    for (size_t j = lookups; j < count; j++)
        boxed[j] = square(words[j]);
    for (size_t j = 0; j < lookups; j++)
        boxed[j] = look_up(words[j]);
    for (size_t j = lookups; j < count; j++) {
        cubes[j] = multiply(boxed[j], words[j]);
        boxed[j] = square(boxed[j]);
    }
    for (size_t j = lookups; j < count; j++)
        boxed[j] = multiply(boxed[j], cubes[j]);
}

/* The linear layer
 *
 * The matrix is applied to the words' low and high halves apart, in doubles, and no sum is ever
 * rounded. Each sum also takes in a *bias*: its half of the round constant, and 2^52, which leaves
 * the whole number in the double's low bits. */

#define TWO_TO_52 0x1p52
#define TWO_TO_52_BITS UINT64_C(0x4330000000000000)
#define CENTRE (524757 * 0x1p31) /* half of the largest sum */

static const double column[TIP5_LANES] = {TIP5_MDS_COLUMN};

typedef struct biases {
    double half[2][TIP5_LANES];
} biases;

/* `centred` is for mix_all(). The exponent bits that recombine() leaves in are taken out here. */
static inline void prepare_biases(biases *bias, const uint64_t constants[TIP5_LANES], bool centred)
{
    const uint64_t exponents =
        adit_field_reduce(((adit_u128)TWO_TO_52_BITS << 32) + TWO_TO_52_BITS);
    const double base = TWO_TO_52 + (centred ? CENTRE : 0);
    for (size_t i = 0; i < TIP5_LANES; i++) {
        const uint64_t constant = adit_field_subtract(constants[i], exponents);
        bias->half[0][i] = base + (uint32_t)constant;
        bias->half[1][i] = base + (uint32_t)(constant >> 32);
    }
}

VECTOR_INLINE vec_real half_of(vec word, size_t half)
{
    return (vec_real)((half ? word >> 32 : word & UINT32_MAX) | TWO_TO_52_BITS) - TWO_TO_52;
}

/* low + high * 2^32 (mod p) of the doubles' bits. Both are below 2^62.1, so `rest` cannot wrap,
 * and after a carry the sum is too small to carry again. */
VECTOR_INLINE vec recombine(vec_real low, vec_real high)
{
    const vec r = vec_all(ADIT_FIELD_R);
    const vec rest = (vec)low + vec_multiply32((vec)high >> 32, r);
    const vec sum = rest + ((vec)high << 32);
    return vec_add_below(sum, r, sum, rest);
}

/* `rows` rows of the matrix from `first_row`, over `count` lanes from `first_lane`. */
VECTOR_INLINE void mix_part(vec state[TIP5_LANES], size_t first_row, size_t rows, const vec *boxed,
                            size_t first_lane, size_t count, const biases *bias)
{
    vec_real sum[2][TIP5_LANES];
    for (size_t half = 0; half < 2; half++) {
        vec_real x[TIP5_LANES];
        UNROLL
        for (size_t j = 0; j < count; j++)
            x[j] = half_of(boxed[j], half);
        UNROLL
        for (size_t i = first_row; i < first_row + rows; i++) {
            sum[half][i] = vec_all_real(bias->half[half][i]);
            UNROLL
            for (size_t j = 0; j < count; j++) {
                const double entry = column[(i - first_lane - j) % TIP5_LANES];
                sum[half][i] = vec_multiply_add(x[j], vec_all_real(entry), sum[half][i]);
            }
        }
    }
    for (size_t i = first_row; i < first_row + rows; i++)
        state[i] = recombine(sum[0][i], sum[1][i]);
}

/* Coefficient i of the column modulo t^n - sign, times n / 16. */
VECTOR_INLINE double folded_column(size_t i, size_t n, double sign)
{
    const size_t terms = TIP5_LANES / n;
    double sum = 0;
    UNROLL
    for (size_t k = 0; k < terms; k++)
        sum += (k % 2 ? sign : 1) * column[i + k * n];
    return sum * (double)n / TIP5_LANES;
}

/* y = start + x * folded_column(), modulo t^n - sign. */
VECTOR_INLINE void convolve(vec_real *y, const vec_real *x, size_t n, double sign, double start)
{
    UNROLL
    for (size_t i = 0; i < n; i++)
        y[i] = vec_all_real(start);
    UNROLL
    for (size_t j = 0; j < n; j++) {
        UNROLL
        for (size_t i = 0; i < n; i++) {
            const double entry = (i < j ? sign : 1) * folded_column((i - j) % n, n, sign);
            y[i] = vec_multiply_add(x[j], vec_all_real(entry), y[i]);
        }
    }
}

/* Turns x[0, 2n) into the sums of its halves, followed by their differences. */
VECTOR_INLINE void butterflies(vec_real *x, size_t n)
{
    UNROLL
    for (size_t i = 0; i < n; i++) {
        const vec_real a = x[i], b = x[n + i];
        x[i] = a + b;
        x[n + i] = a - b;
    }
}

/* A circulant matrix multiplies by a polynomial modulo t^16 - 1 = (t^4 - 1)(t^4 + 1)(t^8 + 1), and
 * doing so modulo each factor takes 96 products for 256. Sums then come in quarters, and so must
 * stay below 2^51 to be exact: those modulo t^4 - 1 reach 2^51.01 unless they are centred. */
VECTOR_INLINE void mix_all(vec state[TIP5_LANES], const vec boxed[TIP5_LANES], const biases *bias)
{
    vec_real sum[2][TIP5_LANES];
    UNROLL
    for (size_t half = 0; half < 2; half++) {
        vec_real x[TIP5_LANES], y[TIP5_LANES];
        UNROLL
        for (size_t j = 0; j < TIP5_LANES; j++)
            x[j] = half_of(boxed[j], half);
        butterflies(x, 8);
        butterflies(x, 4);
        convolve(y, x, 4, 1, -CENTRE);
        convolve(y + 4, x + 4, 4, -1, 0);
        convolve(y + 8, x + 8, 8, -1, 0);
        butterflies(y, 4);
        butterflies(y, 8);
        UNROLL
        for (size_t i = 0; i < TIP5_LANES; i++)
            sum[half][i] = y[i] + bias->half[half][i];
    }
    for (size_t i = 0; i < TIP5_LANES; i++)
        state[i] = recombine(sum[0][i], sum[1][i]);
}

#endif
