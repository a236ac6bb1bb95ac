/* Fetches a nonce's rows. Include blake2b.h and table.h before this. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_GATHER_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_GATHER_H

#include "coins/ergo/search/kernels/half_sum.h"
#include "coins/ergo/search/kernels/hashes.h"

#define GATHER_SCRATCH 8 /* words a thread */

#if defined(PACKED) || defined(THROUGH_A_TEXTURE) || !(defined(PTX) || defined(__AMDGCN__))
#define CHOICE_OF_LOADS false
#else
#define CHOICE_OF_LOADS true
#endif

/* AMD's compiler would save registers by using one load before it starts another. NVIDIA's would
 * pair up the words of each row that may be absent as soon as it has asked for them. */
DEVICE void await_eight(uint4 *w)
{
#ifdef __AMDGCN__
    __asm__(""
            : "+v"(w[0]), "+v"(w[1]), "+v"(w[2]), "+v"(w[3]), "+v"(w[4]), "+v"(w[5]), "+v"(w[6]),
              "+v"(w[7]));
#elif defined(REGISTER_PAIRS) && defined(PTX)
    UNROLL
    for (u32 k = 0; k < 8; k++)
        __asm__("" : "+r"(w[k].x), "+r"(w[k].y), "+r"(w[k].z), "+r"(w[k].w));
#endif
}

DEVICE void read_row(u32 row[8], const adit_autolykos_params *p, u32 index, TABLE_PARAMETERS)
{
    join_halves(row, read_half(p, index, 0, ADIT_LOAD_READ_ONLY, TABLE),
                read_half(p, index, 1, ADIT_LOAD_READ_ONLY, TABLE));
}

/* Copies a seed, beginning at its word `first` and wrapping round. */
DEVICE void copy_words(u32 to[8], const u32 from[8], u32 first)
{
    UNROLL
    for (u32 i = 0; i < 8; i++)
        to[i] = from[(first + i) % 8];
}

/* Packed halves are aligned only once all eight are on their way. Hopper has too few registers for
 * that (survivors.h), and other tables need no aligning. */
#if defined(PACKED) && !(defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900)
#define ALIGNS_LATE
#endif

/* Adds up one half of each of a seed's rows, as 128 bits and a word of carries. With `holes`, rows
 * that are not resident count as zero. */
DEVICE void sum_halves(u32 sum[5], const adit_autolykos_params *p, const u32 seed[8], u32 side,
                       bool holes, u32 load, TABLE_PARAMETERS)
{
    half_sum total = {{0}};
    u32 window[8];
    copy_words(window, seed, 0);

    /* Eight reads are in flight at a time. Unrolled further, the compiler runs out of registers
     * and keeps fewer. */
    NO_UNROLL
    for (u32 turn = 0; turn < 4; turn++) {
        uint4 words[8];
#ifdef ALIGNS_LATE
        u32 fifths[8] = {0};
#endif
        UNROLL
        for (u32 k = 0; k < 8; k++) {
            const u32 index = seed_index(p, window, k);
            words[k] = make_uint4(0, 0, 0, 0);
            if (!holes || index < p->resident)
#ifdef ALIGNS_LATE
                words[k] = load_half(&fifths[k], p, index, side, load, TABLE);
#else
                words[k] = read_half(p, index, side, load, TABLE);
#endif
        }
        await_eight(words);
        UNROLL
        for (u32 k = 0; k < 8; k++) {
#ifdef ALIGNS_LATE
            words[k] = align_half(words[k], fifths[k], seed_index(p, window, k), side);
#endif
            include_half(&total, words[k]);
        }
        u32 turned[8];
        copy_words(turned, window, 2);
        copy_words(window, turned, 0);
    }
    carry_half(sum, &total);
}

