/* As much of iconv as adit uses, on Windows' own conversions: the first character of UTF-8 to
 * UCS-4BE, and the whole of UTF-16LE or UTF-16BE to UTF-8. Malformed input is left unread. */
#ifndef ADIT_OS_WINDOWS_HEADERS_ICONV_H
#define ADIT_OS_WINDOWS_HEADERS_ICONV_H

#include <stddef.h>

typedef const struct adit_conversion *iconv_t;

iconv_t iconv_open(const char *to, const char *from);
size_t iconv(iconv_t conversion, char **from, size_t *size, char **to, size_t *room);
int iconv_close(iconv_t conversion);

#endif
