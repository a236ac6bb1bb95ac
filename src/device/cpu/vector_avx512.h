/* device/cpu/vector.h in AVX-512. */
#ifndef ADIT_DEVICE_CPU_VECTOR_AVX512_H
#define ADIT_DEVICE_CPU_VECTOR_AVX512_H

#include <immintrin.h>

#define VECTOR_WIDTH 8
#define VECTOR_TARGET __attribute__((target("avx512f,avx512vl,avx512dq,avx512bw")))
#define VECTOR_REGISTER "+v"
#include "device/cpu/vector.h"

/* Intel's cores rotate on one port and shuffle on the other, so some rotations are shuffles. */
VECTOR_INLINE vec vec_rotate(vec x, unsigned n)
{
    if (n == 32)
        return (vec)_mm512_shuffle_epi32((__m512i)x, _MM_PERM_CDAB);
    return x >> n | x << (64 - n);
}

VECTOR_INLINE vec vec_swap_bytes(vec x)
{
    const __m128i order = _mm_set_epi64x(0x08090a0b0c0d0e0f, 0x0001020304050607);
    return (vec)_mm512_shuffle_epi8((__m512i)x, _mm512_broadcast_i32x4(order));
}

VECTOR_INLINE vec vec_multiply32(vec a, vec b)
{
    return (vec)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

VECTOR_INLINE vec vec_join32(vec low, vec high)
{
    return (vec)_mm512_mask_shuffle_epi32((__m512i)low, 0xaaaa, (__m512i)high, _MM_PERM_CCAA);
}

VECTOR_INLINE vec vec_add_below(vec x, vec y, vec a, vec b)
{
    const __mmask8 below = _mm512_cmplt_epu64_mask((__m512i)a, (__m512i)b);
    return (vec)_mm512_mask_add_epi64((__m512i)x, below, (__m512i)x, (__m512i)y);
}

VECTOR_INLINE vec16 vec_multiply_high16(vec16 a, vec16 b)
{
    return (vec16)_mm512_mulhi_epu16((__m512i)a, (__m512i)b);
}

VECTOR_INLINE vec_real vec_multiply_add(vec_real a, vec_real b, vec_real c)
{
    return _mm512_fmadd_pd(a, b, c);
}

#endif
