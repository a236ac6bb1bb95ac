#include "report/history.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define LONGEST_LOOK 10.0 /* seconds; a reading says nothing of a longer standstill */

double adit_read_gauge(const adit_snapshot *snapshot, adit_gauge gauge)
{
    double value = NAN;
    for (size_t i = 0; i < snapshot->device_count; i++) {
        const adit_readings *card = &snapshot->devices[i].readings;
        if (gauge != ADIT_GAUGE_WATTS)
            value =
                fmax(value, gauge == ADIT_GAUGE_CORE ? card->core_celsius : card->memory_celsius);
        else if (isfinite(card->watts))
            value = fmax(value, 0) + card->watts;
    }
    return value;
}

/* Two runs may begin at the same time after a boot, but the later one's uptime is then near 0. */
bool adit_history_begin(adit_history *history, const adit_snapshot *snapshot, double now)
{
    struct adit_history_run *run = &history->run;
    const double began = now - snapshot->uptime;
    if (history->starts > 0 && !run->ended && fabs(began - run->began) < 1 &&
        snapshot->uptime >= run->uptime)
        return false;
    *run = (struct adit_history_run){.began = began};
    history->starts++;
    for (size_t i = 0; i < history->coin_count; i++)
        memset(history->coins[i].seen, 0, sizeof history->coins[i].seen);
    return true;
}

/* ADIT_HISTORY_COINS if there is no room for another. */
static size_t place_of(adit_history *history, const char *algorithm)
{
    size_t i = 0;
    while (i < history->coin_count && strcmp(history->coins[i].algorithm, algorithm) != 0)
        i++;
    if (i == history->coin_count && i < ADIT_HISTORY_COINS)
        snprintf(history->coins[history->coin_count++].algorithm, sizeof history->coins->algorithm,
                 "%s", algorithm);
    return i;
}

/* The rig's counters fall when a restart loses a card; the totals never do. */
static void count(adit_coin_totals *totals, const adit_coin_snapshot *coin)
{
    uint64_t now[ADIT_COUNTERS] = {[ADIT_COUNTER_HASHES] = coin->total.hashes,
                                   [ADIT_COUNTER_HARDWARE_ERRORS] = coin->total.hardware_errors};
    memcpy(now + ADIT_COUNTER_SHARES, coin->total.shares, sizeof coin->total.shares);
    memcpy(now + ADIT_COUNTER_BLOCKS, coin->blocks, sizeof coin->blocks);
    for (size_t i = 0; i < ADIT_COUNTERS; i++) {
        totals->total[i] += now[i] - adit_min(totals->seen[i], now[i]);
        totals->seen[i] = now[i];
    }
}

static void weigh(struct adit_minute *minute, size_t gauge, double value, double seconds)
{
    if (!isfinite(value))
        return;
    minute->most[gauge] = minute->known_for[gauge] > 0 ? fmax(minute->most[gauge], value) : value;
    minute->known_for[gauge] += seconds;
    minute->sum[gauge] += value * seconds;
}

static void close_minute(adit_history *history)
{
    if (history->sample_count == ADIT_HISTORY_SAMPLES)
        memmove(history->samples, history->samples + 1,
                --history->sample_count * sizeof *history->samples);
    const struct adit_minute *minute = &history->minute;
    adit_history_sample *sample = &history->samples[history->sample_count++];
    sample->time = history->time;
    for (size_t i = 0; i < ADIT_GAUGES; i++) {
        const bool peak = i == ADIT_GAUGE_CORE || i == ADIT_GAUGE_MEMORY;
        sample->of[i] =
            minute->known_for[i] <= 0
                ? NAN
                : (float)(peak ? minute->most[i] : minute->sum[i] / minute->known_for[i]);
    }
    history->minute = (struct adit_minute){0};
    history->revision++;
}

void adit_history_look(adit_history *history, const adit_snapshot *snapshot, uint64_t time)
{
    const double elapsed = fmax(snapshot->uptime - history->run.uptime, 0);
    const double seconds = fmin(elapsed, LONGEST_LOOK);
    history->run.uptime = snapshot->uptime;
    history->time = time;
    history->since = history->since ? history->since : time;
    history->seconds += elapsed;
    history->joules += fmax(adit_read_gauge(snapshot, ADIT_GAUGE_WATTS), 0) * seconds;

    for (adit_gauge gauge = 0; gauge < ADIT_GAUGE_RATES; gauge++)
        weigh(&history->minute, gauge, adit_read_gauge(snapshot, gauge), seconds);
    for (size_t i = 0; i < snapshot->coin_count; i++) {
        const adit_coin_snapshot *coin = &snapshot->coins[i];
        const size_t place = place_of(history, coin->algorithm);
        if (place == ADIT_HISTORY_COINS)
            continue;
        count(&history->coins[place], coin);
        weigh(&history->minute, ADIT_GAUGE_RATES + place, coin->total.rate, seconds);
    }
    history->minute.seconds += seconds;
    if (history->minute.seconds >= ADIT_HISTORY_SECONDS)
        close_minute(history);
}

static void forget_one(adit_history *history)
{
    size_t counts[ADIT_EVENT_KINDS] = {0}, oldest = 0;
    for (size_t i = 0; i < history->event_count; i++)
        counts[history->events[i].kind]++;
    for (size_t i = 0; i < history->event_count; i++)
        if (counts[history->events[i].kind] > counts[history->events[oldest].kind])
            oldest = i;
    memmove(history->events + oldest, history->events + oldest + 1,
            (--history->event_count - oldest) * sizeof *history->events);
}

void adit_history_add(adit_history *history, const adit_event *event)
{
    if (history->event_count == ADIT_HISTORY_EVENTS)
        forget_one(history);
    history->events[history->event_count++] = *event;
    history->revision++;
}
