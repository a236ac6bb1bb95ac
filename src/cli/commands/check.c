/* `adit check`. */

#include "check/check.h"
#include "cli/commands/commands.h"
#include "cli/settings/choices.h"
#include "os/process.h"

bool adit_command_check(const adit_arguments *arguments, adit_error *err)
{
    adit_rig_prepare();
    adit_process_stay_awake();
    const adit_value *of = arguments->values.of;
    adit_check_settings settings = {
        .only = of[ADIT_OPT_ONLY].text,
        .json = adit_value_is_on(&of[ADIT_OPT_JSON]),
        .duration = of[ADIT_OPT_DURATION].number,
        .memory_limit = (uint64_t)of[ADIT_OPT_MEMORY_LIMIT].number * ADIT_MIB,
        .groups = (uint32_t)of[ADIT_OPT_GROUPS].number,
        .runs = (uint32_t)of[ADIT_OPT_RUNS].number,
        .artifacts = of[ADIT_OPT_ARTIFACTS].text,
        .sparse_library = of[ADIT_OPT_CUSPARSELT].text,
        .stop = adit_signals_watch(err),
    };
    adit_coins_to_check(&settings);
    adit_device_list devices;
    return settings.stop && adit_choose_devices(&devices, of, err) &&
           adit_check(&settings, &devices, err);
}
