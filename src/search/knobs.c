#include "search/knobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Points into the knob's list; NULL past the last value. */
static const char *value_at(const adit_knob *knob, unsigned place)
{
    const char *value = knob->values;
    for (; value && place > 0; place--)
        if ((value = strchr(value, '|')))
            value++;
    return value;
}

uint32_t adit_knob_all_values(const adit_knob *knob)
{
    uint32_t all = 0;
    for (unsigned place = 0; value_at(knob, place); place++)
        all |= ADIT_VALUE_SET(place);
    return all;
}

uint32_t adit_knob_number(const adit_knob *knob, unsigned place)
{
    return (uint32_t)strtoul(value_at(knob, place), NULL, 10);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strcspn(word, "|") == length && strncmp(text, word, length) == 0;
}

static bool fail_name(const adit_knob *knobs, adit_error *err)
{
    adit_error_set(err, ADIT_E_INPUT, "takes KNOB=VALUE, with commas between; the knobs are");
    for (const adit_knob *knob = knobs; knob->name; knob++)
        adit_error_set(err, ADIT_E_INPUT, "%s%s %s", err->message, knob == knobs ? "" : ",",
                       knob->name);
    return false;
}

static bool parse_one(adit_choice *choice, uint32_t *named, const adit_knob *knobs,
                      const char *text, adit_error *err)
{
    const size_t name_length = strcspn(text, "=,");
    size_t k = 0;
    while (knobs[k].name && !is_word(text, name_length, knobs[k].name))
        k++;
    if (!knobs[k].name || text[name_length] != '=')
        return fail_name(knobs, err);

    const char *given = text + name_length + 1, *value;
    for (unsigned place = 0; (value = value_at(&knobs[k], place)); place++) {
        if (is_word(given, strcspn(given, ","), value)) {
            choice->of[k] = (uint8_t)place;
            *named |= UINT32_C(1) << k;
            return true;
        }
    }
    return adit_fail(err, ADIT_E_INPUT, "takes %s=%s", knobs[k].name, knobs[k].values);
}

bool adit_choice_parse(adit_choice *choice, uint32_t *named, const adit_knob *knobs,
                       const char *text, adit_error *err)
{
    *named = 0;
    while (parse_one(choice, named, knobs, text, err)) {
        text = strchr(text, ',');
        if (!text)
            return true;
        text++;
    }
    return false;
}

adit_choice_text adit_choice_write(const adit_choice *choice, uint32_t shown,
                                   const adit_knob *knobs)
{
    adit_choice_text out = {""};
    for (size_t k = 0; knobs[k].name; k++) {
        const char *value = value_at(&knobs[k], choice->of[k]);
        const size_t used = strlen(out.text);
        if (shown >> k & 1)
            snprintf(out.text + used, sizeof out.text - used, "%s%s=%.*s", used ? "," : "",
                     knobs[k].name, (int)strcspn(value, "|"), value);
    }
    return out;
}
