/* Tip5's arithmetic for GPU kernels, in the dialect of device/kernel/dialect.h.
 *
 * With f = 2^32, p = f^2 - f + 1, so f^2 = f - 1 and f^3 = -1 (mod p). Words are any 64-bit numbers
 * unless a comment says that they are below p. Nothing here branches. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_FIELD_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_FIELD_H

#include "device/kernel/dialect.h"

#include "coins/neptune/search/tip5_shape.h"

#define FIELD_P 0xffffffff00000001UL

/* c0 + c1 f + c2 f^2 + c3 f^3. */
typedef struct product {
    u32 c0, c1, c2, c3;
} product;

#ifdef PTX

/* ptxas makes four wide multiplications and three additions of this, with no moves. */
DEVICE product product_of(u64 a, u64 b)
{
    product c;
    __asm__("{ .reg .u64 t; .reg .u32 c0, c1, c2, c3, m0, m1;\n"
            "mul.wide.u32 t, %4, %6; mov.b64 {c0, c1}, t;\n"
            "mul.wide.u32 t, %5, %7; mov.b64 {c2, c3}, t;\n"
            "mul.wide.u32 t, %4, %7; mov.b64 {m0, m1}, t;\n"
            "mad.lo.cc.u32 m0, %5, %6, m0; madc.hi.cc.u32 m1, %5, %6, m1; addc.u32 c3, c3, 0;\n"
            "add.cc.u32 %1, c1, m0; addc.cc.u32 %2, c2, m1; addc.u32 %3, c3, 0; mov.u32 %0, c0; }"
            : "=r"(c.c0), "=r"(c.c1), "=r"(c.c2), "=r"(c.c3)
            : "r"(low32(a)), "r"(high32(a)), "r"(low32(b)), "r"(high32(b)));
    return c;
}

/* Three of each. */
DEVICE product square_of(u64 a)
{
    product c;
    __asm__("{ .reg .u64 t; .reg .u32 c0, c1, c2, m0, m1, d0, d1, d2;\n"
            "mul.wide.u32 t, %4, %4; mov.b64 {c0, c1}, t;\n"
            "mul.wide.u32 t, %4, %5; mov.b64 {m0, m1}, t;\n"
            "shl.b32 d0, m0, 1; shf.l.wrap.b32 d1, m0, m1, 1; shr.u32 d2, m1, 31;\n"
            "add.cc.u32 c1, c1, d0; madc.lo.cc.u32 c2, %5, %5, d1; madc.hi.u32 %3, %5, %5, d2;\n"
            "mov.u32 %0, c0; mov.u32 %1, c1; mov.u32 %2, c2; }"
            : "=r"(c.c0), "=r"(c.c1), "=r"(c.c2), "=r"(c.c3)
            : "r"(low32(a)), "r"(high32(a)));
    return c;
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

/* These two go through the multiplier, which has more time to spare than the pipe that shifts. */
DEVICE u32 byte_of(u32 x, u32 n)
{
    u32 byte;
#ifdef BYTE_PRODUCTS
    __asm__("dp4a.u32.u32 %0, %1, %2, 0;" : "=r"(byte) : "r"(x), "r"(1u << 8 * n));
#else
    __asm__("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(x), "r"(0x4440 + n));
#endif
    return byte;
}

DEVICE u32 join_bytes(u32 b0, u32 b1, u32 b2, u32 b3)
{
    u32 word;
    __asm__("{ .reg .u32 low, high; mad.lo.u32 low, %2, 256, %1; mad.lo.u32 high, %4, 256, %3;\n"
            "mad.lo.u32 %0, high, 65536, low; }"
            : "=r"(word)
            : "r"(b0), "r"(b1), "r"(b2), "r"(b3));
    return word;
}

#else

DEVICE product product_of(u64 a, u64 b)
{
    const u64 low = (u64)low32(a) * low32(b);
    const u64 left = (u64)low32(a) * high32(b) + high32(low);
    const u64 right = (u64)high32(a) * low32(b) + low32(left);
    const u64 high = (u64)high32(a) * high32(b) + high32(left) + high32(right);
    const product c = {low32(low), low32(right), low32(high), high32(high)};
    return c;
}

DEVICE product square_of(u64 a)
{
    return product_of(a, a);
}

DEVICE u64 multiply_add(u32 a, u32 b, u64 sum)
{
    return sum + (u64)a * b;
}

DEVICE u32 byte_of(u32 x, u32 n)
{
    return x >> 8 * n & 0xff;
}

DEVICE u32 join_bytes(u32 b0, u32 b1, u32 b2, u32 b3)
{
    return b0 | b1 << 8 | b2 << 16 | b3 << 24;
}

#endif

/* c / f, which is (c1 + c2) + (c2 + c3 - c0)(f - 1). Write the second factor as h + j f, with j
 * from -1 to 1; as f (f - 1) = -1, that leaves h (f - 1) + c1 + (c2 - j). Now j = 1 needs c2 > 0
 * and j = -1 needs c2 < f - 1, so all three terms are 32-bit numbers, and the sum is at most
 * f^2 - 1: there is no overflow to correct. */
DEVICE u64 reduce(product c)
{
    const u64 factor = (u64)c.c2 + c.c3 - c.c0;
    const u32 h = low32(factor), rest = c.c2 - high32(factor);
    return join64(c.c1, h) + rest - h;
}

/* Each reduction divides by f. That comes to f^6 in all, which is 1. */
DEVICE u64 seventh_power(u64 x)
{
    const u64 square = reduce(square_of(x));
    const u64 cube = reduce(product_of(square, x));
    return reduce(product_of(reduce(square_of(square)), cube));
}

/* low + high f, where the upper halves of the two sum to less than f - 1. The upper half is t + c
 * f, where c is the carry into `top`; after a carry t is small, and without one it is at least
 * high32(high). */
DEVICE u64 fold(u64 low, u64 high)
{
    const u64 upper = high + high32(low) + high32(high);
    const u32 top = high32(upper);
    return join64(low32(low), low32(upper)) - join64(top, high32(high)) + join64(0, top);
}

DEVICE u64 canonical(u64 x)
{
    return x >= FIELD_P ? x - FIELD_P : x;
}

/* The value, below p, that a Montgomery word stands for: x / f^2. */
DEVICE u64 value_of(u64 x)
{
    const product once = {low32(x), high32(x), 0, 0};
    x = reduce(once);
    const product twice = {low32(x), high32(x), 0, 0};
    return canonical(reduce(twice));
}

/* All of a group's threads call this, and meet at a barrier before any lookup. */
DEVICE void fill_lookup(LOCAL u8 *table)
{
    for (u32 b = LOCAL_ID; b < 256; b += GROUP_SIZE)
        table[b] = (u8)TIP5_LOOKUP(b);
}

DEVICE u32 look_up_half(LOCAL const u8 *table, u32 x)
{
    return join_bytes(table[byte_of(x, 0)], table[byte_of(x, 1)], table[byte_of(x, 2)],
                      table[byte_of(x, 3)]);
}

/* `x` must be below p. */
DEVICE u64 look_up(LOCAL const u8 *table, u64 x)
{
    return join64(look_up_half(table, low32(x)), look_up_half(table, high32(x)));
}

#endif
