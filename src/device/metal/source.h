/* Makes Metal Shading Language of a file of kernels.
 *
 * Macros do most of that (prelude.metal). They cannot reach a function's parameters, so those are
 * rewritten here, and no kernel has to spell out what only Metal wants:
 *
 *   - a helper's pointer or array that names no memory becomes a pointer into the thread's own;
 *   - a helper gets the thread's place as its first parameter, and every call passes it on;
 *   - a kernel gets that place from Metal, and takes each value by reference and copies it;
 *   - a name that Metal reserves, such as `thread`, gains an underscore.
 *
 * Every line keeps its number, so the compiler's messages point into the kernels' own files. */
#ifndef ADIT_DEVICE_METAL_SOURCE_H
#define ADIT_DEVICE_METAL_SOURCE_H

#include "base/error.h"

/* `text` is in the dialect, and `options` are -DNAME and -DNAME=VALUE, or NULL. With `shuffles`,
 * the GPU has SIMD-group shuffles. The caller frees the result. */
char *adit_metal_source(const char *text, const char *options, bool shuffles, adit_error *err);

#endif
