/* Each device's own settings for a run, and the controls that carry some of them out. */
#ifndef ADIT_CLI_COMMANDS_OUTFIT_H
#define ADIT_CLI_COMMANDS_OUTFIT_H

#include "cli/settings/plan.h"

/* Starts all zero. */
typedef struct adit_outfit {
    size_t count;
    adit_card *cards;
    adit_engine_settings engine[ADIT_MAX_DEVICES];
} adit_outfit;

/* Checks the settings against the devices, and touches none. */
bool adit_outfit_plan(adit_outfit *outfit, const adit_mining_plan *plan,
                      const adit_device_list *devices, adit_log *log, adit_error *err);

/* Sets the clocks, power limits and fans. */
void adit_outfit_apply(adit_outfit *outfit, const adit_device_list *devices, adit_log *log);

/* Puts them back, within 3 s. Returns false if a thread had to be left inside a driver; then
 * neither the outfit nor the log may be freed. */
bool adit_outfit_restore(adit_outfit *outfit);

void adit_outfit_release(adit_outfit *outfit);

#endif
