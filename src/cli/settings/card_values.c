#include "cli/settings/card_values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/discovery.h"

bool adit_card_is_control(adit_option_id id)
{
    return id >= ADIT_OPT_CORE_LOCK && id <= ADIT_OPT_FAN;
}

const char *adit_card_separator(adit_option_id id)
{
    return adit_option_at(id)->has_commas ? "/" : ",";
}

/* The length of the "ADDRESS=" or "others=" that `text` begins with, or 0. */
static size_t read_key(adit_pci *pci, const char *text)
{
    const size_t length = strcspn(text, "=");
    char key[40];
    snprintf(key, sizeof key, "%.*s", (int)length, text);
    adit_trim(key);
    *pci = (adit_pci){.known = false};
    const bool found = text[length] && (strcmp(key, "others") == 0 || adit_pci_parse(pci, key));
    pci->known &= found;
    return found ? length + 1 : 0;
}

bool adit_value_varies(const adit_value *value, adit_option_id id)
{
    return adit_option_is_per_card(id) && value->text &&
           (strstr(value->text, adit_card_separator(id)) || strcmp(value->text, "-") == 0 ||
            read_key(&(adit_pci){0}, value->text));
}

bool adit_card_entry_read(adit_card_entry *entry, const char **rest, adit_option_id id)
{
    const size_t length = strcspn(*rest, adit_card_separator(id));
    char whole[sizeof entry->text];
    snprintf(whole, sizeof whole, "%.*s", (int)length, *rest);
    *rest = (*rest)[length] ? *rest + length + 1 : NULL;

    const size_t key_length = read_key(&entry->pci, whole);
    entry->keyed = key_length > 0;
    snprintf(entry->text, sizeof entry->text, "%s", whole + key_length);
    adit_trim(entry->text);
    return length < sizeof whole && *entry->text && !read_key(&(adit_pci){0}, entry->text);
}

static bool leaves_alone(const adit_card_entry *entry)
{
    return strcmp(entry->text, "-") == 0;
}

static bool check_entry(const adit_card_entry *entry, const adit_value *value, adit_option_id id,
                        adit_error *err)
{
    adit_value one = {.file = value->file, .line = value->line};
    const bool ok = leaves_alone(entry) || adit_value_set(&one, id, entry->text, err);
    free(one.text);
    return ok;
}

static bool same_key(const adit_card_entry *a, const adit_card_entry *b)
{
    return a->keyed && (adit_pci_same(a->pci, b->pci) || (!a->pci.known && !b->pci.known));
}

bool adit_card_values_check(const adit_value *value, adit_option_id id, adit_error *err)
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

size_t adit_card_values_count(const adit_value *value, adit_option_id id)
{
    size_t count = 1;
    for (const char *c = value->text; *c; c++)
        count += *c == *adit_card_separator(id);
    return count == 1 || read_key(&(adit_pci){0}, value->text) ? 0 : count;
}

bool adit_card_values_pick(adit_card_entry *picked, const adit_value *value, adit_option_id id,
                           size_t place, adit_pci pci)
{
    *picked = (adit_card_entry){.text = "-"};
    adit_card_entry entry;
    size_t i = 0;
    for (const char *rest = value->text; rest && adit_card_entry_read(&entry, &rest, id); i++) {
        const bool named = entry.keyed ? adit_pci_same(entry.pci, pci) : i == place;
        if (named || (entry.keyed && !entry.pci.known))
            *picked = entry;
        if (named)
            break;
    }
    return !leaves_alone(picked);
}
