/* An address is one big-endian number in base 58. Its bytes are a prefix (network and kind), the
 * content, and the start of the hash of those two. */
#include "coins/ergo/payee.h"

#include <string.h>

#include "base/blake2b.h"
#include "coins/ergo/address.h"

enum {
    CHECKSUM_SIZE = 4,
    SHORTEST_CONTENT = 24, /* a script's hash */
    NETWORK_MASK = 0xf0,
    PAYS_A_KEY = 1
};

static const char alphabet[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";

static bool read_word(adit_ergo_payee *payee, const char *text)
{
    uint8_t number[ADIT_ERGO_LONGEST_ADDRESS] = {0}, digest[32];
    const size_t length = strspn(text, alphabet);
    if (length > sizeof number)
        return false;
    for (size_t i = 0; i < length; i++) {
        unsigned carry = (unsigned)(strchr(alphabet, text[i]) - alphabet);
        for (size_t at = sizeof number; at-- > 0; carry >>= 8) {
            carry += number[at] * 58u;
            number[at] = (uint8_t)carry;
        }
    }
    const uint8_t *start = number, *checksum = number + sizeof number - CHECKSUM_SIZE;
    while (start < checksum && *start == 0)
        start++;
    const size_t size = (size_t)(checksum - start);
    adit_blake2b256(digest, start, size);
    if (size <= SHORTEST_CONTENT || memcmp(digest, checksum, CHECKSUM_SIZE) != 0)
        return false;
    payee->network = (adit_ergo_network)(*start & NETWORK_MASK);
    payee->size = size - 1;
    memcpy(payee->content, start + 1, payee->size);
    return true;
}

bool adit_ergo_payee_read(adit_ergo_payee *payee, const char *text)
{
    return read_word(payee, adit_login_past_prefix(text));
}

bool adit_ergo_payee_has(const adit_ergo_payee *payee, const uint8_t key[ADIT_ERGO_KEY_SIZE])
{
    for (size_t at = 0; at + ADIT_ERGO_KEY_SIZE <= payee->size; at++)
        if (memcmp(payee->content + at, key, ADIT_ERGO_KEY_SIZE) == 0)
            return true;
    return false;
}

char *adit_ergo_key_address(char text[ADIT_ERGO_ADDRESS_SIZE],
                            const uint8_t key[ADIT_ERGO_KEY_SIZE], adit_ergo_network network)
{
    uint8_t bytes[1 + ADIT_ERGO_KEY_SIZE + CHECKSUM_SIZE] = {(uint8_t)(network | PAYS_A_KEY)};
    uint8_t digest[32], digits[ADIT_ERGO_ADDRESS_SIZE - 1] = {0};
    memcpy(bytes + 1, key, ADIT_ERGO_KEY_SIZE);
    adit_blake2b256(digest, bytes, 1 + ADIT_ERGO_KEY_SIZE);
    memcpy(bytes + 1 + ADIT_ERGO_KEY_SIZE, digest, CHECKSUM_SIZE);
    for (size_t i = 0; i < sizeof bytes; i++) {
        unsigned carry = bytes[i];
        for (size_t at = sizeof digits; at-- > 0; carry /= 58) {
            carry += digits[at] * 256u;
            digits[at] = (uint8_t)(carry % 58);
        }
    }
    size_t length = 0;
    for (size_t at = 0; at < sizeof digits; at++)
        if (length > 0 || digits[at] != 0)
            text[length++] = alphabet[digits[at]];
    text[length] = '\0';
    return text;
}
