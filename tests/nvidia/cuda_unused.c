/* Every driver function that cuda.c does not define answers "not supported". */
#include "cuda_status.h"

#define UNUSED(member, symbol, ...)                                                                \
    __attribute__((weak)) int symbol(void)                                                         \
    {                                                                                              \
        return CU_NOT_SUPPORTED;                                                                   \
    }
ADIT_CUDA_FUNCTIONS(UNUSED)
