/* `adit bench`: rates beside their ceilings, on made-up work. */
#ifndef ADIT_BENCH_BENCH_H
#define ADIT_BENCH_BENCH_H

#include "device/discovery.h"
#include "search/algorithm.h"

/* All zero is the default for every member but `subject`. */
typedef struct adit_bench_settings {
    const char *subject; /* an algorithm's name, "dual" or "sparse" */
    bool json;
    uint64_t height;
    double duration;            /* seconds for the main rate */
    double window;              /* also report the rate over each span of this many seconds */
    bool hybrid;                /* the CPU alone, the GPUs alone, and both together */
    bool sweep;                 /* autolykos2: batch size against group size */
    bool variants;              /* autolykos2: the real kernel beside altered ones */
    unsigned balance;           /* dual */
    uint32_t size;              /* sparse: the matrices' side */
    const char *sparse_library; /* sparse: the path of cuSPARSELt */
    adit_search_options search;
} adit_bench_settings;

/* Measures each device in turn and prints the report on standard output. A device that fails does
 * not stop the others; `err` then holds the gravest failure. */
bool adit_bench(const adit_bench_settings *settings, const adit_device_list *devices,
                adit_error *err);

#endif
