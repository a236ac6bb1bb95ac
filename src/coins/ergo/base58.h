/* An address is one big-endian number in base 58. Its bytes are a prefix (network and kind), the
 * content, and the start of the hash of those two. */
#ifndef ADIT_COINS_ERGO_BASE58_H
#define ADIT_COINS_ERGO_BASE58_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ADIT_BASE58 "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"

enum {
    ADIT_ERGO_CHECKSUM_SIZE = 4,
    ADIT_ERGO_LONGEST_ADDRESS = 128 /* characters; a node's time-locked one has about 80 */
};

/* Decodes `length` digits, at most ADIT_ERGO_LONGEST_ADDRESS, into the prefix and the content.
 * Returns their size, or 0 if the checksum fails. */
size_t adit_ergo_decode(uint8_t bytes[ADIT_ERGO_LONGEST_ADDRESS], const char *digits,
                        size_t length);

#endif
