/* Autolykos on the CPU. The kernels take the arguments in params.h, like the GPU's: "build",
 * "search" over a whole table in one buffer, and "bare" without one. */
#ifndef ADIT_COINS_ERGO_SEARCH_CPU_H
#define ADIT_COINS_ERGO_SEARCH_CPU_H

#include "coins/ergo/search/work.h"
#include "device/cpu/simd.h"
#include "device/device.h"
#include "search/algorithm.h"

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

/* adit_autolykos_hit(), with the nonce's rows hashed side by side. */
adit_u256 adit_autolykos_cpu_hit(adit_simd simd, const adit_autolykos_work *work, uint64_t nonce);

/* What that is built on: the sum of the rows at 32 indexes. */
typedef void adit_autolykos_sum(adit_u256 *total, const uint32_t *indexes, uint32_t height);
extern adit_autolykos_sum *const adit_autolykos_avx2_sum, *const adit_autolykos_avx512_sum,
                                                              *const adit_autolykos_neon_sum;

#endif
