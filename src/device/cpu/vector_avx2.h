/* device/cpu/vector.h in AVX2 with FMA. */
#ifndef ADIT_DEVICE_CPU_VECTOR_AVX2_H
#define ADIT_DEVICE_CPU_VECTOR_AVX2_H

#include <immintrin.h>

#define VECTOR_WIDTH 4
#define VECTOR_TARGET __attribute__((target("avx2,fma")))
#define VECTOR_REGISTER "+x"
#include "device/cpu/vector.h"

VECTOR_INLINE vec vec_rotate(vec x, unsigned n)
{
    if (n == 32)
        return (vec)_mm256_shuffle_epi32((__m256i)x, 0xb1);
    if (n == 63)
        return x >> 63 | (x + x);
    const uint64_t bytes = 0x0706050403020100, next = 0x0808080808080808;
    const uint64_t order = bytes >> n | bytes << (64 - n);
    return (vec)_mm256_shuffle_epi8((__m256i)x,
                                    (__m256i)(vec){order, order + next, order, order + next});
}

VECTOR_INLINE vec vec_swap_bytes(vec x)
{
    const uint64_t even = 0x0001020304050607, odd = 0x08090a0b0c0d0e0f;
    return (vec)_mm256_shuffle_epi8((__m256i)x, (__m256i)(vec){even, odd, even, odd});
}

VECTOR_INLINE vec vec_multiply32(vec a, vec b)
{
    return (vec)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

VECTOR_INLINE vec vec_join32(vec low, vec high)
{
    return (vec)_mm256_blend_epi32((__m256i)low, _mm256_shuffle_epi32((__m256i)high, 0xa0), 0xaa);
}

/* AVX2 compares only signed numbers. Flipping the signs here, not in the compiler, lets
 * neighbouring comparisons share the work. */
VECTOR_INLINE vec vec_add_below(vec x, vec y, vec a, vec b)
{
    const uint64_t sign = UINT64_C(1) << 63;
    return x + (y & (vec)_mm256_cmpgt_epi64((__m256i)(b ^ sign), (__m256i)(a ^ sign)));
}

VECTOR_INLINE vec16 vec_multiply_high16(vec16 a, vec16 b)
{
    return (vec16)_mm256_mulhi_epu16((__m256i)a, (__m256i)b);
}

VECTOR_INLINE vec_real vec_multiply_add(vec_real a, vec_real b, vec_real c)
{
    return _mm256_fmadd_pd(a, b, c);
}

#endif
