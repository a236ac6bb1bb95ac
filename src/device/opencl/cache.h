/* Built programs, kept under $XDG_CACHE_HOME/adit/opencl or ~/.cache/adit/opencl. Any number of
 * threads and processes may share the folder. Whatever goes wrong with it is only a miss. */
#ifndef ADIT_DEVICE_OPENCL_CACHE_H
#define ADIT_DEVICE_OPENCL_CACHE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct adit_cache_key {
    uint8_t bytes[32];
} adit_cache_key;

/* Makes the key, which starts zeroed, depend on one more text. */
void adit_cache_key_add(adit_cache_key *key, const char *text);

/* What was stored under the key and a zero byte, to be released with free(); NULL if it is absent
 * or damaged. */
char *adit_cache_load(size_t *size, const adit_cache_key *key);

/* Also drops the entries that have not been used for 90 days. */
void adit_cache_store(const adit_cache_key *key, const char *data, size_t size);

/* Saves a text for the owner to read, and gives its path. */
bool adit_cache_store_log(char path[PATH_MAX], const adit_cache_key *key, const char *text);

#endif
