/* What libc.h, sockets.h and windows_headers/ declare. */
#include "os/libc.h"

#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "os/dynlib.h"
#include "os/sockets.h"
#include "os/windows.h"

char *stpcpy(char *to, const char *from)
{
    const size_t length = strlen(from);
    return (char *)memmove(to, from, length + 1) + length;
}

char *stpncpy(char *to, const char *from, size_t size)
{
    const size_t length = strnlen(from, size);
    memcpy(to, from, length);
    return memset(to + length, 0, size - length);
}

char *strndup(const char *text, size_t size)
{
    const size_t length = strnlen(text, size);
    char *copy = calloc(1, length + 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

/* libevent calls this. An import would have Windows look for iphlpapi.dll beside adit.exe first. */
ULONG WINAPI if_nametoindex(const char *name);
ULONG WINAPI if_nametoindex(const char *name)
{
    static const adit_symbol symbol = {"if_nametoindex", 0, false};
    __typeof__(if_nametoindex) *ask;
    return adit_dynlib_load(&ask, "iphlpapi.dll", &symbol, 1, &(adit_error){0}) ? ask(name) : 0;
}

/* How many bytes were read and written: both 0 after a failure. */
typedef struct progress {
    size_t read, written;
} progress;

struct adit_conversion {
    const char *to, *from;
    progress (*run)(char *to, size_t room, const char *from, size_t size);
};

static progress first_character(char *to, size_t room, const char *from, size_t size)
{
    for (size_t length = 1; length <= adit_min(size, 4) && room >= 4; length++) {
        WCHAR wide[2];
        const int units =
            MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, from, (int)length, wide, 2);
        if (units > 0) {
            const uint32_t code =
                units == 1 ? wide[0] : 0x10000 + ((wide[0] & 0x3ffU) << 10 | (wide[1] & 0x3ffU));
            adit_store_be((uint8_t *)to, code, 4);
            return (progress){length, 4};
        }
    }
    return (progress){0};
}

static progress from_utf16(char *to, size_t room, const char *from, size_t size, bool big_endian)
{
    WCHAR *wide = calloc(1, size + 1);
    if (!wide)
        return (progress){0};
    memcpy(wide, from, size);
    for (size_t i = 0; big_endian && i < size / 2; i++)
        wide[i] = __builtin_bswap16(wide[i]);
    const int written = WideCharToMultiByte(CP_UTF8, WC_ERR_INVALID_CHARS, wide, (int)(size / 2),
                                            to, (int)room, NULL, NULL);
    free(wide);
    return written > 0 ? (progress){size / 2 * 2, (size_t)written} : (progress){0};
}

static progress from_little_endian(char *to, size_t room, const char *from, size_t size)
{
    return from_utf16(to, room, from, size, false);
}

static progress from_big_endian(char *to, size_t room, const char *from, size_t size)
{
    return from_utf16(to, room, from, size, true);
}

iconv_t iconv_open(const char *to, const char *from)
{
    static const struct adit_conversion known[] = {{"UCS-4BE", "UTF-8", first_character},
                                                   {"UTF-8", "UTF-16LE", from_little_endian},
                                                   {"UTF-8", "UTF-16BE", from_big_endian}};
    for (size_t i = 0; i < ADIT_COUNT(known); i++)
        if (strcmp(to, known[i].to) == 0 && strcmp(from, known[i].from) == 0)
            return &known[i];
    return (iconv_t)-1;
}

size_t iconv(iconv_t conversion, char **from, size_t *size, char **to, size_t *room)
{
    const progress done = conversion->run(*to, *room, *from, *size);
    *from += done.read;
    *size -= done.read;
    *to += done.written;
    *room -= done.written;
    return *size == 0 ? 0 : SIZE_MAX;
}

int iconv_close(iconv_t conversion)
{
    (void)conversion;
    return 0;
}

/* Windows' own texts for these are whole paragraphs. */
const char *adit_socket_error_text(int number)
{
    static const struct {
        int number;
        const char *text;
    } texts[] = {
        {WSAEACCES, "Permission denied"},
        {WSAEADDRINUSE, "Address already in use"},
        {WSAEADDRNOTAVAIL, "Cannot assign requested address"},
        {WSAEAFNOSUPPORT, "Address family not supported by protocol"},
        {WSAECONNABORTED, "Software caused connection abort"},
        {WSAECONNREFUSED, "Connection refused"},
        {WSAECONNRESET, "Connection reset by peer"},
        {WSAEHOSTUNREACH, "No route to host"},
        {WSAENETDOWN, "Network is down"},
        {WSAENETUNREACH, "Network is unreachable"},
        {WSAETIMEDOUT, "Connection timed out"},
    };
    for (size_t i = 0; i < ADIT_COUNT(texts); i++)
        if (texts[i].number == number)
            return texts[i].text;
    static _Thread_local char other[40];
    snprintf(other, sizeof other, "Windows socket error %d", number);
    return other;
}
