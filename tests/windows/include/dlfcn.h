#ifndef ADIT_TESTS_WINDOWS_DLFCN_H
#define ADIT_TESTS_WINDOWS_DLFCN_H

#define RTLD_NOW 2
void *dlopen(const char *path, int flags);
void *dlsym(void *library, const char *name);

#endif
