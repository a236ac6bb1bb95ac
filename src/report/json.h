#ifndef ADIT_REPORT_JSON_H
#define ADIT_REPORT_JSON_H

#include <jansson.h>

#include "base/error.h"

/* Prints a command's result on standard output and releases it. NULL stands for a lack of memory.
 */
bool adit_print_json(json_t *object, adit_error *err);

#endif
