#include "report/summary.h"

#include <math.h>

#include "report/earnings.h"
#include "source/health.h"

static void put(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

static void put_figure(json_t *object, const char *key, double value)
{
    put(object, key, adit_json_figure(value));
}

static void put_count(json_t *object, const char *key, uint64_t count)
{
    put(object, key, json_integer((json_int_t)adit_min(count, INT64_MAX)));
}

/* NULL becomes null. */
static void put_text(json_t *object, const char *key, const char *text)
{
    char clean[512];
    put(object, key, text ? json_string(adit_text_clean(clean, sizeof clean, text)) : json_null());
}

/* Returns the new array, which the object owns. */
static json_t *put_array(json_t *object, const char *key)
{
    put(object, key, json_array());
    return json_object_get(object, key);
}

static void put_tally(json_t *object, const adit_tally *tally)
{
    put_figure(object, "hashes_per_second", tally->rate);
    put_figure(object, "mean_hashes_per_second", tally->mean_rate);
    put_figure(object, "pool_hashes_per_second", tally->pool_rate);
    put_count(object, "hashes", tally->hashes);
    put_count(object, "verified", tally->verified);
    put_count(object, "accepted", tally->shares[ADIT_ACCEPTED]);
    put_count(object, "stale", tally->shares[ADIT_STALE]);
    put_count(object, "rejected", tally->shares[ADIT_REJECTED]);
    put_count(object, "unanswered", tally->shares[ADIT_UNANSWERED]);
    put_count(object, "hardware_errors", tally->hardware_errors);
}

static void put_blocks(json_t *object, const uint64_t blocks[ADIT_BLOCK_FATES])
{
    put_count(object, "blocks_found", blocks[ADIT_BLOCK_FOUND]);
    put_count(object, "blocks_confirmed", blocks[ADIT_BLOCK_CONFIRMED]);
    put_count(object, "blocks_orphaned", blocks[ADIT_BLOCK_ORPHANED]);
}

static void put_health(json_t *object, const adit_health *health)
{
    const bool healthy = health->cause == ADIT_HEALTHY;
    put(object, "healthy", json_boolean(healthy));
    put_text(object, "health_code", healthy ? NULL : adit_cause_code(health->cause));
    put_text(object, "health_reason", healthy ? NULL : health->words);
}

static json_t *describe_source(const adit_source_status *source)
{
    json_t *object = json_object();
    put_text(object, "name", source->name);
    put(object, "tls", json_boolean(source->tls));
    put(object, "connected", json_boolean(source->connected));
    put(object, "active", json_boolean(source->active));
    put_text(object, "state", source->state);
    put_health(object, &source->health);
    put_figure(object, "latency_seconds", source->latency > 0 ? source->latency : NAN);
    put_figure(object, "last_job_time",
               source->last_job_ms ? (double)source->last_job_ms / 1e3 : NAN);
    put_count(object, "jobs", source->jobs);
    put_count(object, "reconnects", source->reconnects);
    put_text(object, "pays", *source->pays ? source->pays : NULL);
    put_blocks(object, source->blocks);
    put_count(object, "blocks_waiting", source->blocks_waiting);
    return object;
}

static json_t *describe_coin(const adit_coin_snapshot *coin)
{
    json_t *object = json_object();
    put_text(object, "algorithm", coin->algorithm);
    put_text(object, "coin", coin->coin);
    put_health(object, &coin->health);
    put(object, "has_work", json_boolean(coin->has_work));
    if (coin->height > 0)
        put_count(object, "height", coin->height);
    else
        put(object, "height", json_null());
    put_figure(object, "difficulty", coin->difficulty);
    put_tally(object, &coin->total);
    put_blocks(object, coin->blocks);
    put(object, "earnings", adit_income_json(&coin->income));
    json_t *sources = put_array(object, "sources");
    for (size_t i = 0; i < coin->source_count; i++)
        json_array_append_new(sources, describe_source(&coin->sources[i]));
    return object;
}

static void put_readings(json_t *object, const adit_readings *readings)
{
    put_figure(object, "core_celsius", readings->core_celsius);
    put_figure(object, "junction_celsius", readings->junction_celsius);
    put_figure(object, "memory_celsius", readings->memory_celsius);
    put_figure(object, "fan_ratio", readings->fan);
    put_figure(object, "watts", readings->watts);
    put_figure(object, "core_hertz", readings->core_hz);
    put_figure(object, "memory_hertz", readings->memory_hz);
    put(object, "throttled", adit_json_throttles(readings->throttle));
}

static json_t *describe_device(const adit_snapshot *snapshot, const adit_device_snapshot *device)
{
    const adit_device_info *info = &device->info;
    json_t *object = json_object();
    put_count(object, "index", info->index);
    put_text(object, "name", info->name);
    put_text(object, "backend", adit_api_name(info));
    put(object, "paused_by_owner", json_boolean(device->paused_by_owner));
    put_figure(object, "duty_ratio", device->duty);
    put(object, "gpu", json_boolean(info->is_gpu));
    const adit_label pci = adit_pci_text(info->pci);
    put_text(object, "pci", info->pci.known ? pci.text : NULL);
    put(object, "pci_bus", info->pci.known ? json_integer(info->pci.bus) : json_null());
    put_text(object, "state", adit_device_state_name(device->state));
    put_figure(object, "table_progress", device->state == ADIT_BUILDING ? device->progress : NAN);
    put_figure(object, "table_seconds", device->table_seconds);
    put_figure(object, "stalled_seconds", device->stalled_for);
    put_count(object, "restarts", device->restarts);
    put_readings(object, &device->readings);
    put_figure(object, "core_limit_celsius", device->heat_limits.of[ADIT_PART_CORE]);
    put_figure(object, "junction_limit_celsius", device->heat_limits.of[ADIT_PART_JUNCTION]);
    put_figure(object, "memory_limit_celsius", device->heat_limits.of[ADIT_PART_MEMORY]);

    json_t *coins = put_array(object, "coins");
    for (size_t i = 0; i < snapshot->coin_count; i++) {
        json_t *coin = json_object();
        put_text(coin, "algorithm", snapshot->coins[i].algorithm);
        put_text(coin, "kernel", device->kernel[i]);
        put_tally(coin, &device->tally[i]);
        json_array_append_new(coins, coin);
    }
    return object;
}

json_t *adit_summary(const adit_snapshot *snapshot)
{
    json_t *object = json_object();
    put_text(object, "version", ADIT_VERSION);
    put_figure(object, "uptime_seconds", snapshot->uptime);
    put_health(object, &snapshot->health);
    put(object, "earnings", adit_outlay_json(&snapshot->outlay));
    json_t *coins = put_array(object, "coins");
    for (size_t i = 0; i < snapshot->coin_count; i++)
        json_array_append_new(coins, describe_coin(&snapshot->coins[i]));
    json_t *devices = put_array(object, "devices");
    for (size_t i = 0; i < snapshot->device_count; i++)
        json_array_append_new(devices, describe_device(snapshot, &snapshot->devices[i]));
    json_t *missing = put_array(object, "missing_devices");
    for (size_t i = 0; i < snapshot->missing.count; i++)
        json_array_append_new(missing, json_string(snapshot->missing.names[i].text));
    return object;
}
