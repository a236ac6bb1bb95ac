#include "coins/neptune/search/block.h"

#include <assert.h>
#include <string.h>

#include "base/util.h"
#include "coins/neptune/search/tip5.h"

static_assert(sizeof(adit_neptune_pow) == ADIT_NEPTUNE_POW_WORDS * sizeof(uint64_t),
              "the members of pow overlay its words exactly");

enum {
    CUMULATIVE_WORK_LIMBS = 6,
    DIFFICULTY_LIMBS = ADIT_DIFFICULTY_BITS / 32,
    TARGET_BLOCK_MS = 588000
};

static adit_digest hash_digest(adit_digest digest)
{
    return adit_tip5_hash_varlen(digest.word, ADIT_DIGEST_WORDS);
}

adit_digest adit_neptune_climb(adit_digest leaf, const adit_neptune_paths *paths)
{
    adit_digest header = adit_tip5_hash_pair(leaf, paths->pow[0]);
    header = adit_tip5_hash_pair(header, paths->pow[1]);
    header = adit_tip5_hash_pair(paths->pow[2], header);

    adit_digest kernel = adit_tip5_hash_pair(hash_digest(header), paths->header[0]);
    kernel = adit_tip5_hash_pair(kernel, paths->header[1]);

    return adit_tip5_hash_pair(hash_digest(kernel), paths->kernel[0]);
}

adit_digest adit_neptune_block_hash(const adit_neptune_pow *pow, const adit_neptune_paths *paths)
{
    return adit_neptune_climb(adit_tip5_hash_varlen(pow->word, ADIT_NEPTUNE_POW_WORDS), paths);
}

static adit_digest hash_word(uint64_t value)
{
    return adit_tip5_hash_varlen(&value, 1);
}

static adit_digest hash_limbs(adit_u256 number, size_t count)
{
    uint64_t values[ADIT_U256_LIMBS];
    for (size_t i = 0; i < count; i++)
        values[i] = number.limb[i];
    return adit_tip5_hash_varlen(values, count);
}

static adit_digest hash_receiver(const adit_neptune_header *header)
{
    uint64_t values[2 * ADIT_DIGEST_WORDS];
    memcpy(values, header->lock_script_hash.word, sizeof(adit_digest));
    memcpy(values + ADIT_DIGEST_WORDS, header->receiver_digest.word, sizeof(adit_digest));
    return adit_tip5_hash_varlen(values, ADIT_COUNT(values));
}

/* The header is a Merkle tree of its eight members, and `pow` is leaf 4. */
void adit_neptune_header_paths(adit_neptune_paths *paths, const adit_neptune_header *header)
{
    paths->pow[0] = hash_limbs(header->cumulative_work, CUMULATIVE_WORK_LIMBS);
    paths->pow[1] = adit_tip5_hash_pair(hash_limbs(header->difficulty, DIFFICULTY_LIMBS),
                                        hash_receiver(header));
    paths->pow[2] = adit_tip5_hash_pair(
        adit_tip5_hash_pair(hash_word(header->version), hash_word(header->height)),
        adit_tip5_hash_pair(hash_digest(header->prev_block), hash_word(header->timestamp)));
}

/* A proportional controller in 32.32 fixed point. The error is the block's lateness in target
 * intervals, at most 4, and each interval takes a sixteenth off the difficulty. */
adit_u256 adit_neptune_next_difficulty(const adit_neptune_header *parent, uint64_t timestamp)
{
    const uint64_t one = UINT64_C(1) << 32, per_ms = one / TARGET_BLOCK_MS;
    const uint64_t elapsed = timestamp > parent->timestamp ? timestamp - parent->timestamp : 0;
    uint64_t factor;
    if (elapsed < TARGET_BLOCK_MS) {
        factor = one + (TARGET_BLOCK_MS - elapsed) * per_ms / 16;
    } else {
        const uint64_t late = adit_min(elapsed - TARGET_BLOCK_MS, one);
        factor = one - adit_div_up(adit_min(late * per_ms, 4 * one), 16);
    }

    adit_u256 difficulty;
    adit_u256_multiply(&difficulty, parent->difficulty, adit_u256_from_u64(factor));
    difficulty = adit_u256_shift_right(difficulty, 32);
    if (adit_u256_bits(difficulty) > ADIT_DIFFICULTY_BITS)
        return (adit_u256){{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    const adit_u256 least = adit_u256_from_u64(ADIT_NEPTUNE_MIN_DIFFICULTY);
    return adit_u256_compare(difficulty, least) < 0 ? least : difficulty;
}

void adit_neptune_restamp(adit_neptune_header *header, const adit_neptune_header *parent,
                          uint64_t timestamp)
{
    header->timestamp = timestamp;
    header->difficulty = adit_neptune_next_difficulty(parent, timestamp);
    adit_u256_add(&header->cumulative_work, parent->cumulative_work, header->difficulty);
}
