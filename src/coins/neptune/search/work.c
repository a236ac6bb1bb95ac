#include <assert.h>

#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "coins/neptune/search/work.h"

static_assert(PLAN_MAX_STAMPS == ADIT_NEPTUNE_MAX_STAMPS, "a plan has room for every stamp");

/* Runs the first round on `entry`, whose lanes that vary are zero: both S-boxes keep zero, so they
 * add nothing. */
static void fold(uint64_t entry[TIP5_LANES])
{
    adit_tip5_round(entry, 0);
}

static void fold_pair(uint64_t entry[TIP5_LANES], adit_digest sibling, size_t sibling_lane)
{
    adit_tip5_load(entry + sibling_lane, sibling.word, ADIT_DIGEST_WORDS);
    for (size_t i = TIP5_RATE; i < TIP5_LANES; i++)
        entry[i] = adit_field_to_montgomery(1);
    fold(entry);
}

static void fold_padding(uint64_t entry[TIP5_LANES], size_t lane)
{
    entry[lane] = adit_field_to_montgomery(1);
    fold(entry);
}

static void fold_last_block(uint64_t entry[TIP5_LANES], const adit_neptune_work *work)
{
    adit_tip5_load(entry, work->pow.word + ADIT_NEPTUNE_POW_WORDS - TIP5_RATE, TIP5_RATE);
    entry[PLAN_COUNTER_LANE] = 0;
    for (size_t i = TIP5_RATE; i < TIP5_LANES; i++)
        entry[i] = work->midstate[i];
    fold(entry);
}

void adit_neptune_plan(adit_neptune_work *work)
{
    adit_plan *plan = &work->plan;
    *plan = (adit_plan){0};
    for (size_t round = 1; round < TIP5_ROUNDS; round++) {
        for (size_t i = 0; i < TIP5_LANES; i++)
            plan->round[round - 1][i] = adit_tip5_round_constants[round][i];
    }

    fold_last_block(plan->leaf_entry[0], work);
    fold_padding(plan->leaf_entry[1], 0);

    for (size_t k = 0; k < work->stamp_count; k++) {
        const adit_neptune_stamp *stamp = &work->stamps[k];
        fold_pair(plan->stamp[k].entry[0], stamp->paths.pow[0], ADIT_DIGEST_WORDS);
        fold_pair(plan->stamp[k].entry[1], stamp->paths.pow[1], ADIT_DIGEST_WORDS);
        fold_pair(plan->stamp[k].entry[2], stamp->paths.pow[2], 0);
        plan->stamp[k].limit = stamp->threshold.word[ADIT_DIGEST_WORDS - 1];
    }

    const adit_neptune_paths *paths = &work->stamps[0].paths;
    fold_padding(plan->block_entry[0], ADIT_DIGEST_WORDS);
    fold_pair(plan->block_entry[1], paths->header[0], ADIT_DIGEST_WORDS);
    fold_pair(plan->block_entry[2], paths->header[1], ADIT_DIGEST_WORDS);
    fold_padding(plan->block_entry[3], ADIT_DIGEST_WORDS);
    fold_pair(plan->block_entry[4], paths->kernel[0], ADIT_DIGEST_WORDS);
}

adit_span adit_neptune_span(const adit_batch *batch)
{
    const adit_neptune_work *work = batch->job->work;
    const uint32_t stamps = work->stamp_count, skip = (uint32_t)(batch->first % stamps);
    return (adit_span){
        .first_leaf = batch->first / stamps,
        .leaves = (uint32_t)adit_div_up(skip + batch->count, stamps),
        .stamps = stamps,
        .skip = skip,
        .count = batch->count,
        .parts = 1,
    };
}
