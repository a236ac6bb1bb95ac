/* The words for devices that are not there: which, why, and what to do. */
#include "device/discovery.h"

#include <stdio.h>
#include <string.h>

#define add(text, size, ...) snprintf((text) + strlen(text), (size)-strlen(text), __VA_ARGS__)

char *adit_missing_text(char *text, size_t size, const adit_missing_devices *missing)
{
    *text = '\0';
    for (size_t i = 0; i < missing->count; i++)
        add(text, size, "%s%s", i ? "," : "", missing->names[i].text);
    return text;
}

static bool has_gpu(const adit_rig *rig)
{
    for (size_t i = 0; i < rig->devices.count; i++)
        if (rig->devices.at[i].is_gpu)
            return true;
    return false;
}

static bool is_missing(const adit_missing_devices *missing, const char *name)
{
    for (size_t i = 0; i < missing->count; i++)
        if (strcmp(missing->names[i].text, name) == 0)
            return true;
    return false;
}

static bool misses_cpus_index(const adit_missing_devices *missing, const adit_rig *rig)
{
    const adit_device_info *last = &rig->devices.at[rig->devices.count - 1];
    adit_label index;
    snprintf(index.text, sizeof index.text, "%u", last->index);
    return last->is_host && is_missing(missing, index.text);
}

static bool offers_only_processors(const adit_rig *rig, const char *api)
{
    for (size_t i = 0; i < rig->devices.count; i++)
        if (!rig->devices.at[i].is_host && strcmp(adit_api_name(&rig->devices.at[i]), api) == 0)
            return !has_gpu(rig);
    return false;
}

/* For each API that offers no GPU. */
static void add_causes(adit_error *err, const adit_rig *rig)
{
    const char *api;
    for (size_t i = 0; (api = adit_api_at(i)) != NULL; i++) {
        const adit_error *why = &rig->absent[i];
        if (why->code != ADIT_E_NONE || offers_only_processors(rig, api))
            adit_error_set(err, err->code, "%s; %s: %.300s", err->message, api,
                           why->code != ADIT_E_NONE
                               ? why->message
                               : "its drivers offer only the processor, so install the card's own");
    }
}

static void add_devices(adit_error *err, const adit_device_list *list)
{
    char labels[600] = "";
    for (size_t i = 0; i < list->count; i++)
        if (i == 0 || list->at[i].index != list->at[i - 1].index)
            add(labels, sizeof labels, "%s%s", i ? ", " : "", list->at[i].label);
    adit_error_set(err, err->code, "%s; 'adit devices' lists %s", err->message, labels);
}

bool adit_rig_fail_no_gpu(const adit_rig *rig, adit_error *err)
{
    adit_error_set(err, ADIT_E_UNAVAILABLE, "no GPU was found");
    add_causes(err, rig);
    return adit_fail(err, err->code, "%s; to mine on the processor, far more slowly, say -d cpu",
                     err->message);
}

bool adit_rig_all_found(const adit_device_list *chosen, const adit_rig *rig, adit_error *err)
{
    const adit_missing_devices *missing = &chosen->missing;
    if (missing->count == 0)
        return true;
    char names[200];
    adit_error_set(err, ADIT_E_UNAVAILABLE, "-d %s: no such device%s",
                   adit_missing_text(names, sizeof names, missing),
                   misses_cpus_index(missing, rig)
                       ? " (a number that falls on the CPU does not choose it; -d cpu does)"
                       : "");
    add_causes(err, rig);
    add_devices(err, &rig->devices);
    return false;
}
