/* Takes in rows that were built ahead, by this card or another, and kept in host memory. */
#include "coins/ergo/search/kernels/blake2b.h"

#include "coins/ergo/search/kernels/hashes.h"
#include "coins/ergo/search/kernels/store.h"

/* Moves sealed rows into the table. One that was damaged on its way is computed instead. */
KERNEL receive(const adit_build_params p, GLOBAL uint4 *part, GLOBAL adit_row_faults *faults,
               GLOBAL const uint4 *sealed)
{
    const u32 i = GLOBAL_ID;
    if (i >= p.count)
        return;
    u32 row[8];
    join_halves(row, sealed[2 * i], sealed[2 * i + 1]);
    row[7] ^= seal_of(row, p.height, p.first + i);
    if (row[7] >> 24 != 0) {
        compute_row(row, p.height, p.first + i);
        atomic_add_u32(&faults->mended, 1);
    }
    store_row(part, p.place + i, p.row_size, row);
}

/* A card that computes wrongly seals its mistakes too, so a sample of the rows is computed again.
 */
KERNEL audit(const adit_build_params p, GLOBAL const u8 *part, GLOBAL adit_row_faults *faults)
{
    NO_UNROLL
    for (u32 i = GLOBAL_ID; i < p.count; i += GLOBAL_SIZE) {
        GLOBAL const u8 *kept = part + (u64)(p.place + i * p.stride) * p.row_size;
        u32 row[8], differs = 0;
        compute_row(row, p.height, p.first + i * p.stride);
        UNROLL
        for (u32 b = 0; b < 31; b++)
            differs |= kept[b] ^ (u8)(row[b / 4] >> 8 * (b % 4));
        if (differs != 0 && atomic_add_u32(&faults->wrong, 1) == 0)
            faults->wrong_row = p.first + i * p.stride;
    }
}
