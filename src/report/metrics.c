#include "report/metrics.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <event2/buffer.h>

#include "source/health.h"

/* Samples are gathered subject by subject, but the format wants them metric by metric. So the whole
 * snapshot is walked once for each metric, and only that metric's samples are written. */

typedef enum metric {
    BUILD_INFO,
    UPTIME,
    HEALTHY,
    UNHEALTHY,
    DEVICE_INFO,
    DEVICE_STATE,
    DEVICE_MISSING,
    RESTARTS,
    TABLE_SECONDS,
    TEMPERATURE,
    HEAT_LIMIT,
    FAN,
    POWER,
    ENERGY,
    CLOCK,
    THROTTLED,
    ECC_ERRORS,
    HASHES,
    RATE,
    POOL_RATE,
    SHARES,
    HARDWARE_ERRORS,
    HAS_WORK,
    HEIGHT,
    DIFFICULTY,
    POOL_CONNECTED,
    POOL_ACTIVE,
    POOL_LATENCY,
    POOL_LAST_JOB,
    POOL_JOBS,
    POOL_RECONNECTS,
    BLOCKS_FOUND,
    BLOCKS_CONFIRMED,
    BLOCKS_ORPHANED,
    BLOCKS_WAITING,
    OUTGROWN_AT,
    COINS_A_DAY,
    PROFIT_A_DAY,
    METRICS
} metric;

/* A name that ends in _total is a counter; the rest are gauges. */
static const struct {
    const char *name, *help;
} catalogue[METRICS] = {
    [BUILD_INFO] = {"build_info", "The program's version."},
    [UPTIME] = {"uptime_seconds", "Time since the start."},
    [HEALTHY] = {"healthy", "1 if /healthz answers 200."},
    [UNHEALTHY] = {"unhealthy", "1 for the cause for which /healthz answers 503."},
    [DEVICE_INFO] = {"device_info", "What and where each device is."},
    [DEVICE_STATE] = {"device_state", "1 for the state that the device is in."},
    [DEVICE_MISSING] = {"device_missing", "Present, and 1, for what -d names and is not there."},
    [RESTARTS] = {"device_restarts_total", "Times that the watchdog has restarted the device."},
    [TABLE_SECONDS] = {"table_build_seconds_total", "Time that the search has waited for tables."},
    [TEMPERATURE] = {"temperature_celsius", "The card's temperatures."},
    [HEAT_LIMIT] = {"temperature_limit_celsius", "The temperatures at which the card is paused."},
    [FAN] = {"fan_speed_ratio", "The fan speed that the driver asks for, from 0 to 1."},
    [POWER] = {"power_watts", "The card's power draw."},
    [ENERGY] = {"energy_joules_total", "Energy used since the driver was loaded."},
    [CLOCK] = {"clock_hertz", "The card's clocks."},
    [THROTTLED] = {"throttled", "Present, and 1, while the card holds its clocks down."},
    [ECC_ERRORS] = {"ecc_errors_total", "Memory errors since the driver was loaded."},
    [HASHES] = {"hashes_total", "Nonces fully evaluated."},
    [RATE] = {"hashes_per_second", "The rate over the last ten seconds."},
    [POOL_RATE] = {"pool_hashes_per_second", "The mean rate that the accepted shares imply."},
    [SHARES] = {"shares_total", "Verified solutions, by what became of them."},
    [HARDWARE_ERRORS] = {"hardware_errors_total", "Claims that failed the check on the CPU."},
    [HAS_WORK] = {"has_work", "1 while there is a job with nonces left."},
    [HEIGHT] = {"job_height", "The block height of the last job."},
    [DIFFICULTY] = {"job_difficulty_hashes", "Expected hashes for a share of the last job."},
    [POOL_CONNECTED] = {"pool_connected", "1 while logged in, or while the node answers."},
    [POOL_ACTIVE] = {"pool_active", "1 for the pool or node that is being mined for."},
    [POOL_LATENCY] = {"pool_latency_seconds", "The last round trip."},
    [POOL_LAST_JOB] = {"pool_last_job_timestamp_seconds", "When the last job came."},
    [POOL_JOBS] = {"pool_jobs_total", "Jobs received."},
    [POOL_RECONNECTS] = {"pool_reconnects_total", "Connections after the first."},
    [BLOCKS_FOUND] = {"blocks_found_total", "Blocks that the node has taken."},
    [BLOCKS_CONFIRMED] = {"blocks_confirmed_total", "Found blocks that lie deep in the chain."},
    [BLOCKS_ORPHANED] = {"blocks_orphaned_total", "Found blocks that lost their place."},
    [BLOCKS_WAITING] = {"blocks_waiting", "Blocks that the node has yet to take or refuse."},
    [OUTGROWN_AT] = {"table_outgrown_at_height", "Present if the table's next step will not fit."},
    [COINS_A_DAY] = {"expected_daily_coins", "What the mean rate should earn in a day."},
    [PROFIT_A_DAY] = {"expected_daily_profit", "Revenue less power, at the owner's prices."},
};

