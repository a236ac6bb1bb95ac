#include "cli/settings/values.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "cli/settings/card_values.h"
#include "coins/endpoint.h"
#include "device/discovery.h"
#include "os/textfile.h"

void adit_values_release(adit_values *values)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        free(values->of[id].text);
        for (size_t pool = 0; pool < values->pool_count; pool++)
            free(values->pools[pool][id].text);
    }
    memset(values, 0, sizeof *values);
}

void adit_value_error(adit_error *err, const adit_value *value, adit_option_id id,
                      const char *format, ...)
{
    char problem[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof problem, format, args);
    va_end(args);

    const char *name = adit_option_at(id)->name;
    if (value->file)
        adit_error_set(err, ADIT_E_INPUT, "%s, line %u: \"%s\" %s", value->file, value->line, name,
                       problem);
    else
        adit_error_set(err, ADIT_E_INPUT, "--%s %s", name, problem);
}

bool adit_value_refuse(const adit_value *value, adit_option_id id, adit_error *err)
{
    const adit_option *option = adit_option_at(id);
    switch (option->type) {
    case ADIT_TYPE_SWITCH:
        return adit_value_fail(err, value, id, "takes true or false");
    case ADIT_TYPE_CHOICE:
        return adit_value_fail(err, value, id, "takes one of %s", option->value);
    case ADIT_TYPE_WHOLE:
        return adit_value_fail(err, value, id,
                               "takes one whole number from %.0f to %.0f, in digits alone%s",
                               option->min, option->max, option->may_be_off ? ", or off" : "");
    case ADIT_TYPE_NUMBER:
        return adit_value_fail(err, value, id,
                               "takes a number of seconds from %g to %.0f, such as 90 or 2.5",
                               option->min, option->max);
    case ADIT_TYPE_LIST:
        return adit_value_fail(err, value, id, "takes a list with commas, such as \"0,2\"");
    default:
        return adit_value_fail(err, value, id, "takes text, in double quotes");
    }
}

/* Finds `text` among words with bars between them. */
static bool read_choice(double *place, const char *choices, const char *text)
{
    for (unsigned i = 0; *choices; i++) {
        *place = i;
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(text, choices, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

static bool read_number(double *number, const adit_option *option, const char *text)
{
    const char *allowed = option->type == ADIT_TYPE_WHOLE ? "0123456789" : "0123456789.";
    char *end = NULL;
    *number = strtod(text, &end);
    if (option->may_be_off && strcasecmp(text, "off") == 0)
        return true;
    const char *digits = text + (option->min < 0 && (*text == '-' || *text == '+'));
    const bool ends = !*end || (option->may_be_percent && strcmp(end, "%") == 0);
    return ends && end > digits && digits + strspn(digits, allowed) == end &&
           *number >= option->min && *number <= option->max;
}

static bool read_value(double *number, const adit_option *option, const char *text)
{
    switch (option->type) {
    case ADIT_TYPE_SWITCH:
        return read_choice(number, "false|true", text);
    case ADIT_TYPE_CHOICE:
        return read_choice(number, option->value, text);
    case ADIT_TYPE_WHOLE:
    case ADIT_TYPE_NUMBER:
        return read_number(number, option, text);
    default:
        return true;
    }
}

static bool has_control(const char *text)
{
    for (; *text; text++)
        if ((unsigned char)*text < 0x20 || *text == 0x7f)
            return true;
    return false;
}

static bool take_text(adit_value *value, adit_option_id id, const char *text, adit_error *err)
{
    const adit_option *option = adit_option_at(id);
    const size_t length = strlen(text);
    if (length > ADIT_MAX_VALUE)
        return adit_value_fail(err, value, id, "is longer than the limit of %d bytes",
                               ADIT_MAX_VALUE);
    free(value->text);
    value->text = adit_alloc(length + 1, err);
    if (!value->text)
        return false;
    memcpy(value->text, text, length);
    if (!option->secret)
        adit_trim(value->text);

    if (!*value->text && id != ADIT_OPT_PASS)
        return adit_value_fail(err, value, id, "is empty; give it a value or leave it out");
    if (!adit_check_no_secret(value->text, err))
        return adit_value_fail(err, value, id, "%s", err->message);
    if (has_control(value->text))
        return adit_value_fail(err, value, id,
                               "holds a line break or another control character; remove it");
    value->number = 0;
    return true;
}

static bool read_one(adit_value *value, adit_option_id id, adit_error *err)
{
    return read_value(&value->number, adit_option_at(id), value->text) ||
           adit_value_refuse(value, id, err);
}

static bool check_entry(const adit_card_entry *entry, const adit_value *value, adit_option_id id,
                        adit_error *err)
{
    adit_value one = {.file = value->file, .line = value->line};
    const bool ok = strcmp(entry->text, "-") == 0 ||
                    (take_text(&one, id, entry->text, err) && read_one(&one, id, err));
    free(one.text);
    return ok;
}

static bool same_key(const adit_card_entry *a, const adit_card_entry *b)
{
    return a->keyed && (adit_pci_same(a->pci, b->pci) || (!a->pci.known && !b->pci.known));
}

/* The form of a value that varies, and each entry as the option's one value. */
static bool check_card_values(const adit_value *value, adit_option_id id, adit_error *err)
{
    adit_card_entry entries[ADIT_MAX_DEVICES];
    size_t count = 0;
    for (const char *rest = value->text; rest; count++) {
        if (count == ADIT_MAX_DEVICES)
            return adit_value_fail(err, value, id, "has more than the limit of %d entries",
                                   ADIT_MAX_DEVICES);
        adit_card_entry *entry = &entries[count];
        if (!adit_card_entry_read(entry, &rest, id) || entry->keyed != entries[0].keyed)
            return adit_value_fail(err, value, id,
                                   "cannot be read at entry %zu; give one value, a list such as "
                                   "A,-,B with - for a card to leave alone, or PCI addresses as in "
                                   "0a:00.0=A,others=B",
                                   count + 1);
        if (!check_entry(entry, value, id, err))
            return adit_fail(err, err->code, "%s (entry %zu)", err->message, count + 1);
        for (size_t i = 0; i < count; i++)
            if (same_key(&entries[i], entry))
                return adit_value_fail(err, value, id, "names one card in entries %zu and %zu",
                                       i + 1, count + 1);
    }
    return true;
}

bool adit_value_set(adit_value *value, adit_option_id id, const char *text, adit_error *err)
{
    if (!take_text(value, id, text, err))
        return false;
    return adit_value_varies(value, id) ? check_card_values(value, id, err)
                                        : read_one(value, id, err);
}
