/* What the owner asked of `adit bench`. */
#ifndef ADIT_BENCH_SETTINGS_H
#define ADIT_BENCH_SETTINGS_H

#include <jansson.h>

#include "device/discovery.h"
#include "search/pipeline.h"

typedef struct adit_trial adit_trial;

/* A coin's part in a benchmark. */
typedef struct adit_bench_steps {
    /* `adit bench ALGO` on one device. bench/measure.h has the means. */
    bool (*measure)(const adit_trial *trial, adit_error *err);

    /* Optional. Readies a new pipeline for --hybrid, and reports on that. */
    bool (*warm_up)(const adit_trial *trial, adit_pipeline *pipeline, adit_error *err);
} adit_bench_steps;

typedef struct adit_bench_coin {
    const adit_algorithm *algorithm;
    adit_bench_steps steps;
    const adit_value *flags; /* its own */
} adit_bench_coin;

/* All zero is the default for every member past `coins`. */
typedef struct adit_bench_settings {
    const char *subject;      /* an algorithm's name, "dual" or "sparse" */
    adit_bench_coin coins[2]; /* the one named, both of dual's, or none */
    uint64_t height;
    double duration; /* seconds for the main rate */
    double window;   /* also report the rate over each span of this many seconds */
    bool json;
    bool hybrid;                /* the CPU alone, the GPUs alone, and both together */
    unsigned balance;           /* dual */
    uint32_t size;              /* sparse: the matrices' side */
    const char *sparse_library; /* sparse: the path of cuSPARSELt */
    json_t *report; /* bench/card_report.h, which is to have all that can be learnt; or NULL */
    adit_search_options search;
    const struct adit_bench_settings *cards; /* if not NULL, one for each device */
} adit_bench_settings;

#endif
