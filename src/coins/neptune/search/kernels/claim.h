/* How every GPU kernel walks a launch, and how it ends a guess. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_CLAIM_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_CLAIM_H

#include "search/claims.h"

#include "coins/neptune/search/kernels/field.h"
#include "coins/neptune/search/plan.h"

/* A *task* is a group's worth of leaves under one part of the stamps. Groups take the tasks in
 * turn, so a launch may have any number of them. */
DEVICE u32 task_count(adit_span span)
{
    return (span.leaves + PLAN_GROUP - 1) / PLAN_GROUP * span.parts;
}

/* This thread's leaf. It may be past the last, and then nothing is claimed for it. */
DEVICE u32 task_leaf(adit_span span, u32 task)
{
    return task / span.parts * PLAN_GROUP + LOCAL_ID;
}

/* Claims stamp k of the launch's `leaf`-th leaf, if the block hash's last word is small enough and
 * the guess is one of the launch's. */
DEVICE void claim_if_won(GLOBAL adit_claims *claims, GLOBAL const adit_plan *plan, adit_span span,
                         u32 leaf, u32 k, u64 last_word)
{
    const u32 offset = leaf * span.stamps + k - span.skip;
    if (offset >= span.count || value_of(last_word) > plan->stamp[k].limit)
        return;
    const u32 at = atomic_add_u32(&claims->count, 1);
    if (at < ADIT_MAX_CLAIMS)
        claims->offset[at] = offset;
}

/* The folded constants for a step of the climb. */
DEVICE GLOBAL const u64 *climb_entry(GLOBAL const adit_plan *plan, u32 k, u32 step)
{
    return step < PLAN_STAMP_STEPS ? plan->stamp[k].entry[step]
                                   : plan->block_entry[step - PLAN_STAMP_STEPS];
}

#endif
