/* The POSIX functions that adit uses anywhere and Windows' C library lacks. A build for Windows
 * puts this in front of every file, with -include, and supplies them. */
#ifndef ADIT_OS_LIBC_H
#define ADIT_OS_LIBC_H

#ifdef _WIN32
#include <stddef.h>

/* Or gcc would hold formats to Microsoft's printf, where MinGW supplies C99's. */
#define ADIT_PRINTF_STYLE gnu_printf

char *stpcpy(char *to, const char *from);
char *stpncpy(char *to, const char *from, size_t size);
char *strndup(const char *text, size_t size);

/* How cmd and the C library read a word of a command. */
#define ADIT_SHELL_PLAIN "/\\._-+:"
#define ADIT_SHELL_QUOTE "\""
#define ADIT_SHELL_INNER_QUOTE "\\\""
#endif

#endif
