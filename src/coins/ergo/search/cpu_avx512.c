#include "coins/ergo/search/cpu.h"

#ifdef __x86_64__
#include "device/cpu/vector_avx512.h"

#include "coins/ergo/search/cpu_search.h"

const adit_cpu_kernel adit_autolykos_avx512_kernels[] = {
    {"build", build}, {"search", search}, {"bare", bare}, {NULL, NULL}};
adit_autolykos_sum *const adit_autolykos_avx512_sum = sum_of;
#endif
