/* The search for a card that mines another coin as well, in groups of ADIT_SEARCH_GROUP.
 *
 * Two kernels on one multiprocessor share its instruction cache, and one unrolled compression fills
 * that. Here the rounds are a loop, which costs a sixth more instructions but leaves the other coin
 * room. Registers cannot be indexed, so the message lies in shared memory. */
#define COMPACT
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/search.h"

typedef u64 message_row[ADIT_SEARCH_GROUP]; /* one word of each thread's message */

/* Where each round finds its words, in bytes. One row of zeros stands for all past the message. */
struct schedule {
    u32 offset[12][16];

    constexpr schedule() : offset{}
    {
        const u8 sigma[12][16] = BLAKE2B_SIGMA;
        for (u32 round = 0; round < 12; round++) {
            for (u32 i = 0; i < 16; i++) {
                const u32 row = sigma[round][i] < SHORT_WORDS ? sigma[round][i] : SHORT_WORDS;
                offset[round][i] = row * sizeof(message_row);
            }
        }
    }
};

CONSTANT schedule rounds;

OUTLINED digest hash_short(short_message message, u32 bytes)
{
    SHARED message_row rows[SHORT_WORDS + 1];
    UNROLL
    for (u32 i = 0; i <= SHORT_WORDS; i++)
        rows[i][LOCAL_ID] = i < SHORT_WORDS ? message.word[i] : 0;
    const u8 *own = (const u8 *)&rows[0][LOCAL_ID];

    const u8 in_order[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    u64 h[8], v[16];
    blake2b_start(h);
    blake2b_enter(v, h, bytes, true);
    NO_UNROLL
    for (u32 round = 0; round < 12; round++) {
        u64 m[16];
        UNROLL
        for (u32 i = 0; i < 16; i++)
            m[i] = *(const u64 *)(own + rounds.offset[round][i]);
        blake2b_round(v, m, in_order, false);
    }
    blake2b_leave(h, v);
    return {{h[0], h[1], h[2], h[3]}};
}
