/* Libraries that are loaded at run time, so that their absence is never a failure to start. */
#ifndef ADIT_OS_DYNLIB_H
#define ADIT_OS_DYNLIB_H

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

/* One member of a struct of function pointers. */
typedef struct adit_symbol {
    const char *name;
    size_t offset;
    bool optional; /* left NULL if the library lacks it */
} adit_symbol;

/* Loads `path` and fills the members of `functions`. The library stays loaded for the life of the
 * process, since drivers keep threads of their own. Fails with ADIT_E_UNAVAILABLE. */
bool adit_dynlib_load(void *functions, const char *path, const adit_symbol *symbols, size_t count,
                      adit_error *err);

/* The file that a loaded function came from. */
const char *adit_dynlib_file(void (*function)(void), const char *otherwise);

/* Tries one name or path for adit_dynlib_load(); true ends the search. */
typedef bool adit_library_trial(void *context, const char *path);

typedef struct adit_library_places {
    const char *file;   /* "libcusparseLt.so.0" */
    const char *system; /* a pattern for a distribution's own folder; may be NULL */
    const char *wheel;  /* a pattern for the folder under site-packages/nvidia */
} adit_library_places;

/* NVIDIA's libraries are seldom where the loader looks. Offers the bare name, then each such file
 * in the system's folder, the CUDA toolkit, conda's environment and pip's. Returns whether one was
 * taken. */
bool adit_library_locate(const adit_library_places *places, adit_library_trial *trial,
                         void *context);

#endif
