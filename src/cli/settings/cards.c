#include "cli/settings/cards.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "search/tuning_files.h"

/* A list that is too long may have lost its card, which may come back. */
static bool check_length(const adit_value *value, adit_option_id id,
                         const adit_device_list *devices, adit_error *err)
{
    const size_t count = adit_card_values_count(value, id);
    if (count == 0 || count == devices->place_count)
        return true;
    adit_value_error(err, value, id,
                     "has %zu entries for %zu device%s; give one for each, in the order of -d, "
                     "with - for a card to leave alone, or go by PCI address: 0a:00.0=VALUE",
                     count, devices->place_count, devices->place_count == 1 ? "" : "s");
    if (count > devices->place_count && !devices->places_fixed)
        err->code = ADIT_E_UNAVAILABLE;
    return false;
}

static void warn_of_strangers(const adit_value *value, adit_option_id id,
                              const adit_device_list *devices, adit_log *log)
{
    adit_card_entry entry;
    for (const char *rest = value->text; rest && adit_card_entry_read(&entry, &rest, id);) {
        bool found = !entry.pci.known;
        for (size_t i = 0; i < devices->count; i++)
            found = found || adit_pci_same(entry.pci, devices->at[i].pci);
        if (!found)
            adit_log_line(log, ADIT_LOG_WARNING, "--%s names %s, which is not among the devices",
                          adit_option_at(id)->name, adit_pci_text(entry.pci).text);
    }
}

/* When a card drops off the bus, the later ones take over its index, and would get its clocks. */
static bool may_have_shifted(const adit_device_list *devices)
{
    for (size_t i = 0; i < devices->missing.count; i++)
        if (devices->by_number || !strchr(devices->missing.names[i].text, ':'))
            return true;
    return false;
}

static bool deal_one(adit_card *card, adit_option_id id, const char *text, adit_error *err)
{
    adit_value *value = &card->of[id];
    const bool ok = adit_value_set(value, id, text, err);
    free(value->text);
    snprintf(card->texts[id], sizeof card->texts[id], "%s", text);
    value->text = card->texts[id];
    return ok;
}

static bool deal(adit_card *cards, const adit_value *value, adit_option_id id,
                 const adit_device_list *devices, adit_log *log, adit_error *err)
{
    if (!check_length(value, id, devices, err))
        return false;
    warn_of_strangers(value, id, devices, log);
    const bool unsafe = adit_card_is_control(id) && adit_card_values_count(value, id) > 0 &&
                        may_have_shifted(devices);
    if (unsafe)
        adit_log_line(log, ADIT_LOG_WARNING,
                      "--%s is left out: a card is missing, so its entries may have shifted to "
                      "other cards; name the cards by PCI address in -d",
                      adit_option_at(id)->name);
    for (size_t i = 0; i < devices->count; i++) {
        const adit_device_info *info = &devices->at[i];
        adit_card_entry entry;
        cards[i].of[id] = (adit_value){.file = value->file, .line = value->line};
        if (!unsafe &&
            adit_card_values_pick(&entry, value, id, devices->place_of[info->index], info->pci) &&
            !deal_one(&cards[i], id, entry.text, err))
            return false;
    }
    return true;
}

adit_card *adit_cards_deal(const adit_value *of, const adit_device_list *devices, adit_log *log,
                           adit_error *err)
{
    adit_card *cards = adit_alloc(devices->count * sizeof *cards, err);
    for (size_t i = 0; cards && i < devices->count; i++)
        memcpy(cards[i].of, of, sizeof cards[i].of);
    for (adit_option_id id = 0; cards && id < ADIT_OPTIONS; id++) {
        if (adit_value_varies(&of[id], id) && !deal(cards, &of[id], id, devices, log, err)) {
            free(cards);
            return NULL;
        }
    }
    return cards;
}

void adit_cards_forget_tuning(const adit_card *cards, const adit_device_list *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        if (adit_value_is_on(&cards[i].of[ADIT_OPT_RETUNE]))
            adit_tuning_forget(&devices->at[i]);
}

static adit_wish wish_of(const adit_value *value)
{
    return (adit_wish){.given = value->text != NULL,
                       .value = (int)value->number,
                       .percent = value->text && strchr(value->text, '%')};
}

adit_wishes adit_card_wishes(const adit_card *card)
{
    const adit_value *of = card->of;
    return (adit_wishes){.of = {[ADIT_POWER_LIMIT] = wish_of(&of[ADIT_OPT_POWER_LIMIT]),
                                [ADIT_FAN] = wish_of(&of[ADIT_OPT_FAN]),
                                [ADIT_CORE_LOCK] = wish_of(&of[ADIT_OPT_CORE_LOCK]),
                                [ADIT_MEM_LOCK] = wish_of(&of[ADIT_OPT_MEM_LOCK]),
                                [ADIT_CORE_OFFSET] = wish_of(&of[ADIT_OPT_CORE_OFFSET]),
                                [ADIT_MEM_OFFSET] = wish_of(&of[ADIT_OPT_MEM_OFFSET])},
                         .build_mem_offset = wish_of(&of[ADIT_OPT_BUILD_MEM_OFFSET])};
}
