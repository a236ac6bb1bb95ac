/* What tells this miner from others: on its page, and among the state files of one machine. */
#ifndef ADIT_CLI_SETTINGS_IDENTITY_H
#define ADIT_CLI_SETTINGS_IDENTITY_H

#include "cli/settings/plan.h"
#include "report/state.h"

typedef struct adit_rig_name {
    char text[64];
} adit_rig_name;

/* The first pool's worker, from --worker or from behind an address; or else the machine's name. */
adit_rig_name adit_plan_rig_name(const adit_mining_plan *plan);

/* False if this run keeps no state. `state` may point into the plan. */
bool adit_plan_state(adit_state_options *state, const adit_mining_plan *plan,
                     const adit_device_list *devices);

#endif
