/* The random-read ceiling: 33 rows for each thread, at indexes that cost next to nothing and
 * depend on no earlier read. */
#include "coins/ergo/search/kernels/table.h"
#include "search/claims.h"

#define READS 33

DEVICE u32 scramble(u32 x)
{
    x = (x ^ x >> 15) * 0x2c1b3c6d;
    x = (x ^ x >> 12) * 0x297a2d39;
    return x ^ x >> 15;
}

DEVICE u32 fold(const adit_autolykos_params *p, u32 key, u32 k, u32 side, TABLE_PARAMETERS)
{
    const u32 index = mul_high32(scramble(key + k * 0x9e3779b9), p->rows);
    const uint4 w = read_half(p, index, side, ADIT_LOAD_READ_ONLY, TABLE);
    return w.x ^ w.y ^ w.z ^ w.w;
}

/* Gives the reads a use that the compiler cannot rule out, and that changes no count. */
DEVICE void keep(GLOBAL adit_claims *claims, u32 folded)
{
    if (folded == 0x600dcafe)
        claims->offset[0] = folded;
}

/* Two neighbours share each row, as in the search. */
KERNEL probe_pairs(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    const u32 key = scramble(low32(p.first_nonce) + GLOBAL_ID / 2);
    u32 folded = 0;
    if (GLOBAL_ID < p.count) {
#pragma unroll 11
        for (u32 k = 0; k < 2 * READS; k++)
            folded += fold(&p, key, k, GLOBAL_ID % 2, TABLE);
    }
    keep(claims, folded);
}

KERNEL probe_singles(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    const u32 key = scramble(low32(p.first_nonce) + GLOBAL_ID);
    u32 folded = 0;
    if (GLOBAL_ID < p.count) {
#pragma unroll 3
        for (u32 k = 0; k < READS; k++)
            folded += fold(&p, key, k, 0, TABLE) + fold(&p, key, k, 1, TABLE);
    }
    keep(claims, folded);
}
