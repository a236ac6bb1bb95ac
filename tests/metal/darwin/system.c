/* Enough of macOS for src/os/darwin.c to run on Linux: a Mac of 16 GiB and 3 cores. */
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "os/clock.h"
#include "os/dynlib.h"
#include "sys/sysctl.h"

int sysctlbyname(const char *name, void *value, size_t *size, void *new_value, size_t new_size)
{
    static const uint64_t memory = UINT64_C(16) << 30;
    static const int32_t cores = 3, level = 40;
    static const struct {
        const char *name;
        const void *value;
        size_t size;
    } known[] = {{"hw.memsize", &memory, sizeof memory},
                 {"hw.logicalcpu", &cores, sizeof cores},
                 {"kern.memorystatus_level", &level, sizeof level},
                 {"kern.osproductversion", "15.1", sizeof "15.1"},
                 {"machdep.cpu.brand_string", "Apple M2", sizeof "Apple M2"}};
    for (size_t i = 0; i < ADIT_COUNT(known) && !new_value && new_size == 0; i++) {
        if (strcmp(known[i].name, name) == 0 && known[i].size <= *size) {
            memcpy(value, known[i].value, *size = known[i].size);
            return 0;
        }
    }
    return -1;
}

int pthread_cond_timedwait_relative_np(pthread_cond_t *cond, pthread_mutex_t *lock,
                                       const struct timespec *span)
{
    const struct timespec until = adit_timespec((double)adit_unix_ms() / 1e3 +
                                                (double)span->tv_sec + (double)span->tv_nsec / 1e9);
    return pthread_cond_timedwait(cond, lock, &until);
}

void arc4random_buf(void *bytes, size_t size)
{
    while (getrandom(bytes, size, 0) != (ssize_t)size)
        continue;
}

static const void *string(const void *allocator, const char *text, uint32_t encoding)
{
    return !allocator && encoding == 0x08000100 ? text : "a bad string";
}

static int32_t hold(const void *type, uint32_t level, const void *name, uint32_t *id)
{
    fprintf(stderr, "assertion: %s, %u, %s\n", (const char *)type, level, (const char *)name);
    *id = 1;
    return 0;
}

/* The linker sends every adit_dynlib_load() here. */
bool load_framework(void *functions, const char *path, const adit_symbol *symbols, size_t count,
                    adit_error *err) __asm__("__wrap_adit_dynlib_load");

bool load_framework(void *functions, const char *path, const adit_symbol *symbols, size_t count,
                    adit_error *err)
{
    void (*found)(void) = NULL;
    if (strstr(path, "/CoreFoundation") && strcmp(symbols->name, "CFStringCreateWithCString") == 0)
        found = (void (*)(void))string;
    if (strstr(path, "/IOKit") && strcmp(symbols->name, "IOPMAssertionCreateWithName") == 0)
        found = (void (*)(void))hold;
    if (!found || count != 1)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "there is no %s", path);
    memcpy(functions, &found, sizeof found);
    return true;
}

/* And every popen(): lsof prints $LISTENERS. */
FILE *real_popen(const char *command, const char *mode) __asm__("__real_popen");
FILE *run_lsof(const char *command, const char *mode) __asm__("__wrap_popen");

FILE *run_lsof(const char *command, const char *mode)
{
    fprintf(stderr, "ran: %s\n", command);
    return real_popen("printf %s \"$LISTENERS\"", mode);
}
