/* Text as people save and paste it. */
#ifndef ADIT_OS_TEXTFILE_H
#define ADIT_OS_TEXTFILE_H

#include "base/error.h"

/* Turns UTF-8 or UTF-16, with or without a byte order mark and with any line ends, into a string
 * with '\n' ends, to be freed. Messages begin with `name`. */
char *adit_textfile_decode(const uint8_t *bytes, size_t size, const char *name, adit_error *err);

/* The same for a file of at most `limit` bytes; "-" is standard input. */
char *adit_textfile_read(const char *path, size_t limit, adit_error *err);

/* How messages name that file. */
const char *adit_textfile_name(const char *path);

#endif
