/* What Neptune's search is measured against. Neither kernel mines. */
#include "coins/neptune/bench/whole.h"
#include "search/claims.h"

#include "coins/neptune/search/kernels/tip5.h"

DEVICE void take_input(u64 state[TIP5_LANES], GLOBAL const u64 *input, u32 step)
{
    UNROLL
    for (u32 i = TIP5_LANES; i-- > 0;) {
        const bool on_left = i < TIP5_DIGEST, on_right = !on_left && i < TIP5_RATE;
        if (step == WHOLE_RIGHT_STEP)
            state[i] = on_right ? state[i % TIP5_DIGEST] : input[i];
        else if (step < WHOLE_SPONGE_STEPS ? i < TIP5_RATE : !on_left)
            state[i] = input[i];
    }
}

/* The portable kernel's arithmetic, spent on all 39 permutations of each guess. The counter enters
 * where the search puts it, so the hashes are the same and can be verified. */
KERNEL_OF(PLAN_GROUP)
whole_hash(GLOBAL adit_claims *claims, GLOBAL const adit_whole_plan *plan, u64 first, u32 count)
{
    SHARED u8 lookup[256];
    SHARED u64 constants[TIP5_ROUNDS][TIP5_LANES];
    fill_lookup(lookup);
    for (u32 i = LOCAL_ID; i < TIP5_ROUNDS * TIP5_LANES; i += GROUP_SIZE)
        constants[i / TIP5_LANES][i % TIP5_LANES] = plan->round[i / TIP5_LANES][i % TIP5_LANES];
    GROUP_BARRIER();
    if (GLOBAL_ID >= count)
        return;

    u64 state[TIP5_LANES] = {0};
    NO_UNROLL
    for (u32 step = 0; step < WHOLE_STEPS; step++) {
        take_input(state, plan->input[step], step);
        NO_UNROLL
        for (u32 round = 0; round < TIP5_ROUNDS; round++) {
            box_all(state, lookup);
            if (step == WHOLE_COUNTER_STEP && round == 0)
                state[PLAN_COUNTER_LANE] = first + GLOBAL_ID;
            mix_all(state, constants[round]);
        }
    }
    if (value_of(state[TIP5_DIGEST - 1]) > plan->limit)
        return;
    const u32 at = atomic_add_u32(&claims->count, 1);
    if (at < ADIT_MAX_CLAIMS)
        claims->offset[at] = GLOBAL_ID;
}

/* A guess's seventh powers and nothing else. The store, all but never made, keeps them alive. */
KERNEL_OF(PLAN_GROUP)
powers_only(GLOBAL adit_claims *claims, GLOBAL const adit_whole_plan *plan, u64 first, u32 count)
{
    if (GLOBAL_ID >= count)
        return;
    u64 chains[FLOOR_CHAINS], sum = 0;
    UNROLL
    for (u32 i = 0; i < FLOOR_CHAINS; i++)
        chains[i] = plan->round[0][i] + first + GLOBAL_ID;
    NO_UNROLL
    for (u32 turn = 0; turn < FLOOR_POWERS / FLOOR_CHAINS; turn++) {
        UNROLL
        for (u32 i = 0; i < FLOOR_CHAINS; i++)
            chains[i] = seventh_power(chains[i]);
    }
    UNROLL
    for (u32 i = 0; i < FLOOR_CHAINS; i++)
        sum += chains[i];
    if (sum == plan->limit)
        claims->offset[0] = 0;
}
