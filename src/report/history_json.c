#include "report/history_json.h"

#include <math.h>
#include <string.h>

#include "report/json.h"

static const char *const kinds[ADIT_EVENT_KINDS] = {
    "start", "stop",   "crash", "block", "failover", "return",  "unhealthy", "healthy",
    "pause", "resume", "heat",  "fault", "recovery", "rejects", "tuning",    "settings"};
static const char *const levels[] = {"info", "good", "warning", "error"}; /* from ADIT_LOG_INFO */
static const char *const gauges[ADIT_GAUGE_RATES] = {"watts", "core_celsius", "memory_celsius"};
static const char *const counters[ADIT_COUNTERS] = {
    "hashes",     "hardware_errors", "accepted",         "stale",          "rejected",
    "unanswered", "blocks_found",    "blocks_confirmed", "blocks_orphaned"};

static json_int_t whole(uint64_t count)
{
    return (json_int_t)adit_min(count, INT64_MAX);
}

static json_int_t rounded(double value)
{
    return llround(fmin(value, 0x1p62));
}

static json_t *describe_coins(const adit_history *history, bool of_the_run)
{
    json_t *coins = json_array();
    for (size_t c = 0; c < history->coin_count; c++) {
        const adit_coin_totals *totals = &history->coins[c];
        const uint64_t *counts = of_the_run ? totals->seen : totals->total;
        json_t *coin = json_pack("{ss}", "algorithm", totals->algorithm);
        for (size_t i = 0; i < ADIT_COUNTERS; i++)
            json_object_set_new(coin, counters[i], json_integer(whole(counts[i])));
        json_array_append_new(coins, coin);
    }
    return coins;
}

json_t *adit_totals_json(const adit_history *history)
{
    return json_pack("{sI sI sI sI so}", "since", whole(history->since), "starts",
                     whole(history->starts), "seconds", rounded(history->seconds), "joules",
                     rounded(history->joules), "coins", describe_coins(history, false));
}

static json_t *describe_events(const adit_history *history)
{
    json_t *events = json_array();
    for (size_t i = 0; i < history->event_count; i++) {
        const adit_event *event = &history->events[i];
        json_array_append_new(events,
                              json_pack("{sI ss ss ss}", "time", whole(event->time), "kind",
                                        kinds[event->kind], "level",
                                        levels[event->tone - ADIT_LOG_INFO], "text", event->text));
    }
    return events;
}

/* One gauge of the samples from `from` to `to`; their times for ADIT_GAUGES. */
static json_t *column(const adit_history *history, size_t gauge, uint64_t from, uint64_t to)
{
    json_t *values = json_array();
    for (size_t i = 0; i < history->sample_count; i++) {
        const adit_history_sample *sample = &history->samples[i];
        if (sample->time >= from && sample->time <= to)
            json_array_append_new(values, gauge == ADIT_GAUGES
                                              ? json_integer(whole(sample->time))
                                              : adit_json_figure(sample->of[gauge]));
    }
    return values;
}

static json_t *describe(const adit_history *history, uint64_t from, uint64_t to)
{
    json_t *rates = json_object();
    for (size_t i = 0; i < history->coin_count; i++)
        json_object_set_new(rates, history->coins[i].algorithm,
                            column(history, ADIT_GAUGE_RATES + i, from, to));
    json_t *samples = json_pack("{so so}", "time", column(history, ADIT_GAUGES, from, to),
                                "hashes_per_second", rates);
    for (size_t i = 0; i < ADIT_GAUGE_RATES; i++)
        json_object_set_new(samples, gauges[i], column(history, i, from, to));
    return json_pack("{sI so so si so}", "time", whole(history->time), "totals",
                     adit_totals_json(history), "events", describe_events(history),
                     "sample_seconds", ADIT_HISTORY_SECONDS, "samples", samples);
}

json_t *adit_history_json(const adit_history *history)
{
    const uint64_t day = (uint64_t)ADIT_HISTORY_SAMPLES * ADIT_HISTORY_SECONDS;
    return describe(history, history->time - adit_min(history->time, day), history->time);
}

/* Every sample is kept, since the clock may be wrong for a while after a boot. */
json_t *adit_state_json(const adit_history *history, const char *mark)
{
    const struct adit_history_run *run = &history->run;
    json_t *state =
        json_pack("{si ss s{sI sI sb so}}", "adit_state", ADIT_STATE_FORMAT, "mark", mark, "run",
                  "began_ms", rounded(1e3 * run->began), "uptime_ms", rounded(1e3 * run->uptime),
                  "ended", run->ended, "coins", describe_coins(history, true));
    if (json_object_update_new(state, describe(history, 0, UINT64_MAX)) == 0)
        return state;
    json_decref(state);
    return NULL;
}

json_int_t adit_state_format(const json_t *state)
{
    return json_integer_value(json_object_get(state, "adit_state"));
}

