/* The steps of Autolykos v2 that touch no table. A "number" is eight 32-bit words, least
 * significant first. Include blake2b.h before this. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_HASHES_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_HASHES_H

#include "device/kernel/dialect.h"

#include "coins/ergo/search/kernels/short_hash.h"
#include "coins/ergo/search/params.h"
#include "search/claims.h"

DEVICE u64 swap_bytes64(u64 x)
{
    return join64(swap_bytes(high32(x)), swap_bytes(low32(x)));
}

DEVICE void join_halves(u32 number[8], uint4 low, uint4 high)
{
    const u32 words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
    UNROLL
    for (u32 i = 0; i < 8; i++)
        number[i] = words[i];
}

/* The i-th message word of a number written big-endian. */
DEVICE u64 word_of_number(const u32 number[8], u32 i)
{
    return swap_bytes64(join64(number[6 - 2 * i], number[7 - 2 * i]));
}

/* After its first word the message is the counters 0..1023, big-endian. Read little-endian, each
 * has a zero low half. The 65th block holds only the last of them. */
DEVICE void compute_row(u32 row[8], u32 height, u32 index)
{
    u64 h[8];
    blake2b_start(h);
    u64 first = join64(swap_bytes(index), swap_bytes(height));
    NO_UNROLL
    for (u32 block = 0; block <= 64; block++) {
        const bool last = block == 64;
        const u32 counter = last ? 0 : swap_bytes(16 * block), step = last ? 0 : 1 << 24;
        u64 m[16];
        m[0] = first;
        UNROLL
        for (u32 i = 1; i < 16; i++)
            m[i] = join64(0, counter + (i - 1) * step);
        blake2b_compress(h, m, true, last ? 8200 : 128 * block + 128, last);
        first = join64(0, counter + 15 * step);
    }
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        row[7 - 2 * i] = swap_bytes(low32(h[i]));
        row[6 - 2 * i] = swap_bytes(high32(h[i]));
    }
    row[7] &= 0x00ffffff; /* the digest's first byte is dropped */
}

/* x mod rows, given the low words of x and of a quotient that is exact or one short. The first
 * remainder is below 2 * rows < 2^32, and taking off `rows` wraps unless it is needed. */
DEVICE u32 finish_remainder(u32 x, u32 quotient, u32 rows)
{
    const u32 remainder = x - quotient * rows;
    return min(remainder, remainder - rows);
}

/* Each of a nonce's three hashes has a message, of so many bytes, and a use for its digest. */
#define FIRST_BYTES 40
#define SEED_BYTES 71
#define SUM_BYTES 32

DEVICE short_message first_message(const adit_autolykos_params *p, u64 nonce)
{
    const short_message m = {{p->msg[0], p->msg[1], p->msg[2], p->msg[3], swap_bytes64(nonce)}};
    return m;
}

DEVICE u32 index_from(const adit_autolykos_params *p, digest h)
{
    const u64 x = swap_bytes64(h.word[3]);
    return finish_remainder(low32(x), low32(mul_high64(x, p->reciprocal)), p->rows);
}

/* The row that goes into a nonce's seed. */
DEVICE u32 first_index(const adit_autolykos_params *p, u64 nonce)
{
    return index_from(p, hash_short(first_message(p, nonce), FIRST_BYTES));
}

/* The row has 31 bytes, so everything after its zero top byte moves down by one. */
DEVICE short_message seed_message(const adit_autolykos_params *p, u64 nonce, const u32 row[8])
{
    u64 padded[10] = {0};
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        padded[i] = word_of_number(row, i);
        padded[4 + i] = p->msg[i];
    }
    padded[8] = swap_bytes64(nonce);

    short_message m;
    UNROLL
    for (u32 i = 0; i < SHORT_WORDS; i++)
        m.word[i] = padded[i] >> 8 | padded[i + 1] << 56;
    return m;
}

/* The seed as eight big-endian words, in reading order. */
DEVICE void seed_from(u32 seed[8], digest h)
{
    UNROLL
    for (u32 i = 0; i < 4; i++) {
        seed[2 * i] = swap_bytes(low32(h.word[i]));
        seed[2 * i + 1] = swap_bytes(high32(h.word[i]));
    }
}

DEVICE void compute_seed(u32 seed[8], const adit_autolykos_params *p, u64 nonce, const u32 row[8])
{
    seed_from(seed, hash_short(seed_message(p, nonce, row), SEED_BYTES));
}

/* Any 32-bit number, modulo the rows. */
DEVICE u32 index_of(const adit_autolykos_params *p, u32 x)
{
    return finish_remainder(x, mul_high32(x, high32(p->reciprocal)), p->rows);
}

/* The four bytes that start `byte` < 4 into `word` and run on into `next`, and their index. */
DEVICE u32 bytes_between(u32 word, u32 next, u32 byte)
{
    return byte == 0 ? word : funnel_right(next, word, 32 - 8 * byte);
}

DEVICE u32 index_between(const adit_autolykos_params *p, u32 word, u32 next, u32 byte)
{
    return index_of(p, bytes_between(word, next, byte));
}

/* The k-th of a seed's 32 indexes. With a k unknown at compile time, the seed leaves registers. */
DEVICE u32 seed_index(const adit_autolykos_params *p, const u32 seed[8], u32 k)
{
    return index_between(p, seed[k / 4], seed[(k / 4 + 1) % 8], k % 4);
}

/* sum += term. The sums here stay below 2^253. */
DEVICE void add_number(u32 sum[8], const u32 term[8])
{
    u64 carry = 0;
    UNROLL
    for (u32 i = 0; i < 8; i++) {
        carry = (u64)high32(carry) + sum[i] + term[i];
        sum[i] = low32(carry);
    }
}

DEVICE short_message sum_message(const u32 sum[8])
{
    short_message m = {{0}};
    UNROLL
    for (u32 i = 0; i < 4; i++)
        m.word[i] = word_of_number(sum, i);
    return m;
}

DEVICE void claim_if_below(GLOBAL adit_claims *claims, const adit_autolykos_params *p, digest h,
                           u32 offset)
{
    if (swap_bytes64(h.word[0]) > p->target[0])
        return;

    bool below = false;
    UNROLL
    for (int i = 3; i >= 0; i--) {
        const u64 word = swap_bytes64(h.word[i]);
        below = word < p->target[i] || (word == p->target[i] && below);
    }
    if (below) {
        const u32 place = atomic_add_u32(&claims->count, 1);
        if (place < ADIT_MAX_CLAIMS)
            claims->offset[place] = offset;
    }
}

/* Hashes a nonce's sum of rows, and claims the nonce if the hit is below the target. */
DEVICE void claim_if_hit(GLOBAL adit_claims *claims, const adit_autolykos_params *p,
                         const u32 sum[8], u32 offset)
{
    claim_if_below(claims, p, hash_short(sum_message(sum), SUM_BYTES), offset);
}

#endif
