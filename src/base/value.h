/* What the owner said about one option. A coin's own flags reach it as an array of these, in the
 * order of its rows; where no owner is asked, as in a check, the array may be NULL. */
#ifndef ADIT_BASE_VALUE_H
#define ADIT_BASE_VALUE_H

#include <stdbool.h>
#include <stddef.h>

enum {
    ADIT_MAX_VALUE = 8192 /* bytes; an address may have 3,482 */
};

typedef struct adit_value {
    char *text;       /* NULL if the option was not given */
    double number;    /* also 0 or 1 for a switch, and a choice's place from 0 */
    const char *file; /* where it was given; NULL for the command line */
    unsigned line;
} adit_value;

static inline bool adit_value_is_on(const adit_value *value)
{
    return value->number != 0;
}

static inline adit_value adit_flag(const adit_value *flags, size_t i)
{
    return flags ? flags[i] : (adit_value){0};
}

#endif
