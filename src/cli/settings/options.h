/* The commands and their options. One table, to which each coin adds its rows, drives the command
 * line, --help, the keys of the configuration file and the suggestions for a mistyped name.
 * A published name is kept for ever. */
#ifndef ADIT_CLI_SETTINGS_OPTIONS_H
#define ADIT_CLI_SETTINGS_OPTIONS_H

#include "coins/list.h"

/* In the order of --help. */
typedef enum adit_option_id {
    ADIT_OPT_ALGO,
    ADIT_OPT_CONFIG,
    ADIT_OPT_AS,
    ADIT_OPT_DRY_RUN,
    ADIT_OPT_DURATION,
    ADIT_OPT_PROXY,

    ADIT_OPT_URL,
    ADIT_OPT_USER,
    ADIT_OPT_PASS,
    ADIT_OPT_WORKER,
    ADIT_OPT_COIN,
    ADIT_OPT_TLS_FINGERPRINT,
    ADIT_OPT_TLS_CA,
    ADIT_OPT_DIFFICULTY_MODE,
    ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE,
    ADIT_OPT_ALLOW_REDIRECT,
    ADIT_OPT_NO_ADDRESS_CHECK,
    ADIT_OPT_TESTNET,
    ADIT_OPT_POOL_TIMEOUT,
    ADIT_OPT_POOL_RETURN,

    ADIT_OPT_HEIGHT,
    ADIT_OPT_WINDOW,
    ADIT_OPT_REPORT,
    ADIT_OPT_HYBRID,
    ADIT_OPT_SIZE,
    ADIT_OPT_ONLY,
    ADIT_OPT_MEMORY_LIMIT,
    ADIT_OPT_GROUPS,
    ADIT_OPT_RUNS,
    ADIT_OPT_ARTIFACTS,
    ADIT_OPT_CUSPARSELT,

    ADIT_OPT_DEVICES,
    ADIT_OPT_THREADS,
    ADIT_OPT_CARD_COINS,
    ADIT_OPT_KERNEL,
    ADIT_OPT_TUNE,
    ADIT_OPT_RETUNE,
    ADIT_OPT_BALANCE,
    ADIT_OPT_INTENSITY,
    ADIT_OPT_CORE_LOCK,
    ADIT_OPT_MEM_LOCK,
    ADIT_OPT_CORE_OFFSET,
    ADIT_OPT_MEM_OFFSET,
    ADIT_OPT_BUILD_MEM_OFFSET,
    ADIT_OPT_POWER_LIMIT,
    ADIT_OPT_FAN,
    ADIT_OPT_TEMP_LIMIT,
    ADIT_OPT_TEMP_RESUME,
    ADIT_OPT_JUNCTION_TEMP_LIMIT,
    ADIT_OPT_JUNCTION_TEMP_RESUME,
    ADIT_OPT_MEM_TEMP_LIMIT,
    ADIT_OPT_MEM_TEMP_RESUME,
    ADIT_OPT_WATCHDOG,
    ADIT_OPT_WATCHDOG_TIMEOUT,

    ADIT_OPT_API,
    ADIT_OPT_API_TOKEN,
    ADIT_OPT_API_TOKEN_FILE,
    ADIT_OPT_API_CONTROL,
    ADIT_OPT_LOG_FILE,
    ADIT_OPT_STATE,
    ADIT_OPT_STATS_INTERVAL,
    ADIT_OPT_POWER_PRICE,
    ADIT_OPT_COIN_PRICE,
    ADIT_OPT_NETWORK_NODE,
    ADIT_OPT_NO_COLOR,
    ADIT_OPT_VERBOSE,
    ADIT_OPT_JSON,
    ADIT_OPT_HELP,
    ADIT_OPT_VERSION,

    ADIT_SHARED_OPTIONS, /* the coins' own follow, in the order of the list */
    ADIT_OPTIONS = ADIT_SHARED_OPTIONS + ADIT_MAX_COIN_OPTIONS
} adit_option_id;

/* NULL past the last. */
const adit_command_info *adit_command_at(adit_command command);

/* The coin whose own command this is, or NULL. */
const adit_coin *adit_command_owner(adit_command command);

/* An id that no coin uses has a row of zeros. */
const adit_option *adit_option_at(adit_option_id id);

/* The coin whose own option this is, or NULL. */
const adit_coin *adit_option_owner(adit_option_id id);

/* A coin's own flags, within ADIT_OPTIONS values. */
const adit_value *adit_flags_of(const adit_coin *coin, const adit_value *of);

/* A shared option's own id, or that of the one which a coin's is listed after. */
adit_option_id adit_option_anchor(adit_option_id id);

/* The next in the order of --help, which begins at 0; ADIT_OPTIONS after the last. */
adit_option_id adit_option_following(adit_option_id id);

/* ADIT_OPTIONS if there is none. `name` may be an alias, and needs no terminator. */
adit_option_id adit_option_named(const char *name, size_t length);
adit_option_id adit_option_lettered(char letter);

bool adit_option_serves(adit_option_id id, adit_command command);

/* Whether it is a key of the configuration file. */
bool adit_option_is_key(adit_option_id id);

/* Whether each pool has its own. */
bool adit_option_is_per_pool(adit_option_id id);

/* Whether each card has its own: see card_values.h. */
bool adit_option_is_per_card(adit_option_id id);

#endif
