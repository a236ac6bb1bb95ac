/* Fills a run of rows within one part of a table. */
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/hashes.h"

KERNEL build(const adit_build_params p, GLOBAL uint4 *part)
{
    NO_UNROLL
    for (u32 i = GLOBAL_ID; i < p.count; i += GLOBAL_SIZE) {
        u32 row[8];
        compute_row(row, p.height, p.first + i);
        const u64 place = p.place + i;
        if (p.row_size == 32) {
            part[2 * place] = make_uint4(row[0], row[1], row[2], row[3]);
            part[2 * place + 1] = make_uint4(row[4], row[5], row[6], row[7]);
        } else {
            UNROLL
            for (u32 b = 0; b < 31; b++)
                ((GLOBAL u8 *)part)[31 * place + b] = (u8)(row[b / 4] >> 8 * (b % 4));
        }
    }
}
