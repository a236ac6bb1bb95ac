#include "os/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/process.h"

enum {
    PATH_SIZE = 4096
};

/* Closes a file, and keeps the errno of an earlier failure. */
static bool close_after(FILE *file, bool ok)
{
    const int cause = errno;
    if (fclose(file) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

bool adit_file_read(void *bytes, size_t room, size_t *length, const char *path)
{
    struct stat about;
    if (stat(path, &about) != 0)
        return false;
    if (!S_ISREG(about.st_mode) || (uint64_t)about.st_size > room) {
        errno = S_ISREG(about.st_mode) ? EFBIG : S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    *length = fread(bytes, 1, room, file);
    return close_after(file, !ferror(file));
}

bool adit_file_is_readable(const char *path)
{
    return access(path, R_OK) == 0;
}

bool adit_file_is_writable(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode)) {
        errno = EISDIR;
        return false;
    }
    char folder[PATH_SIZE];
    snprintf(folder, sizeof folder, "%s", path);
    return access(path, W_OK) == 0 || (errno == ENOENT && access(dirname(folder), W_OK) == 0);
}

const char *adit_file_owner(char *name, size_t size, const char *path)
{
    char place[PATH_SIZE], strings[4096];
    snprintf(place, sizeof place, "%s", path);
    struct stat about = {0};
    for (char *slash; stat(place, &about) != 0 && (slash = strrchr(place, '/'));)
        *slash = '\0';
    struct passwd entry, *user = NULL;
    if (getpwuid_r(about.st_uid, &entry, strings, sizeof strings, &user) == 0 && user)
        snprintf(name, size, "%s", user->pw_name);
    else
        snprintf(name, size, "#%u", (unsigned)about.st_uid);
    return name;
}

bool adit_folders_make(const char *path, bool private)
{
    char folder[PATH_SIZE];
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        if (mkdir(folder, private ? 0700 : 0777) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

void adit_folder_list(const char *folder, adit_folder_visit *visit, void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    char path[PATH_SIZE];
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (snprintf(path, sizeof path, "%s/%s", folder, entry->d_name) < PATH_SIZE)
            visit(context, path, entry->d_name);
    closedir(listing);
}

double adit_file_age(const char *path)
{
    struct stat about;
    return lstat(path, &about) == 0 ? difftime(time(NULL), about.st_mtime) : 0;
}

void adit_file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool adit_file_replace(const char *path, const void *bytes, size_t length)
{
    char temporary[PATH_SIZE + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    adit_folders_make(path, true);
    const int fd = mkstemp(temporary);
    if (fd < 0)
        return false;
    const bool written = adit_stream_write(fd, bytes, length) == length && fsync(fd) == 0;
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return true;
    unlink(temporary);
    return false;
}

/* The XDG specification has a relative $XDG_CACHE_HOME ignored. */
bool adit_cache_path(char *path, size_t size, const char *name)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    return base && *base == '/' &&
           (size_t)snprintf(path, size, "%s%s/adit/%s", base, below, name) < size;
}

bool adit_state_path(char *path, size_t size, const char *name)
{
    const char *const folders[][2] = {{getenv("STATE_DIRECTORY"), ""},
                                      {getenv("XDG_STATE_HOME"), "/adit"},
                                      {getenv("HOME"), "/.local/state/adit"}};
    for (size_t i = 0; i < ADIT_COUNT(folders); i++)
        if (folders[i][0] && *folders[i][0] == '/')
            return (size_t)snprintf(path, size, "%s%s/%s", folders[i][0], folders[i][1], name) <
                   size;
    return false;
}

int adit_file_lock(const char *path)
{
    adit_folders_make(path, true);
    const int fd = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

void adit_file_unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}

static bool write_private(const char *path, const void *bytes, size_t length)
{
    adit_folders_make(path, true);
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    FILE *file = fd >= 0 ? fdopen(fd, "wb") : NULL;
    if (file && close_after(file, fwrite(bytes, 1, length, file) == length))
        return true;
    const int cause = errno;
    if (fd >= 0)
        unlink(path);
    errno = cause;
    return false;
}

bool adit_state_write(char *path, size_t size, const char *name, const void *bytes, size_t length,
                      adit_error *err)
{
    char here[PATH_SIZE];
    const char *const folders[][2] = {{getenv("STATE_DIRECTORY"), ""},
                                      {getenv("XDG_STATE_HOME"), "/adit"},
                                      {getenv("HOME"), "/.local/state/adit"},
                                      {getcwd(here, sizeof here), ""}};
    adit_error_set(err, ADIT_E_NONE, "there is no folder to write in; set XDG_STATE_HOME");
    for (size_t i = 0; i < ADIT_COUNT(folders); i++) {
        if (!folders[i][0] || *folders[i][0] != '/' ||
            (size_t)snprintf(path, size, "%s%s/%s", folders[i][0], folders[i][1], name) >= size)
            continue;
        if (write_private(path, bytes, length))
            return true;
        if (err->code == ADIT_E_NONE)
            adit_error_set(err, ADIT_E_SYSTEM, "cannot write %s: %s", path, strerror(errno));
    }
    err->code = ADIT_E_SYSTEM;
    *path = '\0';
    return false;
}

/* A file that an earlier run or a rotation left open to others is closed to them, and one that has
 * to stay open to everyone is not used. */
static bool make_private(int fd)
{
    struct stat about;
    if (fstat(fd, &about) != 0)
        return false;
    return !S_ISREG(about.st_mode) || !(about.st_mode & (S_IRWXG | S_IRWXO)) ||
           fchmod(fd, about.st_mode & S_IRWXU) == 0 || !(about.st_mode & S_IROTH);
}

/* Without O_NONBLOCK, opening a named pipe would wait for its reader. */
static int open_for_append(const char *path)
{
    const int fd =
        open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0600);
    if (fd < 0 || make_private(fd))
        return fd;
    close(fd);
    errno = EPERM;
    return -1;
}

bool adit_append_follow(int *fd, const char *path, bool afresh)
{
    struct stat named, held;
    const bool usable = !afresh && fstat(*fd, &held) == 0 && held.st_nlink > 0;
    if (usable && stat(path, &named) == 0 && named.st_dev == held.st_dev &&
        named.st_ino == held.st_ino)
        return true;
    const int fresh = open_for_append(path);
    if (fresh < 0)
        return usable;
    adit_append_close(*fd);
    *fd = fresh;
    return true;
}

bool adit_append_is_empty(int fd)
{
    return lseek(fd, 0, SEEK_END) == 0;
}

void adit_append_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

FILE *adit_text_stream_open(char **text, size_t *size)
{
    return open_memstream(text, size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): fclose() writes through them */
void adit_text_stream_close(FILE *stream, char **text, size_t *size)
{
    (void)text, (void)size;
    fclose(stream);
}
