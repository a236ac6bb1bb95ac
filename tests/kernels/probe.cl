/* For unit/test_device.c, which has the same kernels for the CPU. */
#include "device/kernel/dialect.h"

KERNEL scale(GLOBAL u32 *words, u32 count, u64 factor)
{
    if (GLOBAL_ID < count)
        words[GLOBAL_ID] = high32(words[GLOBAL_ID] * factor) + GLOBAL_ID;
}
