#include "cli/settings/identity.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/blake2b.h"
#include "os/host.h"

/* A pool may take an e-mail address or a password behind the worker, so that is left out. */
static adit_rig_name worker_of(const adit_mining_plan *plan)
{
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    adit_rig_name name = {""};
    const adit_pool *pool = &plan->pools.at[0];
    if (plan->pools.count == 0)
        return name;
    const char *worker = pool->of[ADIT_OPT_WORKER].text;
    const char *dot = pool->login ? strchr(pool->login, '.') : NULL;
    if (dot && pool->coin->is_address(pool->login))
        worker = dot + 1;
    if (worker)
        snprintf(name.text, sizeof name.text, "%.*s", (int)strspn(worker, letters), worker);
    return name;
}

adit_rig_name adit_plan_rig_name(const adit_mining_plan *plan)
{
    adit_rig_name name = worker_of(plan);
    if (!*name.text)
        adit_host_name(name.text, sizeof name.text);
    return *name.text ? name : (adit_rig_name){"adit"};
}

/* Mixes a text, or NULL, into a running hash. */
static void mix(uint8_t hash[32], const char *text)
{
    uint8_t both[64];
    memcpy(both, hash, 32);
    adit_blake2b256(both + 32, text ? text : "", text ? strlen(text) : 0);
    adit_blake2b256(hash, both, sizeof both);
}

static adit_label text_of(const uint8_t hash[32])
{
    adit_label label;
    snprintf(label.text, sizeof label.text, "%08" PRIx64, adit_load_be(hash, 4));
    return label;
}

/* The key is what an owner seldom changes: a new pool, a lost card or a new flag leaves it alone.
 * Both go into stored files, so what they are made of must stay as it is. */
bool adit_plan_state(adit_state_options *state, const adit_mining_plan *plan,
                     const adit_device_list *devices)
{
    uint8_t key[32] = {0}, mark[32] = {0};
    for (size_t i = 0; i < plan->engine.coin_count; i++)
        mix(key, plan->engine.coins[i]->name);
    mix(key, plan->of[ADIT_OPT_DEVICES].text);
    mix(key, worker_of(plan).text);

    for (size_t i = 0; i < devices->count; i++)
        mix(mark, adit_pci_text(devices->at[i].pci).text);
    mix(mark, plan->of[ADIT_OPT_API].text);
    mix(mark, plan->pools.count > 0 ? plan->pools.at[0].endpoint.url.name : NULL);

    const char *path = plan->of[ADIT_OPT_STATE].text;
    *state = (adit_state_options){.path = path, .key = text_of(key), .mark = text_of(mark)};
    return !plan->demo && !(path && strcmp(path, "off") == 0);
}
