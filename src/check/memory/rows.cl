/* Kernels of the two memory checks. Their launches are always whole groups. */
#include "device/kernel/dialect.h"

#include "check/memory/rows.h"

KERNEL fill_rows(GLOBAL adit_row *rows, u64 first, u64 key, u64 flip)
{
    adit_row_fill(rows, GLOBAL_ID, first, key, flip);
}

KERNEL scan_rows(GLOBAL const adit_row *rows, u64 first, u64 key, u64 flip, GLOBAL adit_scan *scan,
                 u32 mask)
{
    adit_row_scan(scan, rows, GLOBAL_ID, mask, first, key, flip);
}

KERNEL sum_rows(GLOBAL const adit_row *rows, GLOBAL u64 *sums, u32 mask)
{
    sums[GLOBAL_ID] = adit_rows_sum(rows, GLOBAL_ID, mask);
}
