/* The search with one guess in each thread, for any CUDA or OpenCL device. */
#include "coins/neptune/search/kernels/claim.h"
#include "coins/neptune/search/kernels/tip5.h"

/* Moves lane i to lane i + n. The MDS matrix is circulant, so that may come before it or after. */
DEVICE void turn_lanes(u64 state[TIP5_LANES], u32 n)
{
    u64 before[TIP5_LANES];
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        before[i] = state[i];
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[(i + n) % TIP5_LANES] = before[i];
}

/* The first round's linear layer. Every step's first lane is a multiple of five. */
DEVICE void mix_entry(u64 state[TIP5_LANES], const u64 words[CAPACITY], LOCAL const u64 *constants,
                      u32 step)
{
    const u32 first = entry_lane(step);
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[i] = mix_row(constants[(first + i) % TIP5_LANES], i, words, 0, TIP5_DIGEST);
    if (step == CAPACITY_STEP) {
        UNROLL
        for (u32 i = 0; i < TIP5_LANES; i++)
            state[i] = mix_row(state[i], i, words, TIP5_DIGEST, CAPACITY);
    }
    NO_UNROLL
    for (u32 turned = 0; turned < first; turned += TIP5_DIGEST)
        turn_lanes(state, TIP5_DIGEST);
}

/* The last round's, for the lanes that the next step takes. */
DEVICE void mix_exit(u64 words[CAPACITY], u64 state[TIP5_LANES], LOCAL const u64 *constants,
                     u32 step)
{
    if (step + 1 == CAPACITY_STEP) {
        turn_lanes(state, CAPACITY);
        constants += TIP5_RATE;
        words[TIP5_DIGEST] = mix_row(constants[TIP5_DIGEST], TIP5_DIGEST, state, 0, TIP5_LANES);
    }
    UNROLL
    for (u32 i = 0; i < TIP5_DIGEST; i++) {
        const u64 word = mix_row(constants[i], i, state, 0, TIP5_LANES);
        words[i] = i < TIP5_LOOKUP_LANES ? canonical(word) : word;
    }
}

/* One step, from its first S-boxes' outputs on. The plan begins with the rounds' constants. */
DEVICE void permute(u64 words[CAPACITY], LOCAL const u8 *lookup, LOCAL const u64 *plan, u32 step,
                    u32 k)
{
    u64 state[TIP5_LANES];
    mix_entry(state, words, plan + entry_place(step, k), step);
    NO_UNROLL
    for (u32 round = 0; round < TIP5_ROUNDS - 1; round++) {
        if (round > 0)
            mix_all(state, plan + (round - 1) * TIP5_LANES);
        box_all(state, lookup);
    }
    mix_exit(words, state, plan + (TIP5_ROUNDS - 2) * TIP5_LANES, step);
}

/* From `step` to the last word of the block hash. `leaf` holds what enters that step's rounds, and
 * keeps what enters the climb's, which all stamps share. */
DEVICE u64 hash_from(u64 leaf[TIP5_DIGEST], LOCAL const u8 *lookup, LOCAL const u64 *plan, u32 step,
                     u32 k)
{
    u64 words[CAPACITY] = {0};
    copy_digest(words, leaf);
    NO_UNROLL
    for (;;) {
        permute(words, lookup, plan, step, k);
        if (++step == STEPS)
            return words[TIP5_DIGEST - 1];
        box_entry(words, lookup, step);
        if (step == PLAN_LEAF_STEPS)
            copy_digest(leaf, words);
    }
}

/* The plan is copied, since another coin's reads would keep driving it out of the cache. */
KERNEL_OF(PLAN_GROUP)
search_portable(GLOBAL adit_claims *claims, GLOBAL const u64 *launch_plan, adit_span span)
{
    SHARED u8 lookup[256];
    SHARED u64 plan[PLAN_WORDS(PLAN_MAX_STAMPS)];
    SHARED u32 drawn;
    fill_lookup(lookup);
    for (u32 i = LOCAL_ID; i < PLAN_WORDS(span.stamps); i += GROUP_SIZE)
        plan[i] = launch_plan[i];
    GROUP_BARRIER();

    for (u32 task = GROUP_ID; task < task_count(span); task = next_task(claims, &drawn)) {
        const u32 i = task_leaf(span, task);
        u64 leaf[TIP5_DIGEST] = {span.first_leaf + i};
        for (u32 k = task % span.parts, step = 0; k < span.stamps; k += span.parts) {
            const u64 last_word = hash_from(leaf, lookup, plan, step, k);
            claim_if_won(claims, span, i, k, plan[PLAN_WORDS(k + 1) - 1], last_word);
            step = PLAN_LEAF_STEPS;
        }
    }
}
