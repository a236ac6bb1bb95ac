/* The search without a table: all 33 rows are computed. */
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/hashes.h"

KERNEL bare(const adit_autolykos_params p, GLOBAL adit_claims *claims)
{
    NO_UNROLL
    for (u32 offset = GLOBAL_ID; offset < p.count; offset += GLOBAL_SIZE) {
        const u64 nonce = p.first_nonce + offset;
        u32 seed[8], sum[8] = {0};
        u32 index = first_index(&p, nonce);

        /* One loop for both kinds of row keeps one copy of the row's code. */
        NO_UNROLL
        for (u32 k = 0; k <= 32; k++) {
            u32 row[8];
            compute_row(row, p.height, index);
            if (k == 0)
                compute_seed(seed, &p, nonce, row);
            else
                add_number(sum, row);
            index = seed_index(&p, seed, k % 32);
        }
        claim_if_hit(claims, &p, sum, offset);
    }
}
