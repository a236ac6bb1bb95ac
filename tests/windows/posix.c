#include <winsock2.h>

#include "posix.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utime.h>

#include "os/files.h"
#include "os/random.h"
#include "support.h"

/* adit_process_start() does this for the program. */
__attribute__((constructor)) static void start_sockets(void)
{
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
}

char *mkdtemp(char *pattern)
{
    sprintf(pattern + strlen(pattern) - 6, "%06x", (unsigned)(adit_random() >> 40));
    return mkdir(pattern, 0700) == 0 ? pattern : NULL;
}

/* On Windows a text stream is a temporary file, with a random name. */
FILE *tmpfile_of_its_own(void)
{
    char *text;
    size_t size;
    return adit_text_stream_open(&text, &size);
}

int mkfifo(const char *path, int mode)
{
    (void)path, (void)mode;
    skip_because("Windows has no pipes in its folders");
    return -1;
}

int utimensat(int folder, const char *path, const struct timespec times[2], int flags)
{
    (void)folder, (void)flags;
    return _utime64(path, &(struct __utimbuf64){times[0].tv_sec, times[1].tv_sec});
}

static ssize_t transfer(int fd, void *bytes, size_t size, int64_t offset, DWORD access)
{
    HANDLE file = ReOpenFile((HANDLE)_get_osfhandle(fd), access,
                             FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0);
    assert_true(SetFilePointerEx(file, (LARGE_INTEGER){.QuadPart = offset}, NULL, FILE_BEGIN));
    DWORD done = 0;
    const BOOL ok = access == GENERIC_READ ? ReadFile(file, bytes, (DWORD)size, &done, NULL)
                                           : WriteFile(file, bytes, (DWORD)size, &done, NULL);
    CloseHandle(file);
    return ok ? (ssize_t)done : -1;
}

ssize_t pread(int fd, void *bytes, size_t size, int64_t offset)
{
    return transfer(fd, bytes, size, offset, GENERIC_READ);
}

ssize_t pwrite(int fd, const void *bytes, size_t size, int64_t offset)
{
    return transfer(fd, (void *)bytes, size, offset, GENERIC_WRITE);
}

int pause(void)
{
    Sleep(INFINITE);
    return -1;
}

int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

int sched_getcpu(void)
{
    return (int)GetCurrentProcessorNumber();
}

int sched_setaffinity(int process, size_t size, const cpu_set_t *set)
{
    (void)process, (void)size;
    return SetProcessAffinityMask(GetCurrentProcess(), *set) ? 0 : -1;
}

void *dlopen(const char *path, int flags)
{
    (void)flags;
    return LoadLibraryA(path);
}

void *dlsym(void *library, const char *name)
{
    return (void *)GetProcAddress(library, name);
}

int glob(const char *pattern, int flags, void *on_error, glob_t *found)
{
    (void)flags, (void)on_error;
    const int folder = (int)(strrchr(pattern, '/') - pattern);
    found->gl_pathc = 0;
    WIN32_FIND_DATAA entry;
    HANDLE listing = FindFirstFileA(pattern, &entry);
    for (BOOL more = listing != INVALID_HANDLE_VALUE; more; more = FindNextFileA(listing, &entry))
        if (*entry.cFileName != '.') {
            snprintf(*found->gl_pathv, sizeof *found->gl_pathv, "%.*s/%s", folder, pattern,
                     entry.cFileName);
            found->gl_pathc++;
        }
    FindClose(listing);
    return found->gl_pathc == 0;
}
