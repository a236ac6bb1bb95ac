#include "report/json.h"

#include <stdio.h>

bool adit_print_json(json_t *object, adit_error *err)
{
    if (!object)
        return adit_fail(err, ADIT_E_MEMORY, "the host has no memory to spare for the report");
    json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(object);
    return true;
}
