#ifndef ADIT_TESTS_CUE_H
#define ADIT_TESTS_CUE_H

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The number in the file of that name in $STANDIN_FOLDER, or `otherwise`. */
static inline long cue(const char *name, long otherwise)
{
    const char *folder = getenv("STANDIN_FOLDER");
    char text[1024];
    snprintf(text, sizeof text, "%s/%s", folder ? folder : "", name);
    FILE *file = folder ? fopen(text, "r") : NULL;
    if (!file)
        return otherwise;
    const long value = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : otherwise;
    fclose(file);
    return value;
}

/* Writes or appends to the file of that name. */
static inline void tell(const char *name, const char *mode, const char *format, ...)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", getenv("STANDIN_FOLDER"), name);
    FILE *file = fopen(path, mode);
    va_list args;
    va_start(args, format);
    vfprintf(file, format, args);
    va_end(args);
    fclose(file);
}

#endif