const char *adit_state_mark(const json_t *state)
{
    const char *mark = json_string_value(json_object_get(state, "mark"));
    return mark ? mark : "";
}

static bool read_count(uint64_t *count, const json_t *value)
{
    *count = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

static bool read_amount(double *amount, const json_t *object, const char *key, double unit)
{
    uint64_t count;
    const bool ok = read_count(&count, json_object_get(object, key));
    *amount = (double)count * unit;
    return ok;
}

static bool read_text(char *text, size_t size, const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value && adit_text_clean(text, size, value);
}

/* `count` if it is none of them. */
static size_t read_name(const char *const *names, size_t count, const json_t *value)
{
    size_t i = 0;
    while (i < count && !(json_is_string(value) && strcmp(names[i], json_string_value(value)) == 0))
        i++;
    return i;
}

static bool read_coin(adit_coin_totals *coin, const json_t *total, const json_t *seen)
{
    for (size_t i = 0; i < ADIT_COUNTERS; i++)
        if (!read_count(&coin->total[i], json_object_get(total, counters[i])) ||
            !read_count(&coin->seen[i], json_object_get(seen, counters[i])))
            return false;
    return read_text(coin->algorithm, sizeof coin->algorithm, total, "algorithm");
}

static bool read_totals(adit_history *history, const json_t *totals, const json_t *run)
{
    const json_t *coins = json_object_get(totals, "coins"), *seen = json_object_get(run, "coins");
    if (!json_is_array(coins) || json_array_size(coins) > ADIT_HISTORY_COINS)
        return false;
    history->coin_count = json_array_size(coins);
    for (size_t i = 0; i < history->coin_count; i++)
        if (!read_coin(&history->coins[i], json_array_get(coins, i), json_array_get(seen, i)))
            return false;
    history->run.ended = json_is_true(json_object_get(run, "ended"));
    return read_count(&history->since, json_object_get(totals, "since")) &&
           read_count(&history->starts, json_object_get(totals, "starts")) &&
           read_amount(&history->seconds, totals, "seconds", 1) &&
           read_amount(&history->joules, totals, "joules", 1) &&
           read_amount(&history->run.began, run, "began_ms", 1e-3) &&
           read_amount(&history->run.uptime, run, "uptime_ms", 1e-3);
}

static bool read_events(adit_history *history, const json_t *events)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *item = json_array_get(events, i);
        const size_t level = read_name(levels, ADIT_COUNT(levels), json_object_get(item, "level"));
        adit_event event = {.kind = (adit_event_kind)read_name(kinds, ADIT_EVENT_KINDS,
                                                               json_object_get(item, "kind")),
                            .tone = (adit_tone)(ADIT_LOG_INFO + level % ADIT_COUNT(levels))};
        if (!read_count(&event.time, json_object_get(item, "time")) ||
            !read_text(event.text, sizeof event.text, item, "text"))
            return false;
        if (event.kind < ADIT_EVENT_KINDS)
            adit_history_add(history, &event);
    }
    return json_is_array(events);
}

static const json_t *column_in(const json_t *samples, const adit_history *history, size_t gauge)
{
    return gauge < ADIT_GAUGE_RATES
               ? json_object_get(samples, gauges[gauge])
               : json_object_get(json_object_get(samples, "hashes_per_second"),
                                 history->coins[gauge - ADIT_GAUGE_RATES].algorithm);
}

static bool read_samples(adit_history *history, const json_t *samples)
{
    const json_t *times = json_object_get(samples, "time");
    if (!json_is_array(times) || json_array_size(times) > ADIT_HISTORY_SAMPLES)
        return false;
    history->sample_count = json_array_size(times);
    for (size_t i = 0; i < history->sample_count; i++) {
        adit_history_sample *sample = &history->samples[i];
        if (!read_count(&sample->time, json_array_get(times, i)))
            return false;
        for (size_t gauge = 0; gauge < ADIT_GAUGES; gauge++) {
            const json_t *value = json_array_get(column_in(samples, history, gauge), i);
            const double number = json_is_number(value) ? json_number_value(value) : NAN;
            sample->of[gauge] = fabs(number) < 1e30 ? (float)number : NAN;
        }
    }
    return true;
}

bool adit_state_parse(adit_history *history, const json_t *state, adit_error *err)
{
    const char *wrong =
        !read_count(&history->time, json_object_get(state, "time")) ? "time is"
        : !read_totals(history, json_object_get(state, "totals"), json_object_get(state, "run"))
            ? "totals are"
        : !read_events(history, json_object_get(state, "events"))   ? "events are"
        : !read_samples(history, json_object_get(state, "samples")) ? "samples are"
                                                                    : NULL;
    return !wrong || adit_fail(err, ADIT_E_INPUT, "its %s damaged", wrong);
}
