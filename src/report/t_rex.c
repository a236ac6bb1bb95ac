#include "report/t_rex.h"

#include <math.h>
#include <stdio.h>

#include "os/clock.h"
#include "os/host.h"

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

/* Its readers expect a whole number, and never null. */
static void put_whole(json_t *object, const char *key, double value)
{
    put(object, key, json_integer(fabs(value) < 0x1p62 ? llround(value) : 0));
}

static void put_reading(json_t *object, const char *key, double value)
{
    if (isfinite(value))
        put_whole(object, key, value);
}

static void put_text(json_t *object, const char *key, const char *text)
{
    char clean[512];
    put(object, key, json_string(adit_text_clean(clean, sizeof clean, text)));
}

/* The mean of the present rate and the samples of so many seconds before it. */
static double recent_rate(const adit_snapshot *snapshot, const adit_recent *history, size_t coin,
                          size_t device, size_t seconds)
{
    const double now = snapshot->devices[device].tally[coin].rate;
    double sum = isfinite(now) ? now : 0, count = isfinite(now) ? 1 : 0;
    for (size_t age = 1; age <= history->taken && age < seconds / ADIT_RECENT_SECONDS; age++) {
        const size_t at = (history->taken - age) % ADIT_RECENT_SAMPLES;
        const double rate = history->moments[at].rates[coin][device];
        if (isfinite(rate)) {
            sum += rate;
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

typedef struct rates {
    double minute, hour;
} rates;

static void put_rates(json_t *object, rates recent, const adit_tally *tally)
{
    put_whole(object, "hashrate", recent.minute);
    put_whole(object, "hashrate_minute", recent.minute);
    put_whole(object, "hashrate_hour", recent.hour);
    put_whole(object, "hashrate_day", tally->mean_rate);
}

static void put_counts(json_t *object, const adit_tally *tally, uint64_t blocks)
{
    put_whole(object, "accepted_count", (double)tally->shares[ADIT_ACCEPTED]);
    put_whole(object, "rejected_count",
              (double)(tally->shares[ADIT_REJECTED] + tally->shares[ADIT_STALE]));
    put_whole(object, "invalid_count", (double)tally->hardware_errors);
    put_whole(object, "solved_count", (double)blocks);
}

static void put_readings(json_t *object, const adit_readings *readings, double rate)
{
    put_reading(object, "temperature", readings->core_celsius);
    put_reading(object, "memory_temperature", readings->memory_celsius);
    put_reading(object, "fan_speed", readings->fan * 100);
    put_reading(object, "power", readings->watts);
    put_reading(object, "power_avr", readings->watts);
    put_reading(object, "cclock", readings->core_hz / 1e6);
    put_reading(object, "mclock", readings->memory_hz / 1e6);
    if (readings->watts > 0)
        put(object, "efficiency", json_sprintf("%.0fkH/W", rate / readings->watts / 1e3));
}

static json_t *describe_card(const adit_device_snapshot *device, size_t coin, rates recent)
{
    const adit_device_info *info = &device->info;
    json_t *object = json_object(), *shares = json_object();
    put_whole(object, "device_id", info->index);
    put_whole(object, "gpu_id", info->index);
    put_whole(object, "gpu_user_id", info->index);
    put_text(object, "name", info->name);
    put_text(object, "vendor", adit_vendor_name(info));
    put_text(object, "uuid", "");
    put_whole(object, "pci_domain", info->pci.domain);
    put_whole(object, "pci_bus", info->pci.bus);
    put_whole(object, "pci_id", info->pci.device);
    put(object, "paused", json_boolean(device->state == ADIT_PAUSED));
    put_rates(object, recent, &device->tally[coin]);
    put_whole(object, "hashrate_instant", device->tally[coin].rate);
    put_readings(object, &device->readings, recent.minute);
    put_counts(shares, &device->tally[coin], 0);
    put(object, "shares", shares);
    return object;
}

/* The one being mined for, or else the first. */
static json_t *describe_pool(const adit_coin_snapshot *coin)
{
    static const adit_source_status none;
    const adit_source_status *source = coin->source_count ? &coin->sources[0] : &none;
    for (size_t i = 0; i < coin->source_count; i++)
        if (coin->sources[i].active)
            source = &coin->sources[i];
    json_t *object = json_object();
    put_text(object, "url", source->name);
    put_text(object, "user", "");
    put_text(object, "worker", "");
    put_text(object, "difficulty",
             isfinite(coin->difficulty) ? adit_si(coin->difficulty, "").text : "0");
    put_whole(object, "ping", source->latency * 1e3);
    put_whole(object, "retries", (double)source->reconnects);
    put_whole(object, "last_submit_ts", 0);
    return object;
}

static json_t *describe_coin(const adit_snapshot *snapshot, const adit_recent *history, size_t i)
{
    const adit_coin_snapshot *coin = &snapshot->coins[i];
    json_t *object = json_object(), *cards = json_array();
    rates total = {0};
    for (size_t device = 0; device < snapshot->device_count; device++) {
        const rates recent = {recent_rate(snapshot, history, i, device, 60),
                              recent_rate(snapshot, history, i, device, 3600)};
        total.minute += recent.minute;
        total.hour += recent.hour;
        json_array_append_new(cards, describe_card(&snapshot->devices[device], i, recent));
    }
    const double shares = (double)coin->total.shares[ADIT_ACCEPTED];
    const double a_minute = snapshot->uptime > 0 ? shares * 60 / snapshot->uptime : 0;
    put_text(object, "algorithm", coin->algorithm);
    put_text(object, "coin", "");
    put_rates(object, total, &coin->total);
    put(object, "sharerate", json_real(a_minute));
    put(object, "sharerate_average", json_real(a_minute));
    put_counts(object, &coin->total, coin->blocks[ADIT_BLOCK_FOUND]);
    put(object, "active_pool", describe_pool(coin));
    put(object, "gpus", cards);
    return object;
}

json_t *adit_t_rex_summary(const adit_snapshot *snapshot, const adit_recent *history)
{
    bool paused = snapshot->device_count > 0;
    for (size_t i = 0; i < snapshot->device_count; i++)
        paused = paused && snapshot->devices[i].state == ADIT_PAUSED;
    char system[128], architecture[128];
    adit_host_kernel(system, architecture, sizeof system);

    json_t *object = describe_coin(snapshot, history, 0);
    put_text(object, "name", "adit");
    put_text(object, "description", "adit, answering as T-Rex does");
    put_text(object, "version", ADIT_VERSION);
    put_text(object, "api", "4.0");
    put_text(object, "os", system);
    put_text(object, "driver", snapshot->device_count ? snapshot->devices[0].info.driver : "");
    put_whole(object, "uptime", snapshot->uptime);
    put_whole(object, "time", (double)adit_unix_ms() / 1e3);
    put(object, "ts", json_incref(json_object_get(object, "time")));
    put_whole(object, "gpu_total", (double)snapshot->device_count);
    put(object, "paused", json_boolean(paused));
    put_whole(object, "success", 1);
    if (snapshot->coin_count > 1)
        put(object, "dual_stat", describe_coin(snapshot, history, 1));
    return object;
}
