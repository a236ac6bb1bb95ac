/* `adit devices`. */
#include <inttypes.h>

#include "cli/commands/commands.h"
#include "device/discovery.h"

typedef struct clean_text {
    char text[sizeof(adit_error)];
} clean_text;

/* Names and messages come from drivers. */
static clean_text cleaned(const char *text)
{
    clean_text clean;
    adit_text_clean(clean.text, sizeof clean.text, text);
    return clean;
}

static json_t *device_json(const adit_device_info *info)
{
    const adit_label pci = adit_pci_text(info->pci);
    return json_pack("{sI ss ss sb ss? sI sI ss}", "index", (json_int_t)info->index, "name",
                     cleaned(info->name).text, "backend", adit_api_name(info), "gpu", info->is_gpu,
                     "pci", info->pci.known ? pci.text : NULL, "memory_bytes",
                     (json_int_t)info->memory, "units", (json_int_t)info->units, "driver",
                     cleaned(info->driver).text);
}

static json_t *rig_json(const adit_rig *rig)
{
    json_t *devices = json_array(), *absent = json_object();
    for (size_t i = 0; i < rig->devices.count; i++)
        json_array_append_new(devices, device_json(&rig->devices.at[i]));
    for (size_t api = 0; adit_api_at(api); api++)
        if (rig->absent[api].code != ADIT_E_NONE)
            json_object_set_new(absent, adit_api_at(api),
                                json_string(cleaned(rig->absent[api].message).text));
    return json_pack("{so so}", "devices", devices, "unavailable", absent);
}

static void print_rig(const adit_rig *rig)
{
    printf("%2s  %-8s %-7s %10s %6s  %s\n", "#", "PCI", "Via", "Memory", "Units", "Name (driver)");
    for (size_t i = 0; i < rig->devices.count; i++) {
        const adit_device_info *info = &rig->devices.at[i];
        printf("%2u  %-8s %-7s %6" PRIu64 " MiB %6" PRIu32 "  %s (%s)\n", info->index,
               adit_pci_text(info->pci).text, adit_api_name(info), info->memory / ADIT_MIB,
               info->units, cleaned(info->name).text, cleaned(info->driver).text);
    }
    for (size_t api = 0; adit_api_at(api); api++)
        if (rig->absent[api].code != ADIT_E_NONE)
            printf("No %s device: %s\n", adit_api_at(api), cleaned(rig->absent[api].message).text);
}

bool adit_command_devices(const adit_arguments *arguments, adit_error *err)
{
    adit_rig rig;
    adit_rig_discover(&rig);
    if (adit_value_is_on(&arguments->values.of[ADIT_OPT_JSON]))
        return adit_print_json(rig_json(&rig), err);
    print_rig(&rig);
    return true;
}
