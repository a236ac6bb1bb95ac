/* A job as kernels read it. Host code and kernels share this file.
 *
 * A guess is ten permutations, or *steps*. Steps 0 and 1 end the hash of `pow` and give the
 * *leaf*; steps 2 to 9 climb from there to the block hash. Only a few lanes vary on entry to a
 * step, so the others' share of its first round is folded into that round's constants:
 *
 *   step   lanes that vary, and what they hold          constants
 *   0      5: the counter, as the S-box's *output*      leaf_entry[0]
 *   1      10..15: the same lanes of step 0             leaf_entry[1]
 *   2, 3   0..4: the digest of the step before          stamp[k].entry[0], [1]
 *   4      5..9: the digest of the step before          stamp[k].entry[2]
 *   5..9   0..4: the digest of the step before          block_entry[0..4]
 *
 * All words are Montgomery words below p, but for `limit`. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_PLAN_H
#define ADIT_COINS_NEPTUNE_SEARCH_PLAN_H

#include "coins/neptune/search/tip5_shape.h"
#include "device/kernel/types.h"

#define PLAN_LEAF_STEPS 2
#define PLAN_STAMP_STEPS 3
#define PLAN_BLOCK_STEPS 5
#define PLAN_CLIMB_STEPS (PLAN_STAMP_STEPS + PLAN_BLOCK_STEPS)
#define PLAN_RIGHT_STEP 2 /* of the climb: the one that takes the digest in lanes 5..9 */
#define PLAN_COUNTER_LANE 5
#define PLAN_MAX_STAMPS 16
#define PLAN_GROUP 128 /* threads in a GPU group */

typedef struct adit_stamp_plan {
    uint64_t entry[PLAN_STAMP_STEPS][TIP5_LANES];
    uint64_t limit; /* a guess is claimed if the *value* of its last word is at most this */
} adit_stamp_plan;

typedef struct adit_plan {
    uint64_t round[TIP5_ROUNDS - 1][TIP5_LANES]; /* the constants of rounds 1 to 4 */
    uint64_t leaf_entry[PLAN_LEAF_STEPS][TIP5_LANES];
    uint64_t block_entry[PLAN_BLOCK_STEPS][TIP5_LANES];
    adit_stamp_plan stamp[PLAN_MAX_STAMPS];
} adit_plan;

/* The size of a plan's first `stamps` stamps and all before them. */
#define PLAN_WORDS(stamps)                                                                         \
    ((sizeof(adit_plan) - (PLAN_MAX_STAMPS - (stamps)) * sizeof(adit_stamp_plan)) / 8)

/* One launch. Guess g has counter `first_leaf + g / stamps` and stamp `g % stamps`; the launch's
 * nonces are guesses [skip, skip + count), and a claim's offset is g - skip. */
typedef struct adit_span {
    uint64_t first_leaf; /* a counter may be at or above p */
    uint32_t leaves;
    uint32_t stamps;
    uint32_t skip;
    uint32_t count;
    uint32_t parts; /* on a GPU, the threads among which each leaf's stamps are dealt */
} adit_span;

#endif
