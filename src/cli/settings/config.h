/* The configuration file: one JSON object whose keys are the long names of mine's flags, and
 * "pools", a list of objects with the keys of one pool. Keys are only ever added. */
#ifndef ADIT_CLI_SETTINGS_CONFIG_H
#define ADIT_CLI_SETTINGS_CONFIG_H

#include "cli/settings/values.h"

enum {
    ADIT_CONFIG_MAX_SIZE = 256 << 10
};

/* Both fill `values`, which starts all zero and must be released whatever the result. The values
 * point to `path`, and paths among them are made relative to its folder. */
bool adit_config_read(adit_values *values, const char *path, adit_error *err);
bool adit_config_parse(adit_values *values, const char *text, const char *path, adit_error *err);

#endif
