/* Tip5 digests: their text, their order, and the threshold that a difficulty stands for. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_DIGEST_H
#define ADIT_COINS_NEPTUNE_SEARCH_DIGEST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/u256.h"

enum {
    ADIT_DIGEST_WORDS = 5,
    ADIT_DIGEST_BYTES = 40,
    ADIT_DIGEST_HEX_SIZE = 81, /* 80 digits and a terminator */
    ADIT_DIFFICULTY_BITS = 160
};

/* Values below p. As a number it is in base p, and word[4] is the most significant digit. */
typedef struct adit_digest {
    uint64_t word[ADIT_DIGEST_WORDS];
} adit_digest;

/* Each word is 8 little-endian bytes. Reading fails on a word at or above p. */
bool adit_digest_from_bytes(adit_digest *digest, const uint8_t bytes[ADIT_DIGEST_BYTES]);
void adit_digest_to_bytes(uint8_t bytes[ADIT_DIGEST_BYTES], adit_digest digest);

/* The same bytes as exactly 80 hex digits, with no prefix. Returns `text`. */
char *adit_digest_to_hex(char text[ADIT_DIGEST_HEX_SIZE], adit_digest digest);

/* Negative, zero or positive as a is below, equal to or above b. A hash wins unless it is above
 * its threshold. */
int adit_digest_compare(adit_digest a, adit_digest b);

static inline bool adit_digest_equal(adit_digest a, adit_digest b)
{
    return adit_digest_compare(a, b) == 0;
}

/* (p^5 - 1) / difficulty, rounded down. Fails unless the difficulty is from 1 to 2^160 - 1. */
bool adit_digest_threshold(adit_digest *threshold, adit_u256 difficulty);

/* The expected number of guesses for one at or below `threshold`. */
double adit_digest_difficulty(adit_digest threshold);

#endif
