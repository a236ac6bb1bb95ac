#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool adit_file_is_writable(const char *path)
{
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

/* The columns of /proc/net/tcp: "0: 0100007F:2647 00000000:0000 0A 0:0 0:0 0 UID ..." */
static bool is_strangers_listener(char *line, uint16_t port, uid_t owner)
{
    char *columns[8], *rest = NULL;
    for (size_t i = 0; i < ADIT_COUNT(columns); i++)
        if (!(columns[i] = strtok_r(i ? NULL : line, " ", &rest)))
            return false;
    const char *colon = strchr(columns[1], ':');
    const unsigned long user = strtoul(columns[7], NULL, 10);
    return colon && strtoul(colon + 1, NULL, 16) == port && strcmp(columns[3], "0A") == 0 &&
           user != 0 && user != owner && user != geteuid();
}

bool adit_port_is_a_strangers(uint16_t port, const char *path)
{
    static const char *const tables[] = {"/proc/self/net/tcp", "/proc/self/net/tcp6"};
    struct stat about = {0};
    bool found = false;
    for (size_t i = 0; i < ADIT_COUNT(tables) && stat(path, &about) == 0; i++) {
        FILE *table = fopen(tables[i], "re");
        for (char line[256]; table && fgets(line, sizeof line, table);)
            found |= is_strangers_listener(line, port, about.st_uid);
        if (table)
            fclose(table);
    }
    return found;
}

static bool write_private(char *path, const void *bytes, size_t length)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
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
