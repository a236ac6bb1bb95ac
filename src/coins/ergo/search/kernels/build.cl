/* Fills a run of rows within one part of a table. */
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/hashes.h"
#include "coins/ergo/search/kernels/store.h"

KERNEL build(const adit_build_params p, GLOBAL uint4 *part)
{
    NO_UNROLL
    for (u32 i = GLOBAL_ID; i < p.count; i += GLOBAL_SIZE) {
        u32 row[8];
        compute_row(row, p.height, p.first + i);
        if (p.sealed)
            row[7] |= seal_of(row, p.height, p.first + i);
        store_row(part, p.place + i, p.row_size, row);
    }
}
