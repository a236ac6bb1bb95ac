#include "coins/neptune/address.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    PREFIX_SIZE = 12,
    KEY_FRAGMENT = 16 /* letters and digits that must follow a mistyped prefix to make it a key */
};

static const char alphabet[] = "qpzry9x8gf2tvdw0s3jn54khce6mua7l";
static const char networks[] = "mtzr";
static const char *const key_kinds[] = {"nsymk", "nolgavk", "nechvk"};

typedef struct address_kind {
    const char *prefix; /* before the network's letter and the 1 */
    size_t length;
} address_kind;

static const address_kind address_kinds[] = {{"nolga", 3482}, {"nech", 168}, {"nview", 116}};

static char lower(char c)
{
    return (char)tolower((unsigned char)c);
}

/* How many letters and digits `text` begins with, counting no further than `most`. */
static size_t word_length(const char *text, size_t most)
{
    size_t length = 0;
    while (length < most && isalnum((unsigned char)text[length]))
        length++;
    return length;
}

static int digit_value(char c)
{
    const char *found = c ? strchr(alphabet, lower(c)) : NULL;
    return found ? (int)(found - alphabet) : -1;
}

static uint32_t checksum_step(uint32_t sum, unsigned value)
{
    static const uint32_t generator[] = {0x3b6a57b2, 0x26508e6d, 0x1ea119fa, 0x3d4233dd,
                                         0x2a1462b3};
    uint32_t next = (sum & 0x1ffffff) << 5 ^ value;
    for (unsigned i = 0; i < ADIT_COUNT(generator); i++)
        if (sum >> (25 + i) & 1)
            next ^= generator[i];
    return next;
}

/* Bech32m (BIP 350), without its limit on length. The prefix comes without its 1. */
static bool checksum_holds(const char *prefix, size_t prefix_length, const char *data, size_t count)
{
    uint32_t sum = 1;
    for (size_t i = 0; i < prefix_length; i++)
        sum = checksum_step(sum, (unsigned char)lower(prefix[i]) >> 5);
    sum = checksum_step(sum, 0);
    for (size_t i = 0; i < prefix_length; i++)
        sum = checksum_step(sum, (unsigned char)lower(prefix[i]) & 31u);
    for (size_t i = 0; i < count; i++) {
        const int value = digit_value(data[i]);
        if (value < 0)
            return false;
        sum = checksum_step(sum, (unsigned)value);
    }
    return sum == 0x2bc830a3;
}

static const address_kind *kind_of(const char *text)
{
    for (size_t i = 0; i < ADIT_COUNT(address_kinds); i++) {
        const size_t at = strlen(address_kinds[i].prefix);
        if (strncasecmp(text, address_kinds[i].prefix, at) == 0 && text[at] &&
            strchr(networks, lower(text[at])) && text[at + 1] == '1')
            return &address_kinds[i];
    }
    return NULL;
}

static bool is_sound_address(const char *text, size_t length)
{
    const address_kind *kind = kind_of(text);
    if (!kind || length != kind->length)
        return false;
    const size_t data_at = strlen(kind->prefix) + 2;
    return checksum_holds(text, data_at - 1, text + data_at, length - data_at);
}

