/* What CPU kernels are written in: vectors of 64-bit numbers, each slot a hash of its own.
 *
 * A kernel's text is compiled once for each kind of device/cpu/simd.h, after that kind's
 * vector_*.h. C's operators work on the types below, and the kind's header adds:
 *
 *   VECTOR_WIDTH                  the slots in a vector
 *   VECTOR_TARGET                 lets a function use the instructions, whatever the build's flags
 *   VECTOR_REGISTER               the asm constraint of a vector that is read and written
 *   vec_rotate(x, n)              right, by a constant: 16, 24, 32 or 63
 *   vec_swap_bytes(x)             in each slot
 *   vec_multiply32(a, b)          the whole product of the low halves
 *   vec_join32(low, high)         the low halves of both, as one number
 *   vec_add_below(x, y, a, b)     x + y where a < b, and x elsewhere
 *   vec_multiply_high16(a, b)     the upper 16 bits of each product
 *   vec_multiply_add(a, b, c)     a * b + c, rounded once */
#ifndef ADIT_DEVICE_CPU_VECTOR_H
#define ADIT_DEVICE_CPU_VECTOR_H

#include <stdint.h>

typedef uint64_t vec __attribute__((vector_size(8 * VECTOR_WIDTH)));
typedef uint16_t vec16 __attribute__((vector_size(8 * VECTOR_WIDTH)));
typedef double vec_real __attribute__((vector_size(8 * VECTOR_WIDTH)));

#define VECTOR_FUNCTION static VECTOR_TARGET __attribute__((noinline))
#define VECTOR_INLINE static inline VECTOR_TARGET __attribute__((always_inline))

/* An inner function that touches only its own thread's stack, which ThreadSanitizer would slow a
 * hundredfold for nothing. */
#define VECTOR_PRIVATE VECTOR_FUNCTION __attribute__((no_sanitize("thread")))

/* For loops of up to 16 turns, counted once their function is inlined. With a sanitizer's checks
 * in them, gcc would take a minute to unroll those of one file. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define UNROLL
#elif defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

VECTOR_INLINE vec vec_all(uint64_t x)
{
    return (vec){0} + x;
}

VECTOR_INLINE vec_real vec_all_real(double x)
{
    return x - (vec_real){0}; /* unlike 0 + x, this is x for every x, and costs nothing */
}

/* x itself, but the compiler may not regroup a sum across it. */
VECTOR_INLINE vec vec_settled(vec x)
{
    __asm__("" : VECTOR_REGISTER(x));
    return x;
}

/* first, first + 1, and so on. */
VECTOR_INLINE vec vec_count_from(uint64_t first)
{
    vec x = {0};
    for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
        x[slot] = slot;
    return x + first;
}

#endif
