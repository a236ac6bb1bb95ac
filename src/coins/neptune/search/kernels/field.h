/* Tip5's arithmetic for GPU kernels, in the dialect of device/kernel/dialect.h.
 *
 * With f = 2^32, p = f^2 - f + 1, so f^2 = f - 1 and f^3 = -1 (mod p). Words are any 64-bit numbers
 * unless a comment says that they are below p. Nothing here branches. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_FIELD_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_FIELD_H

#include "device/kernel/dialect.h"

#include "coins/neptune/search/tip5_shape.h"

#define FIELD_P 0xffffffff00000001UL

/* A product c0 + c1 f + c2 f^2 + c3 f^3, divided by f, is (c1 + c2) + (c2 + c3 - c0)(f - 1). Write
 * the second factor as h + j f, with j from -1 to 1; as f (f - 1) = -1, that leaves
 *
 *     h (f - 1) + c1 + (c2 - j).
 *
 * Now j = 1 needs c2 > 0 and j = -1 needs c2 < f - 1, so all three terms are 32-bit numbers, and
 * the sum is at most f^2 - 1: there is no overflow to correct. */

#ifdef PTX

/* From compute capability 10 on, a 64-bit addition is one instruction, of two operands, and pairing
 * up their halves takes more moves than it saves. There the sums are written in halves. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
#define HALF_ADDITIONS
#endif

/* NVIDIA adds three numbers at once, with two carries, so this takes two instructions:
 * a + b - c - (d + 1) f, modulo f^2. Twice over it is the reduction: first it gives h and the
 * complement of c2 - j, and then the complement of the sum, f - 2 - c / f. So the callers add
 * f (f - 2) to c, which their multiplications do for nothing, and get -c / f. */
DEVICE u64 add_three(u32 a, u32 b, u32 c, u32 d)
{
    u64 sum;
    __asm__(
#ifdef HALF_ADDITIONS
        "{ .reg .u32 l, h; add.cc.u32 l, %1, %2; addc.u32 h, 0xffffffff, 0;\n"
        "sub.cc.u32 l, l, %3; subc.u32 h, h, %4; mov.b64 %0, {l, h}; }"
#else
        "{ .reg .u64 x, y, z; mov.b64 x, {%1, 0xffffffff}; cvt.u64.u32 y, %2;\n"
        "mov.b64 z, {%3, %4}; add.u64 x, x, y; sub.u64 %0, x, z; }"
#endif
        : "=l"(sum)
        : "r"(a), "r"(b), "r"(c), "r"(d));
    return sum;
}

/* What is added to a product's highest part, to one of its middle parts, and to a square's middle
 * part, which counts twice; and the factors that pick a word's bytes. The compiler must not see
 * them, or it splits the first multiplication in two, and sets up the others anew at each use. */
#ifdef __CUDACC__
__constant__ u64 addends[3] = {0x100000000, 0xfffffffe, 0x7fffffff};
__constant__ u32 byte_factors[4] = {1, 1 << 8, 1 << 16, 1 << 24};
#define addend(i) addends[i]
#else
DEVICE u64 addend(u32 i)
{
    u32 one;
    __asm__("mov.u32 %0, %%nctaid.y;" : "=r"(one));
    return i == 0 ? join64(one - 1, 1) : i == 1 ? 0xfffffffe : 0x7fffffff;
}
#endif

DEVICE u64 finish_reduction(u64 first_sum, u32 c1)
{
    return add_three(high32(first_sum), low32(first_sum), c1, low32(first_sum));
}

/* -a b / f, in four multiplications and six additions. c3 is never formed: its two carries go
 * straight into the first sum. That takes both of its carry inputs, so it adds ~c0, and the 1 that
 * would make this -c0 comes with the highest product.
 *
 * `subc` after an addition adds the complement and the carry. The manual speaks only of borrows,
 * but all NVIDIA's cards have one flag for both, and `not` would cost two more instructions. The
 * last multiplication is written twice to keep its carry; ptxas does it once. */
