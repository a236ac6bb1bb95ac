/* The search with few threads, in groups of ADIT_SEARCH_GROUP. It leaves room for another coin on a
 * card that would not give that coin's launches priority.
 *
 * Two kernels on one unit share its instruction cache, so the rounds are a loop.
 *
 * The other coin also takes registers, which leaves too few threads for some to be reading whenever
 * the rest hash. So each thread does both all the time, for three nonces: in one *lap* it judges
 * the oldest and finds the seed of the newest, and between those 36 rounds it reads the rows of the
 * one in the middle. That takes many laps to pay, so a launch has few groups, which draw nonces
 * until none is left. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/gather.h"
#include "coins/ergo/search/kernels/looped.h"

#define GROUP ADIT_SEARCH_GROUP
#define TURN_ROUNDS 4 /* for which eight reads are in flight */
#define NO_NONCE (0xffffffff - GROUP)

#define JUDGE 0 /* a lap's hashes */
#define FIRST 1
#define SEED 2

typedef struct {
    group_messages messages;
    u32 seed[8][GROUP];
    u32 drawn;
} group_memory;

/* The k-th index of the even (0) or odd (1) neighbour, in an order that needs no special case. */
DEVICE u32 pair_index(LOCAL const group_memory *memory, const adit_autolykos_params *p, u32 owner,
                      u32 k)
{
    const u32 thread = (LOCAL_ID & ~1u) + owner;
    const u32 word = memory->seed[k / 4][thread], next = memory->seed[(k / 4 + 1) % 8][thread];
    return index_of(p, funnel_right(next, word, 8 * (k % 4)));
}

/* Adds to 128 bits and a word of carries. */
DEVICE void add_half(u32 sum[5], uint4 words)
{
#ifdef PTX
    __asm__("add.cc.u32 %0, %0, %5; addc.cc.u32 %1, %1, %6; addc.cc.u32 %2, %2, %7;\n"
            "addc.cc.u32 %3, %3, %8; addc.u32 %4, %4, 0;"
            : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3]), "+r"(sum[4])
            : "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w));
#else
    const u32 term[5] = {words.x, words.y, words.z, words.w, 0};
    u64 carry = 0;
    UNROLL
    for (u32 i = 0; i < 5; i++) {
        carry = (u64)high32(carry) + sum[i] + term[i];
        sum[i] = low32(carry);
    }
#endif
}

/* This thread's half of rows k to k + 3 of both neighbours, the even one's first. */
DEVICE void read_eight(uint4 *words, LOCAL const group_memory *memory,
                       const adit_autolykos_params *p, u32 k, TABLE_PARAMETERS)
{
    UNROLL
    for (u32 i = 0; i < 8; i++)
        words[i] = read_half(p, pair_index(memory, p, i % 2, k + i / 2), LOCAL_ID & 1,
                             ADIT_LOAD_READ_ONLY, TABLE);
}

/* Hashes the message, and meanwhile adds this thread's half of a third of the pair's rows. */
DEVICE digest hash_and_read(u32 sums[10], LOCAL const group_memory *memory,
                            const adit_autolykos_params *p, u32 hash, TABLE_PARAMETERS)
{
    u64 h[8], v[16];
    blake2b_start(h);
    blake2b_enter(v, h, hash == JUDGE ? SUM_BYTES : hash == FIRST ? FIRST_BYTES : SEED_BYTES, true);
    NO_UNROLL
    for (u32 turn = 0; turn < 12 / TURN_ROUNDS; turn++) {
        const u32 k = (hash * (12 / TURN_ROUNDS) + turn) * TURN_ROUNDS;
        uint4 words[8];
        if (k < 32)
            read_eight(words, memory, p, k, TABLE);
        run_rounds(v, &memory->messages, turn * TURN_ROUNDS, TURN_ROUNDS);
        if (k < 32) {
            await_eight(words);
            UNROLL
            for (u32 i = 0; i < 8; i++)
                add_half(sums + i % 2 * 5, words[i]);
        }
    }
    blake2b_leave(h, v);
    const digest d = {{h[0], h[1], h[2], h[3]}};
    return d;
}

/* Hands the sum to the next lap's first hash, and the seed to its reads. */
DEVICE void end_lap(LOCAL group_memory *memory, const u32 sums[10], digest of_seed,
                    LOCAL u32 *scratch)
{
    u32 sum[8], seed[8];
    seed_from(seed, of_seed);
    GROUP_BARRIER();
    UNROLL
    for (u32 i = 0; i < 8; i++)
        memory->seed[i][LOCAL_ID] = seed[i];
    settle_halves(sum, sums, sums + 5, scratch);
    put_message(&memory->messages, sum_message(sum));
}

KERNEL_UP_TO(GROUP, 5)
search(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    SHARED group_memory memory;
    SHARED u32 scratch[5 * GROUP];
    const u32 nothing[8] = {0};
    put_message(&memory.messages, sum_message(nothing));
    UNROLL
    for (u32 i = 0; i < 8; i++)
        memory.seed[i][LOCAL_ID] = 0;

    /* Where the group's nonces begin. Those past the end go through the motions. */
    u32 oldest = NO_NONCE, middle = NO_NONCE, newest = GROUP_ID * GROUP;
    while (oldest < p.count || middle < p.count || newest < p.count) {
        GROUP_BARRIER();
        const u64 nonce = p.first_nonce + newest + LOCAL_ID;
        u32 sums[10] = {0};
        digest h;
        NO_UNROLL
        for (u32 hash = JUDGE; hash <= SEED; hash++) {
            h = hash_and_read(sums, &memory, &p, hash, TABLE);
            if (hash == JUDGE) {
                if (oldest + LOCAL_ID < p.count)
                    claim_if_below(claims, &p, h, oldest + LOCAL_ID);
                put_message(&memory.messages, first_message(&p, nonce));
            } else if (hash == FIRST) {
                u32 row[8];
                read_row(row, &p, index_from(&p, h), TABLE);
                if (LOCAL_ID == 0)
                    memory.drawn = GLOBAL_SIZE + atomic_add_u32(&claims->begun, GROUP);
                put_message(&memory.messages, seed_message(&p, nonce, row));
            }
        }
        end_lap(&memory, sums, h, scratch);
        oldest = middle;
        middle = newest;
        newest = memory.drawn;
    }
}
