/* The things that can be set differently in an algorithm's search, and a choice among them. */
#ifndef ADIT_SEARCH_KNOBS_H
#define ADIT_SEARCH_KNOBS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    ADIT_MAX_KNOBS = 16
};

/* A list of knobs ends with one that has no name. */
typedef struct adit_knob {
    const char *name;
    const char *values; /* at most 32, between bars: "on|off" */
    bool ordered;       /* the rate rises to one peak, so only neighbours need be tried */

    /* If `when` is not 0, the knob matters only while knob `parent` has a value in that set. */
    uint8_t parent;
    uint32_t when;
} adit_knob;

/* The place of each knob's value in its list. A set of values has the bit for each place. */
typedef struct adit_choice {
    uint8_t of[ADIT_MAX_KNOBS];
} adit_choice;

#define ADIT_VALUE_SET(place) (UINT32_C(1) << (place))

uint32_t adit_knob_all_values(const adit_knob *knob);

/* For a knob whose values are whole numbers. */
uint32_t adit_knob_number(const adit_knob *knob, unsigned place);

/* Reads "knob=value,knob=value" into `choice`, and sets a bit of `named` for each knob. Fails with
 * ADIT_E_INPUT, in words that can follow a flag's name. */
bool adit_choice_parse(adit_choice *choice, uint32_t *named, const adit_knob *knobs,
                       const char *text, adit_error *err);

typedef struct adit_choice_text {
    char text[256];
} adit_choice_text;

/* The same form, for the knobs with a bit in `shown`. */
adit_choice_text adit_choice_write(const adit_choice *choice, uint32_t shown,
                                   const adit_knob *knobs);

#endif