DEVICE u64 multiply(u64 a, u64 b)
{
    u32 c1;
    u64 first_sum;
    __asm__("{ .reg .u64 x, y; .reg .u32 c0, c1, c2, c3, m0, m1, n0, n1;\n"
            "mul.wide.u32 x, %2, %4; mov.b64 {c0, c1}, x;\n"
            "mad.lo.cc.u32 c2, %3, %5, %6; madc.hi.u32 c3, %3, %5, %7;\n"
            "mad.lo.cc.u32 m0, %2, %5, %8; madc.hi.u32 m1, %2, %5, %9;\n"
#ifdef HALF_ADDITIONS
            "mad.lo.cc.u32 m0, %3, %4, m0; madc.hi.cc.u32 m1, %3, %4, m1;\n"
            "addc.u32 c3, c3, 0xffffffff; add.cc.u32 c1, c1, m0; addc.cc.u32 c2, c2, m1;\n"
            "addc.u32 c3, c3, 0; add.cc.u32 n0, c2, c3; addc.u32 n1, 0xffffffff, 0;\n"
            "sub.cc.u32 n0, n0, c0; subc.u32 n1, n1, c2; mov.b64 %1, {n0, n1}; mov.u32 %0, c1; }"
#else
            "mad.lo.cc.u32 n0, %3, %4, m0; madc.hi.u32 n1, %3, %4, m1;\n"
            "add.cc.u32 c1, c1, n0; addc.cc.u32 c2, c2, n1;\n"
            "mov.b64 x, {c2, 0xffffffff}; mov.b64 y, {c3, 0}; addc.u64 x, x, y;\n"
            "mov.b64 y, {c0, c2}; mad.lo.cc.u32 n0, %3, %4, m0; madc.hi.cc.u32 n1, %3, %4, m1;\n"
            "subc.u64 %1, x, y; mov.u32 %0, c1; }"
#endif
            : "=r"(c1), "=l"(first_sum)
            : "r"(low32(a)), "r"(high32(a)), "r"(low32(b)), "r"(high32(b)), "r"(low32(addend(0))),
              "r"(high32(addend(0))), "r"(low32(addend(1))), "r"(high32(addend(1))));
    return finish_reduction(first_sum, c1);
}

/* -a^2 / f, in three and seven. */
DEVICE u64 square(u64 a)
{
    u32 c0, c1, c2, c3;
    __asm__("{ .reg .u64 t; .reg .u32 c0, c1, c2, m0, m1, d0, d1, d2;\n"
            "mul.wide.u32 t, %4, %4; mov.b64 {c0, c1}, t;\n"
            "mad.lo.cc.u32 m0, %4, %5, %6; madc.hi.u32 m1, %4, %5, %7;\n"
            "shl.b32 d0, m0, 1; shf.l.wrap.b32 d1, m0, m1, 1; shr.u32 d2, m1, 31;\n"
            "add.cc.u32 c1, c1, d0; madc.lo.cc.u32 c2, %5, %5, d1; madc.hi.u32 %3, %5, %5, d2;\n"
            "mov.u32 %0, c0; mov.u32 %1, c1; mov.u32 %2, c2; }"
            : "=r"(c0), "=r"(c1), "=r"(c2), "=r"(c3)
            : "r"(low32(a)), "r"(high32(a)), "r"(low32(addend(2))), "r"(high32(addend(2))));
    return finish_reduction(add_three(c2, c3, c0, c2), c1);
}

/* Left to itself, the compiler widens a constant factor to 64 bits and multiplies by its zeros. */
DEVICE u64 multiply_add(u32 a, u32 b, u64 sum)
{
    u32 low, high;
    __asm__("{ .reg .u32 l; mad.lo.cc.u32 l, %2, %3, %4; madc.hi.u32 %1, %2, %3, %5;\n"
            "mov.u32 %0, l; }"
            : "=r"(low), "=r"(high)
            : "r"(a), "r"(b), "r"(low32(sum)), "r"(high32(sum)));
    return join64(low, high);
}

/* This goes through the multiplier, which has more time to spare than the pipe that shifts. */
DEVICE u32 join_bits(u32 low, u32 high, u32 low_bits)
{
    u32 word;
    __asm__("mad.lo.u32 %0, %1, %2, %3;" : "=r"(word) : "r"(high), "r"(1u << low_bits), "r"(low));
    return word;
}

#else

