#include "cli/settings/textfile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char byte_order_mark[] = "\ufeff";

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

static size_t put_utf8(char *to, uint32_t code)
{
    static const uint8_t leads[] = {0, 0, 0xc0, 0xe0, 0xf0};
    const size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        to[i] = (char)(0x80 | (code & 0x3f));
    to[0] = (char)(leads[length] | code);
    return length;
}

/* Writes at most 3 bytes for every 2, and returns how many. `high` is the place of a unit's high
 * byte. Half a surrogate pair comes out as malformed UTF-8, which the text's reader refuses. */
static size_t from_utf16(char *to, const uint8_t *bytes, size_t size, size_t high)
{
    size_t used = 0;
    for (size_t at = 0; at + 2 <= size; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high] << 8 | bytes[at + 1 - high];
        if (code >> 10 == 0x36 && at + 4 <= size && bytes[at + 2 + high] >> 2 == 0x37) {
            at += 2;
            const uint32_t low = (bytes[at + high] & 3u) << 8 | bytes[at + 1 - high];
            code = 0x10000 + ((code & 0x3ff) << 10 | low);
        }
        used += put_utf8(to + used, code);
    }
    return used;
}

/* Without a mark, UTF-16 shows by the zero half of its first character, which is ASCII here. */
static size_t to_utf8(char *to, const uint8_t *bytes, size_t size)
{
    if (size >= 2 && size % 2 == 0) {
        if ((bytes[0] == 0xff && bytes[1] == 0xfe) || bytes[1] == 0)
            return from_utf16(to, bytes, size, 1);
        if ((bytes[0] == 0xfe && bytes[1] == 0xff) || bytes[0] == 0)
            return from_utf16(to, bytes, size, 0);
    }
    memcpy(to, bytes, size);
    return size;
}

/* Drops the byte order mark and DOS's end-of-file mark, and makes every line end '\n'. */
static void tidy(char *text)
{
    const char *from = text;
    while (strncmp(from, byte_order_mark, strlen(byte_order_mark)) == 0)
        from += strlen(byte_order_mark);
    for (; *from && strcmp(from, "\x1a") != 0; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n' && strncmp(from, "\r\r\n", 3) != 0)
            *text++ = '\n';
    }
    *text = '\0';
}

char *adit_textfile_decode(const uint8_t *bytes, size_t size, const char *name, adit_error *err)
{
    char *text = adit_alloc(size + size / 2 + 1, err);
    if (!text)
        return NULL;
    if (to_utf8(text, bytes, size) != strlen(text)) {
        free(text);
        adit_error_set(err, ADIT_E_INPUT, "%s is not plain text; save it as UTF-8", name);
        return NULL;
    }
    tidy(text);
    return text;
}

const char *adit_textfile_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static char *read_stream(FILE *stream, const char *name, size_t limit, adit_error *err)
{
    uint8_t *bytes = adit_alloc(limit + 1, err);
    if (!bytes)
        return NULL;
    char *text = NULL;
    const size_t size = fread(bytes, 1, limit + 1, stream);
    if (ferror(stream))
        adit_error_set(err, ADIT_E_INPUT, "cannot read %s: %s", name, strerror(errno));
    else if (size > limit)
        adit_error_set(err, ADIT_E_INPUT,
                       "%s is larger than the limit of %zu KiB; is it the right file?", name,
                       limit / 1024);
    else
        text = adit_textfile_decode(bytes, size, name, err);
    free(bytes);
    return text;
}

char *adit_textfile_read(const char *path, size_t limit, adit_error *err)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, adit_textfile_name(path), limit, err);
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        adit_error_set(err, ADIT_E_INPUT, "cannot open %s: %s", path, strerror(errno));
        return NULL;
    }
    char *text = read_stream(stream, path, limit, err);
    fclose(stream);
    return text;
}
