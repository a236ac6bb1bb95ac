/* Reads a table, whose rows have 31 bytes if PACKED is defined. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_TABLE_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_TABLE_H

#include "coins/ergo/search/kernels/parts.h"

#define LOAD_AS(kind, w, at)                                                                       \
    __asm__ __volatile__(kind ".v4.u32 {%0, %1, %2, %3}, [%4];"                                    \
                         : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                          \
                         : "l"(at))

/* `load` is one of ADIT_LOAD_..., known at compile time. */
DEVICE uint4 load_words(table_part at, u32 load)
{
#if defined(PTX)
    u32 w[4];
    if (load == ADIT_LOAD_READ_ONLY)
        return *at;
    if (load == ADIT_LOAD_STREAMING)
        LOAD_AS("ld.global.cs", w, at);
    else
        LOAD_AS("ld.global", w, at);
    return make_uint4(w[0], w[1], w[2], w[3]);
#elif defined(__AMDGCN__)
    return load == ADIT_LOAD_STREAMING ? __builtin_nontemporal_load(at) : *at;
#else
    return *at;
#endif
}

/* The low (0) or high (1) 128 bits of a resident row. Packed rows always start at place 0. */
DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
#ifdef PACKED
    GLOBAL const uint4 *part = find_part(&index, p->part_shift, TABLE);
    const u64 at = (u64)index * 31 + 16 * side;
    GLOBAL const u32 *w = (GLOBAL const u32 *)part + at / 4;
    const u32 n = 8 * (low32(at) % 4);
    return make_uint4(funnel_right(w[0], w[1], n), funnel_right(w[1], w[2], n),
                      funnel_right(w[2], w[3], n),
                      funnel_right(w[3], w[4], n) & 0xffffffff >> 8 * side);
#elif defined(SPLIT)
    index += p->origin;
    GLOBAL const uint4 *part = find_part(&index, p->part_shift, TABLE);
    return load_words(part + side + 2 * (u64)index, load);
#else
    return load_words(t0 + 2 * (u64)p->origin + side + 2 * (u64)index, load);
#endif
}

#endif
