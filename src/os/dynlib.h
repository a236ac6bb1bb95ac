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

#endif
