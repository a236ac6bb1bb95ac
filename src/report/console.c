#include "report/console.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "report/earnings.h"

enum {
    NAME_WIDTH = 18
};

typedef struct row {
    char text[400];
} row;

static adit_label rate_text(double rate, const char *unit)
{
    return isfinite(rate) ? adit_si(rate, unit) : (adit_label){"-"};
}

static adit_label whole_text(double value, const char *unit)
{
    adit_label label = {"-"};
    if (isfinite(value))
        snprintf(label.text, sizeof label.text, "%.0f%s", value, unit);
    return label;
}

static adit_label uptime_text(double uptime)
{
    const unsigned seconds = (unsigned)lround(uptime), minutes = seconds / 60, hours = minutes / 60;
    adit_label label;
    if (hours >= 24)
        snprintf(label.text, sizeof label.text, "%ud%02uh", hours / 24, hours % 24);
    else if (hours > 0)
        snprintf(label.text, sizeof label.text, "%uh%02um", hours, minutes % 60);
    else
        snprintf(label.text, sizeof label.text, "%um%02us", minutes, seconds % 60);
    return label;
}

/* The card's model, without the makers' words that every row would repeat. */
static adit_label short_name(const char *name)
{
    static const char *const makers[] = {"NVIDIA ", "GeForce ", "AMD ", "Radeon ", "Intel(R) "};
    for (size_t i = 0; i < ADIT_COUNT(makers); i++)
        if (strncmp(name, makers[i], strlen(makers[i])) == 0)
            name += strlen(makers[i]);
    adit_label label;
    adit_text_clean(label.text, NAME_WIDTH + 1, name);
    return label;
}

/* The one being mined for; if there is none, the first, with what it is doing. */
static row source_text(const adit_coin_snapshot *coin)
{
    row line = {"no source"};
    if (coin->source_count == 0)
        return line;
    const adit_source_status *source = &coin->sources[0];
    for (size_t i = 0; i < coin->source_count; i++)
        if (coin->sources[i].active)
            source = &coin->sources[i];

    const adit_label latency = whole_text(source->latency * 1000, " ms");
    const char *notes[] = {source->tls ? "TLS" : "", source != coin->sources ? "fallback" : "",
                           source->connected && source->latency > 0 ? latency.text : "",
                           source->connected && coin->has_work ? "" : source->state};
    char list[sizeof source->state + 64] = "";
    for (size_t i = 0, used = 0; i < ADIT_COUNT(notes); i++, used = strlen(list))
        if (*notes[i])
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "", notes[i]);
    snprintf(line.text, sizeof line.text, *list ? "%.160s (%s)" : "%.160s%s", source->name, list);
    return line;
}

static row tally_text(const adit_tally *tally)
{
    row line;
    snprintf(line.text, sizeof line.text,
             "%10s %10s %6" PRIu64 " %5" PRIu64 " %4" PRIu64 " %3" PRIu64,
             rate_text(tally->rate, "H/s").text, rate_text(tally->pool_rate, "H/s").text,
             tally->shares[ADIT_ACCEPTED], tally->shares[ADIT_STALE], tally->shares[ADIT_REJECTED],
             tally->hardware_errors);
    return line;
}

/* Two coins share a card's power, so neither has an efficiency of its own. */
static row power_text(const adit_snapshot *snapshot, double rate, double watts)
{
    const double efficiency = snapshot->coin_count == 1 && watts > 0 ? rate / watts : NAN;
    row line;
    snprintf(line.text, sizeof line.text, "%5s %7s", whole_text(watts, "").text,
             rate_text(efficiency, "").text);
    return line;
}

static adit_label state_text(const adit_device_snapshot *device)
{
    adit_label label = {""};
    if (device->state == ADIT_BUILDING && isfinite(device->progress))
        snprintf(label.text, sizeof label.text, "  building %.0f%%", device->progress * 100);
    else if (device->state != ADIT_MINING)
        snprintf(label.text, sizeof label.text, "  %s", adit_device_state_name(device->state));
    return label;
}

