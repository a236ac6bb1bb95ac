/* A row of the option table, which cli/settings/options.c begins and each coin continues. */
#ifndef ADIT_COINS_OPTION_H
#define ADIT_COINS_OPTION_H

#include <stdbool.h>

/* The commands that every coin shares. The coins' own follow them. */
typedef enum adit_command {
    ADIT_COMMAND_MINE,
    ADIT_COMMAND_DEMO,
    ADIT_COMMAND_DEVICES,
    ADIT_COMMAND_VERIFY,
    ADIT_COMMAND_BENCH,
    ADIT_COMMAND_CHECK,
    ADIT_COMMAND_SETUP,
    ADIT_SHARED_COMMANDS
} adit_command;

/* For adit_option.commands. */
enum {
    ADIT_MINE = 1 << ADIT_COMMAND_MINE,
    ADIT_DEMO = 1 << ADIT_COMMAND_DEMO,
    ADIT_DEVICES = 1 << ADIT_COMMAND_DEVICES,
    ADIT_VERIFY = 1 << ADIT_COMMAND_VERIFY,
    ADIT_BENCH = 1 << ADIT_COMMAND_BENCH,
    ADIT_CHECK = 1 << ADIT_COMMAND_CHECK,
    ADIT_RUN = ADIT_MINE | ADIT_DEMO,
    ADIT_EVERY_COMMAND = (1 << ADIT_SHARED_COMMANDS) - 1
};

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
    const char *help;  /* goes through adit_with_coins() */
    double min, max;
    adit_option_type type;
    unsigned commands;   /* the shared ones that take it; a coin's command names its flags itself */
    char letter;         /* after "-"; may be 0 */
    bool secret;         /* never shown, and taken exactly as given */
    bool may_be_off;     /* a number that also takes the word "off", which reads as 0 */
    bool may_be_percent; /* a number that may have a % after it */
    bool has_commas;     /* in one card's value, so a list of those has slashes */
    bool flag_only;      /* one of mine's options that is no key in a file */

    /* In a coin's rows only. */
    bool own_scheme;   /* a pool's option that suits only a URL with the coin's scheme */
    const char *after; /* the shared option that it follows in --help; after a pool's, it is one */
    const char *twin;  /* a pool's option that is the same setting under another name, or NULL */
} adit_option;

#define ADIT_TAKES(kind, what) .type = ADIT_TYPE_##kind, .value = (what)
#define ADIT_WHOLE(what, low, high) ADIT_TAKES(WHOLE, what), .min = (low), .max = (high)
#define ADIT_SECONDS(low, high) ADIT_TAKES(NUMBER, "SECONDS"), .min = (low), .max = (high)

#endif
