/* Writes rows into a part of a table. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_STORE_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_STORE_H

#include "device/kernel/dialect.h"

/* The byte that guards a row outside the card, in the place of its zero. It shows any damage within
 * one byte, and all but 1 in 256 of other damage, or of rows for another index or height. */
DEVICE u32 seal_of(const u32 row[8], u32 height, u32 index)
{
    u32 folded = (index + height * 0x2c1b3c6d) * 0x9e3779b9 ^ (row[7] & 0x00ffffff);
    UNROLL
    for (u32 i = 0; i < 7; i++)
        folded ^= row[i];
    folded ^= folded << 16;
    return (folded ^ folded << 8) & 0xff000000;
}

/* A packed row is seven aligned words, with three bytes before or after them. */
DEVICE void store_row(GLOBAL uint4 *part, u64 place, u32 row_size, const u32 row[8])
{
    if (row_size == 32) {
        part[2 * place] = make_uint4(row[0], row[1], row[2], row[3]);
        part[2 * place + 1] = make_uint4(row[4], row[5], row[6], row[7]);
        return;
    }
    GLOBAL u8 *bytes = (GLOBAL u8 *)part + 31 * place;
    const u32 lead = low32(place) % 4;
    UNROLL
    for (u32 i = 0; i < 7; i++)
        ((GLOBAL u32 *)(bytes + lead))[i] = funnel_right(row[i], row[i + 1], 8 * lead);
    UNROLL
    for (u32 b = 0; b < 3; b++)
        bytes[b < lead ? b : 28 + b] = (u8)((b < lead ? row[0] : row[7]) >> 8 * b);
}

#endif
