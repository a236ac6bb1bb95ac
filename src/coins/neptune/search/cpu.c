#include "coins/neptune/search/cpu.h"

#include <string.h>

#include "coins/neptune/search/field.h"
#include "coins/neptune/search/plan.h"
#include "coins/neptune/search/tip5.h"
#include "search/cpu_claim.h"

/* Rows [first_row, first_row + rows) of the linear layer, over `count` lanes from `first_lane`. */
static inline void mix(uint64_t state[TIP5_LANES], size_t first_row, size_t rows,
                       const uint64_t *boxed, size_t first_lane, size_t count,
                       const uint64_t constants[TIP5_LANES])
{
    static const uint64_t column_twice[] = {TIP5_MDS_COLUMN, TIP5_MDS_COLUMN};
    for (size_t i = first_row; i < first_row + rows; i++) {
        const uint64_t *row = column_twice + TIP5_LANES + i - first_lane;
        adit_u128 sum = constants[i];
#pragma GCC unroll 16
        for (size_t j = 0; j < count; j++)
            sum += (adit_u128)boxed[j] * *(row - j);
        state[i] = adit_field_reduce(sum);
    }
}

/* The first round of a step, in which only `count` lanes from `first_lane` vary. */
static inline void enter(uint64_t state[TIP5_LANES], const uint64_t *words, size_t first_lane,
                         size_t count, const uint64_t entry[TIP5_LANES])
{
    uint64_t boxed[TIP5_LANES];
    for (size_t j = 0; j < count; j++)
        boxed[j] = adit_tip5_sbox(first_lane + j, words[j]);
    mix(state, 0, TIP5_LANES, boxed, first_lane, count, entry);
}

/* The other four rounds. Only `rows` lanes from `first_row` are right afterwards. */
static void finish(uint64_t state[TIP5_LANES], size_t first_row, size_t rows, const adit_plan *plan)
{
    for (size_t round = 1; round < TIP5_ROUNDS; round++) {
        const bool last = round == TIP5_ROUNDS - 1;
        uint64_t boxed[TIP5_LANES];
        for (size_t j = 0; j < TIP5_LANES; j++)
            boxed[j] = adit_tip5_sbox(j, state[j]);
        mix(state, last ? first_row : 0, last ? rows : TIP5_LANES, boxed, 0, TIP5_LANES,
            plan->round[round - 1]);
    }
}

static void hash_leaf(uint64_t state[TIP5_LANES], uint64_t counter, const adit_plan *plan)
{
    const size_t capacity = TIP5_LANES - TIP5_RATE;
    mix(state, 0, TIP5_LANES, &counter, PLAN_COUNTER_LANE, 1, plan->leaf_entry[0]);
    finish(state, TIP5_RATE, capacity, plan);
    enter(state, state + TIP5_RATE, TIP5_RATE, capacity, plan->leaf_entry[1]);
    finish(state, 0, ADIT_DIGEST_WORDS, plan);
}

static bool wins(const uint64_t leaf[TIP5_LANES], const adit_stamp_plan *stamp,
                 const adit_plan *plan)
{
    uint64_t state[TIP5_LANES];
    memcpy(state, leaf, sizeof state);
    for (size_t step = 0; step < PLAN_CLIMB_STEPS; step++) {
        const uint64_t *entry = step < PLAN_STAMP_STEPS
                                    ? stamp->entry[step]
                                    : plan->block_entry[step - PLAN_STAMP_STEPS];
        enter(state, state, step == PLAN_RIGHT_STEP ? ADIT_DIGEST_WORDS : 0, ADIT_DIGEST_WORDS,
              entry);
        finish(state, 0, ADIT_DIGEST_WORDS, plan);
    }
    return adit_field_from_montgomery(state[ADIT_DIGEST_WORDS - 1]) <= stamp->limit;
}

static void search_portable(void *const *args, uint64_t first, uint64_t count)
{
    adit_claims *claims = args[0];
    const adit_plan *plan = args[1];
    const adit_span *span = args[2];
    for (uint64_t i = first; i < first + count; i++) {
        uint64_t leaf[TIP5_LANES];
        hash_leaf(leaf, span->first_leaf + i, plan);
        for (uint32_t k = 0; k < span->stamps; k++) {
            const uint32_t offset = (uint32_t)i * span->stamps + k - span->skip;
            if (offset < span->count && wins(leaf, &plan->stamp[k], plan))
                adit_cpu_claim(claims, offset);
        }
    }
}

const adit_cpu_kernel adit_neptune_cpu_kernels[] = {
    {"portable", search_portable},
#if defined(__x86_64__)
    {"avx2", adit_neptune_search_avx2},
    {"avx512", adit_neptune_search_avx512},
#elif defined(__aarch64__)
    {"neon", adit_neptune_search_neon},
#endif
    {NULL, NULL},
};
