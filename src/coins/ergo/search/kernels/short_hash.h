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

OUTLINED digest hash_short(short_message message, u32 bytes)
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

#endif
#endif
