/* Deals the settings out to the chosen devices, once those are known. */
#ifndef ADIT_CLI_SETTINGS_CARDS_H
#define ADIT_CLI_SETTINGS_CARDS_H

#include "cli/settings/card_values.h"
#include "cli/settings/values.h"
#include "device/controls/controls.h"
#include "device/discovery.h"

/* The settings as one card sees them: none varies. */
typedef struct adit_card {
    adit_value of[ADIT_OPTIONS];
    char texts[ADIT_OPTIONS]
              [ADIT_CARD_VALUE_SIZE]; /* of those that did; the other strings stay the rig's */
} adit_card;

/* One for each device, to be freed. A list must have an entry for each device of -d; an address
 * that matches none gets a warning. */
adit_card *adit_cards_deal(const adit_value *of, const adit_device_list *devices, adit_log *log,
                           adit_error *err);

/* What its clocks, power limit and fan are to be. */
adit_wishes adit_card_wishes(const adit_card *card);

/* Carries out --retune, for each card that has it. */
void adit_cards_forget_tuning(const adit_card *cards, const adit_device_list *devices);

#endif
