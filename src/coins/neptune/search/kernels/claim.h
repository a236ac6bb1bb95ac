/* How every GPU kernel walks a launch, and how it begins a step and ends a guess.
 *
 * All ten steps share one copy of the code, which must fit in the instruction cache. So what passes
 * between them has one form: the lanes that vary, from the first that does. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_CLAIM_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_CLAIM_H

#include "search/claims.h"

#include "coins/neptune/search/kernels/field.h"
#include "coins/neptune/search/plan.h"

#define STEPS (PLAN_LEAF_STEPS + PLAN_CLIMB_STEPS)
#define CAPACITY (TIP5_LANES - TIP5_RATE)
#define CAPACITY_STEP 1 /* the one step on which six lanes vary */

/* A *task* is a group's worth of leaves under one part of the stamps. Each group begins with
 * the task of its own number, so a launch may have any number of groups up to this. */
DEVICE u32 task_count(adit_span span)
{
    return (span.leaves + PLAN_GROUP - 1) / PLAN_GROUP * span.parts;
}

/* The whole group calls this. It draws its tasks, since groups that share their unit with others,
 * or with another coin, are slower than the rest. */
DEVICE u32 next_task(GLOBAL adit_claims *claims, LOCAL u32 *drawn)
{
    GROUP_BARRIER();
    if (LOCAL_ID == 0)
        *drawn = GROUP_COUNT + atomic_add_u32(&claims->begun, 1);
    GROUP_BARRIER();
    return *drawn;
}

/* This thread's leaf. It may be past the last, and then nothing is claimed for it. */
DEVICE u32 task_leaf(adit_span span, u32 task)
{
    return task / span.parts * PLAN_GROUP + LOCAL_ID;
}

/* Claims stamp k of the launch's `leaf`-th leaf, if the block hash's last word is small enough and
 * the guess is one of the launch's. */
DEVICE void claim_if_won(GLOBAL adit_claims *claims, adit_span span, u32 leaf, u32 k, u64 limit,
                         u64 last_word)
{
    const u32 offset = leaf * span.stamps + k - span.skip;
    if (offset >= span.count || value_of(last_word) > limit)
        return;
    const u32 at = atomic_add_u32(&claims->count, 1);
    if (at < ADIT_MAX_CLAIMS)
        claims->offset[at] = offset;
}

/* The first lane that varies on entry to a step. */
DEVICE u32 entry_lane(u32 step)
{
    return step == CAPACITY_STEP                       ? TIP5_RATE
           : step == 0                                 ? PLAN_COUNTER_LANE
           : step == PLAN_LEAF_STEPS + PLAN_RIGHT_STEP ? TIP5_DIGEST
                                                       : 0;
}

/* The place of a step's folded constants in the plan, in words. */
DEVICE u32 entry_place(u32 step, u32 k)
{
    const u32 climbed = step - PLAN_LEAF_STEPS;
    const u32 fixed = TIP5_ROUNDS - 1 + (step < PLAN_LEAF_STEPS ? step : step - PLAN_STAMP_STEPS);
    return climbed < PLAN_STAMP_STEPS ? PLAN_WORDS(k) + climbed * TIP5_LANES : fixed * TIP5_LANES;
}

/* A step's first S-boxes. The first four words must be below p. */
DEVICE void box_entry(u64 words[CAPACITY], LOCAL const u8 *lookup, u32 step)
{
    if (entry_lane(step) == 0) {
        UNROLL
        for (u32 i = 0; i < TIP5_LOOKUP_LANES; i++)
            words[i] = look_up(lookup, words[i]);
    } else {
        UNROLL
        for (u32 i = 0; i < TIP5_LOOKUP_LANES; i++)
            words[i] = seventh_power(words[i]);
        if (step == CAPACITY_STEP)
            words[TIP5_DIGEST] = seventh_power(words[TIP5_DIGEST]);
    }
    words[TIP5_DIGEST - 1] = seventh_power(words[TIP5_DIGEST - 1]);
}

DEVICE void copy_digest(u64 to[TIP5_DIGEST], const u64 from[TIP5_DIGEST])
{
    UNROLL
    for (u32 i = 0; i < TIP5_DIGEST; i++)
        to[i] = from[i];
}

#endif