typedef struct writer {
    struct evbuffer *out;
    metric wanted;
    bool introduced; /* a metric without samples leaves no trace */
} writer;

/* A list of labels, from the last to the first. */
typedef struct label {
    const struct label *before;
    const char *name, *value;
} label;

static void write_label(struct evbuffer *out, const label *one)
{
    char clean[512];
    evbuffer_add_printf(out, "%s=\"", one->name);
    for (const char *c = adit_text_clean(clean, sizeof clean, one->value); *c; c++) {
        if (*c == '\\' || *c == '"')
            evbuffer_add(out, "\\", 1);
        evbuffer_add(out, c, 1);
    }
    evbuffer_add(out, "\"", 1);
}

static void write_labels(struct evbuffer *out, const label *last)
{
    for (const label *written = NULL; written != last;) {
        const label *next = last;
        while (next->before != written)
            next = next->before;
        evbuffer_add(out, written ? "," : "{", 1);
        write_label(out, next);
        written = next;
    }
    if (last)
        evbuffer_add(out, "}", 1);
}

static void sample(writer *w, metric which, const label *labels, double value)
{
    if (which != w->wanted || !isfinite(value))
        return;
    const char *name = catalogue[which].name;
    if (!w->introduced)
        evbuffer_add_printf(w->out, "# HELP adit_%s %s\n# TYPE adit_%s %s\n", name,
                            catalogue[which].help, name,
                            strstr(name, "_total") ? "counter" : "gauge");
    w->introduced = true;
    evbuffer_add_printf(w->out, "adit_%s", name);
    write_labels(w->out, labels);
    evbuffer_add_printf(w->out, " %.15g\n", value);
}

static adit_label decimal(size_t value)
{
    adit_label number;
    snprintf(number.text, sizeof number.text, "%zu", value);
    return number;
}

static void walk_parts(writer *w, metric which, const label *device, adit_temperatures celsius)
{
    for (adit_part part = 0; part < ADIT_PARTS; part++)
        sample(w, which, &(label){device, "sensor", adit_part_name(part)}, celsius.of[part]);
}

static void walk_readings(writer *w, const label *device, const adit_readings *readings)
{
    walk_parts(w, TEMPERATURE, device, adit_temperatures_of(readings));
    sample(w, FAN, device, readings->fan);
    sample(w, POWER, device, readings->watts);
    sample(w, ENERGY, device, readings->joules);
    sample(w, CLOCK, &(label){device, "clock", "core"}, readings->core_hz);
    sample(w, CLOCK, &(label){device, "clock", "memory"}, readings->memory_hz);
    sample(w, ECC_ERRORS, &(label){device, "kind", "corrected"}, readings->ecc_corrected);
    sample(w, ECC_ERRORS, &(label){device, "kind", "uncorrected"}, readings->ecc_uncorrected);
    for (unsigned bit = 1; bit <= ADIT_THROTTLE_HARDWARE; bit <<= 1)
        if (readings->throttle & bit)
            sample(w, THROTTLED, &(label){device, "reason", adit_throttle_name(bit)}, 1);
}

static void walk_tally(writer *w, const label *miner, const adit_tally *tally)
{
    sample(w, HASHES, miner, (double)tally->hashes);
    sample(w, RATE, miner, tally->rate);
    sample(w, POOL_RATE, miner, tally->pool_rate);
    sample(w, HARDWARE_ERRORS, miner, (double)tally->hardware_errors);
    for (adit_verdict v = 0; v < ADIT_VERDICTS; v++)
        sample(w, SHARES, &(label){miner, "result", adit_verdict_name(v)},
               (double)tally->shares[v]);
}

