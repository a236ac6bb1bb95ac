/* Reading the digests that tests give as 80 hex digits. */
#ifndef ADIT_TESTS_DIGEST_TEXT_H
#define ADIT_TESTS_DIGEST_TEXT_H

#include "base/hex.h"
#include "coins/neptune/search/digest.h"

static inline bool parse_digest(adit_digest *digest, const char *text)
{
    uint8_t bytes[ADIT_DIGEST_BYTES];
    return adit_hex_decode(bytes, sizeof bytes, text) && adit_digest_from_bytes(digest, bytes);
}

#endif
