/* The text of a setting that each card has for itself. It is one value for all ("150"), a list in
 * the order of -d ("150,-,120"), or values by PCI address ("0a:00.0=150,others=120"). Where a
 * value has commas of its own, slashes part the entries. */
#ifndef ADIT_CLI_SETTINGS_CARD_VALUES_H
#define ADIT_CLI_SETTINGS_CARD_VALUES_H

#include "cli/settings/options.h"
#include "device/device.h"

enum {
    ADIT_CARD_VALUE_SIZE = 200
};

typedef struct adit_card_entry {
    bool keyed;
    adit_pci pci;                    /* of a keyed one; not known for "others" */
    char text[ADIT_CARD_VALUE_SIZE]; /* "-" leaves the card alone */
} adit_card_entry;

/* "," or "/". */
const char *adit_card_separator(adit_option_id id);

/* Whether the value is more than one plain value for every card. */
bool adit_value_varies(const adit_value *value, adit_option_id id);

/* Reads the entry at `*rest`, and moves that to the next one, or to NULL. False if it is no entry.
 */
bool adit_card_entry_read(adit_card_entry *entry, const char **rest, adit_option_id id);

/* Of a checked value: the length of its list, or 0 if it is none. */
size_t adit_card_values_count(const adit_value *value, adit_option_id id);

/* Of a checked value: what it says to the card at that place in -d. False if nothing. */
bool adit_card_values_pick(adit_card_entry *picked, const adit_value *value, adit_option_id id,
                           size_t place, adit_pci pci);

/* Whether the option sets a clock, a power limit or a fan. */
bool adit_card_is_control(adit_option_id id);

#endif
