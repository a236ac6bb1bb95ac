/* An entry is the data followed by a seal: a hash of the key and the data. Drivers crash on damaged
 * binaries, so none reaches one unchecked. */
#include "device/opencl/cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/blake2b.h"
#include "base/hex.h"
#include "base/util.h"
#include "os/files.h"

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

static bool find_path(char path[PATH_MAX], const adit_cache_key *key, const char *suffix)
{
    char digits[NAME_DIGITS + 1], name[NAME_DIGITS + 16];
    adit_hex_encode(digits, key->bytes, NAME_DIGITS / 2);
    snprintf(name, sizeof name, "opencl/%s%s", digits, suffix);
    return adit_cache_path(path, PATH_MAX, name);
}

char *adit_cache_load(size_t *size, const adit_cache_key *key)
{
    char path[PATH_MAX];
    char *data = find_path(path, key, ".bin") ? malloc(MAX_ENTRY_SIZE) : NULL;
    if (data && adit_file_read(data, MAX_ENTRY_SIZE, size, path) && *size > SEAL_SIZE) {
        *size -= SEAL_SIZE;
        const adit_cache_key seal = extended(key, data, *size);
        if (memcmp(data + *size, seal.bytes, SEAL_SIZE) == 0) {
            data[*size] = '\0';
            adit_file_touch(path);
            char *fitted = realloc(data, *size + 1);
            return fitted ? fitted : data;
        }
    }
    free(data);
    return NULL;
}

/* Each new driver and each new adit leaves entries behind that nothing will ask for again. */
static void drop_if_idle(void *context, const char *path, const char *name)
{
    (void)context;
    if (strspn(name, "0123456789abcdef") == NAME_DIGITS && name[NAME_DIGITS] == '.' &&
        adit_file_age(path) > MAX_IDLE_SECONDS)
        remove(path);
}

void adit_cache_store(const adit_cache_key *key, const char *data, size_t size)
{
    char path[PATH_MAX];
    char *entry = size <= MAX_ENTRY_SIZE - SEAL_SIZE && find_path(path, key, ".bin")
                      ? malloc(size + SEAL_SIZE)
                      : NULL;
    if (!entry)
        return;
    const adit_cache_key seal = extended(key, data, size);
    memcpy(entry, data, size);
    memcpy(entry + size, seal.bytes, SEAL_SIZE);
    if (adit_file_replace(path, entry, size + SEAL_SIZE)) {
        *strrchr(path, '/') = '\0';
        adit_folder_list(path, drop_if_idle, NULL);
    }
    free(entry);
}

bool adit_cache_store_log(char path[PATH_MAX], const adit_cache_key *key, const char *text)
{
    return find_path(path, key, ".log") && adit_file_replace(path, text, strlen(text));
}
