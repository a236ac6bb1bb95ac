/* The commands and their options. This one table drives the command line, --help, the keys of the
 * configuration file and the suggestions for a mistyped name. A published name is kept for ever. */
#ifndef ADIT_CLI_SETTINGS_OPTIONS_H
#define ADIT_CLI_SETTINGS_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum adit_command {
    ADIT_COMMAND_MINE,
    ADIT_COMMAND_DEMO,
    ADIT_COMMAND_DEVICES,
    ADIT_COMMAND_VERIFY,
    ADIT_COMMAND_BENCH,
    ADIT_COMMAND_CHECK,
    ADIT_COMMAND_RELAY,
    ADIT_COMMAND_SUBMIT,
    ADIT_COMMANDS
} adit_command;

typedef struct adit_command_info {
    const char *name;
    size_t operands;      /* how many words it takes that are not flags, at most */
    const char *usage[2]; /* the second may be NULL */
    const char *summary;
} adit_command_info;

/* In the order of --help. */
typedef enum adit_option_id {
    ADIT_OPT_ALGO,
    ADIT_OPT_CONFIG,
    ADIT_OPT_DRY_RUN,
    ADIT_OPT_DURATION,
    ADIT_OPT_LISTEN,
    ADIT_OPT_LOGIN,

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
    ADIT_OPT_NODE_COOKIE,
    ADIT_OPT_NO_RESTAMP,
    ADIT_OPT_RESTAMP,
    ADIT_OPT_POOL_TIMEOUT,
    ADIT_OPT_POOL_RETURN,

    ADIT_OPT_HEIGHT,
    ADIT_OPT_MSG,
    ADIT_OPT_NONCE,
    ADIT_OPT_TARGET,
    ADIT_OPT_WINDOW,
    ADIT_OPT_HYBRID,
    ADIT_OPT_SWEEP,
    ADIT_OPT_VARIANTS,
    ADIT_OPT_SIZE,
    ADIT_OPT_ONLY,
    ADIT_OPT_MEMORY_LIMIT,
    ADIT_OPT_GROUPS,
    ADIT_OPT_RUNS,
    ADIT_OPT_ARTIFACTS,
    ADIT_OPT_CUSPARSELT,

    ADIT_OPT_DEVICES,
    ADIT_OPT_THREADS,
    ADIT_OPT_KERNEL,
    ADIT_OPT_TABLE_LIMIT,
    ADIT_OPT_NO_PREBUILD,
    ADIT_OPT_BALANCE,
    ADIT_OPT_INTENSITY,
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
    ADIT_OPT_LOG_FILE,
    ADIT_OPT_STATS_INTERVAL,
    ADIT_OPT_NO_COLOR,
    ADIT_OPT_VERBOSE,
    ADIT_OPT_JSON,
    ADIT_OPT_HELP,
    ADIT_OPT_VERSION,
    ADIT_OPTIONS
} adit_option_id;

typedef enum adit_option_type {
    ADIT_TYPE_SWITCH,
    ADIT_TYPE_TEXT,
    ADIT_TYPE_PATH,
    ADIT_TYPE_LIST,   /* with commas; in a file also an array or one number */
    ADIT_TYPE_CHOICE, /* one of the words in `value`, between bars */
    ADIT_TYPE_WHOLE,
    ADIT_TYPE_NUMBER,
} adit_option_type;

typedef struct adit_option {
    const char *name;  /* after "--", and the key in a file */
    const char *alias; /* another miner's name for it, on the command line; may be NULL */
    const char *value; /* what --help calls the value; NULL for a switch */
    const char *help;
    double min, max;
    adit_option_type type;
    unsigned commands; /* a bit for each adit_command */
    char letter;       /* after "-"; may be 0 */
    bool secret;       /* never shown, and taken exactly as given */
    bool may_be_off;   /* a number that also takes the word "off", which reads as 0 */
    bool flag_only;    /* one of mine's options that is no key in a file */
} adit_option;

const adit_command_info *adit_command_at(adit_command command);
const adit_option *adit_option_at(adit_option_id id);

/* ADIT_OPTIONS if there is none. `name` may be an alias, and needs no terminator. */
adit_option_id adit_option_named(const char *name, size_t length);
adit_option_id adit_option_lettered(char letter);

bool adit_option_serves(adit_option_id id, adit_command command);

/* Whether it is a key of the configuration file. */
bool adit_option_is_key(adit_option_id id);

/* Whether each pool has its own. */
bool adit_option_is_per_pool(adit_option_id id);

#endif
