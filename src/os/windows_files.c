#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <io.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utime.h>
#include <time.h>

#include "os/paths.h"
#include "os/process.h"
#include "os/random.h"
#include "os/windows.h"

enum {
    PATH_SIZE = 4096
};

bool adit_windows_fail(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        errno = ENOENT;
        break;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
        errno = EACCES;
        break;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        errno = ENOSPC;
        break;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        errno = EPIPE;
        break;
    case ERROR_FILENAME_EXCED_RANGE:
        errno = ENAMETOOLONG;
        break;
    case ERROR_INVALID_NAME:
        errno = EINVAL;
        break;
    default:
        errno = EIO;
    }
    return false;
}

static bool is_folder(const char *path)
{
    const DWORD attributes = GetFileAttributesA(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

bool adit_file_read(void *bytes, size_t room, size_t *length, const char *path)
{
    struct _stat64 about;
    if (_stat64(path, &about) != 0)
        return false;
    if (!S_ISREG(about.st_mode) || (uint64_t)about.st_size > room) {
        errno = S_ISREG(about.st_mode) ? EFBIG : S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    *length = fread(bytes, 1, room, file);
    const bool ok = !ferror(file);
    fclose(file);
    return ok;
}

/* access() would look at the read-only mark alone, and not at the rights. */
static bool allows(const char *path, DWORD access)
{
    HANDLE file = CreateFileA(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    return file == INVALID_HANDLE_VALUE ? adit_windows_fail() : CloseHandle(file);
}

bool adit_file_is_readable(const char *path)
{
    return allows(path, FILE_READ_DATA);
}

bool adit_file_is_writable(const char *path)
{
    if (is_folder(path)) {
        errno = EISDIR;
        return false;
    }
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%s", path);
    return allows(path, FILE_APPEND_DATA) ||
           (errno == ENOENT && allows(dirname(folder), FILE_ADD_FILE));
}

/* Only the last result counts, since a drive or a server cannot be made. The files that must be
 * private carry rights of their own. */
bool adit_folders_make(const char *path, bool private)
{
    (void)private;
    char folder[PATH_SIZE];
    bool made = true;
    for (const char *slash = path; *slash && (slash = strpbrk(slash + 1, "/\\"));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        made = is_folder(folder) || CreateDirectoryA(folder, NULL) ||
               GetLastError() == ERROR_ALREADY_EXISTS || adit_windows_fail();
    }
    return made;
}

void adit_folder_list(const char *folder, adit_folder_visit *visit, void *context)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/*", folder);
    WIN32_FIND_DATAA entry;
    HANDLE listing = FindFirstFileA(path, &entry);
    if (listing == INVALID_HANDLE_VALUE)
        return;
    do {
        if (snprintf(path, sizeof path, "%s/%s", folder, entry.cFileName) < PATH_SIZE)
            visit(context, path, entry.cFileName);
    } while (FindNextFileA(listing, &entry));
    FindClose(listing);
}

double adit_file_age(const char *path)
{
    struct _stat64 about;
    return _stat64(path, &about) == 0 ? difftime(time(NULL), about.st_mtime) : 0;
}

void adit_file_touch(const char *path)
{
    _utime64(path, NULL);
}

bool adit_file_replace(const char *path, const void *bytes, size_t length)
{
    char temporary[PATH_SIZE + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.%06" PRIx64, path, adit_random() >> 40);
    adit_folders_make(path, true);
    const int fd = adit_windows_open_private(temporary, GENERIC_WRITE, CREATE_NEW);
    if (fd < 0)
        return false;
    const bool written = adit_stream_write(fd, bytes, length) == length && _commit(fd) == 0;
    if (_close(fd) == 0 && written &&
        (MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING) || adit_windows_fail()))
        return true;
    DeleteFileA(temporary);
    return false;
}

bool adit_cache_path(char *path, size_t size, const char *name)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "adit";
    if (!adit_path_is_absolute(base)) {
        base = getenv("LOCALAPPDATA");
        below = "adit/cache";
    }
    return adit_path_is_absolute(base) &&
           (size_t)snprintf(path, size, "%s/%s/%s", base, below, name) < size;
}

bool adit_state_path(char *path, size_t size, const char *name)
{
    const char *const folders[][2] = {{getenv("STATE_DIRECTORY"), ""},
                                      {getenv("XDG_STATE_HOME"), "/adit"},
                                      {getenv("LOCALAPPDATA"), "/adit"}};
    for (size_t i = 0; i < ADIT_COUNT(folders); i++)
        if (adit_path_is_absolute(folders[i][0]))
            return (size_t)snprintf(path, size, "%s%s/%s", folders[i][0], folders[i][1], name) <
                   size;
    return false;
}

int adit_file_lock(const char *path)
{
    adit_folders_make(path, true);
    const int fd = adit_windows_open_private(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);
    if (fd < 0 || LockFile((HANDLE)_get_osfhandle(fd), 0, 0, 1, 0))
        return fd;
    _close(fd);
    errno = EAGAIN;
    return -1;
}

void adit_file_unlock(int lock)
{
    if (lock >= 0)
        _close(lock);
}

bool adit_state_write(char *path, size_t size, const char *name, const void *bytes, size_t length,
                      adit_error *err)
{
    char here[PATH_SIZE];
    const char *const folders[][2] = {{getenv("STATE_DIRECTORY"), ""},
                                      {getenv("XDG_STATE_HOME"), "/adit"},
                                      {getenv("LOCALAPPDATA"), "/adit"},
                                      {getcwd(here, sizeof here), ""}};
    adit_error_set(err, ADIT_E_NONE, "there is no folder to write in; set LOCALAPPDATA");
    for (size_t i = 0; i < ADIT_COUNT(folders); i++) {
        if (!adit_path_is_absolute(folders[i][0]) ||
            (size_t)snprintf(path, size, "%s%s/%s", folders[i][0], folders[i][1], name) >= size)
            continue;
        if (adit_file_replace(path, bytes, length))
            return true;
        if (err->code == ADIT_E_NONE)
            adit_error_set(err, ADIT_E_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    }
    err->code = ADIT_E_SYSTEM;
    *path = '\0';
    return false;
}

static bool identify(BY_HANDLE_FILE_INFORMATION *about, HANDLE file)
{
    return file != INVALID_HANDLE_VALUE && GetFileInformationByHandle(file, about);
}

static bool has_name(const BY_HANDLE_FILE_INFORMATION *held, const char *path)
{
    HANDLE file = CreateFileA(path, FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    BY_HANDLE_FILE_INFORMATION named;
    const bool known = identify(&named, file);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    return known && named.dwVolumeSerialNumber == held->dwVolumeSerialNumber &&
           named.nFileIndexHigh == held->nFileIndexHigh &&
           named.nFileIndexLow == held->nFileIndexLow;
}

/* A deleted file may keep its name taken until it is closed. */
bool adit_append_follow(int *fd, const char *path, bool afresh)
{
    BY_HANDLE_FILE_INFORMATION held;
    const bool usable = !afresh && *fd >= 0 && identify(&held, (HANDLE)_get_osfhandle(*fd)) &&
                        held.nNumberOfLinks > 0;
    if (usable && has_name(&held, path))
        return true;
    if (!usable) {
        adit_append_close(*fd);
        *fd = -1;
    }
    const int fresh = adit_windows_open_private(path, FILE_APPEND_DATA | SYNCHRONIZE, OPEN_ALWAYS);
    if (fresh < 0) {
        errno = is_folder(path) ? EISDIR : errno;
        return usable;
    }
    adit_append_close(*fd);
    *fd = fresh;
    return true;
}

bool adit_append_is_empty(int fd)
{
    return _filelengthi64(fd) == 0;
}

void adit_append_close(int fd)
{
    if (fd >= 0)
        _close(fd);
}

/* The C library has no stream in memory, but a short-lived file stays in the system's cache. */
FILE *adit_text_stream_open(char **text, size_t *size)
{
    *text = NULL;
    *size = 0;
    char folder[PATH_SIZE], path[PATH_SIZE + 32];
    if (!GetTempPathA(sizeof folder, folder))
        return NULL;
    snprintf(path, sizeof path, "%sadit-%016" PRIx64, folder, adit_random());
    const int fd = _open(path,
                         _O_RDWR | _O_CREAT | _O_EXCL | _O_BINARY | _O_NOINHERIT | _O_TEMPORARY |
                             _O_SHORT_LIVED,
                         _S_IREAD | _S_IWRITE);
    FILE *stream = fd >= 0 ? _fdopen(fd, "w+b") : NULL;
    if (!stream)
        adit_append_close(fd);
    return stream;
}

void adit_text_stream_close(FILE *stream, char **text, size_t *size)
{
    const long length = fflush(stream) == 0 && !ferror(stream) ? ftell(stream) : -1;
    *text = length >= 0 ? calloc(1, (size_t)length + 1) : NULL;
    rewind(stream);
    *size = *text ? fread(*text, 1, (size_t)length, stream) : 0;
    fclose(stream);
}
