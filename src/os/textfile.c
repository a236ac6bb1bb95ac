#include "os/textfile.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/restart.h"

static const char byte_order_mark[] = "\ufeff";

/* NULL unless it is UTF-16. Without a mark, that shows by the zero half of its first character,
 * which is ASCII here. */
static const char *utf16_kind(const uint8_t *bytes, size_t size)
{
    if (size < 2)
        return NULL;
    if ((bytes[0] == 0xff && bytes[1] == 0xfe) || bytes[1] == 0)
        return "UTF-16LE";
    return (bytes[0] == 0xfe && bytes[1] == 0xff) || bytes[0] == 0 ? "UTF-16BE" : NULL;
}

/* `to` is zeroed, and has `room` bytes before its last. Fails if there is a NUL in the text. */
static bool to_utf8(char *to, size_t room, const uint8_t *bytes, size_t size)
{
    const char *kind = utf16_kind(bytes, size);
    if (!kind)
        return strlen(memcpy(to, bytes, size)) == size;
    iconv_t converter = iconv_open("UTF-8", kind);
    if ((intptr_t)converter == -1)
        return false;
    char *from = (char *)bytes, *end = to;
    iconv(converter, &from, &size, &end, &room);
    iconv_close(converter);
    return size == 0 && to + strlen(to) == end;
}

/* Drops the byte order mark, and makes every line end '\n'. */
static void tidy(char *text)
{
    const char *from = text;
    while (strncmp(from, byte_order_mark, strlen(byte_order_mark)) == 0)
        from += strlen(byte_order_mark);
    for (; *from; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    }
    *text = '\0';
}

char *adit_textfile_decode(const uint8_t *bytes, size_t size, const char *name, adit_error *err)
{
    const size_t room = size + size / 2; /* 2 bytes of UTF-16 make at most 3 of UTF-8 */
    char *text = adit_alloc(room + 1, err);
    if (!text)
        return NULL;
    if (!to_utf8(text, room, bytes, size)) {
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

static char *read_file(const char *path, size_t limit, adit_error *err)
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

char *adit_textfile_read(const char *path, size_t limit, adit_error *err)
{
    const char *kept = adit_restart_kept_input(path);
    char *text = kept ? adit_textfile_decode((const uint8_t *)kept, strlen(kept), path, err)
                      : read_file(path, limit, err);
    if (text)
        adit_restart_keep_input(path, text);
    return text;
}
