/* Reads a table, whose rows have 31 bytes if PACKED is defined. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_TABLE_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_TABLE_H

#include "coins/ergo/search/kernels/parts.h"

/* The low (0) or high (1) 128 bits of a resident row. */
DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, TABLE_PARAMETERS)
{
    GLOBAL const uint4 *part = find_part(&index, p->part_shift, TABLE);
#ifdef PACKED
    const u64 at = (u64)index * 31 + 16 * side;
    GLOBAL const u32 *w = (GLOBAL const u32 *)part + at / 4;
    const u32 n = 8 * (low32(at) % 4);
    return make_uint4(funnel_right(w[0], w[1], n), funnel_right(w[1], w[2], n),
                      funnel_right(w[2], w[3], n),
                      funnel_right(w[3], w[4], n) & 0xffffffff >> 8 * side);
#else
    return (part + side)[2 * (u64)index];
#endif
}

#endif
