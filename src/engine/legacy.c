#include "engine/legacy.h"

#include <stdio.h>
#include <string.h>

static adit_label name_of(const adit_device_info *info)
{
    adit_label name = adit_pci_text(info->pci);
    if (!info->pci.known)
        snprintf(name.text, sizeof name.text, "%.31s", info->label);
    return name;
}

/* Its place among `devices`, or their count. Parts of one card have one name, and go by order. */
static size_t heir_of(const adit_legacy *legacy, size_t which, const adit_device_list *devices)
{
    const char *name = legacy->devices[which].name.text;
    size_t namesakes = 0, i = 0;
    for (size_t before = 0; before < which; before++)
        namesakes += strcmp(legacy->devices[before].name.text, name) == 0;
    while (i < devices->count && (strcmp(name_of(&devices->at[i]).text, name) != 0 || namesakes--))
        i++;
    return i;
}

void adit_legacy_leave(adit_legacy *legacy, const adit_legacy *earlier, const adit_watchdog *dog,
                       const adit_account *accounts)
{
    const adit_setup *setup = adit_shared_setup(dog->shared);
    const adit_device_list *devices = &setup->devices;
    legacy->device_count = devices->count;
    for (size_t i = 0; i < devices->count; i++) {
        adit_device_legacy *device = &legacy->devices[i];
        adit_device_record record;
        adit_shared_inspect(dog->shared, &record, i);
        *device = (adit_device_legacy){.name = name_of(&devices->at[i]),
                                       .watch = dog->watches[i],
                                       .paused_by_owner = record.paused_by_owner};
        for (size_t coin = 0; coin < setup->settings.coin_count; coin++)
            device->earnings[coin] = adit_account_earnings(&accounts[coin], i);
    }
    for (size_t i = 0; earlier && i < earlier->device_count; i++)
        if (heir_of(earlier, i, devices) == devices->count &&
            legacy->device_count < ADIT_MAX_DEVICES)
            legacy->devices[legacy->device_count++] = earlier->devices[i];
    for (size_t coin = 0; coin < setup->settings.coin_count; coin++) {
        legacy->coins[coin].arrears = accounts[coin].arrears;
        memcpy(legacy->coins[coin].earlier_blocks, accounts[coin].earlier_blocks,
               sizeof accounts->earlier_blocks);
        adit_account_source_totals(&accounts[coin], legacy->coins[coin].sources);
    }
}

void adit_legacy_take(const adit_legacy *legacy, adit_watchdog *dog, adit_account *accounts)
{
    const adit_setup *setup = adit_shared_setup(dog->shared);
    for (size_t i = 0; i < legacy->device_count; i++) {
        const size_t heir = heir_of(legacy, i, &setup->devices);
        if (heir == setup->devices.count)
            continue;
        adit_shared_pause(dog->shared, heir, legacy->devices[i].paused_by_owner);
        adit_watchdog_resume(dog, heir, &legacy->devices[i].watch);
        for (size_t coin = 0; coin < setup->settings.coin_count; coin++) {
            const adit_earnings *earnings = &legacy->devices[i].earnings[coin];
            accounts[coin].devices[heir] = *earnings;
            for (size_t verdict = 0; verdict < ADIT_VERDICTS; verdict++)
                accounts[coin].shares[verdict] += earnings->shares[verdict];
        }
    }
    for (size_t coin = 0; coin < setup->settings.coin_count; coin++) {
        accounts[coin].arrears = legacy->coins[coin].arrears;
        memcpy(accounts[coin].earlier_blocks, legacy->coins[coin].earlier_blocks,
               sizeof accounts->earlier_blocks);
        memcpy(accounts[coin].earlier, legacy->coins[coin].sources, sizeof accounts[coin].earlier);
    }
}

void adit_legacy_note_missing(const adit_legacy *legacy, adit_device_list *devices)
{
    for (size_t i = 0; i < legacy->device_count; i++)
        if (heir_of(legacy, i, devices) == devices->count)
            adit_missing_add(&devices->missing, legacy->devices[i].name.text);
}
