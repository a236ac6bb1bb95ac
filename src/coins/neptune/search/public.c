#include "adit/neptune.h"

#include "base/util.h"
#include "coins/neptune/search/block.h"

/* Reads `count` digests and moves `bytes` past them. */
static bool read_digests(adit_digest *digests, size_t count, const uint8_t **bytes)
{
    for (size_t i = 0; i < count; i++, *bytes += ADIT_DIGEST_BYTES) {
        if (!adit_digest_from_bytes(&digests[i], *bytes))
            return false;
    }
    return true;
}

static bool hash_of(adit_digest *hash, const uint8_t *pow_bytes, const uint8_t *path_bytes)
{
    adit_neptune_pow pow;
    adit_neptune_paths paths;
    if (!read_digests(&pow.root, 1, &pow_bytes) ||
        !read_digests(pow.path_a, ADIT_COUNT(pow.path_a), &pow_bytes) ||
        !read_digests(pow.path_b, ADIT_COUNT(pow.path_b), &pow_bytes) ||
        !read_digests(&pow.nonce, 1, &pow_bytes) ||
        !read_digests(paths.pow, ADIT_COUNT(paths.pow), &path_bytes) ||
        !read_digests(paths.header, ADIT_COUNT(paths.header), &path_bytes) ||
        !read_digests(paths.kernel, ADIT_COUNT(paths.kernel), &path_bytes))
        return false;
    *hash = adit_neptune_block_hash(&pow, &paths);
    return true;
}

bool adit_neptune_hash(uint8_t hash[40], const uint8_t pow[2400], const uint8_t paths[240])
{
    adit_digest digest;
    if (!hash_of(&digest, pow, paths))
        return false;
    adit_digest_to_bytes(hash, digest);
    return true;
}

bool adit_neptune_verify(const uint8_t pow[2400], const uint8_t paths[240],
                         const uint8_t threshold[40])
{
    adit_digest hash, most;
    return hash_of(&hash, pow, paths) && adit_digest_from_bytes(&most, threshold) &&
           adit_digest_compare(hash, most) <= 0;
}
