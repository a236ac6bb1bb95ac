#ifndef ADIT_COINS_NEPTUNE_BENCH_BASELINES_H
#define ADIT_COINS_NEPTUNE_BENCH_BASELINES_H

#include "bench/measure.h"

typedef enum adit_neptune_baseline {
    ADIT_WHOLE_HASH,  /* the portable arithmetic at 39 permutations a guess; verified */
    ADIT_POWERS_ONLY, /* a guess's seventh powers alone; there are no hashes to verify */
} adit_neptune_baseline;

/* Times a baseline through the same pipeline as the search. */
bool adit_neptune_baseline_measure(adit_rate *rate, const adit_trial *trial,
                                   adit_neptune_baseline baseline, double seconds, adit_error *err);

#endif
