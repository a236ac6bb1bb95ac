#include "cli/commands/supply.h"

#include <errno.h>
#include <string.h>

#include "os/files.h"
#include "os/restart.h"
#include "source/demo.h"

static size_t pools_of(const adit_pool *pools[ADIT_MAX_ENDPOINTS], const adit_mining_plan *plan,
                       size_t coin)
{
    size_t count = 0;
    for (size_t i = 0; i < plan->pools.count; i++)
        if (plan->pools.at[i].coin == plan->coins[coin])
            pools[count++] = &plan->pools.at[i];
    return count;
}

static adit_source *open_source(adit_engine *engine, const adit_mining_plan *plan, size_t coin,
                                adit_error *err)
{
    const adit_pool *pools[ADIT_MAX_ENDPOINTS];
    adit_endpoint endpoints[ADIT_MAX_ENDPOINTS];
    const size_t count = pools_of(pools, plan, coin);
    for (size_t i = 0; i < count; i++)
        endpoints[i] = pools[i]->endpoint;

    const adit_source_host host = adit_engine_host(engine, coin);
    const uint64_t height = coin == 0 ? (uint64_t)plan->of[ADIT_OPT_HEIGHT].number : 0;
    return plan->demo ? adit_demo_open(&host, plan->engine.coins[coin], height, err)
                      : adit_failover_open(&host, endpoints, count, err);
}

bool adit_supply_start(const adit_supply *supply, adit_error *err)
{
    for (size_t coin = 0; coin < supply->plan->engine.coin_count; coin++) {
        adit_source *source = open_source(supply->engine, supply->plan, coin, err);
        if (!source)
            return false;
        adit_engine_attach(supply->engine, coin, source);
    }
    return true;
}

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool same_pool(const adit_pool *a, const adit_pool *b)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (adit_option_is_per_pool(id) && !same_text(a->of[id].text, b->of[id].text))
            return false;
    return same_text(a->login, b->login);
}

static bool same_pools(const adit_mining_plan *a, const adit_mining_plan *b, size_t coin)
{
    const adit_pool *first[ADIT_MAX_ENDPOINTS], *second[ADIT_MAX_ENDPOINTS];
    const size_t count = pools_of(first, a, coin);
    bool same = count == pools_of(second, b, coin) &&
                same_text(a->of[ADIT_OPT_PROXY].text, b->of[ADIT_OPT_PROXY].text);
    for (size_t i = 0; same && i < count; i++)
        same = same_pool(first[i], second[i]);
    return same;
}

/* A pipe would be empty by now, or would hold up the loop. */
static bool check_rereadable(const char *path, adit_error *err)
{
    char byte;
    size_t length;
    if (strcmp(path, "-") == 0)
        return adit_fail(err, ADIT_E_INPUT, "standard input cannot be read again");
    return adit_file_read(&byte, 1, &length, path) || errno == EFBIG ||
           adit_fail(err, ADIT_E_INPUT, "%s cannot be read as a plain file: %s", path,
                     strerror(errno));
}

bool adit_supply_can_reload(const adit_supply *supply)
{
    const char *path = supply->plan->of[ADIT_OPT_CONFIG].text;
    adit_error ignored;
    return path && check_rereadable(path, &ignored);
}

static adit_mining_plan *read_plan(const adit_supply *supply, adit_error *err)
{
    if (!check_rereadable(supply->plan->of[ADIT_OPT_CONFIG].text, err))
        return NULL;
    adit_mining_plan *plan = adit_plan_make(supply->arguments, err);
    if (plan && memcmp(plan->coins, supply->plan->coins, sizeof plan->coins) != 0)
        adit_error_set(err, ADIT_E_INPUT, "another \"algo\" needs a restart");
    else if (plan && adit_pools_check(&plan->pools, err))
        return plan;
    adit_plan_release(plan);
    return NULL;
}

static bool is_in_use(const adit_supply *supply, const adit_mining_plan *plan)
{
    return supply->later[0] == plan || supply->later[1] == plan;
}

static void move_to(adit_supply *supply, size_t coin, adit_mining_plan *plan)
{
    adit_mining_plan *old = supply->later[coin];
    supply->later[coin] = plan;
    if (!is_in_use(supply, old))
        adit_plan_release(old);
}

/* Opens every new source before it closes an old one, so that a failure changes nothing. */
static bool change_pools(adit_supply *supply, adit_mining_plan *plan, adit_error *err)
{
    adit_source *fresh[ADIT_MAX_COINS] = {NULL};
    bool ok = true;
    for (size_t coin = 0; ok && coin < plan->engine.coin_count; coin++)
        if (!same_pools(supply->later[coin] ? supply->later[coin] : supply->plan, plan, coin))
            ok = (fresh[coin] = open_source(supply->engine, plan, coin, err)) != NULL;
    for (size_t coin = 0; coin < ADIT_MAX_COINS; coin++) {
        if (fresh[coin] && !ok) {
            fresh[coin]->ops->close(fresh[coin]);
        } else if (fresh[coin]) {
            adit_engine_attach(supply->engine, coin, fresh[coin]);
            move_to(supply, coin, plan);
        }
    }
    return ok;
}

static void tell_outcome(const adit_supply *supply, const adit_mining_plan *plan)
{
    const bool changed = is_in_use(supply, plan);
    adit_log_event(supply->log, ADIT_EVENT_SETTINGS, ADIT_LOG_INFO, "reread %s: the pools %s",
                   plan->of[ADIT_OPT_CONFIG].text, changed ? "have changed" : "are the same");
    if (changed)
        adit_plan_show_pools(plan, supply->log);
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (!adit_option_is_per_pool(id) && id != ADIT_OPT_PROXY && id != ADIT_OPT_ALGO &&
            !same_text(plan->of[id].text, supply->plan->of[id].text))
            adit_log_line(supply->log, ADIT_LOG_WARNING,
                          "the change to \"%s\" takes effect at the next start",
                          adit_option_at(id)->name);
}

bool adit_supply_reload(adit_supply *supply)
{
    if (adit_engine_blocks_waiting(supply->engine) > 0)
        return false;
    adit_error err;
    adit_mining_plan *plan = read_plan(supply, &err);
    const bool accepted = plan && change_pools(supply, plan, &err);
    adit_restart_settle_inputs(accepted);
    if (accepted)
        tell_outcome(supply, plan);
    else
        adit_log_line(supply->log, ADIT_LOG_ERROR, "nothing has changed: %s", err.message);
    if (!is_in_use(supply, plan))
        adit_plan_release(plan);
    return true;
}

/* A new proxy moves every coin, so the first one's plan has it. */
const adit_proxy *adit_supply_proxy(const adit_supply *supply)
{
    const adit_mining_plan *plan = supply->later[0] ? supply->later[0] : supply->plan;
    return plan->of[ADIT_OPT_PROXY].text ? &plan->proxy : NULL;
}

void adit_supply_release(adit_supply *supply)
{
    for (size_t coin = 0; coin < ADIT_MAX_COINS; coin++)
        move_to(supply, coin, NULL);
}
