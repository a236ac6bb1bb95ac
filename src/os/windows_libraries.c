#include "os/dynlib.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/windows.h"

enum {
    PATH_SIZE = 4096
};

/* A bare name is looked for in the system's folder alone: a DLL that someone has left in Downloads,
 * beside adit.exe, is never run. A path is the owner's choice, and its folder serves it too. */
static HMODULE load(const char *path)
{
    if (!strpbrk(path, "/\\"))
        return LoadLibraryExA(path, NULL, LOAD_LIBRARY_SEARCH_SYSTEM32);
    char whole[PATH_SIZE] = "";
    GetFullPathNameA(path, sizeof whole, whole, NULL);
    return LoadLibraryExA(whole, NULL,
                          LOAD_LIBRARY_SEARCH_SYSTEM32 | LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
}

static bool fail_to_load(const char *path, adit_error *err)
{
    char cause[256] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, GetLastError(),
                   0, cause, sizeof cause, NULL);
    cause[strcspn(cause, ".\r\n")] = '\0';
    return adit_fail(err, ADIT_E_UNAVAILABLE, "%s: %s", path, cause);
}

bool adit_dynlib_load(void *functions, const char *path, const adit_symbol *symbols, size_t count,
                      adit_error *err)
{
    HMODULE library = load(path);
    if (!library)
        return fail_to_load(path, err);
    for (size_t i = 0; i < count; i++) {
        const FARPROC address = GetProcAddress(library, symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
        if (!address && !symbols[i].optional)
            return adit_fail(err, ADIT_E_UNAVAILABLE, "%s has no %s; it may be too old", path,
                             symbols[i].name);
    }
    return true;
}

const char *adit_dynlib_file(void (*function)(void), const char *otherwise)
{
    static _Thread_local char path[PATH_SIZE];
    const char *address;
    memcpy(&address, &function, sizeof address);
    HMODULE library;
    return GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                  GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                              address, &library) &&
                   GetModuleFileNameA(library, path, sizeof path)
               ? path
               : otherwise;
}

/* Toolkits and wheels lie in folders that any program may write to, so none is searched. */
bool adit_library_locate(const adit_library_places *places, adit_library_trial *trial,
                         void *context)
{
    return trial(context, places->file);
}
