/* Gives the engine its sources of work, and changes them when the config file has. */
#ifndef ADIT_CLI_COMMANDS_SUPPLY_H
#define ADIT_CLI_COMMANDS_SUPPLY_H

#include "cli/settings/plan.h"
#include "engine/engine.h"

/* Set the first four, which outlive it, and leave the rest zero. */
typedef struct adit_supply {
    const adit_arguments *arguments;
    const adit_mining_plan *plan; /* the one that mining began with */
    adit_engine *engine;
    adit_log *log;

    adit_mining_plan *later[ADIT_MAX_COINS]; /* where a coin's pools now come from, if elsewhere */
} adit_supply;

bool adit_supply_start(const adit_supply *supply, adit_error *err);

/* Whether there is a config file that could be read again. */
bool adit_supply_can_reload(const adit_supply *supply);

/* Reads the config file again and says what came of it. A bad file changes nothing. Returns false,
 * having done nothing, while a found block waits for its node: try again later. */
bool adit_supply_reload(adit_supply *supply);

/* The one that is in force, or NULL. It lasts until the next reload. */
const adit_proxy *adit_supply_proxy(const adit_supply *supply);

/* Once the engine has stopped. */
void adit_supply_release(adit_supply *supply);

#endif
