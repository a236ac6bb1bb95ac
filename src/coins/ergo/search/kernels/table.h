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

/* The low (0) or high (1) 128 bits of a resident row, as they come from memory: packed, they
 * straddle five words. Packed rows always start at place 0. */
DEVICE uint4 load_half(u32 *fifth, const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
#ifdef PACKED
    GLOBAL const uint4 *part = find_part(&index, p->part_shift, TABLE);
    GLOBAL const u32 *w = (GLOBAL const u32 *)part + ((u64)index * 31 + 16 * side) / 4;
    *fifth = w[4];
    return make_uint4(w[0], w[1], w[2], w[3]);
#elif defined(SPLIT)
    index += p->origin;
    GLOBAL const uint4 *part = find_part(&index, p->part_shift, TABLE);
    return load_words(part + side + 2 * (u64)index, load);
#else
    return load_words(t0 + 2 * (u64)p->origin + side + 2 * (u64)index, load);
#endif
}

/* This waits for its load, so it comes after all the loads that are to be in flight together. */
DEVICE uint4 align_half(uint4 w, u32 fifth, u32 index, u32 side)
{
#ifdef PACKED
    const u32 n = 8 * (index * 31 % 4);
    return make_uint4(funnel_right(w.x, w.y, n), funnel_right(w.y, w.z, n),
                      funnel_right(w.z, w.w, n),
                      funnel_right(w.w, fifth, n) & 0xffffffff >> 8 * side);
#else
    return w;
#endif
}

DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
    u32 fifth = 0;
    const uint4 words = load_half(&fifth, p, index, side, load, TABLE);
    return align_half(words, fifth, index, side);
}

#endif
