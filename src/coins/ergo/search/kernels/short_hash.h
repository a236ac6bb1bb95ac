/* The hash of up to 72 bytes, which a nonce needs three times. All three share one copy of the
 * code: three would overflow the instruction cache. Include blake2b.h before this. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_SHORT_HASH_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_SHORT_HASH_H

#include "device/kernel/dialect.h"

#define SHORT_WORDS 9

/* Zero after its last byte. */
typedef struct short_message {
    u64 word[SHORT_WORDS];
} short_message;

typedef struct digest {
    u64 word[4];
} digest;

#ifdef COMPACT /* compact.cu has its own */
OUTLINED digest hash_short(short_message message, u32 bytes);
#else

DEVICE digest hash_unrolled(short_message message, u32 bytes)
{
    u64 m[16] = {0}, h[8];
    UNROLL
    for (u32 i = 0; i < SHORT_WORDS; i++)
        m[i] = message.word[i];
    blake2b_start(h);
    blake2b_compress(h, m, false, bytes, true);
    const digest d = {{h[0], h[1], h[2], h[3]}};
    return d;
}

#ifdef __AMDGCN__

/* AMD's compiler would pass so large a struct through memory, but keeps vectors in registers. */
static __attribute__((noinline)) ulong4 hash_vector(ulong8 m, u64 last, u32 bytes)
{
    const short_message message = {{m.s0, m.s1, m.s2, m.s3, m.s4, m.s5, m.s6, m.s7, last}};
    const digest d = hash_unrolled(message, bytes);
    return (ulong4)(d.word[0], d.word[1], d.word[2], d.word[3]);
}

DEVICE digest hash_short(short_message message, u32 bytes)
{
    const u64 *m = message.word;
    const ulong4 h =
        hash_vector((ulong8)(m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7]), m[8], bytes);
    const digest d = {{h.s0, h.s1, h.s2, h.s3}};
    return d;
}

#else

OUTLINED digest hash_short(short_message message, u32 bytes)
{
    return hash_unrolled(message, bytes);
}

#endif
#endif
#endif
