/* The search with the MDS matrix on the FP64 tensor cores.
 *
 * Nothing is converted. A whole number below 2^53, read as the bits of a double, is that number
 * times 2^-1074; so sums of such doubles times whole weights are exact, and their bits are the
 * integer sums. Rows g and g + 8 of a product are the low and high halves of quad g's words. */
#include "coins/neptune/search/kernels/quad.h"

DEVICE double as_double(u64 number)
{
    return __longlong_as_double((long long)number);
}

/* The halves of a pair, or numbers that stand in their places. */
struct alignas(16) halves {
    double of[2][2]; /* by half and member */
};

/* a * factor + b. */
DEVICE halves combine(halves a, double factor, halves b)
{
    UNROLL
    for (u32 i = 0; i < 4; i++)
        b.of[i / 2][i % 2] = fma(a.of[i / 2][i % 2], factor, b.of[i / 2][i % 2]);
    return b;
}

DEVICE u64 bits_of(double x)
{
    return (u64)__double_as_longlong(x);
}

/* s + w x, over one input tile. */
DEVICE halves accumulate(halves s, const double w[2], halves x)
{
#if __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(s.of[0][0]), "+d"(s.of[0][1]), "+d"(s.of[1][0]), "+d"(s.of[1][1])
        : "d"(x.of[0][0]), "d"(x.of[1][0]), "d"(x.of[0][1]), "d"(x.of[1][1]), "d"(w[0]), "d"(w[1]));
#else /* the one shape that cards before Hopper have */
    UNROLL
    for (u32 i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(s.of[i % 2][0]), "+d"(s.of[i % 2][1])
            : "d"(x.of[i % 2][i / 2]), "d"(w[i / 2]));
#endif
    return s;
}

struct fp64_mixer {
    struct alignas(16) weights {
        double of[2][2]; /* by input tile and member */
    };

    typedef halves constants, input, sums;

    DEVICE weights weigh(const u32 entries[4])
    {
        return {
            {{(double)entries[0], (double)entries[1]}, {(double)entries[2], (double)entries[3]}}};
    }

    DEVICE void set(constants &c, u32 e, u32 h, u32 half)
    {
        c.of[h][e] = as_double(half);
    }

    DEVICE u64 word(sums s, u32 e)
    {
        return fold(bits_of(s.of[0][e]), bits_of(s.of[1][e]));
    }

    DEVICE u64 first_below_p(sums s)
    {
        const u64 high = bits_of(s.of[1][0]);
        return fold_fully(bits_of(s.of[0][0]), low32(high), high32(high));
    }

    DEVICE input take(u64 a, u64 b)
    {
        return {{{as_double(low32(a)), as_double(low32(b))},
                 {as_double(high32(a)), as_double(high32(b))}}};
    }

    DEVICE input take(const u8 *lookup, u64 a, u64 b)
    {
        return take(look_up(lookup, a), b);
    }

    DEVICE sums mix(const constants &c, const weights &w, input x)
    {
        return accumulate(c, w.of[0], x);
    }

    DEVICE sums mix(const constants &c, const weights &w, input x, input y)
    {
        const halves first = accumulate(c, w.of[0], x);
        return accumulate(first, w.of[1], y);
    }

    /* The matrix is (A B; B A), so the sum of the two output tiles is (A + B)(x + y), and their
     * difference is (A - B)(x - y): two products in place of four. */
    DEVICE void couple(weights w[2])
    {
        UNROLL
        for (u32 e = 0; e < 2; e++) {
            w[0].of[0][e] += w[1].of[0][e];
            w[0].of[1][e] = w[1].of[1][e] - w[1].of[0][e];
        }
    }

    /* Stores a + b and (a - b) / 2. For the halving to be exact, b is first rewritten, modulo p, so
     * that each of its halves has the parity of a's. */
    DEVICE void set_both(constants &c, constants &d, u32 e, u64 a, u64 b)
    {
        const u64 times_p = 2 + ((a ^ b) & 1);
        const u64 high = high32(b) + times_p * high32(FIELD_P);
        const u64 moved = (high32(a) ^ high) & 1;
        const u64 of_a[2] = {low32(a), high32(a)};
        const u64 of_b[2] = {low32(b) + times_p + (moved << 32), high - moved};
        UNROLL
        for (u32 h = 0; h < 2; h++) {
            c.of[h][e] = as_double(of_a[h] + of_b[h]);
            d.of[h][e] = (as_double(of_a[h]) - as_double(of_b[h])) * 0.5;
        }
    }

    /* A row of the matrix sums to under 2^19.01, so the terms of `doubled` come to under 2^52.6 in
     * magnitude, and are exact in any order. Both results are sums of words again, and a
     * cancellation gives +0: neither has its sign bit set. */
    DEVICE void mix_both(sums s[2], const constants &c, const constants &d, const weights w[2],
                         input x, input y)
    {
        const halves both = accumulate(c, w[0].of[0], combine(y, 1, x));
        const halves doubled = accumulate(both, w[0].of[1], combine(y, -1, x));
        const halves lower = combine(doubled, 0.5, d);
        s[0] = lower;
        s[1] = combine(lower, -1, both);
    }
};

KERNEL_UP_TO(PLAN_GROUP, 6) search_fp64(adit_claims *claims, const adit_plan *plan, adit_span span)
{
    search<fp64_mixer>(claims, plan, span);
}