/* The same, with the load that the host has chosen. Each kind has a loop of its own. */
DEVICE void sum_halves_as_told(u32 sum[5], const adit_autolykos_params *p, const u32 seed[8],
                               u32 side, bool holes, TABLE_PARAMETERS)
{
    if (!CHOICE_OF_LOADS || p->load == ADIT_LOAD_READ_ONLY)
        sum_halves(sum, p, seed, side, holes, ADIT_LOAD_READ_ONLY, TABLE);
    else if (p->load == ADIT_LOAD_STREAMING)
        sum_halves(sum, p, seed, side, holes, ADIT_LOAD_STREAMING, TABLE);
    else
        sum_halves(sum, p, seed, side, holes, ADIT_LOAD_PLAIN, TABLE);
}

/* Each of two neighbours has summed one half of the rows of both. They trade what they owe. */
DEVICE void settle_halves(u32 sum[8], const u32 for_even[5], const u32 for_odd[5],
                          LOCAL u32 *scratch)
{
    const bool odd = LOCAL_ID & 1;
    u32 owed[5];
    UNROLL
    for (u32 i = 0; i < 5; i++)
        owed[i] = odd ? for_even[i] : for_odd[i];
    trade_in_pairs(owed, 5, scratch);

    u64 carry = join64(0, odd ? owed[4] : for_even[4]);
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        sum[i] = odd ? owed[i] : for_even[i];
        carry = (u64)high32(carry) + (odd ? for_odd[i] : owed[i]);
        sum[4 + i] = low32(carry);
    }
}

/* Adds up a seed's 32 rows; the whole group must call it. Most memory serves a row fastest when one
 * instruction asks for all of it, so two neighbours fetch each row together, 16 bytes apiece: first
 * the even thread's rows and then the odd one's. */
DEVICE void sum_rows(u32 sum[8], const adit_autolykos_params *p, const u32 seed[8], bool holes,
                     LOCAL u32 *scratch, TABLE_PARAMETERS)
{
    const bool odd = LOCAL_ID & 1;
    u32 other[8], even_seed[8], odd_seed[8];
    copy_words(other, seed, 0);
    trade_in_pairs(other, 8, scratch);
    UNROLL
    for (u32 i = 0; i < 8; i++) {
        even_seed[i] = odd ? other[i] : seed[i];
        odd_seed[i] = odd ? seed[i] : other[i];
    }

    u32 for_even[5], for_odd[5];
    sum_halves_as_told(for_even, p, even_seed, odd, holes, TABLE);
    sum_halves_as_told(for_odd, p, odd_seed, odd, holes, TABLE);
    settle_halves(sum, for_even, for_odd, scratch);
}

DEVICE void sum_whole_rows(u32 sum[8], const adit_autolykos_params *p, const u32 seed[8], u32 load,
                           TABLE_PARAMETERS)
{
    u32 window[8];
    copy_words(window, seed, 0);
    UNROLL
    for (u32 i = 0; i < 8; i++)
        sum[i] = 0;
    NO_UNROLL
    for (u32 turn = 0; turn < 8; turn++) {
        uint4 words[8];
        UNROLL
        for (u32 k = 0; k < 8; k++)
            words[k] = read_half(p, seed_index(p, window, k / 2), k % 2, load, TABLE);
        await_eight(words);
        UNROLL
        for (u32 k = 0; k < 8; k += 2) {
            u32 row[8];
            join_halves(row, words[k], words[k + 1]);
            add_number(sum, row);
        }
        u32 turned[8];
        copy_words(turned, window, 1);
        copy_words(window, turned, 0);
    }
}

/* sum_rows() for a whole table, without the neighbour. */
DEVICE void sum_rows_alone(u32 sum[8], const adit_autolykos_params *p, const u32 seed[8],
                           TABLE_PARAMETERS)
{
    if (!CHOICE_OF_LOADS || p->load == ADIT_LOAD_READ_ONLY)
        sum_whole_rows(sum, p, seed, ADIT_LOAD_READ_ONLY, TABLE);
    else if (p->load == ADIT_LOAD_STREAMING)
        sum_whole_rows(sum, p, seed, ADIT_LOAD_STREAMING, TABLE);
    else
        sum_whole_rows(sum, p, seed, ADIT_LOAD_PLAIN, TABLE);
}

#endif
