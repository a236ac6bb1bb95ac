#include "coins/ergo/payee.h"

#include <string.h>

#include "base/blake2b.h"
#include "coins/ergo/address.h"

enum {
    SHORTEST_CONTENT = 24, /* a script's hash */
    NETWORK_MASK = 0xf0,
    PAYS_A_KEY = 1
};

bool adit_ergo_payee_read(adit_ergo_payee *payee, const char *text)
{
    uint8_t bytes[ADIT_ERGO_LONGEST_ADDRESS];
    const char *word = adit_login_past_prefix(text);
    const size_t length = strspn(word, ADIT_BASE58);
    const size_t size = length <= sizeof bytes ? adit_ergo_decode(bytes, word, length) : 0;
    if (size <= SHORTEST_CONTENT)
        return false;
    payee->network = (adit_ergo_network)(bytes[0] & NETWORK_MASK);
    payee->size = size - 1;
    memcpy(payee->content, bytes + 1, payee->size);
    return true;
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
    uint8_t bytes[1 + ADIT_ERGO_KEY_SIZE + ADIT_ERGO_CHECKSUM_SIZE] = {
        (uint8_t)(network | PAYS_A_KEY)};
    uint8_t digest[32], digits[ADIT_ERGO_ADDRESS_SIZE - 1] = {0};
    memcpy(bytes + 1, key, ADIT_ERGO_KEY_SIZE);
    adit_blake2b256(digest, bytes, 1 + ADIT_ERGO_KEY_SIZE);
    memcpy(bytes + 1 + ADIT_ERGO_KEY_SIZE, digest, ADIT_ERGO_CHECKSUM_SIZE);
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
            text[length++] = ADIT_BASE58[digits[at]];
    text[length] = '\0';
    return text;
}