static bool begins_with(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* Allows one character to be wrong, missing, extra, or swapped with the next. */
static bool nearly_begins_with(const char *text, const char *prefix)
{
    while (*prefix && lower(*text) == *prefix)
        text++, prefix++;
    if (!*prefix || !*text)
        return !*prefix;
    const bool swapped = lower(text[0]) == prefix[1] && lower(text[1]) == prefix[0];
    return begins_with(text + 1, prefix + 1) || begins_with(text, prefix + 1) ||
           begins_with(text + 1, prefix) || (swapped && begins_with(text + 2, prefix + 2));
}

/* Whether a key with this prefix starts within the word, or the word ends in such a key's data.
 * The slip in a prefix may be a space, so the key may run on past the word. */
static bool word_holds_key(const char *word, size_t length, const char *prefix)
{
    const size_t prefix_length = strlen(prefix), skip = prefix_length + 1;
    for (const char *at = word; at < word + length; at++)
        if (nearly_begins_with(at, prefix) &&
            (begins_with(at, prefix) ||
             (strnlen(at, skip) == skip && word_length(at + skip, KEY_FRAGMENT) == KEY_FRAGMENT)))
            return true;
    size_t data_at = length;
    while (data_at > 0 && word[data_at - 1] != '1')
        data_at--;
    return checksum_holds(prefix, prefix_length - 1, word + data_at, length - data_at);
}

bool adit_neptune_holds_key(const char *text)
{
    while (*text) {
        const size_t length = word_length(text, SIZE_MAX);
        const bool suspect = length > 0 && !is_sound_address(text, length);
        for (size_t i = 0; suspect && i < ADIT_COUNT(key_kinds); i++) {
            for (const char *network = networks; *network; network++) {
                char prefix[PREFIX_SIZE];
                snprintf(prefix, sizeof prefix, "%s%c1", key_kinds[i], *network);
                if (word_holds_key(text, length, prefix))
                    return true;
            }
        }
        text += length ? length : 1;
    }
    return false;
}

char adit_neptune_address_network(const char *login)
{
    const address_kind *kind = kind_of(login);
    if (!kind)
        return '\0';
    return lower(login[strlen(kind->prefix)]);
}

size_t adit_neptune_address_length(const char *login)
{
    return strcspn(login, ".");
}

static bool check_spelling(const char *address, size_t length, const address_kind *kind,
                           adit_error *err)
{
    bool has_upper = false, has_lower = false;
    for (size_t i = 0; i < length; i++) {
        if (i >= strlen(kind->prefix) + 2 && digit_value(address[i]) < 0)
            return adit_fail(err, ADIT_E_INPUT,
                             "character %zu of the Neptune address is one that no address holds",
                             i + 1);
        has_upper |= isupper((unsigned char)address[i]) != 0;
        has_lower |= islower((unsigned char)address[i]) != 0;
    }
    if (has_upper && has_lower)
        return adit_fail(err, ADIT_E_INPUT, "the Neptune address mixes capital and small letters");
    if (length != kind->length)
        return adit_fail(err, ADIT_E_INPUT,
                         "the Neptune address has %zu characters, and one of its kind has %zu",
                         length, kind->length);
    if (!is_sound_address(address, length))
        return adit_fail(err, ADIT_E_INPUT, "the Neptune address has a typo: its checksum fails");
    return true;
}

bool adit_neptune_address_check(const char *login, bool unchecked, adit_error *err)
{
    if (!login || !*login)
        return adit_fail(err, ADIT_E_INPUT,
                         "a Neptune node needs the address to pay: give -u ADDRESS or -u @FILE");
    if (strstr(login, "...") || strstr(login, "\xe2\x80\xa6"))
        return adit_fail(err, ADIT_E_INPUT,
                         "the Neptune address is the shortened form that wallets display; copy "
                         "the whole of it, into a file for -u @FILE if it is too long to paste");
    const size_t length = adit_neptune_address_length(login);
    if (unchecked && length > 0 && word_length(login, length) == length)
        return true;
    const address_kind *kind = kind_of(login);
    if (!kind)
        adit_error_set(err, ADIT_E_INPUT,
                       "the login is not a Neptune address, which begins nolgam1, nechm1 or "
                       "nviewm1 on the main network (to read it from a file, write -u @FILE)");
    else if (check_spelling(login, length, kind, err))
        return true;
    return adit_fail(err, ADIT_E_INPUT, "%s; copy it from your wallet again%s", err->message,
                     word_length(login, length) == length && !unchecked
                         ? ", or use it as it is with --no-address-check"
                         : ", with no spaces or line breaks in it");
}
