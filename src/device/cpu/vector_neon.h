/* device/cpu/vector.h in NEON, which every 64-bit Arm core has. */
#ifndef ADIT_DEVICE_CPU_VECTOR_NEON_H
#define ADIT_DEVICE_CPU_VECTOR_NEON_H

#include <arm_neon.h>

#define VECTOR_WIDTH 2
#define VECTOR_TARGET
#define VECTOR_REGISTER "+w"
#include "device/cpu/vector.h"

VECTOR_INLINE vec vec_rotate(vec x, unsigned n)
{
    if (n == 32)
        return (vec)vrev64q_u32((uint32x4_t)x);
    if (n == 63)
        return (vec)vsraq_n_u64((uint64x2_t)(x + x), (uint64x2_t)x, 63);
    const uint64_t bytes = 0x0706050403020100, next = 0x0808080808080808;
    const uint64_t order = bytes >> n | bytes << (64 - n);
    return (vec)vqtbl1q_u8((uint8x16_t)x, (uint8x16_t)(vec){order, order + next});
}

VECTOR_INLINE vec vec_swap_bytes(vec x)
{
    return (vec)vrev64q_u8((uint8x16_t)x);
}

VECTOR_INLINE vec vec_multiply32(vec a, vec b)
{
    return (vec)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

VECTOR_INLINE vec vec_join32(vec low, vec high)
{
    return (vec)vtrn1q_u32((uint32x4_t)low, (uint32x4_t)high);
}

VECTOR_INLINE vec vec_add_below(vec x, vec y, vec a, vec b)
{
    return x + (y & (vec)(a < b));
}

VECTOR_INLINE vec16 vec_multiply_high16(vec16 a, vec16 b)
{
    const uint32x4_t low = vmull_u16(vget_low_u16((uint16x8_t)a), vget_low_u16((uint16x8_t)b));
    const uint32x4_t high = vmull_high_u16((uint16x8_t)a, (uint16x8_t)b);
    return (vec16)vuzp2q_u16((uint16x8_t)low, (uint16x8_t)high);
}

VECTOR_INLINE vec_real vec_multiply_add(vec_real a, vec_real b, vec_real c)
{
    return (vec_real)vfmaq_f64((float64x2_t)c, (float64x2_t)a, (float64x2_t)b);
}

#endif
