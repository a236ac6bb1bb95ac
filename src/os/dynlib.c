#include "os/dynlib.h"

#include <dlfcn.h>
#include <string.h>

bool adit_dynlib_load(void *functions, const char *path, const adit_symbol *symbols, size_t count,
                      adit_error *err)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "%s", dlerror());

    const char *missing = NULL;
    for (size_t i = 0; i < count && !missing; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
        if (!address && !symbols[i].optional)
            missing = symbols[i].name;
    }
    dlclose(library);
    return !missing ||
           adit_fail(err, ADIT_E_UNAVAILABLE, "%s has no %s; it may be too old", path, missing);
}
