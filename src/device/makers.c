/* Cards that their maker's own back end should drive, and does not. */
#include "device/discovery.h"

#include "device/backend.h"

static bool is_offered(const adit_rig *rig, const adit_backend *backend, unsigned index)
{
    for (size_t i = 0; i < rig->devices.count; i++)
        if (rig->devices.at[i].backend == backend && rig->devices.at[i].index == index)
            return true;
    return false;
}

bool adit_rig_is_second_best(const adit_rig *rig, const adit_device_info *info, adit_error *why)
{
    const adit_backend *own;
    for (size_t i = 0; info->is_gpu && (own = adit_backend_at(i)) != NULL; i++) {
        if (own->maker == 0 || own->maker != info->maker || is_offered(rig, own, info->index))
            continue;
        const adit_error *cause = &rig->passed_over[i];
        adit_error_set(why, ADIT_E_UNAVAILABLE, "%s runs through %s, not %s: %.400s. %s",
                       info->label, info->backend->title, own->title,
                       cause->code != ADIT_E_NONE ? cause->message : "the driver does not list it",
                       own->worth);
        return true;
    }
    return false;
}

static bool has_card_of(const adit_rig *rig, uint32_t maker)
{
    for (size_t i = 0; i < rig->devices.count; i++)
        if (rig->devices.at[i].is_gpu && rig->devices.at[i].maker == maker)
            return true;
    return false;
}

void adit_rig_note_broken_drivers(adit_device_list *chosen, const adit_rig *rig)
{
    const adit_backend *backend;
    for (size_t i = 0; (backend = adit_backend_at(i)) != NULL; i++)
        if (backend->maker && rig->absent[i].code == ADIT_E_DEVICE &&
            !has_card_of(rig, backend->maker))
            adit_missing_add(&chosen->missing, backend->name);
}
