#include "coins/ergo/base58.h"

#include <string.h>

#include "base/blake2b.h"

size_t adit_ergo_decode(uint8_t bytes[ADIT_ERGO_LONGEST_ADDRESS], const char *digits, size_t length)
{
    static const char alphabet[] = ADIT_BASE58;
    uint8_t number[ADIT_ERGO_LONGEST_ADDRESS] = {0}, digest[32];
    for (size_t i = 0; i < length; i++) {
        unsigned carry = (unsigned)(strchr(alphabet, digits[i]) - alphabet);
        for (size_t at = sizeof number; at-- > 0; carry >>= 8) {
            carry += number[at] * 58u;
            number[at] = (uint8_t)carry;
        }
    }
    const uint8_t *start = number, *checksum = number + sizeof number - ADIT_ERGO_CHECKSUM_SIZE;
    while (start < checksum && *start == 0)
        start++;
    const size_t size = (size_t)(checksum - start);
    memcpy(bytes, start, size);
    adit_blake2b256(digest, start, size);
    return memcmp(digest, checksum, ADIT_ERGO_CHECKSUM_SIZE) == 0 ? size : 0;
}
