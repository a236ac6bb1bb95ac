#include "base/text.h"

#include <ctype.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/util.h"

#ifndef ADIT_SHELL_QUOTE /* see os/libc.h */
#define ADIT_SHELL_PLAIN "/._-+:@"
#define ADIT_SHELL_QUOTE "'"
#define ADIT_SHELL_INNER_QUOTE "'\\''"
#endif

/* The length of the character at `text`, or 0 if it is malformed. */
static size_t next_character(uint32_t *code, const char *text)
{
    *code = (unsigned char)*text;
    if (*code < 0x80)
        return 1;
    iconv_t converter = iconv_open("UCS-4BE", "UTF-8");
    if ((intptr_t)converter == -1)
        return 0;
    uint8_t wide[4] = {0};
    char *from = (char *)text, *to = (char *)wide;
    iconv(converter, &from, &(size_t){strnlen(text, 4)}, &to, &(size_t){sizeof wide});
    iconv_close(converter);
    *code = (uint32_t)adit_load_be(wide, sizeof wide);
    return *code <= 0x10ffff ? (size_t)(from - text) : 0;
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
        const size_t length = next_character(&code, from);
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

/* The length of the blank that starts at `text`, or 0. */
static size_t blank_at(const char *text)
{
    static const char *const blanks[] = {" ",      "\t",     "\r",     "\n",
                                         "\u00a0", "\u2009", "\u200b", "\u200e",
                                         "\u202f", "\u2060", "\u3000", "\ufeff"};
    for (size_t i = 0; i < ADIT_COUNT(blanks); i++)
        if (strncmp(text, blanks[i], strlen(blanks[i])) == 0)
            return strlen(blanks[i]);
    return 0;
}

void adit_trim(char *text)
{
    const char *start = text;
    while (blank_at(start))
        start += blank_at(start);
    const char *end = start;
    for (const char *at = start; *at;) {
        const size_t blank = blank_at(at);
        at += blank ? blank : 1;
        if (!blank)
            end = at;
    }
    memmove(text, start, (size_t)(end - start));
    text[end - start] = '\0';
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

/* Where a backslash escapes the quote, those that stand before one are written twice. */
static bool is_doubled(const char *at)
{
    const char next = at[strspn(at, "\\")];
    return *at == '\\' && (!next || next == *ADIT_SHELL_QUOTE) && *ADIT_SHELL_INNER_QUOTE == '\\';
}

char *adit_shell_word(char *to, size_t size, const char *from)
{
    const char *special = from;
    while (isalnum((unsigned char)*special) || (*special && strchr(ADIT_SHELL_PLAIN, *special)))
        special++;
    const char *quote = *special || !*from ? ADIT_SHELL_QUOTE : "";
    char *at = stpcpy(to, quote);
    for (; *from && (size_t)(at - to) + sizeof ADIT_SHELL_INNER_QUOTE + 1 <= size; from++) {
        if (*quote && is_doubled(from))
            *at++ = '\\';
        at = stpcpy(at, *from == *quote ? ADIT_SHELL_INNER_QUOTE : (const char[]){*from, '\0'});
    }
    stpcpy(at, quote);
    return to;
}
