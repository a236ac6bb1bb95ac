/* BLAKE2b for a short message with its rounds in a loop, in groups of ADIT_SEARCH_GROUP. That costs
 * a sixth more instructions, and a tenth of the instruction cache. Registers cannot be indexed, so
 * the message lies in the group's memory. Include blake2b.h before this. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_LOOPED_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_LOOPED_H

#include "coins/ergo/search/kernels/short_hash.h"
#include "coins/ergo/search/params.h"

/* By word and thread. One word of zeros stands for all past the end. */
typedef struct {
    u64 word[SHORT_WORDS + 1][ADIT_SEARCH_GROUP];
} group_messages;

#define AT(word) ((word) < SHORT_WORDS ? (word) : SHORT_WORDS) * 8 * ADIT_SEARCH_GROUP
#define AT_4(a, b, c, d) AT(a), AT(b), AT(c), AT(d)
/* clang-format off */
#define AT_16(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
    {AT_4(a, b, c, d), AT_4(e, f, g, h), AT_4(i, j, k, l), AT_4(m, n, o, p)}
/* clang-format on */

/* Where each round finds its words, in bytes. */
CONSTANT u32 word_places[12][16] = BLAKE2B_SIGMA_BY(AT_16);

DEVICE void put_message(LOCAL group_messages *messages, short_message message)
{
    UNROLL
    for (u32 i = 0; i < SHORT_WORDS; i++)
        messages->word[i][LOCAL_ID] = message.word[i];
    messages->word[SHORT_WORDS][LOCAL_ID] = 0;
}

DEVICE void run_rounds(u64 v[16], LOCAL const group_messages *messages, u32 first, u32 count)
{
    const u8 in_order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    LOCAL const u8 *own = (LOCAL const u8 *)&messages->word[0][LOCAL_ID];
    NO_UNROLL
    for (u32 round = first; round != first + count; round++) {
        u64 m[16];
        UNROLL
        for (u32 i = 0; i < 16; i++)
            m[i] = *(LOCAL const u64 *)(own + word_places[round][i]);
        blake2b_round(v, m, in_order, false);
    }
}

#endif
