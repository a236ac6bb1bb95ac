#include "cli/commands/prices.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coins/list.h"

/* "PRICE" with one coin, or "COIN=PRICE". A price for a coin that is not mined is passed over, so
 * that one file can serve any -a. */
static bool read_price(adit_market *market, const adit_mining_plan *plan, char *entry)
{
    char *number = strchr(entry, '='), *end = NULL;
    const adit_coin *coin = plan->engine.coin_count == 1 ? plan->coins[0] : NULL;
    if (number) {
        *number++ = '\0';
        adit_trim(entry);
        coin = adit_coin_named(entry);
    }
    const char *digits = number ? number : entry;
    const double price = strtod(digits, &end);
    if (!coin || end == digits || end[strspn(end, " ")] || !isfinite(price) || price < 0)
        return false;
    for (size_t i = 0; i < plan->engine.coin_count; i++)
        if (plan->coins[i] == coin)
            market->coins[i].price = price;
    return true;
}

/* A second bare number is the rest of a price with a decimal comma. */
static bool read_coin_prices(adit_market *market, const adit_mining_plan *plan, adit_error *err)
{
    const adit_value *value = &plan->of[ADIT_OPT_COIN_PRICE];
    char list[ADIT_MAX_VALUE + 1];
    snprintf(list, sizeof list, "%s", value->text ? value->text : "");
    const bool several = strchr(list, ',') != NULL;
    char *rest = NULL;
    char *entry = strtok_r(list, ",", &rest);
    bool good = entry || !several;
    for (; good && entry; entry = strtok_r(NULL, ",", &rest))
        good = (!several || strchr(entry, '=')) && read_price(market, plan, entry);
    return good || adit_value_fail(err, value, ADIT_OPT_COIN_PRICE,
                                   "takes a price with a decimal point and no currency, as in "
                                   "1.25; with two coins, one for each, as in %s=1.25,%s=0.5",
                                   adit_coins[0]->algorithm->name, adit_coins[1]->algorithm->name);
}

static bool read_node(adit_prices *prices, const adit_mining_plan *plan, adit_error *err)
{
    const adit_value *value = &plan->of[ADIT_OPT_NETWORK_NODE];
    if (!value->text)
        return true;
    for (size_t i = 0; i < plan->engine.coin_count && !prices->open_watch; i++) {
        prices->open_watch = plan->coins[i]->watch_network;
        prices->watched = i;
    }
    if (!prices->open_watch)
        return adit_value_fail(err, value, ADIT_OPT_NETWORK_NODE,
                               "is for a coin that is mined at a pool; leave it out");
    if (!adit_url_parse(&prices->node, value->text, NULL, err) ||
        prices->node.protocol != ADIT_URL_HTTP)
        return adit_value_fail(err, value, ADIT_OPT_NETWORK_NODE,
                               "takes a node's address, as in %s",
                               plan->coins[prices->watched]->node_url);
    prices->node.proxy = plan->of[ADIT_OPT_PROXY].text ? &plan->proxy : NULL;
    return true;
}

static bool prices_a_pools_coin(const adit_market *market, const adit_mining_plan *plan)
{
    for (size_t i = 0; i < plan->engine.coin_count; i++)
        for (const adit_pool *pool = plan->pools.at; pool < plan->pools.at + plan->pools.count;
             pool++)
            if (pool->coin == plan->coins[i] && pool->endpoint.url.protocol == ADIT_URL_STRATUM &&
                !isnan(market->coins[i].price))
                return true;
    return false;
}

bool adit_prices_read(adit_prices *prices, const adit_mining_plan *plan, adit_error *err)
{
    const adit_value *power = &plan->of[ADIT_OPT_POWER_PRICE];
    prices->market.power_price = power->text ? power->number : NAN;
    for (size_t i = 0; i < plan->engine.coin_count; i++) {
        prices->market.coins[i].unit = plan->coins[i]->unit;
        prices->market.coins[i].price = NAN;
    }
    if (!read_coin_prices(&prices->market, plan, err) || !read_node(prices, plan, err))
        return false;
    prices->lacks_node = !prices->open_watch && prices_a_pools_coin(&prices->market, plan);
    return true;
}

bool adit_prices_start(adit_prices *prices, struct event_base *loop, adit_log *log, adit_error *err)
{
    if (prices->lacks_node)
        adit_log_line(log, ADIT_LOG_WARNING,
                      "earnings at a pool need --network-node URL, to learn the network's "
                      "difficulty and reward");
    prices->lacks_node = false;
    return !prices->open_watch ||
           (prices->watch = prices->open_watch(loop, log, &prices->node, err));
}

void adit_prices_stop(adit_prices *prices)
{
    if (prices->watch)
        prices->watch->close(prices->watch);
    prices->watch = NULL;
}

void adit_prices_reroute(adit_prices *prices, const adit_proxy *proxy, struct event_base *loop,
                         adit_log *log)
{
    adit_prices_stop(prices);
    if (proxy)
        prices->proxy = *proxy;
    prices->node.proxy = proxy ? &prices->proxy : NULL;
    adit_error err;
    if (!adit_prices_start(prices, loop, log, &err))
        adit_log_line(log, ADIT_LOG_WARNING, "going on without --network-node: %s", err.message);
}

void adit_prices_apply(const adit_prices *prices, adit_snapshot *snapshot)
{
    adit_market market = prices->market;
    if (prices->watch)
        market.coins[prices->watched].network = prices->watch->terms;
    adit_earnings_reckon(snapshot, &market, &prices->meter);
}
