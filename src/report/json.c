#include "report/json.h"

#include <math.h>
#include <stdio.h>

#include "device/sensors/sensors.h"

json_t *adit_json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *adit_json_throttles(unsigned throttle)
{
    json_t *names = json_array();
    for (unsigned bit = 1; bit <= ADIT_THROTTLE_HARDWARE; bit <<= 1)
        if (throttle & bit)
            json_array_append_new(names, json_string(adit_throttle_name(bit)));
    return names;
}

bool adit_print_json(json_t *object, adit_error *err)
{
    if (!object)
        return adit_fail(err, ADIT_E_MEMORY, "the host has no memory to spare for the report");
    json_dumpf(object, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    putchar('\n');
    json_decref(object);
    return true;
}
