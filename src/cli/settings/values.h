/* What one origin, the command line or a configuration file, says about each option. */
#ifndef ADIT_CLI_SETTINGS_VALUES_H
#define ADIT_CLI_SETTINGS_VALUES_H

#include "cli/settings/options.h"

/* Starts all zero. */
typedef struct adit_values {
    adit_value of[ADIT_OPTIONS]; /* a pool's option here was given for no pool in particular */
    size_t pool_count;
    adit_value pools[ADIT_MAX_ENDPOINTS][ADIT_OPTIONS];
} adit_values;

void adit_values_release(adit_values *values);

/* Checks `text` against the option's type and range, and keeps a copy without the spaces round it.
 * `value->file` and `value->line` are set already. */
bool adit_value_set(adit_value *value, adit_option_id id, const char *text, adit_error *err);

/* Fails with "--name " or "FILE, line 3: "name" " in front of the message. Messages leave the value
 * out: after a slip of the hand, any value may be a password. */
void adit_value_error(adit_error *err, const adit_value *value, adit_option_id id,
                      const char *format, ...) ADIT_PRINTF(4, 5);
#define adit_value_fail(...) (adit_value_error(__VA_ARGS__), adit_failed())

/* Fails by saying what the option takes. */
bool adit_value_refuse(const adit_value *value, adit_option_id id, adit_error *err);

#endif