/* a b / f. */
DEVICE u64 multiply(u64 a, u64 b)
{
    const u64 low = (u64)low32(a) * low32(b);
    const u64 left = (u64)low32(a) * high32(b) + high32(low);
    const u64 right = (u64)high32(a) * low32(b) + low32(left);
    const u64 high = (u64)high32(a) * high32(b) + high32(left) + high32(right);
    const u64 factor = (u64)low32(high) + high32(high) - low32(low);
    const u32 h = low32(factor), rest = low32(high) - high32(factor);
    return join64(low32(right), h) + rest - h;
}

DEVICE u64 square(u64 a)
{
    return multiply(a, a);
}

DEVICE u64 multiply_add(u32 a, u32 b, u64 sum)
{
    return sum + (u64)a * b;
}

DEVICE u32 join_bits(u32 low, u32 high, u32 low_bits)
{
    return low | high << low_bits;
}

#endif

/* Each multiplication divides by f or by -f. That comes to f^6 in all, which is 1. */
DEVICE u64 seventh_power(u64 x)
{
    const u64 second = square(x);
    return multiply(square(second), multiply(second, x));
}

/* low - raised + (upper + raised - top) f, where `raised` is `top` and a carry. */
DEVICE u64 finish_fold(u32 low, u32 upper, u32 raised, u32 top)
{
#ifdef HALF_ADDITIONS
    __asm__("sub.cc.u32 %0, %0, %2; subc.u32 %1, %1, 0;" : "+r"(low), "+r"(upper) : "r"(raised));
    return join64(low, upper + raised - top);
#else
    return join64(low, upper) - join64(raised, top) + join64(0, raised);
#endif
}

/* low + high f, where the upper halves of the two sum to less than f - 1. The upper half is t + c
 * f, where c is the carry into `top`; after a carry t is small, and without one it is at least
 * high32(high). */
DEVICE u64 fold(u64 low, u64 high)
{
#ifdef HALF_ADDITIONS
    u32 upper, top;
    __asm__("{ .reg .u32 t; add.cc.u32 t, %2, %3; addc.u32 %1, %4, 0; mov.u32 %0, t; }"
            : "=r"(upper), "=r"(top)
            : "r"(low32(high)), "r"(high32(low) + high32(high)), "r"(high32(high)));
    return finish_fold(low32(low), upper, top, high32(high));
#else
    const u64 upper = high + high32(low) + high32(high);
    return finish_fold(low32(low), low32(upper), high32(upper), high32(high));
#endif
}

DEVICE u64 canonical(u64 x)
{
    return x >= FIELD_P ? x - FIELD_P : x;
}

/* The value, below p, that a Montgomery word stands for: x / f^2. */
DEVICE u64 value_of(u64 x)
{
    return canonical(multiply(multiply(x, 1), 1));
}

/* All of a group's threads call this, and meet at a barrier before any lookup. */
DEVICE void fill_lookup(LOCAL u8 *table)
{
    NO_UNROLL
    for (u32 b = LOCAL_ID; b < 256; b += GROUP_SIZE)
        table[b] = (u8)TIP5_LOOKUP(b);
}

DEVICE u32 look_up_byte(LOCAL const u8 *table, u32 x, u32 n)
{
#if defined(__CUDACC__) && defined(BYTE_PRODUCTS) /* one multiplication gives the whole address */
    const u32 start = (u32)__cvta_generic_to_shared(table);
    return *(const u8 *)__cvta_shared_to_generic(__dp4a(x, byte_factors[n], start));
#else
    return table[x >> 8 * n & 0xff];
#endif
}

/* The n-th 16 bits of a lookup. `x` must be below p. */
DEVICE u32 look_up_piece(LOCAL const u8 *table, u64 x, u32 n)
{
    const u32 bytes = n / 2 ? high32(x) : low32(x), first = n % 2 * 2;
    return join_bits(look_up_byte(table, bytes, first), look_up_byte(table, bytes, first + 1), 8);
}

DEVICE u64 look_up(LOCAL const u8 *table, u64 x)
{
    return join64(join_bits(look_up_piece(table, x, 0), look_up_piece(table, x, 1), 16),
                  join_bits(look_up_piece(table, x, 2), look_up_piece(table, x, 3), 16));
}

#endif
