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