static void print_device(adit_log *log, const adit_snapshot *snapshot, size_t coin,
                         const adit_device_snapshot *device)
{
    const adit_readings *readings = &device->readings;
    adit_log_line(
        log, ADIT_LOG_PLAIN, "%2u %-7s %-*s %s %4s %4s %4s %s%s", device->info.index,
        adit_pci_text(device->info.pci).text, NAME_WIDTH, short_name(device->info.name).text,
        tally_text(&device->tally[coin]).text, whole_text(readings->core_celsius, "C").text,
        whole_text(readings->memory_celsius, "C").text, whole_text(readings->fan * 100, "%").text,
        power_text(snapshot, device->tally[coin].rate, readings->watts).text,
        state_text(device).text);
}

/* The efficiency counts only the devices whose power is known. */
static void print_total(adit_log *log, const adit_snapshot *snapshot, size_t coin)
{
    double watts = NAN, rate = 0;
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const adit_device_snapshot *device = &snapshot->devices[i];
        if (isfinite(device->readings.watts)) {
            watts = (isnan(watts) ? 0 : watts) + device->readings.watts;
            rate += device->tally[coin].rate;
        }
    }
    adit_log_line(log, ADIT_LOG_HEADING, "%-*s %s %14s %s", NAME_WIDTH + 11, "Total",
                  tally_text(&snapshot->coins[coin].total).text, "",
                  power_text(snapshot, rate, watts).text);
}

/* Empty until a block is found. */
static row blocks_text(const char *lead, const adit_coin_snapshot *coin)
{
    const uint64_t *blocks = coin->blocks;
    row line = {""};
    if (blocks[ADIT_BLOCK_FOUND] > 0)
        snprintf(line.text, sizeof line.text,
                 "%s found %" PRIu64 ", confirmed %" PRIu64 ", orphaned %" PRIu64, lead,
                 blocks[ADIT_BLOCK_FOUND], blocks[ADIT_BLOCK_CONFIRMED],
                 blocks[ADIT_BLOCK_ORPHANED]);
    return line;
}

void adit_console_table(adit_log *log, const adit_snapshot *snapshot)
{
    for (size_t c = 0; c < snapshot->coin_count; c++) {
        const adit_coin_snapshot *coin = &snapshot->coins[c];
        adit_log_line(log, ADIT_LOG_HEADING, "%s  %s  height %s  difficulty %s  up %s",
                      coin->algorithm, source_text(coin).text,
                      whole_text(coin->height ? (double)coin->height : NAN, "").text,
                      rate_text(coin->difficulty, "").text, uptime_text(snapshot->uptime).text);
        adit_log_line(log, ADIT_LOG_PLAIN,
                      "%2s %-7s %-*s %10s %10s %6s %5s %4s %3s %4s %4s %4s %5s %7s", "#", "PCI",
                      NAME_WIDTH, "Name", "Rate", "Pool", "Acc", "Stale", "Rej", "HW", "Core",
                      "Mem", "Fan", "W", "H/J");
        for (size_t i = 0; i < snapshot->device_count; i++)
            print_device(log, snapshot, c, &snapshot->devices[i]);
        print_total(log, snapshot, c);
        const row blocks = blocks_text("Blocks", coin);
        if (*blocks.text)
            adit_log_line(log, ADIT_LOG_HEADING, "%s", blocks.text);
    }
    adit_earnings_print(log, snapshot);
    row missing;
    if (*adit_missing_text(missing.text, sizeof missing.text, &snapshot->missing))
        adit_log_line(log, ADIT_LOG_HEADING, "Missing: -d %s", missing.text);
    if (snapshot->health.cause != ADIT_HEALTHY)
        adit_log_line(log, ADIT_LOG_HEADING, "Unhealthy: %s", snapshot->health.words);
}

void adit_console_totals(adit_log *log, const adit_snapshot *snapshot)
{
    for (size_t c = 0; c < snapshot->coin_count; c++) {
        const adit_tally *total = &snapshot->coins[c].total;
        adit_log_line(
            log, ADIT_LOG_INFO,
            "total %s: %s (pool %s), verified %" PRIu64 ", accepted %" PRIu64 ", stale %" PRIu64
            ", rejected %" PRIu64 ", unanswered %" PRIu64 ", hardware errors %" PRIu64 "%s",
            snapshot->coins[c].algorithm, rate_text(total->mean_rate, "H/s").text,
            rate_text(total->pool_rate, "H/s").text, total->verified, total->shares[ADIT_ACCEPTED],
            total->shares[ADIT_STALE], total->shares[ADIT_REJECTED], total->shares[ADIT_UNANSWERED],
            total->hardware_errors, blocks_text("; blocks", &snapshot->coins[c]).text);
    }
}
