/* The search with the MDS matrix on the int8 tensor cores.
 *
 * Each 32-bit half of a word is two 16-bit *pieces*, and one register holds the same piece of both
 * members of a pair. A piece times a 16-bit weight lands at three byte offsets, each a product of
 * its own; the upper piece's are two bytes further on, so a half has five sums, each below 2^21.
 * Rows g and g + 8 of a product are the low and high halves of quad g's words. */
#include "coins/neptune/search/kernels/quad.h"

struct int8_mixer {
    struct alignas(8) weights {
        u32 at[3][2]; /* by byte offset and input tile */
    };

    /* A product's output for one thread: the two members' low halves, then their high halves. */
    struct alignas(16) cells {
        u32 cell[4];
    };

    struct constants {
        cells piece[2][4]; /* by piece and thread */
    };

    /* A product's input for one thread: one piece of the low halves, and of the high halves. */
    struct pieces {
        u32 low, high;
    };

    DEVICE weights weigh(const u32 entries[4])
    {
        weights w;
        UNROLL
        for (u32 tile = 0; tile < 2; tile++) {
            const u32 both = entries[2 * tile] | entries[2 * tile + 1] << 16;
            w.at[0][tile] = both & 0x00ff00ff;
            w.at[1][tile] = __byte_perm(both, 0, 0x2301);
            w.at[2][tile] = both & 0xff00ff00;
        }
        return w;
    }

    DEVICE void set(constants &c, u32 t, u32 e, u32 h, u32 half)
    {
        c.piece[0][t].cell[2 * h + e] = half & 0xffff;
        c.piece[1][t].cell[2 * h + e] = half >> 16;
    }

    DEVICE pieces cut(pair x, u32 piece)
    {
        const u32 choice = piece ? 0x7632 : 0x5410;
        return {__byte_perm(low32(x.word[0]), low32(x.word[1]), choice),
                __byte_perm(high32(x.word[0]), high32(x.word[1]), choice)};
    }

#if __CUDA_ARCH__ >= 800
    DEVICE cells add(cells s, pieces x, u32 w)
    {
        asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32"
            " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+r"(s.cell[0]), "+r"(s.cell[1]), "+r"(s.cell[2]), "+r"(s.cell[3])
            : "r"(x.low), "r"(x.high), "r"(w));
        return s;
    }

    DEVICE cells add(cells s, pieces x, u32 w, pieces y, u32 v)
    {
        asm("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32"
            " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+r"(s.cell[0]), "+r"(s.cell[1]), "+r"(s.cell[2]), "+r"(s.cell[3])
            : "r"(x.low), "r"(x.high), "r"(y.low), "r"(y.high), "r"(w), "r"(v));
        return s;
    }
#else
    /* The one shape that Turing has. */
    DEVICE void add_row(u32 sum[2], u32 x, u32 w)
    {
        asm("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+r"(sum[0]), "+r"(sum[1])
            : "r"(x), "r"(w));
    }

    DEVICE cells add(cells s, pieces x, u32 w)
    {
        add_row(s.cell, x.low, w);
        add_row(s.cell + 2, x.high, w);
        return s;
    }

    DEVICE cells add(cells s, pieces x, u32 w, pieces y, u32 v)
    {
        return add(add(s, x, w), y, v);
    }
#endif

    /* Two neighbouring offsets fit in 32 bits together; three do not. The last shift is a
     * wide multiplication for one member and two additions for the other, to load both pipes. */
    DEVICE u64 gather(const cells at[5], u32 i)
    {
        const u32 lower = at[0].cell[i] + at[1].cell[i] * 0x100;
        const u32 upper = at[2].cell[i] + at[3].cell[i] * 0x100;
        if (i % 2)
            return join64(lower, at[4].cell[i]) + ((u64)upper << 16);
        u32 low, high;
        asm("{ .reg .u32 a, b; shl.b32 a, %3, 16; shf.l.wrap.b32 b, %3, 0, 16;\n"
            "add.cc.u32 a, %2, a; addc.u32 %1, %4, b; mov.u32 %0, a; }"
            : "=r"(low), "=r"(high)
            : "r"(lower), "r"(upper), "r"(at[4].cell[i]));
        return join64(low, high);
    }

    /* `product(s, piece, offset)` adds that piece's products at that offset to s. */
    template <class Product> DEVICE sums sum_up(const constants &c, u32 t, Product product)
    {
        const cells zero = {};
        const cells at[5] = {product(c.piece[0][t], 0, 0), product(zero, 0, 1),
                             product(product(c.piece[1][t], 0, 2), 1, 0), product(zero, 1, 1),
                             product(zero, 1, 2)};
        return {{gather(at, 0), gather(at, 1)}, {gather(at, 2), gather(at, 3)}};
    }

    DEVICE sums mix(const constants &c, u32 t, const weights &w, pair x)
    {
        return sum_up(c, t, [&](cells s, u32 piece, u32 offset) {
            return add(s, cut(x, piece), w.at[offset][0]);
        });
    }

    DEVICE sums mix(const constants &c, u32 t, const weights &w, pair x, pair y)
    {
        return sum_up(c, t, [&](cells s, u32 piece, u32 offset) {
            return add(s, cut(x, piece), w.at[offset][0], cut(y, piece), w.at[offset][1]);
        });
    }

    /* Pieces have no room for a sum of two words, so the tiles are mixed apart. */
    DEVICE void couple(weights[2])
    {
    }

    DEVICE void set_both(constants c[2], u32 t, u32 e, u64 a, u64 b)
    {
        set(c[0], t, e, 0, low32(a));
        set(c[0], t, e, 1, high32(a));
        set(c[1], t, e, 0, low32(b));
        set(c[1], t, e, 1, high32(b));
    }

    DEVICE void mix_both(sums s[2], const constants c[2], u32 t, const weights w[2], pair x, pair y)
    {
        s[0] = mix(c[0], t, w[0], x, y);
        s[1] = mix(c[1], t, w[1], x, y);
    }
};

KERNEL_UP_TO(PLAN_GROUP, 4) search_int8(adit_claims *claims, const adit_plan *plan, adit_span span)
{
    search<int8_mixer>(claims, plan, span);
}
