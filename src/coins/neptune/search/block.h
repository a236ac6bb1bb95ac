/* What a Neptune block's hash is made of, and how its header changes with its timestamp. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_BLOCK_H
#define ADIT_COINS_NEPTUNE_SEARCH_BLOCK_H

#include <stddef.h>

#include "coins/neptune/search/digest.h"

enum {
    ADIT_NEPTUNE_PATH_LENGTH = 29,
    ADIT_NEPTUNE_POW_WORDS = 300,
    ADIT_NEPTUNE_VERSION_WORD = 284, /* must equal the header's version */
    ADIT_NEPTUNE_MIN_DIFFICULTY = 6000,
    ADIT_NEPTUNE_MIN_BLOCK_MS = 60000, /* a block's timestamp is at least this after its parent's */
};

/* The header's `pow` member, in the order in which it is hashed. */
typedef union adit_neptune_pow {
    struct {
        adit_digest nonce;
        adit_digest path_b[ADIT_NEPTUNE_PATH_LENGTH];
        adit_digest path_a[ADIT_NEPTUNE_PATH_LENGTH];
        adit_digest root;
    };
    adit_digest digest[ADIT_NEPTUNE_POW_WORDS / ADIT_DIGEST_WORDS];
    uint64_t word[ADIT_NEPTUNE_POW_WORDS];
} adit_neptune_pow;

/* The siblings on the way from `pow` up to the block hash: a template's `pow_mast_paths`. */
typedef struct adit_neptune_paths {
    adit_digest pow[3];
    adit_digest header[2];
    adit_digest kernel[1];
} adit_neptune_paths;

/* A header but for its `pow`. The first three numbers are below p. */
typedef struct adit_neptune_header {
    uint64_t version;
    uint64_t height;
    uint64_t timestamp; /* milliseconds since 1970 */
    adit_digest prev_block;
    adit_u256 cumulative_work; /* below 2^192 */
    adit_u256 difficulty;      /* below 2^160 */
    adit_digest receiver_digest;
    adit_digest lock_script_hash;
} adit_neptune_header;

/* The block hash, in 39 permutations. */
adit_digest adit_neptune_block_hash(const adit_neptune_pow *pow, const adit_neptune_paths *paths);

/* Its last 8 permutations, from the hash of `pow` alone. */
adit_digest adit_neptune_climb(adit_digest leaf, const adit_neptune_paths *paths);

/* Sets paths->pow from the header. The other siblings do not depend on it, and are left alone. */
void adit_neptune_header_paths(adit_neptune_paths *paths, const adit_neptune_header *header);

/* The difficulty of a block stamped `timestamp`, under mainnet's rules from height 38,000. */
adit_u256 adit_neptune_next_difficulty(const adit_neptune_header *parent, uint64_t timestamp);

/* Sets the timestamp, and the difficulty and cumulative work that follow from it. Whether the
 * network allows that timestamp is for the caller to know. */
void adit_neptune_restamp(adit_neptune_header *header, const adit_neptune_header *parent,
                          uint64_t timestamp);

#endif
