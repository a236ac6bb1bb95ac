/* Reads a run of 32-byte places at random, only to be timed. */
#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

KERNEL read_back(const adit_build_params p, GLOBAL const uint4 *part, GLOBAL u32 *unused)
{
    u32 folded = 0;
    UNROLL
    for (u32 k = 0; k < ADIT_READ_BACK_READS; k++) {
        u32 x = (p.first + GLOBAL_ID * ADIT_READ_BACK_READS + k) * 0x9e3779b9;
        x = (x ^ x >> 15) * 0x2c1b3c6d;
        folded += part[2 * (u64)(p.place + mul_high32(x, p.count))].x;
    }
    if (folded == 0x600dcafe) /* a use for the reads that the compiler cannot rule out */
        *unused = folded;
}
