#include "report/history.h"

#include "report/json.h"

void adit_history_add(adit_history *history, const adit_snapshot *snapshot)
{
    struct adit_moment *moment = &history->moments[history->taken++ % ADIT_HISTORY_SAMPLES];
    history->coin_count = snapshot->coin_count;
    history->device_count = snapshot->device_count;
    moment->uptime = snapshot->uptime;
    for (size_t coin = 0; coin < snapshot->coin_count; coin++) {
        moment->pool_rates[coin] = (float)snapshot->coins[coin].total.pool_rate;
        for (size_t i = 0; i < snapshot->device_count; i++)
            moment->rates[coin][i] = (float)snapshot->devices[i].tally[coin].rate;
    }
}

static json_t *describe(const adit_history *history, const struct adit_moment *moment)
{
    json_t *coins = json_array();
    for (size_t coin = 0; coin < history->coin_count; coin++) {
        json_t *rates = json_array();
        for (size_t i = 0; i < history->device_count; i++)
            json_array_append_new(rates, adit_json_figure(moment->rates[coin][i]));
        json_t *pool = adit_json_figure(moment->pool_rates[coin]);
        json_array_append_new(coins, json_pack("{so so}", "pool", pool, "devices", rates));
    }
    return json_pack("{sf so}", "time", moment->uptime, "coins", coins);
}

json_t *adit_history_json(const adit_history *history)
{
    json_t *moments = json_array();
    const size_t kept = adit_min(history->taken, ADIT_HISTORY_SAMPLES);
    for (size_t i = history->taken - kept; i < history->taken; i++)
        json_array_append_new(moments,
                              describe(history, &history->moments[i % ADIT_HISTORY_SAMPLES]));
    return moments;
}
