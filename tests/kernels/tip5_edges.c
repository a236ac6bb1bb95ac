#include "tip5_edges.h"

#include <string.h>

#include "os/random.h"
#include "search/claims.h"

#include "coins/neptune/search/cpu.h"
#include "coins/neptune/search/field.h"
#include "coins/neptune/search/plan.h"
#include "coins/neptune/search/tip5.h"

enum {
    STAMPS = 16, /* each gives one bit of the leaf's hash */
    TRIALS = 96
};

#define BIT(n) (UINT64_C(1) << (n))

static const uint64_t edges[] = {
    0,       1,           BIT(32) - 2,      BIT(32) - 1,      BIT(32), BIT(48),
    BIT(63), BIT(33) - 1, ADIT_FIELD_P - 2, ADIT_FIELD_P - 1, BIT(24), ADIT_FIELD_P - 4,
};

static uint64_t undo_sbox(size_t lane, uint64_t word)
{
    if (lane >= TIP5_LOOKUP_LANES)
        return adit_field_seventh_root(word);
    uint64_t before = 0;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        const uint8_t *found = memchr(adit_tip5_lookup, (uint8_t)(word >> shift), 256);
        before |= (uint64_t)(found - adit_tip5_lookup) << shift;
    }
    return before;
}

/* With counter 0, the state after the first round is leaf_entry[0]. Even trials put edge words
 * there, and odd ones after the S-boxes that follow: first the same in all lanes, then mixed. */
static void craft(adit_plan *plan, uint64_t trial)
{
    uint64_t words[sizeof *plan / sizeof(uint64_t)];
    for (size_t i = 0; i < ADIT_COUNT(words); i++)
        words[i] = adit_field_canonical(adit_mix(trial << 32 | i));
    memcpy(plan, words, sizeof *plan);
    for (size_t k = 0; k < STAMPS; k++)
        plan->stamp[k].limit = BIT(63);

    for (size_t lane = 0; lane < TIP5_LANES; lane++) {
        const uint64_t choice = trial / 2 < ADIT_COUNT(edges) ? trial / 2 : words[lane];
        const uint64_t word = edges[choice % ADIT_COUNT(edges)];
        plan->leaf_entry[0][lane] = trial % 2 ? undo_sbox(lane, word) : word;
    }
}

static uint32_t hits_of(const char *name, adit_plan *plan)
{
    const adit_cpu_kernel *kernel = adit_neptune_cpu_kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    adit_claims claims = {0};
    adit_span span = {.leaves = 1, .stamps = STAMPS, .count = STAMPS};
    kernel->run((void *[]){&claims, plan, &span}, 0, 1);

    uint32_t hits = 0;
    for (uint32_t i = 0; i < claims.count; i++)
        hits |= UINT32_C(1) << claims.offset[i];
    return hits;
}

bool check_tip5_edges(const char *kernel, adit_error *err)
{
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        adit_plan plan;
        craft(&plan, trial);
        if (hits_of(kernel, &plan) != hits_of("portable", &plan))
            return adit_fail(err, ADIT_E_WRONG, "trial %u differs from the portable kernel", trial);
    }
    return true;
}
