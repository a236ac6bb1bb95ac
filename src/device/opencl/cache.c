/* An entry is the data followed by a seal: a hash of the key and the data. Drivers crash on damaged
 * binaries, so none reaches one unchecked. */
#include "device/opencl/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/blake2b.h"
#include "base/hex.h"
#include "base/util.h"

enum {
    SEAL_SIZE = sizeof(adit_cache_key),
    NAME_DIGITS = 32,
    MAX_ENTRY_SIZE = 64 << 20,
    MAX_IDLE_SECONDS = 90 * 24 * 3600,
};

static adit_cache_key extended(const adit_cache_key *key, const char *data, size_t size)
{
    adit_cache_key pair[2] = {*key}, result;
    adit_blake2b256(pair[1].bytes, data, size);
    adit_blake2b256(result.bytes, pair, sizeof pair);
    return result;
}

void adit_cache_key_add(adit_cache_key *key, const char *text)
{
    *key = extended(key, text, strlen(text));
}

/* The XDG specification has a relative $XDG_CACHE_HOME ignored. */
static bool find_path(char path[PATH_MAX], const adit_cache_key *key, const char *suffix)
{
    const char *base = getenv("XDG_CACHE_HOME"), *below = "";
    if (!base || *base != '/') {
        base = getenv("HOME");
        below = "/.cache";
    }
    char name[NAME_DIGITS + 1];
    adit_hex_encode(name, key->bytes, NAME_DIGITS / 2);
    return base && *base == '/' &&
           snprintf(path, PATH_MAX, "%s%s/adit/opencl/%s%s", base, below, name, suffix) < PATH_MAX;
}

static char *read_entry(size_t *size, int fd, const adit_cache_key *key)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size <= SEAL_SIZE ||
        status.st_size > MAX_ENTRY_SIZE)
        return NULL;
    *size = (size_t)status.st_size - SEAL_SIZE;
    char *data = malloc(*size + SEAL_SIZE);
    if (data && read(fd, data, *size + SEAL_SIZE) == status.st_size) {
        adit_cache_key seal = extended(key, data, *size);
        if (memcmp(data + *size, seal.bytes, SEAL_SIZE) == 0) {
            data[*size] = '\0';
            return data;
        }
    }
    free(data);
    return NULL;
}

char *adit_cache_load(size_t *size, const adit_cache_key *key)
{
    char path[PATH_MAX];
    int fd = find_path(path, key, ".bin") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (fd < 0)
        return NULL;
    char *data = read_entry(size, fd, key);
    if (data)
        futimens(fd, NULL); /* marks it as used */
    close(fd);
    return data;
}

static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Readers see the old file or the new one, never a part. */
static bool replace_file(char *path, const char *data, size_t size, const adit_cache_key *seal)
{
    char temporary[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    make_parents(path);
    int fd = mkstemp(temporary);
    if (fd < 0)
        return false;
    bool written = write(fd, data, size) == (ssize_t)size &&
                   (!seal || write(fd, seal->bytes, SEAL_SIZE) == SEAL_SIZE);
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return true;
    unlink(temporary);
    return false;
}

static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == NAME_DIGITS && name[NAME_DIGITS] == '.';
}

/* Each new driver and each new adit leaves entries behind that nothing will ask for again. */
static void drop_idle_entries(const char *folder)
{
    DIR *dir = opendir(folder);
    if (!dir)
        return;
    for (const struct dirent *entry; (entry = readdir(dir));) {
        struct stat status;
        if (is_ours(entry->d_name) &&
            fstatat(dirfd(dir), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            time(NULL) - status.st_mtime > MAX_IDLE_SECONDS)
            unlinkat(dirfd(dir), entry->d_name, 0);
    }
    closedir(dir);
}

void adit_cache_store(const adit_cache_key *key, const char *data, size_t size)
{
    char path[PATH_MAX];
    if (size > MAX_ENTRY_SIZE - SEAL_SIZE || !find_path(path, key, ".bin"))
        return;
    adit_cache_key seal = extended(key, data, size);
    if (replace_file(path, data, size, &seal)) {
        *strrchr(path, '/') = '\0';
        drop_idle_entries(path);
    }
}

bool adit_cache_store_log(char path[PATH_MAX], const adit_cache_key *key, const char *text)
{
    return find_path(path, key, ".log") && replace_file(path, text, strlen(text), NULL);
}
