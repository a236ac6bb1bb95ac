/* Help with a name that adit does not know. */
#ifndef ADIT_CLI_SETTINGS_SUGGEST_H
#define ADIT_CLI_SETTINGS_SUGGEST_H

#include "cli/settings/options.h"

/* Finds the known name nearest to `word`: set `word`, offer each name, and read `best`. */
typedef struct adit_nearest {
    const char *word;
    const char *best; /* NULL while none is near enough to be what was meant */
    size_t distance;
} adit_nearest;

/* `meaning` is what to suggest for `name`: itself, or what it is an alias of. */
void adit_nearest_offer(adit_nearest *nearest, const char *name, const char *meaning);

/* The name of the command's option, or of the file's key, nearest to `word`; or NULL. */
const char *adit_suggest_flag(const char *word, adit_command command);
const char *adit_suggest_key(const char *word);

/* If other miners have an option of this name (without dashes), what adit has in its place, as text
 * for adit_with_coins(). */
const char *adit_explain_foreign(const char *name);

typedef struct adit_word {
    char text[48];
} adit_word;

/* As much of an unknown name as is safe to show. It stops where a value may have run into it. */
adit_word adit_word_shown(const char *word);

#endif
