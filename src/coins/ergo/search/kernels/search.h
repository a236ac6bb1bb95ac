/* The search over a whole table: three compressions and 33 reads a nonce. Include blake2b.h and
 * table.h before this. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_SEARCH_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_SEARCH_H

#include "coins/ergo/search/kernels/gather.h"

/* With four, these would lack the registers for eight reads in flight. */
#if defined(REGISTER_PAIRS) || defined(THROUGH_A_TEXTURE)
#define LARGEST_GROUPS_A_UNIT 3
#else
#define LARGEST_GROUPS_A_UNIT 4
#endif

KERNEL_UP_TO(ADIT_SEARCH_MAX_GROUP, LARGEST_GROUPS_A_UNIT)
search(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    SHARED u32 scratch[GATHER_SCRATCH * ADIT_SEARCH_MAX_GROUP];

    /* Threads past the end go through the motions, since their neighbours need them. */
    NO_UNROLL
    for (u32 base = GROUP_ID * GROUP_SIZE; base < p.count; base += GLOBAL_SIZE) {
        const u32 offset = base + LOCAL_ID;
        const u64 nonce = p.first_nonce + offset;
        u32 row[8], seed[8], sum[8];
        read_row(row, &p, first_index(&p, nonce), TABLE);
        compute_seed(seed, &p, nonce, row);
        if (p.alone)
            sum_rows_alone(sum, &p, seed, TABLE);
        else
            sum_rows(sum, &p, seed, false, scratch, TABLE);
        if (offset < p.count)
            claim_if_hit(claims, &p, sum, offset);
    }
}

#endif
