/* Autolykos on the CPU. The kernels take the arguments in params.h, like the GPU's: "build",
 * "search" over a whole table in one buffer, and "bare" without one. */
#ifndef ADIT_COINS_ERGO_SEARCH_CPU_H
#define ADIT_COINS_ERGO_SEARCH_CPU_H

#include "device/cpu/simd.h"
#include "device/device.h"

/* The items that a thread should take at a time. */
enum {
    ADIT_CPU_SEARCH_CHUNK = 512,
    ADIT_CPU_BARE_CHUNK = 8
};

/* `simd` is a kind that this processor runs. */
const adit_cpu_kernel *adit_autolykos_cpu_kernels(adit_simd simd);

/* What that returns; a build has only those of its own architecture. */
extern const adit_cpu_kernel adit_autolykos_avx2_kernels[], adit_autolykos_avx512_kernels[],
    adit_autolykos_neon_kernels[];

#endif
