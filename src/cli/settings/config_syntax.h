/* JSON written by hand: where its keys are, and its mistakes in a rig owner's words. */
#ifndef ADIT_CLI_SETTINGS_CONFIG_SYNTAX_H
#define ADIT_CLI_SETTINGS_CONFIG_SYNTAX_H

#include <jansson.h>

#include "base/error.h"

enum {
    ADIT_CONFIG_MAX_DEPTH = 8
};

/* The file's one object. A failure names `file` and the line, and quotes nothing from `text`. */
json_t *adit_config_load(const char *text, const char *file, adit_error *err);

/* jansson keeps the order of keys but not their places, so a walk over its tree is matched by a
 * cursor in the text. Start it at line 1. */
typedef struct adit_config_cursor {
    const char *at;
    unsigned line;
} adit_config_cursor;

/* Moves past the next of these characters outside a string and returns it, or 0 at the end. */
char adit_config_advance(adit_config_cursor *cursor, const char *marks);

#endif
