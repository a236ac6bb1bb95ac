/* The search with the MDS matrix on the int8 tensor cores.
 *
 * A 32-bit half of a word times a 16-bit weight lands at five byte offsets, so a half has five
 * sums, each below 2^21. At the outer two, one of its bytes meets one of the weight's. At the three
 * between, two neighbouring bytes, a *piece*, meet the weight's two in reverse. Rows g and g + 8 of
 * a product are the low and high halves of quad g's words.
 *
 * No wide multiplication can start while a matrix product runs, so each product counts. */
#include "coins/neptune/search/kernels/quad.h"

/* The outer offsets use one byte of each piece. Packing those costs as much as the half-size
 * product saves on Hopper, whose tensor cores are four times as fast as a GeForce card's. */
#define PACKS_OUTER_BYTES (__CUDA_ARCH__ != 900)

struct int8_mixer {
    struct alignas(16) weights {
        u32 reversed[2];       /* by input tile */
        u32 packed[2];         /* the low bytes, and the high bytes, for the thread's four lanes */
        u32 first[2], last[2]; /* by input tile: the same, spread out to meet a piece */
    };

    /* A product's output for one thread: the two members' low halves, then their high halves. */
    struct alignas(16) cells {
        u32 cell[4];
    };

    struct constants {
        cells piece[2]; /* for offsets 0 and 2 */
    };

    /* A product's input for one thread: four bytes of the low halves, and of the high halves. */
    struct bytes {
        u32 low, high;
    };

    struct input {
        bytes lower, upper; /* the pieces at bytes 0 and 2, of both members */
    };

    DEVICE weights weigh(const u32 entries[4])
    {
        const u32 x = entries[0] | entries[1] << 16, y = entries[2] | entries[3] << 16;
        return {{__byte_perm(x, 0, 0x2301), __byte_perm(y, 0, 0x2301)},
                {__byte_perm(x, y, 0x6420), __byte_perm(x, y, 0x7531)},
                {x & 0x00ff00ff, y & 0x00ff00ff},
                {x & 0xff00ff00, y & 0xff00ff00}};
    }

    DEVICE void set(constants &c, u32 e, u32 h, u32 half)
    {
        c.piece[0].cell[2 * h + e] = half & 0xffff;
        c.piece[1].cell[2 * h + e] = half >> 16;
    }

    DEVICE bytes pick(bytes a, bytes b, u32 choice)
    {
        return {__byte_perm(a.low, b.low, choice), __byte_perm(a.high, b.high, choice)};
    }

    DEVICE input take(u64 a, u64 b)
    {
        const bytes x = {low32(a), high32(a)}, y = {low32(b), high32(b)};
        return {pick(x, y, 0x5410), pick(x, y, 0x7632)};
    }

    DEVICE input take(const u8 *lookup, u64 a, u64 b)
    {
        const bytes y = {low32(b), high32(b)};
        return {{join_bits(look_up_piece(lookup, a, 0), y.low, 16),
                 join_bits(look_up_piece(lookup, a, 2), y.high, 16)},
                pick({look_up_piece(lookup, a, 1), look_up_piece(lookup, a, 3)}, y, 0x7610)};
    }

    DEVICE bytes middle_of(input x)
    {
        return pick(x.lower, x.upper, 0x6341);
    }

#if __CUDA_ARCH__ >= 800
    DEVICE cells add(cells s, bytes x, u32 w)
    {
        asm("mma.sync.aligned.m16n8k16.row.col.s32.u8.u8.s32"
            " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+r"(s.cell[0]), "+r"(s.cell[1]), "+r"(s.cell[2]), "+r"(s.cell[3])
            : "r"(x.low), "r"(x.high), "r"(w));
        return s;
    }

    DEVICE cells add(cells s, bytes x, u32 w, bytes y, u32 v)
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

    DEVICE cells add(cells s, bytes x, u32 w)
    {
        add_row(s.cell, x.low, w);
        add_row(s.cell + 2, x.high, w);
        return s;
    }

    DEVICE cells add(cells s, bytes x, u32 w, bytes y, u32 v)
    {
        return add(add(s, x, w), y, v);
    }
#endif

