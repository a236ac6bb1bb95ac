/* The parts of `adit bench autolykos2`. Each takes a pipeline of adit_autolykos2. */
#ifndef ADIT_COINS_ERGO_BENCH_BENCH_H
#define ADIT_COINS_ERGO_BENCH_BENCH_H

#include "bench/measure.h"
#include "coins/ergo/search/table.h"

bool adit_bench_autolykos(const adit_trial *trial, adit_error *err);

/* The benchmark as the flags have it; and that with all that a report wants besides. */
bool adit_bench_once(const adit_trial *trial, adit_error *err);
bool adit_bench_survey(const adit_trial *trial, adit_error *err);

/* Builds the table and reports its time, and the ceiling: the rows a second that the device can
 * read from it at random, or can compute if it has no table. */
bool adit_bench_table(double *ceiling, const adit_trial *trial, adit_pipeline *pipeline,
                      adit_error *err);

/* These need the table built. `rate` is the search's. */
bool adit_bench_sweep(const adit_trial *trial, adit_pipeline *pipeline, double rate,
                      adit_error *err);
bool adit_bench_variants(const adit_trial *trial, adit_pipeline *pipeline, adit_error *err);

/* The table that the pipeline last prepared. */
const adit_table *adit_bench_table_of(adit_pipeline *pipeline);

/* A kernel that takes a search's arguments, to be run in the real one's place. */
typedef struct adit_stand_in {
    adit_code code;
    const char *kernel;
    uint32_t group_size;
    const adit_table *table;
    const adit_arg *table_args; /* in place of the table's own, if not NULL */
    size_t table_arg_count;
    bool diagnostic; /* otherwise its hashes are real, and are verified */
} adit_stand_in;

bool adit_stand_in_measure(adit_rate *rate, const adit_trial *trial, const adit_stand_in *stand_in,
                           double seconds, adit_error *err);

#endif
