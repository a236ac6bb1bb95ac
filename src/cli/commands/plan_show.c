/* The start-up block, which is also all that --dry-run prints. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "adit/adit.h"
#include "cli/settings/card_values.h"
#include "cli/settings/plan.h"
#include "coins/endpoint.h"

typedef struct line {
    char text[1800];
} line;

/* The options that the block shows in a way of their own, or never. */
static bool is_listed(adit_option_id id)
{
    switch (id) {
    case ADIT_OPT_ALGO:
    case ADIT_OPT_DRY_RUN:
    case ADIT_OPT_PROXY:
    case ADIT_OPT_URL:
    case ADIT_OPT_USER:
    case ADIT_OPT_WORKER:
    case ADIT_OPT_COIN:
    case ADIT_OPT_DEVICES:
    case ADIT_OPT_API:
        return false;
    default:
        return true;
    }
}

/* "intensity 80, no-prebuild", for the rig's options or for one pool's. */
static line list_settings(const adit_value *of, bool per_pool)
{
    line list = {""};
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id = adit_option_following(id)) {
        const adit_option *option = adit_option_at(id);
        const bool is_switch = option->type == ADIT_TYPE_SWITCH && !adit_value_varies(&of[id], id);
        if (!of[id].text || adit_option_is_per_pool(id) != per_pool || !is_listed(id) ||
            (is_switch && !adit_value_is_on(&of[id])))
            continue;
        const size_t used = strlen(list.text);
        const char *value = option->secret ? "(hidden)" : of[id].text;
        snprintf(list.text + used, sizeof list.text - used, "%s%s%s%s", used ? ", " : "",
                 option->name, is_switch ? "" : " ", is_switch ? "" : value);
    }
    return list;
}

static void show_pool(const adit_mining_plan *plan, const adit_pool *pool, adit_log *log)
{
    size_t rank = 0;
    for (const adit_pool *other = plan->pools.at; other <= pool; other++)
        rank += other->coin == pool->coin;
    const bool node = pool->endpoint.url.protocol != ADIT_URL_STRATUM;
    char payee[220] = "", login[200];
    const bool unbound = !pool->login || pool->endpoint.login_is_a_pools;
    if (node && unbound && pool->coin->node_has_wallet)
        snprintf(payee, sizeof payee, ", paying the node's own wallet");
    else if (pool->login)
        snprintf(payee, sizeof payee, ", login %s",
                 adit_login_shown(login, sizeof login, pool->login));
    const line settings = list_settings(pool->of, true);
    adit_log_line(log, ADIT_LOG_PLAIN, "  %s %-5zu %s%s%s%s%s", node ? "node" : "pool", rank,
                  pool->endpoint.url.name, pool->endpoint.url.tls ? " (TLS)" : "", payee,
                  *settings.text ? ", " : "", settings.text);
}

static void show_device(const adit_device_info *info, adit_log *log)
{
    char size[40];
    if (info->is_host)
        snprintf(size, sizeof size, "%" PRIu32 " thread%s", info->units,
                 info->units == 1 ? "" : "s");
    else
        snprintf(size, sizeof size, "%" PRIu64 " MiB", info->memory / ADIT_MIB);
    adit_log_line(log, ADIT_LOG_PLAIN, "  device     %s: %s, %s, %s (%s)", info->label, info->name,
                  size, adit_api_name(info), info->driver);
}

void adit_plan_show_pools(const adit_mining_plan *plan, adit_log *log)
{
    for (size_t coin = 0; coin < plan->engine.coin_count; coin++) {
        const adit_algorithm *algorithm = plan->engine.coins[coin];
        adit_log_line(log, ADIT_LOG_PLAIN, "  algorithm  %s (%s)", algorithm->name,
                      algorithm->coin);
        for (size_t i = 0; i < plan->pools.count; i++)
            if (plan->pools.at[i].coin == plan->coins[coin])
                show_pool(plan, &plan->pools.at[i], log);
    }
    if (plan->of[ADIT_OPT_PROXY].text)
        adit_log_line(log, ADIT_LOG_PLAIN, "  proxy      %s (%s%s)", plan->proxy.url.name,
                      plan->proxy.socks ? "SOCKS5" : "HTTP",
                      *plan->proxy.url.credentials ? ", with a login" : "");
}

void adit_plan_show(const adit_mining_plan *plan, const adit_device_list *devices, const char *api,
                    adit_log *log)
{
    adit_log_line(log, ADIT_LOG_HEADING, "adit %s: open source, no fee", adit_version());
    adit_plan_show_pools(plan, log);
    for (size_t i = 0; i < devices->count; i++)
        show_device(&devices->at[i], log);
    for (size_t i = 0; i < devices->missing.count; i++)
        adit_log_line(log, ADIT_LOG_PLAIN, "  missing    %s", devices->missing.names[i].text);
    if (api)
        adit_log_line(log, ADIT_LOG_PLAIN, "  api        %s", api);
    const line settings = list_settings(plan->of, false);
    if (*settings.text)
        adit_log_line(log, ADIT_LOG_PLAIN, "  settings   %s", settings.text);
    if (plan->demo)
        adit_log_line(log, ADIT_LOG_HEADING,
                      "This is a demo on made-up work: it uses no network and earns nothing. "
                      "Ctrl+C stops it.");
}
