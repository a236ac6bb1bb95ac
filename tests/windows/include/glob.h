/* Only a pattern's last part may have wildcards, and only the last match is kept. */
#ifndef ADIT_TESTS_WINDOWS_GLOB_H
#define ADIT_TESTS_WINDOWS_GLOB_H

#include <stddef.h>

typedef struct {
    size_t gl_pathc;
    char gl_pathv[1][1024];
} glob_t;

int glob(const char *pattern, int flags, void *on_error, glob_t *found);
#define globfree(found) (void)(found)

#endif
