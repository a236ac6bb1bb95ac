/* One BLAKE2b compression, unrolled so that zero message words fold away. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_BLAKE2B_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_BLAKE2B_H

#include "base/blake2b_constants.h"
#include "device/kernel/dialect.h"

/* For n < 32. AMD's 64-bit shifts run at a quarter of the rate of its 32-bit ones, at best a half.
 */
DEVICE u64 rotate_right(u64 x, u32 n)
{
#if defined(PTX) || defined(__AMDGCN__) || defined(cl_amd_media_ops)
    return join64(funnel_right(low32(x), high32(x), n), funnel_right(high32(x), low32(x), n));
#else
    return x >> n | x << (64 - n);
#endif
}

DEVICE u64 swap_halves(u64 x)
{
    return join64(high32(x), low32(x));
}

/* An NVIDIA multiprocessor has one pipe for logic, shifts and additions, and another, as wide, for
 * multiplications. BLAKE2b leaves the second nearly idle, so a kernel that waits on arithmetic
 * moves some work there. Only 32-bit products help: a 64-bit one holds up both pipes. Pascal has no
 * quick 32-bit product, and is left out where the compiler names the card. */

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#undef ARITHMETIC_BOUND
#endif

#if defined(PTX) && defined(ARITHMETIC_BOUND)

/* a + b + c * 2^32. The high halves are added by multiplying by one: a one that the compiler cannot
 * see, the height of the grid. */
DEVICE u64 add_with_high_half(u64 a, u64 b, u32 c)
{
    u32 one, low, high;
    __asm__("mov.u32 %0, %%nctaid.y;" : "=r"(one));
    __asm__("{ .reg .u32 l; add.cc.u32 l, %2, %4; madc.lo.u32 %1, %5, %6, %3; mov.u32 %0, l; }"
            : "=r"(low), "=r"(high)
            : "r"(low32(a)), "r"(high32(a)), "r"(low32(b)), "r"(high32(b)), "r"(one));
    return join64(low, high + c);
}

#else
#define add_with_high_half(a, b, c) ((a) + (b) + join64(0, c))
#endif

#if defined(BYTE_PRODUCTS) && defined(ARITHMETIC_BOUND)

/* funnel_right(low, high, 16), as the dot product of (0, 1) with the two halves of `low`. */
DEVICE u32 middle_word(u32 low, u32 high)
{
    return __dp2a_lo(low, 0x0100u, high << 16);
}

DEVICE u64 rotate_right_16(u64 x)
{
    return join64(middle_word(low32(x), high32(x)), middle_word(high32(x), low32(x)));
}

#else
#define rotate_right_16(x) rotate_right(x, 16)
#endif

DEVICE u64 add_word(u64 a, u64 b, const u64 m[16], u32 i, bool counters)
{
    return counters && i > 0 ? add_with_high_half(a, b, high32(m[i])) : a + b + m[i];
}

DEVICE void stir(u64 *a, u64 *b, u64 *c, u64 *d, const u64 m[16], u32 x, u32 y, bool counters)
{
    *a = add_word(*a, *b, m, x, counters);
    *d = swap_halves(*d ^ *a);
    *c += *d;
    *b = rotate_right(*b ^ *c, 24);
    *a = add_word(*a, *b, m, y, counters);
    *d = rotate_right_16(*d ^ *a);
    *c += *d;
    *b = rotate_right(swap_halves(*b ^ *c), 31);
}

DEVICE void blake2b_start(u64 h[8])
{
    const u64 iv[8] = BLAKE2B_IV;
    UNROLL
    for (u32 i = 0; i < 8; i++)
        h[i] = iv[i];
    h[0] ^= BLAKE2B_256_PARAMETERS;
}

/* The working state for a block. `bytes` counts that block and all before. */
DEVICE void blake2b_enter(u64 v[16], const u64 h[8], u32 bytes, bool last)
{
    const u64 iv[8] = BLAKE2B_IV;
    UNROLL
    for (u32 i = 0; i < 8; i++) {
        v[i] = h[i];
        v[i + 8] = iv[i];
    }
    v[12] ^= bytes;
    v[14] = last ? ~v[14] : v[14];
}

/* Takes the words of `m` in the order `s`. With `counters`, all but m[0] have a zero low half. */
DEVICE void blake2b_round(u64 v[16], const u64 m[16], const u8 s[16], bool counters)
{
    stir(&v[0], &v[4], &v[8], &v[12], m, s[0], s[1], counters);
    stir(&v[1], &v[5], &v[9], &v[13], m, s[2], s[3], counters);
    stir(&v[2], &v[6], &v[10], &v[14], m, s[4], s[5], counters);
    stir(&v[3], &v[7], &v[11], &v[15], m, s[6], s[7], counters);
    stir(&v[0], &v[5], &v[10], &v[15], m, s[8], s[9], counters);
    stir(&v[1], &v[6], &v[11], &v[12], m, s[10], s[11], counters);
    stir(&v[2], &v[7], &v[8], &v[13], m, s[12], s[13], counters);
    stir(&v[3], &v[4], &v[9], &v[14], m, s[14], s[15], counters);
}

DEVICE void blake2b_leave(u64 h[8], const u64 v[16])
{
    UNROLL
    for (u32 i = 0; i < 8; i++)
        h[i] ^= v[i] ^ v[i + 8];
}

DEVICE void blake2b_compress(u64 h[8], const u64 m[16], bool counters, u32 bytes, bool last)
{
    const u8 sigma[12][16] = BLAKE2B_SIGMA;
    u64 v[16];
    blake2b_enter(v, h, bytes, last);
    UNROLL
    for (u32 round = 0; round < 12; round++)
        blake2b_round(v, m, sigma[round], counters);
    blake2b_leave(h, v);
}

#endif