static void walk_device(writer *w, const adit_snapshot *snapshot, const adit_device_snapshot *dev)
{
    const adit_label index = decimal(dev->info.index), address = adit_pci_text(dev->info.pci);
    const label device = {NULL, "device", index.text};
    const label pci = {&device, "pci", dev->info.pci.known ? address.text : ""};
    const label name = {&pci, "name", dev->info.name};
    sample(w, DEVICE_INFO, &(label){&name, "backend", adit_api_name(&dev->info)}, 1);
    for (adit_device_state state = ADIT_STARTING; state <= ADIT_FAILED; state++)
        sample(w, DEVICE_STATE, &(label){&device, "state", adit_device_state_name(state)},
               state == dev->state);
    sample(w, RESTARTS, &device, (double)dev->restarts);
    sample(w, TABLE_SECONDS, &device, dev->table_seconds);
    walk_readings(w, &device, &dev->readings);
    walk_parts(w, HEAT_LIMIT, &device, dev->heat_limits);
    for (size_t i = 0; i < snapshot->coin_count; i++) {
        const label miner = {&device, "algo", snapshot->coins[i].algorithm};
        walk_tally(w, &miner, &dev->tally[i]);
        sample(w, OUTGROWN_AT, &miner, dev->outgrown_at[i] ? (double)dev->outgrown_at[i] : NAN);
    }
}

static void walk_source(writer *w, const label *pool, const adit_source_status *source)
{
    sample(w, POOL_CONNECTED, pool, source->connected);
    sample(w, POOL_ACTIVE, pool, source->active);
    sample(w, POOL_LATENCY, pool, source->latency > 0 ? source->latency : NAN);
    sample(w, POOL_LAST_JOB, pool, source->last_job_ms ? (double)source->last_job_ms / 1e3 : NAN);
    sample(w, POOL_JOBS, pool, (double)source->jobs);
    sample(w, POOL_RECONNECTS, pool, (double)source->reconnects);
    sample(w, BLOCKS_FOUND, pool, (double)source->blocks[ADIT_BLOCK_FOUND]);
    sample(w, BLOCKS_CONFIRMED, pool, (double)source->blocks[ADIT_BLOCK_CONFIRMED]);
    sample(w, BLOCKS_ORPHANED, pool, (double)source->blocks[ADIT_BLOCK_ORPHANED]);
    sample(w, BLOCKS_WAITING, pool, (double)source->blocks_waiting);
}

static void walk_coin(writer *w, const adit_coin_snapshot *coin)
{
    const label algo = {NULL, "algo", coin->algorithm};
    sample(w, HAS_WORK, &algo, coin->has_work);
    sample(w, HEIGHT, &algo, coin->height > 0 ? (double)coin->height : NAN);
    sample(w, DIFFICULTY, &algo, coin->difficulty);
    sample(w, COINS_A_DAY, &algo, coin->income.reckoned ? coin->income.coins_per_day : NAN);
    for (size_t i = 0; i < coin->source_count; i++) {
        /* One pool may stand twice, under two logins, so its name alone is not enough. */
        const adit_label place = decimal(i);
        const label priority = {&algo, "priority", place.text};
        walk_source(w, &(label){&priority, "pool", coin->sources[i].name}, &coin->sources[i]);
    }
}

void adit_metrics(struct evbuffer *out, const adit_snapshot *snapshot)
{
    for (metric wanted = 0; wanted < METRICS; wanted++) {
        writer w = {.out = out, .wanted = wanted};
        sample(&w, BUILD_INFO, &(label){NULL, "version", ADIT_VERSION}, 1);
        sample(&w, UPTIME, NULL, snapshot->uptime);
        sample(&w, HEALTHY, NULL, snapshot->healthy);
        sample(&w, PROFIT_A_DAY, NULL,
               snapshot->outlay.reckoned ? snapshot->outlay.profit_per_day : NAN);
        for (adit_cause cause = ADIT_HEALTHY + 1; cause < ADIT_CAUSES; cause++)
            sample(&w, UNHEALTHY, &(label){NULL, "cause", adit_cause_code(cause)},
                   cause == snapshot->health.cause);
        for (size_t i = 0; i < snapshot->device_count; i++)
            walk_device(&w, snapshot, &snapshot->devices[i]);
        for (size_t i = 0; i < snapshot->missing.count; i++)
            sample(&w, DEVICE_MISSING, &(label){NULL, "name", snapshot->missing.names[i].text}, 1);
        for (size_t i = 0; i < snapshot->coin_count; i++)
            walk_coin(&w, &snapshot->coins[i]);
    }
}
