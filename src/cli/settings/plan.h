/* All that the owner asked of `adit mine` or `adit demo`, with the flags laid over the file. */
#ifndef ADIT_CLI_SETTINGS_PLAN_H
#define ADIT_CLI_SETTINGS_PLAN_H

#include "cli/settings/arguments.h"
#include "cli/settings/cards.h"
#include "cli/settings/pools.h"
#include "engine/settings.h"
#include "net/proxy.h"

typedef struct adit_mining_plan {
    bool demo;
    adit_values file;
    adit_value of[ADIT_OPTIONS];            /* the strings stay the arguments' and the file's */
    adit_value token;                       /* what --api-token-file holds */
    const adit_coin *coins[ADIT_MAX_COINS]; /* the engine's */
    adit_engine_settings engine;
    adit_proxy proxy;
    adit_pools pools; /* none in the demo */
} adit_mining_plan;

/* Reads files, but touches neither network nor device. `arguments` must outlive the plan. */
adit_mining_plan *adit_plan_make(const adit_arguments *arguments, adit_error *err);

/* The engine's settings for one card, which point into it. */
bool adit_plan_card(adit_engine_settings *engine, const adit_mining_plan *plan,
                    const adit_card *card, adit_error *err);

/* Accepts NULL. */
void adit_plan_release(adit_mining_plan *plan);

/* The start-up block. `api` is the address of the API, or NULL. */
void adit_plan_show(const adit_mining_plan *plan, const adit_device_list *devices, const char *api,
                    adit_log *log);

/* Its lines for the algorithms, the pools and the proxy. */
void adit_plan_show_pools(const adit_mining_plan *plan, adit_log *log);

#endif
