#define _GNU_SOURCE /* dladdr */
#include "os/dynlib.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

const char *adit_dynlib_file(void (*function)(void), const char *otherwise)
{
    void *address;
    memcpy(&address, &function, sizeof address);
    Dl_info info;
    return dladdr(address, &info) && info.dli_fname ? info.dli_fname : otherwise;
}

typedef struct search {
    const adit_library_places *places;
    adit_library_trial *trial;
    void *context;
} search;

/* Tries the file in each folder that `root`, taken literally, and then `pattern` match. A root
 * that is unset or relative is passed over: code is never loaded from the working directory. */
static bool try_under(const search *s, const char *root, const char *pattern)
{
    if (!root || root[0] != '/' || strlen(root) >= PATH_MAX)
        return false;
    char whole[3 * PATH_MAX];
    size_t used = 0;
    for (const char *c = root; *c; c++) {
        if (strchr("*?[\\", *c))
            whole[used++] = '\\';
        whole[used++] = *c;
    }
    snprintf(whole + used, sizeof whole - used, "/%s/%s", pattern, s->places->file);

    glob_t found = {0};
    bool taken = false;
    if (glob(whole, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && !taken; i++)
            taken = s->trial(s->context, found.gl_pathv[i]);
    globfree(&found);
    return taken;
}

static bool try_wheels(const search *s, const char *root, const char *prefix)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "%slib/python3*/*-packages/nvidia/%s/lib", prefix,
             s->places->wheel);
    return try_under(s, root, pattern);
}

/* The environment above a folder that holds python3. The link itself is not followed, since it
 * leads out of its virtual environment. */
static bool try_python_in(const search *s, const char *folder, size_t length)
{
    char path[PATH_MAX];
    while (length > 0 && folder[length - 1] == '/')
        length--;
    if (length + sizeof "/python3" > sizeof path)
        return false;
    snprintf(path, sizeof path, "%.*s/python3", (int)length, folder);
    if (access(path, X_OK) != 0)
        return false;
    while (length > 0 && path[length - 1] != '/')
        length--;
    path[length > 1 ? length - 1 : length] = '\0';
    return try_wheels(s, path, "");
}

static bool try_pythons_on_path(const search *s)
{
    const char *path = getenv("PATH");
    while (path && *path) {
        const size_t length = strcspn(path, ":");
        if (try_python_in(s, path, length))
            return true;
        path += length + (path[length] == ':');
    }
    return false;
}

bool adit_library_locate(const adit_library_places *places, adit_library_trial *trial,
                         void *context)
{
    const search s = {places, trial, context};
    return trial(context, places->file) ||
           (places->system && try_under(&s, "/usr", places->system)) ||
           try_under(&s, getenv("CUDA_HOME"), "lib64") ||
           try_under(&s, "/usr/local/cuda", "lib64") ||
           try_under(&s, getenv("CONDA_PREFIX"), "lib") ||
           try_wheels(&s, getenv("VIRTUAL_ENV"), "") ||
           try_wheels(&s, getenv("CONDA_PREFIX"), "") ||
           try_wheels(&s, getenv("HOME"), ".local/") || try_wheels(&s, "/usr/local", "") ||
           try_pythons_on_path(&s);
}
