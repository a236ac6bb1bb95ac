/* What becomes of a GPU whose back end is unproven, and fails. */
#include "device/backend.h"
#include "device/discovery.h"

static void ask_for_report(adit_error *err, const adit_backend *backend)
{
    adit_error_set(err, err->code,
                   "%s failed: %.700s. Please report this to adit's developers, with what `adit "
                   "check -d %s --artifacts FOLDER` prints and writes",
                   backend->title, err->message, backend->name);
}

bool adit_device_fall_back(adit_device_info *info, adit_error *failure)
{
    if (!info->backend->unproven)
        return false;
    ask_for_report(failure, info->backend);
    adit_rig rig;
    adit_rig_discover(&rig);
    for (const adit_device_info *view = rig.devices.at; view < rig.devices.at + rig.devices.count;
         view++) {
        if (view->index == info->index && view->is_gpu && !view->backend->unproven) {
            adit_error_set(failure, failure->code, "%s; going on through %s", failure->message,
                           view->backend->title);
            *info = *view;
            return true;
        }
    }
    return false;
}

bool adit_rig_all_loaded(const adit_rig *rig, adit_error *err)
{
    const adit_backend *backend;
    for (size_t i = 0; (backend = adit_backend_at(i)) != NULL; i++) {
        if (backend->unproven && rig->absent[i].code != ADIT_E_NONE) {
            *err = rig->absent[i];
            ask_for_report(err, backend);
            return false;
        }
    }
    return true;
}
