/* In place of blake2b.h: a few multiplications, which do no more than scatter the indexes. */
#include "device/kernel/dialect.h"

DEVICE void blake2b_start(u64 h[8])
{
    h[0] = 1;
}

DEVICE void blake2b_compress(u64 h[8], const u64 m[16], bool counters, u32 bytes, bool last)
{
    u64 x = h[0];
    UNROLL
    for (u32 i = 0; i < 16; i++)
        x += m[i];
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        x = (x ^ x >> 32) * 0xd6e8feb86659fd93ul;
        h[i] = x ^ x >> 29;
    }
}
