#include "base/text.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* The length of the UTF-8 sequence at `s`, or 0 if it is malformed. */
static size_t decode(uint32_t *code, const unsigned char *s)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (s[0] < 0x80) {
        *code = s[0];
        return 1;
    }
    if (s[0] < 0xc0 || s[0] > 0xf4)
        return 0;
    const size_t length = s[0] < 0xe0 ? 2 : s[0] < 0xf0 ? 3 : 4;
    *code = s[0] & (0x7fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (s[i] & 0x3fu);
    }
    const bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

static bool is_inert(uint32_t code)
{
    const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    const bool layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069) ||
                        code == 0x200e || code == 0x200f || code == 0x061c;
    return !control && !layout;
}

char *adit_text_clean(char *to, size_t size, const char *from)
{
    size_t used = 0;
    while (*from) {
        uint32_t code = 0;
        const size_t length = decode(&code, (const unsigned char *)from);
        const bool keep = length > 0 && is_inert(code);
        const size_t written = keep ? length : 1;
        if (used + written >= size)
            break;
        memmove(to + used, keep ? from : "?", written);
        used += written;
        from += length ? length : 1;
    }
    to[used] = '\0';
    return to;
}

adit_label adit_si(double value, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t step = 0;
    for (; value >= 999.95 && step < 6; step++)
        value /= 1000;
    const int decimals = value < 10 ? 3 : value < 100 ? 2 : 1;
    adit_label label;
    snprintf(label.text, sizeof label.text, value < 1e4 ? "%.*f%s%s%s" : "%.*g%s%s%s", decimals,
             value, step || *unit ? " " : "", prefixes[step], unit);
    return label;
}

char *adit_shell_word(char *to, size_t size, const char *from)
{
    const char *special = from;
    while (isalnum((unsigned char)*special) || (*special && strchr("/._-+:@", *special)))
        special++;
    const char *quote = *special || !*from ? "'" : "";
    char *at = stpcpy(to, quote);
    for (; *from && (size_t)(at - to) + sizeof "'\\'''" <= size; from++)
        at = stpcpy(at, *from == '\'' ? "'\\''" : (const char[]){*from, '\0'});
    stpcpy(at, quote);
    return to;
}
