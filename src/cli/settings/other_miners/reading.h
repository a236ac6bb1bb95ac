/* A command line, read as one other miner would read it, and then written as adit's. */
#ifndef ADIT_CLI_SETTINGS_OTHER_MINERS_READING_H
#define ADIT_CLI_SETTINGS_OTHER_MINERS_READING_H

#include "cli/settings/options.h"
#include "cli/settings/other_miners/miners.h"
#include "engine/snapshot.h"

enum {
    ADIT_FOREIGN_WORDS = 512,     /* in a line, at most */
    ADIT_FOREIGN_BYTES = 1 << 15, /* likewise */
    ADIT_FOREIGN_NOTES = 32,
};

/* One flag of the line, with its value. */
typedef struct adit_foreign_flag {
    const char *name;  /* without dashes */
    const char *shown; /* with them */
    const char *value; /* may be NULL; the words of a list are joined with commas */
    int first, last;   /* its words */
} adit_foreign_flag;

/* A login, say, and the pool that it was given after or numbered for: from 1, or 0 for none. */
typedef struct adit_pool_part {
    const char *text;
    size_t pool;
    bool numbered;
} adit_pool_part;

typedef struct adit_foreign_coin {
    const adit_coin *coin;
    bool has_algo;
    size_t count[ADIT_POOL_PARTS];
    adit_pool_part parts[ADIT_POOL_PARTS][ADIT_MAX_ENDPOINTS]; /* numbered pools may leave gaps */
    const char *own[ADIT_MAX_ENDPOINTS][ADIT_OPTIONS];         /* adit's flags, after a pool */
} adit_foreign_coin;

/* One flag of adit's. */
typedef struct adit_setting {
    adit_option_id id;
    const char *value;
} adit_setting;

/* Starts all zero but for its first two members. Its strings are static or its own. */
typedef struct adit_reading {
    const adit_other_miner *miner;
    bool named; /* by --as */

    /* How well the miner fits. */
    int unknown_at;     /* the first word that it has no rule for; 0 if there is none */
    bool strange_names; /* the line has a name for a coin that only other miners use */

    adit_command command;
    size_t current; /* the coin that a pool's flag is for */
    adit_foreign_coin coins[ADIT_MAX_COINS];
    const char *values[ADIT_OPTIONS], *presets[ADIT_OPTIONS];
    bool off[ADIT_OPTIONS];
    const char *api_host, *sensor;
    bool secret[ADIT_FOREIGN_WORDS]; /* the words to wipe */
    size_t note_count;
    const char *notes[ADIT_FOREIGN_NOTES];

    /* The result. */
    size_t setting_count;
    adit_setting settings[2 * ADIT_FOREIGN_WORDS];

    bool full; /* some string is "" for lack of room */
    size_t used;
    char strings[8 * ADIT_FOREIGN_BYTES];
} adit_reading;

/* A string that lasts as long as the reading. */
char *adit_reading_keep(adit_reading *reading, const char *format, ...) ADIT_PRINTF(2, 3);

/* Reads the flags from `words[first]` on. It goes on past a value that it refuses, so that
 * `unknown_at` is right, and fails with the first. */
bool adit_reading_read(adit_reading *reading, int first, int count, const char *const *words,
                       adit_error *err);

/* One step of that. */
bool adit_reading_apply(adit_reading *reading, const adit_rule *rule, const adit_foreign_flag *flag,
                        adit_error *err);

/* Fills in `settings`, in an order that does not depend on the miner. */
bool adit_reading_conclude(adit_reading *reading, adit_error *err);

/* Whether `word` is one of `words`, which have spaces between them. */
bool adit_word_among(const char *word, const char *words, bool any_case);

/* By any miner's name for it; NULL if there is none. */
const adit_coin *adit_foreign_coin_named(const char *name);

/* Whether a URL has a user, a path or a query, any of which may be a secret. */
bool adit_url_may_hide_secret(const char *url);

#endif
