/* How a kernel is handed a table: as one buffer or, with SPLIT defined, as ADIT_TABLE_PARTS. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_PARTS_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_PARTS_H

#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

typedef GLOBAL const uint4 *__restrict__ table_part;

#ifdef SPLIT

#define TABLE_PARAMETERS                                                                           \
    table_part t0, table_part t1, table_part t2, table_part t3, table_part t4, table_part t5,      \
        table_part t6, table_part t7
#define TABLE t0, t1, t2, t3, t4, t5, t6, t7

/* Returns the part that holds a row, and makes `index` its place there. */
DEVICE GLOBAL const uint4 *find_part(u32 *index, u32 shift, TABLE_PARAMETERS)
{
    const u32 part = *index >> shift;
    *index -= part << shift;
    return part & 4 ? (part & 2 ? (part & 1 ? t7 : t6) : (part & 1 ? t5 : t4))
                    : (part & 2 ? (part & 1 ? t3 : t2) : (part & 1 ? t1 : t0));
}

#else

#define TABLE_PARAMETERS table_part t0
#define TABLE t0
#define find_part(index, shift, table) (table)

#endif

#endif
