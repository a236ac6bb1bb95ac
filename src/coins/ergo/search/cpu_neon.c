#include "coins/ergo/search/cpu.h"

#ifdef __aarch64__
#include "device/cpu/vector_neon.h"

#include "coins/ergo/search/cpu_search.h"

const adit_cpu_kernel adit_autolykos_neon_kernels[] = {
    {"build", build}, {"search", search}, {"bare", bare}, {NULL, NULL}};
adit_autolykos_sum *const adit_autolykos_neon_sum = sum_of;
#endif