    struct sums {
        cells at[5]; /* by offset */
    };

    /* Two neighbouring offsets fit in 32 bits together; three do not. */
    DEVICE u32 both(const sums &s, u32 offset, u32 cell)
    {
        return join_bits(s.at[offset].cell[cell], s.at[offset + 1].cell[cell], 8);
    }

    /* What a half has from offset 4 on, but for a carry. The multiplier does the shift. */
    DEVICE u32 top_of(const sums &s, u32 cell)
    {
        return __dp2a_lo(both(s, 2, cell), 0x100u, s.at[4].cell[cell]);
    }

    /* Member e, but for its high half's offsets 2 to 4, and plus `more` f. It is below 2^62. */
    DEVICE u64 lower_part(const sums &s, u32 e, u32 more)
    {
        u32 low, high;
        asm("{ .reg .u32 a, b; shl.b32 a, %3, 16; add.cc.u32 a, %2, a; addc.u32 b, %4, %5;\n"
            "add.u32 %1, b, %6; mov.u32 %0, a; }"
            : "=r"(low), "=r"(high)
            : "r"(both(s, 0, e)), "r"(both(s, 2, e)), "r"(top_of(s, e)), "r"(both(s, 0, 2 + e)),
              "r"(more));
        return join64(low, high);
    }

    /* As fold() does it. */
    DEVICE u64 word(const sums &s, u32 e)
    {
        const u32 top = top_of(s, 2 + e);
        const u64 lower = lower_part(s, e, top);
        u32 upper, raised;
        asm("{ .reg .u32 a; shl.b32 a, %2, 16; add.cc.u32 a, %3, a; addc.u32 %1, %4, 0;\n"
            "mov.u32 %0, a; }"
            : "=r"(upper), "=r"(raised)
            : "r"(both(s, 2, 2 + e)), "r"(high32(lower)), "r"(top));
        return finish_fold(low32(lower), upper, raised, top);
    }

    DEVICE u64 first_below_p(const sums &s)
    {
        return fold_fully(lower_part(s, 0, 0), both(s, 2, 2) << 16, top_of(s, 2));
    }

    DEVICE sums mix(const constants &c, const weights &w, input x)
    {
        const u32 u = w.reversed[0];
        return {{add(c.piece[0], x.lower, w.first[0]), add({}, x.lower, u),
                 add(c.piece[1], middle_of(x), u), add({}, x.upper, u),
                 add({}, x.upper, w.last[0])}};
    }

    DEVICE sums mix(const constants &c, const weights &w, input x, input y)
    {
        const u32 u = w.reversed[0], v = w.reversed[1];
        return {{PACKS_OUTER_BYTES ? add(c.piece[0], pick(x.lower, y.lower, 0x6420), w.packed[0])
                                   : add(c.piece[0], x.lower, w.first[0], y.lower, w.first[1]),
                 add({}, x.lower, u, y.lower, v), add(c.piece[1], middle_of(x), u, middle_of(y), v),
                 add({}, x.upper, u, y.upper, v),
                 PACKS_OUTER_BYTES ? add({}, pick(x.upper, y.upper, 0x7531), w.packed[1])
                                   : add({}, x.upper, w.last[0], y.upper, w.last[1])}};
    }

    /* Pieces have no room for a sum of two words, so the tiles are mixed apart. */
    DEVICE void couple(weights[2])
    {
    }

    DEVICE void set_both(constants &c, constants &d, u32 e, u64 a, u64 b)
    {
        set(c, e, 0, low32(a));
        set(c, e, 1, high32(a));
        set(d, e, 0, low32(b));
        set(d, e, 1, high32(b));
    }

    DEVICE void mix_both(sums s[2], const constants &c, const constants &d, const weights w[2],
                         input x, input y)
    {
        s[0] = mix(c, w[0], x, y);
        s[1] = mix(d, w[1], x, y);
    }
};

KERNEL_UP_TO(PLAN_GROUP, 5) search_int8(adit_claims *claims, const adit_plan *plan, adit_span span)
{
    search<int8_mixer>(claims, plan, span);
}
