/* BLAKE2b-256 of several messages at once, in the terms of device/cpu/vector.h. */
#ifndef ADIT_COINS_ERGO_SEARCH_CPU_BLAKE2B_H
#define ADIT_COINS_ERGO_SEARCH_CPU_BLAKE2B_H

#include <stdbool.h>
#include <stddef.h>

#include "base/blake2b_constants.h"
#include "device/cpu/vector.h"

static const uint64_t blake2b_iv[8] = BLAKE2B_IV;
static const uint8_t blake2b_sigma[12][16] = BLAKE2B_SIGMA;

/* Half of G on all four columns (`slant` 0) or diagonals (1). It goes a step at a time through the
 * four, whose chains are independent, and adds the message to the word that is ready first. */
VECTOR_INLINE void mix_half(vec v[16], const vec m[16], const uint8_t *order, size_t slant,
                            unsigned d_rotation, unsigned b_rotation)
{
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        vec *a = &v[i], *b = &v[4 + (i + slant) % 4], *d = &v[12 + (i + 3 * slant) % 4];
        *a = vec_settled(*a + m[order[2 * i]]) + *b;
        *d = vec_rotate(*d ^ *a, d_rotation);
    }
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        vec *b = &v[4 + (i + slant) % 4], *c = &v[8 + (i + 2 * slant) % 4];
        *c += v[12 + (i + 3 * slant) % 4];
        *b = vec_rotate(*b ^ *c, b_rotation);
    }
}

/* `size` counts the message's bytes up to the end of this block. */
VECTOR_PRIVATE void compress(vec h[8], const vec m[16], uint64_t size, bool last)
{
    vec v[16];
    UNROLL
    for (size_t i = 0; i < 8; i++) {
        v[i] = h[i];
        v[8 + i] = vec_all(blake2b_iv[i] ^ (i == 4 ? size : i == 6 ? 0 - (uint64_t)last : 0));
    }
    UNROLL
    for (size_t round = 0; round < 12; round++) {
        UNROLL
        for (size_t slant = 0; slant < 2; slant++) {
            const uint8_t *order = blake2b_sigma[round] + 8 * slant;
            mix_half(v, m, order, slant, 32, 24);
            mix_half(v, m, order + 1, slant, 16, 63);
        }
    }
    UNROLL
    for (size_t i = 0; i < 8; i++)
        h[i] ^= v[i] ^ v[8 + i];
}

VECTOR_INLINE void begin_hash(vec h[8])
{
    UNROLL
    for (size_t i = 0; i < 8; i++)
        h[i] = vec_all(blake2b_iv[i] ^ (i == 0 ? BLAKE2B_256_PARAMETERS : 0));
}

/* A digest, read as a big-endian number: the most significant word first. */
VECTOR_INLINE void end_hash(vec number[4], const vec h[8])
{
    UNROLL
    for (size_t i = 0; i < 4; i++)
        number[i] = vec_swap_bytes(h[i]);
}

/* A message of one block, with zeros after its `size` bytes. */
VECTOR_INLINE void hash_block(vec number[4], const vec m[16], uint64_t size)
{
    vec h[8];
    begin_hash(h);
    compress(h, m, size, true);
    end_hash(number, h);
}

#endif
