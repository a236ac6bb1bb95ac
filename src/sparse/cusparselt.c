#include "sparse/cusparselt.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/dynlib.h"
#include "os/host.h"
#include "os/paths.h"

typedef int property_function(int which, int *value);

/* The name is the same in every release, so the version is asked before anything else is used. */
static bool load_file(adit_lt *lt, bool *present, const char *path, adit_error *err)
{
    static const adit_symbol first = {"cusparseLtGetProperty", 0, false};
    property_function *property;
    *present = adit_dynlib_load(&property, path, &first, 1, err);
    if (!*present)
        return false;

    int major = 0, minor = 0, patch = 0;
    path = adit_dynlib_file((void (*)(void))property, path);
    if (property(0, &major) != 0 || property(1, &minor) != 0 || property(2, &patch) != 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "%s does not tell its version", path);
    if (major == 0 && (minor < 6 || (minor == 6 && patch < 3)))
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "%s is version %d.%d.%d, and 0.6.3 or later is needed", path, major, minor,
                         patch);
    snprintf(lt->description, sizeof lt->description, "%d.%d.%d%s at %s", major, minor, patch,
             major > 0 || minor > 10 ? " (untested)" : "", path);
    adit_text_clean(lt->description, sizeof lt->description, lt->description);

#define SYMBOL(member, symbol, ...) {"cusparseLt" #symbol, offsetof(adit_lt, member), false},
    static const adit_symbol symbols[] = {
        {"cusparseLtMatmulAlgSelectionDestroy", offsetof(adit_lt, selection_destroy), true},
        ADIT_LT_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    return adit_dynlib_load(lt, path, symbols, ADIT_COUNT(symbols), err);
}

typedef struct attempt {
    adit_lt *lt;
    adit_error refusal; /* of the first copy that was there and would not do */
} attempt;

static bool try_file(void *context, const char *path)
{
    attempt *a = context;
    adit_error err;
    bool present;
    if (load_file(a->lt, &present, path, &err))
        return true;
    if ((present || adit_path_is_absolute(path)) && a->refusal.code == ADIT_E_NONE)
        a->refusal = err;
    return false;
}

bool adit_lt_load(adit_lt *lt, const char *path, int cuda_major, adit_error *err)
{
    bool present;
    if (path)
        return load_file(lt, &present, path, err) ||
               adit_fail(err, ADIT_E_UNAVAILABLE,
                         "the cuSPARSELt that was named cannot be used: %s", err->message);

    /* NVIDIA's own packages have a folder for each CUDA, from 12 on. */
    char system[48];
    snprintf(system, sizeof system, "lib*/*/libcusparseLt/1[2-%d]",
             cuda_major < 19 ? cuda_major % 10 : 9);
    const adit_library_places places = {adit_host.cusparselt[0], system, "cusparselt"};
    attempt a = {.lt = lt};
    if (adit_library_locate(&places, try_file, &a) || try_file(&a, adit_host.cusparselt[1]))
        return true;
    return adit_fail(err, ADIT_E_UNAVAILABLE,
                     "%s; get it with `pip install nvidia-cusparselt-cu%d` or from "
                     "https://developer.nvidia.com/cusparselt",
                     a.refusal.code ? a.refusal.message : "cuSPARSELt is not installed",
                     cuda_major > 12 ? 13 : 12);
}

bool adit_lt_check(int status, const char *doing, adit_error *err)
{
    /* Not every release exports its own table. */
    static const char *const reasons[] = {
        [1] = "not initialised; the driver may be older than the library's CUDA",
        [LT_ALLOCATION_FAILED] = "out of memory; close other programs on this card",
        [3] = "invalid value",
        [LT_WRONG_ARCHITECTURE] = "not available on this card",
        [5] = "mapping error",
        [6] = "execution failed",
        [7] = "internal error",
        [8] = "matrix type not supported",
        [9] = "zero pivot",
        [LT_NOT_SUPPORTED] = "not supported on this card; a newer release may be",
        [11] = "insufficient resources",
    };
    if (status == 0)
        return true;
    adit_error_code code = ADIT_E_DEVICE;
    if (status == LT_ALLOCATION_FAILED)
        code = ADIT_E_MEMORY;
    else if (status == LT_WRONG_ARCHITECTURE || status == LT_NOT_SUPPORTED)
        code = ADIT_E_UNAVAILABLE;
    return adit_fail(err, code, "%s: cuSPARSELt status %d, %s", doing, status,
                     (size_t)status < ADIT_COUNT(reasons) ? reasons[status] : "unknown");
}
