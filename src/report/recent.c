#include "report/recent.h"

#include "report/json.h"

void adit_recent_add(adit_recent *recent, const adit_snapshot *snapshot)
{
    struct adit_moment *moment = &recent->moments[recent->taken++ % ADIT_RECENT_SAMPLES];
    recent->coin_count = snapshot->coin_count;
    recent->device_count = snapshot->device_count;
    moment->uptime = snapshot->uptime;
    for (adit_gauge gauge = 0; gauge < ADIT_GAUGE_RATES; gauge++)
        moment->gauges[gauge] = (float)adit_read_gauge(snapshot, gauge);
    for (size_t coin = 0; coin < snapshot->coin_count; coin++)
        for (size_t i = 0; i < snapshot->device_count; i++)
            moment->rates[coin][i] = (float)snapshot->devices[i].tally[coin].rate;
}

static json_t *describe(const adit_recent *recent, const struct adit_moment *moment)
{
    json_t *coins = json_array();
    for (size_t coin = 0; coin < recent->coin_count; coin++) {
        json_t *rates = json_array();
        for (size_t i = 0; i < recent->device_count; i++)
            json_array_append_new(rates, adit_json_figure(moment->rates[coin][i]));
        json_array_append_new(coins, json_pack("{so}", "devices", rates));
    }
    return json_pack("{sf so so so so}", "time", moment->uptime, "coins", coins, "watts",
                     adit_json_figure(moment->gauges[ADIT_GAUGE_WATTS]), "core_celsius",
                     adit_json_figure(moment->gauges[ADIT_GAUGE_CORE]), "memory_celsius",
                     adit_json_figure(moment->gauges[ADIT_GAUGE_MEMORY]));
}

json_t *adit_recent_json(const adit_recent *recent)
{
    json_t *moments = json_array();
    const size_t kept = adit_min(recent->taken, ADIT_RECENT_SAMPLES);
    for (size_t i = recent->taken - kept; i < recent->taken; i++)
        json_array_append_new(moments, describe(recent, &recent->moments[i % ADIT_RECENT_SAMPLES]));
    return moments;
}
