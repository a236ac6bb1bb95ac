#include "coins/neptune/search/digest.h"

#include "base/hex.h"
#include "coins/neptune/search/field.h"

bool adit_digest_from_bytes(adit_digest *digest, const uint8_t bytes[ADIT_DIGEST_BYTES])
{
    adit_digest read = {0};
    for (size_t i = 0; i < ADIT_DIGEST_BYTES; i++)
        read.word[i / 8] |= (uint64_t)bytes[i] << i % 8 * 8;
    for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++) {
        if (read.word[i] >= ADIT_FIELD_P)
            return false;
    }
    *digest = read;
    return true;
}

void adit_digest_to_bytes(uint8_t bytes[ADIT_DIGEST_BYTES], adit_digest digest)
{
    for (size_t i = 0; i < ADIT_DIGEST_BYTES; i++)
        bytes[i] = (uint8_t)(digest.word[i / 8] >> i % 8 * 8);
}

char *adit_digest_to_hex(char text[ADIT_DIGEST_HEX_SIZE], adit_digest digest)
{
    uint8_t bytes[ADIT_DIGEST_BYTES];
    adit_digest_to_bytes(bytes, digest);
    return adit_hex_encode(text, bytes, sizeof bytes);
}

int adit_digest_compare(adit_digest a, adit_digest b)
{
    for (size_t i = ADIT_DIGEST_WORDS; i-- > 0;) {
        if (a.word[i] != b.word[i])
            return a.word[i] < b.word[i] ? -1 : 1;
    }
    return 0;
}

/* Long division in base p, where every digit of the dividend is p - 1. The remainder stays below
 * 2^160, so each partial dividend is below 2^224. */
bool adit_digest_threshold(adit_digest *threshold, adit_u256 difficulty)
{
    const unsigned bits = adit_u256_bits(difficulty);
    if (bits == 0 || bits > ADIT_DIFFICULTY_BITS)
        return false;
    adit_u256 rest = {0};
    for (size_t i = ADIT_DIGEST_WORDS; i-- > 0;) {
        adit_u256_multiply(&rest, rest, adit_u256_from_u64(ADIT_FIELD_P));
        adit_u256_add(&rest, rest, adit_u256_from_u64(ADIT_FIELD_P - 1));
        const adit_u256 digit = adit_u256_divide(rest, difficulty, &rest);
        threshold->word[i] = (uint64_t)digit.limb[1] << 32 | digit.limb[0];
    }
    return true;
}

double adit_digest_difficulty(adit_digest threshold)
{
    double chance = 1;
    for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++)
        chance = (chance + (double)threshold.word[i]) / (double)ADIT_FIELD_P;
    return 1 / chance;
}
