/* The search with one guess in each thread, for any CUDA or OpenCL device. */
#include "coins/neptune/search/kernels/claim.h"
#include "coins/neptune/search/kernels/tip5.h"

#define CAPACITY (TIP5_LANES - TIP5_RATE)
#define LAST_CONSTANTS(plan) ((plan)->round[TIP5_ROUNDS - 2])

/* Rounds 1 to 3, and round 4's S-boxes. */
DEVICE void middle_rounds(u64 state[TIP5_LANES], LOCAL const u8 *lookup,
                          GLOBAL const adit_plan *plan)
{
    NO_UNROLL
    for (u32 round = 1;; round++) {
        box_lanes(state, lookup, 0, TIP5_LANES);
        if (round == TIP5_ROUNDS - 1)
            return;
        mix_all(state, plan->round[round - 1]);
    }
}

/* Leaves the pow leaf in lanes 0..4. */
DEVICE void hash_leaf(u64 state[TIP5_LANES], LOCAL const u8 *lookup, GLOBAL const adit_plan *plan,
                      u64 counter)
{
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[i] = i == PLAN_COUNTER_LANE ? counter : 0;
    mix_part(state, 0, TIP5_LANES, PLAN_COUNTER_LANE, 1, plan->leaf_entry[0]);
    NO_UNROLL
    for (u32 step = 0;; step++) {
        middle_rounds(state, lookup, plan);
        if (step == PLAN_LEAF_STEPS - 1)
            break;
        mix_part(state, TIP5_RATE, CAPACITY, 0, TIP5_LANES, LAST_CONSTANTS(plan));
        box_lanes(state, lookup, TIP5_RATE, CAPACITY);
        mix_part(state, 0, TIP5_LANES, TIP5_RATE, CAPACITY, plan->leaf_entry[1]);
    }
    mix_part(state, 0, TIP5_DIGEST, 0, TIP5_LANES, LAST_CONSTANTS(plan));
}

/* The last word of the block hash. */
DEVICE u64 climb(LOCAL const u8 *lookup, GLOBAL const adit_plan *plan, const u64 leaf[TIP5_LANES],
                 u32 k)
{
    u64 state[TIP5_LANES];
    UNROLL
    for (u32 i = 0; i < TIP5_LANES; i++)
        state[i] = i < TIP5_DIGEST ? leaf[i] : 0;
    NO_UNROLL
    for (u32 step = 0; step < PLAN_CLIMB_STEPS; step++) {
        GLOBAL const u64 *entry = climb_entry(plan, k, step);
        if (step == PLAN_RIGHT_STEP) {
            UNROLL
            for (u32 i = 0; i < TIP5_DIGEST; i++)
                state[TIP5_DIGEST + i] = seventh_power(state[i]);
            mix_part(state, 0, TIP5_LANES, TIP5_DIGEST, TIP5_DIGEST, entry);
        } else {
            box_lanes(state, lookup, 0, TIP5_DIGEST);
            mix_part(state, 0, TIP5_LANES, 0, TIP5_DIGEST, entry);
        }
        middle_rounds(state, lookup, plan);
        mix_part(state, 0, TIP5_DIGEST, 0, TIP5_LANES, LAST_CONSTANTS(plan));
    }
    return state[TIP5_DIGEST - 1];
}

KERNEL_OF(PLAN_GROUP)
search_portable(GLOBAL adit_claims *claims, GLOBAL const adit_plan *plan, adit_span span)
{
    SHARED u8 lookup[256];
    fill_lookup(lookup);
    GROUP_BARRIER();
    for (u32 task = GROUP_ID; task < task_count(span); task += GROUP_COUNT) {
        const u32 i = task_leaf(span, task);
        if (i >= span.leaves)
            return;
        u64 leaf[TIP5_LANES];
        hash_leaf(leaf, lookup, plan, span.first_leaf + i);
        for (u32 k = task % span.parts; k < span.stamps; k += span.parts)
            claim_if_won(claims, plan, span, i, k, climb(lookup, plan, leaf, k));
    }
}
