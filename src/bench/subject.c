#include "bench/subject.h"

#include <stdarg.h>
#include <stdio.h>

#include "report/json.h"

void adit_trial_say(const adit_trial *trial, const char *format, ...)
{
    if (trial->settings->json)
        return;
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

void adit_json_set_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, adit_json_figure(value));
}
