/* A Neptune job with nothing worked out ahead. Host code and kernels share this file. */
#ifndef ADIT_COINS_NEPTUNE_BENCH_WHOLE_H
#define ADIT_COINS_NEPTUNE_BENCH_WHOLE_H

#include "coins/neptune/search/plan.h"

#define WHOLE_SPONGE_STEPS 31 /* the 300 words of `pow`, and the padding */
#define WHOLE_STEPS (WHOLE_SPONGE_STEPS + PLAN_CLIMB_STEPS)
#define WHOLE_COUNTER_STEP (WHOLE_SPONGE_STEPS - PLAN_LEAF_STEPS)
#define WHOLE_RIGHT_STEP (WHOLE_SPONGE_STEPS + PLAN_RIGHT_STEP)

/* The seventh powers that a folded guess cannot do without: 12 in each of its 40 full rounds, and
 * 18 in the first rounds (six lanes of capacity, five for the digest on the right, seven alone). */
#define FLOOR_POWERS 498
#define FLOOR_CHAINS 3 /* with more, NVIDIA's compiler runs out of carry flags */

/* Montgomery words, but for `limit`. */
typedef struct adit_whole_plan {
    uint64_t round[TIP5_ROUNDS][TIP5_LANES];
    uint64_t input[WHOLE_STEPS][TIP5_LANES]; /* the lanes that no earlier step gives */
    uint64_t limit;
} adit_whole_plan;

#endif
