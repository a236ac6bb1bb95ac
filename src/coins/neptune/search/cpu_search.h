/* The search of cpu.c with one leaf in each slot of a vector. Each cpu_<kind>.c compiles it. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_CPU_SEARCH_H
#define ADIT_COINS_NEPTUNE_SEARCH_CPU_SEARCH_H

#include "coins/neptune/search/cpu_tip5.h"
#include "coins/neptune/search/digest.h"
#include "coins/neptune/search/plan.h"
#include "search/cpu_claim.h"

enum {
    DIGEST = ADIT_DIGEST_WORDS,
    CAPACITY = TIP5_LANES - TIP5_RATE,
    FULL_ROUNDS = TIP5_ROUNDS - 2, /* all but a step's first and last */
};

/* adit_plan's constants, as the linear layer takes them. */
typedef struct biased_plan {
    biases round[TIP5_ROUNDS - 1];
    biases leaf_entry[PLAN_LEAF_STEPS];
    biases block_entry[PLAN_BLOCK_STEPS];
    biases stamp_entry[PLAN_MAX_STAMPS][PLAN_STAMP_STEPS];
} biased_plan;

static inline void prepare_plan(biased_plan *biased, const adit_plan *plan, uint32_t stamps)
{
    for (size_t i = 0; i < TIP5_ROUNDS - 1; i++)
        prepare_biases(&biased->round[i], plan->round[i], i < FULL_ROUNDS);
    for (size_t i = 0; i < PLAN_LEAF_STEPS; i++)
        prepare_biases(&biased->leaf_entry[i], plan->leaf_entry[i], false);
    for (size_t i = 0; i < PLAN_BLOCK_STEPS; i++)
        prepare_biases(&biased->block_entry[i], plan->block_entry[i], false);
    for (size_t k = 0; k < stamps; k++)
        for (size_t i = 0; i < PLAN_STAMP_STEPS; i++)
            prepare_biases(&biased->stamp_entry[k][i], plan->stamp[k].entry[i], false);
}

/* The first round of a step, in which only `count` lanes from `first_lane` vary. */
VECTOR_INLINE void enter(vec state[TIP5_LANES], const vec *words, size_t first_lane, size_t count,
                         const biases *entry)
{
    vec boxed[TIP5_LANES];
    substitute(boxed, words, first_lane, count);
    mix_part(state, 0, TIP5_LANES, boxed, first_lane, count, entry);
}

/* The other four rounds. Afterwards only the capacity is right, or else only the digest. */
VECTOR_PRIVATE void finish(vec state[TIP5_LANES], bool capacity, const biased_plan *plan)
{
    vec boxed[TIP5_LANES];
    for (size_t round = 0;; round++) {
        substitute(boxed, state, 0, TIP5_LANES);
        if (round == FULL_ROUNDS)
            break;
        mix_all(state, boxed, &plan->round[round]);
    }
    if (capacity)
        mix_part(state, TIP5_RATE, CAPACITY, boxed, 0, TIP5_LANES, &plan->round[FULL_ROUNDS]);
    else
        mix_part(state, 0, DIGEST, boxed, 0, TIP5_LANES, &plan->round[FULL_ROUNDS]);
}

VECTOR_FUNCTION void hash_leaves(vec state[TIP5_LANES], uint64_t first, const biased_plan *plan)
{
    const vec counters = vec_count_from(first);
    mix_part(state, 0, TIP5_LANES, &counters, PLAN_COUNTER_LANE, 1, &plan->leaf_entry[0]);
    finish(state, true, plan);
    enter(state, state + TIP5_RATE, TIP5_RATE, CAPACITY, &plan->leaf_entry[1]);
    finish(state, false, plan);
}

/* The last word of each block hash. */
VECTOR_FUNCTION vec climb(const vec leaf[DIGEST], uint32_t stamp, const biased_plan *plan)
{
    vec state[TIP5_LANES];
    for (size_t step = 0; step < PLAN_CLIMB_STEPS; step++) {
        const biases *entry = step < PLAN_STAMP_STEPS ? &plan->stamp_entry[stamp][step]
                                                      : &plan->block_entry[step - PLAN_STAMP_STEPS];
        if (step == PLAN_RIGHT_STEP)
            enter(state, state, DIGEST, DIGEST, entry);
        else
            enter(state, step == 0 ? leaf : state, 0, DIGEST, entry);
        finish(state, false, plan);
    }
    return state[DIGEST - 1];
}

VECTOR_INLINE void search(void *const *args, uint64_t first, uint64_t count)
{
    adit_claims *claims = args[0];
    const adit_plan *plan = args[1];
    const adit_span *span = args[2];
    biased_plan biased;
    prepare_plan(&biased, plan, span->stamps);

    for (uint64_t i = first; i < first + count; i += VECTOR_WIDTH) {
        vec leaf[TIP5_LANES];
        hash_leaves(leaf, span->first_leaf + i, &biased);
        for (uint32_t k = 0; k < span->stamps; k++) {
            const vec last = climb(leaf, k, &biased);
            for (unsigned slot = 0; slot < VECTOR_WIDTH && i + slot < first + count; slot++) {
                const uint32_t offset = (uint32_t)(i + slot) * span->stamps + k - span->skip;
                if (offset < span->count &&
                    adit_field_from_montgomery(last[slot]) <= plan->stamp[k].limit)
                    adit_cpu_claim(claims, offset);
            }
        }
    }
}

#endif
