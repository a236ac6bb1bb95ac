/* What the JSON of the API and of the commands has in common. */
#ifndef ADIT_REPORT_JSON_H
#define ADIT_REPORT_JSON_H

#include <jansson.h>

#include "base/error.h"

/* A number, or null unless it is finite. */
json_t *adit_json_figure(double value);

/* The names of adit_throttle bits, as an array. */
json_t *adit_json_throttles(unsigned throttle);

/* Prints a command's result on standard output and releases it. NULL stands for a lack of memory.
 */
bool adit_print_json(json_t *object, adit_error *err);

#endif
