/* The list of pools and nodes: which setting of the flags and the file applies to which. */
#ifndef ADIT_CLI_SETTINGS_POOLS_H
#define ADIT_CLI_SETTINGS_POOLS_H

#include "cli/settings/values.h"

typedef struct adit_pool {
    const adit_coin *coin;
    adit_value of[ADIT_OPTIONS]; /* the strings stay the flags' and the file's */
    char *login;
    adit_endpoint endpoint;
} adit_pool;

/* Starts all zero. In order of priority. */
typedef struct adit_pools {
    size_t count;
    adit_pool at[ADIT_MAX_ENDPOINTS];
} adit_pools;

/* `flags` and `file` must outlive the list, which must be released whatever the result. */
bool adit_pools_resolve(adit_pools *pools, const adit_values *flags, const adit_values *file,
                        const adit_coin *const *coins, size_t coin_count, adit_error *err);
void adit_pools_release(adit_pools *pools);

/* Checks each without connecting, with the pool's place in front of a failure. */
bool adit_pools_check(const adit_pools *pools, adit_error *err);

#endif
