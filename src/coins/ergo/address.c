#include "coins/ergo/address.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "coins/ergo/base58.h"

enum {
    /* Characters. A wallet's address has 51, or 52 on the test network. */
    SHORTEST = 45,
    LONGEST = 57,
    MAINNET_LENGTH = 51,
    SHORTEST_STUMP = 8, /* of an address cut short, to tell it from a name */
    LONGEST_NAME = 19,  /* that begins as an address does, with few capitals */

    TESTNET_BIT = 0x10
};

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]))
        length++;
    return length;
}

static bool read_prefix(uint8_t *prefix, const char *text, size_t length, adit_error *err)
{
    const size_t digits = strspn(text, ADIT_BASE58);
    if (digits < length)
        return adit_fail(err, ADIT_E_INPUT, "its character %zu is '%c', which no address holds",
                         digits + 1, text[digits]);
    uint8_t bytes[ADIT_ERGO_LONGEST_ADDRESS];
    if (adit_ergo_decode(bytes, text, length) > 0) {
        *prefix = bytes[0];
        return true;
    }
    const size_t usual = MAINNET_LENGTH + (size_t)(*text == '3');
    if (length != usual)
        return adit_fail(err, ADIT_E_INPUT, "its length is %zu characters, and should be %zu",
                         length, usual);
    return adit_fail(err, ADIT_E_INPUT, "its checksum fails");
}

/* Whether `text` begins with a wallet's address, less the 9 that they all start with. */
static bool completes_address(const char *text)
{
    char address[MAINNET_LENGTH + 1] = {'9'};
    memcpy(address + 1, text, MAINNET_LENGTH - 1);
    uint8_t prefix;
    adit_error ignored;
    return read_prefix(&prefix, address, MAINNET_LENGTH, &ignored);
}

static size_t count_capitals(const char *word, size_t length)
{
    size_t capitals = 0;
    for (size_t i = 0; i < length; i++)
        capitals += isupper((unsigned char)word[i]) != 0;
    return capitals;
}

/* For a word that does not look like an address: the checksum shows if it is a damaged one. */
static bool check_account(const char *word, size_t length, bool other_coin, adit_error *err)
{
    if (length >= MAINNET_LENGTH && *word == '9' && completes_address(word + 1))
        return adit_fail(err, ADIT_E_INPUT, "other text follows it without a dot between");
    if (length >= MAINNET_LENGTH - 1 && completes_address(word + length - (MAINNET_LENGTH - 1)))
        return adit_fail(err, ADIT_E_INPUT, "its beginning is missing or wrong");
    return other_coin || *word == '1' /* Polkadot's */ || length < SHORTEST ||
           length >= MAINNET_LENGTH || strspn(word, ADIT_BASE58) < length ||
           count_capitals(word, length) * 4 < length ||
           adit_fail(err, ADIT_E_INPUT, "its beginning seems to be missing");
}

/* The prefix and a key's first byte, 2 or 3, leave 9e to 9i, and 3Wv to 3Wz on the test network. */
static bool begins_as_address(const char *word)
{
    if (strncmp(word, "3W", 2) == 0)
        return word[2] >= 'v' && word[2] <= 'z';
    return word[0] == '9' && word[1] >= 'e' && word[1] <= 'i';
}

/* An address cut short. Two in five of its characters are capitals, and few of a name's are. */
static bool is_stump(const char *word, size_t length)
{
    const size_t capitals = count_capitals(word, length);
    return length >= SHORTEST_STUMP && begins_as_address(word) &&
           (capitals * 4 >= length ||
            (length > LONGEST_NAME && strspn(word, ADIT_BASE58) == length));
}

/* Other coins have addresses of up to 44 characters in the same alphabet, Solana for one. */
static bool resembles_address(const char *word, size_t length, bool other_coin)
{
    if (length < SHORTEST)
        return !other_coin && is_stump(word, length);
    if (other_coin)
        return length <= LONGEST && begins_as_address(word);
    return length <= LONGEST && (*word == '9' || strncmp(word, "3W", 2) == 0);
}

const char *adit_login_past_prefix(const char *login)
{
    const size_t length = word_length(login);
    const bool is_prefix = length < SHORTEST && login[length] == ':' && !is_stump(login, length);
    return is_prefix ? login + length + 1 : login;
}

bool adit_login_names_other_coin(const char *login)
{
    static const char *const ergos[] = {"solo:", "erg:", "ergo:"};
    for (size_t i = 0; i < ADIT_COUNT(ergos); i++)
        if (strncasecmp(login, ergos[i], strlen(ergos[i])) == 0)
            return false;
    return adit_login_past_prefix(login) != login;
}

bool adit_ergo_same_wallet(const char *a, const char *b)
{
    a = adit_login_past_prefix(a);
    b = adit_login_past_prefix(b);
    const size_t length = word_length(a);
    return length == word_length(b) && memcmp(a, b, length) == 0;
}

adit_ergo_login adit_ergo_login_judge(const char *login, adit_error *err)
{
    const char *word = adit_login_past_prefix(login);
    const size_t length = word_length(word);
    const bool other_coin = adit_login_names_other_coin(login);
    const bool resembles = resembles_address(word, length, other_coin);
    if (!resembles && check_account(word, length, other_coin, err))
        return ADIT_ERGO_ACCOUNT;
    uint8_t prefix = 0;
    if (resembles && read_prefix(&prefix, word, length, err))
        return prefix & TESTNET_BIT ? ADIT_ERGO_TESTNET : ADIT_ERGO_MAINNET;
    adit_error_set(err, ADIT_E_INPUT,
                   "the Ergo address is mistyped: %s; copy it from your wallet again or, if it is "
                   "an account's name, add --no-address-check",
                   err->message);
    return ADIT_ERGO_MISTYPED;
}
