/* The search on the CPU. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_CPU_H
#define ADIT_COINS_NEPTUNE_SEARCH_CPU_H

#include "device/device.h"

/* One kernel for each kind of device/cpu/simd.h that this build has, under that kind's name. An
 * item is one leaf with all its stamps. The arguments are a buffer of adit_claims, a buffer of
 * adit_plan, and an adit_span. */
extern const adit_cpu_kernel adit_neptune_cpu_kernels[];

/* The entries of that list; a build has only those of its own architecture. */
adit_cpu_function adit_neptune_search_avx2, adit_neptune_search_avx512, adit_neptune_search_neon;

#endif
