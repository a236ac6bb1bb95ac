/* `adit bench`: rates beside their ceilings, on made-up work. */
#ifndef ADIT_BENCH_BENCH_H
#define ADIT_BENCH_BENCH_H

#include "bench/settings.h"

/* Measures each device in turn and prints the report on standard output. A device that fails does
 * not stop the others; `err` then holds the gravest failure. */
bool adit_bench(const adit_bench_settings *settings, const adit_device_list *devices,
                adit_error *err);

#endif
