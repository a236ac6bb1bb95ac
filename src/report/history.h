/* What a rig remembers: its events, a day of readings, and totals over all its runs. It is plain
 * data with no clock of its own; times are seconds since 1970. It starts zeroed. */
#ifndef ADIT_REPORT_HISTORY_H
#define ADIT_REPORT_HISTORY_H

#include "engine/snapshot.h"
#include "log/events.h"

enum {
    ADIT_HISTORY_EVENTS = 500,
    ADIT_HISTORY_SECONDS = 60, /* that a sample covers */
    ADIT_HISTORY_SAMPLES = 24 * 60,
    ADIT_HISTORY_COINS = 8, /* that one rig has ever mined */
};

typedef enum adit_gauge {
    ADIT_GAUGE_WATTS,  /* of the cards that tell it */
    ADIT_GAUGE_CORE,   /* of the hottest card */
    ADIT_GAUGE_MEMORY, /* likewise */
    ADIT_GAUGE_RATES,  /* one for each of adit_history.coins */
    ADIT_GAUGES = ADIT_GAUGE_RATES + ADIT_HISTORY_COINS
} adit_gauge;

typedef enum adit_counter {
    ADIT_COUNTER_HASHES,
    ADIT_COUNTER_HARDWARE_ERRORS,
    ADIT_COUNTER_SHARES,                                       /* one for each verdict */
    ADIT_COUNTER_BLOCKS = ADIT_COUNTER_SHARES + ADIT_VERDICTS, /* one for each fate */
    ADIT_COUNTERS = ADIT_COUNTER_BLOCKS + ADIT_BLOCK_FATES
} adit_counter;

/* The minute up to `time`: mean rates and power, and the highest temperatures. NAN if unknown. */
typedef struct adit_history_sample {
    uint64_t time;
    float of[ADIT_GAUGES];
} adit_history_sample;

typedef struct adit_coin_totals {
    char algorithm[32];
    uint64_t total[ADIT_COUNTERS];
    uint64_t seen[ADIT_COUNTERS]; /* the run's own counters, as far as `total` includes them */
} adit_coin_totals;

typedef struct adit_history {
    uint64_t since, time; /* of the first look, and of the last */
    uint64_t starts;
    double seconds, joules;
    size_t coin_count, event_count, sample_count;
    adit_coin_totals coins[ADIT_HISTORY_COINS];
    adit_event events[ADIT_HISTORY_EVENTS]; /* both from the oldest on */
    adit_history_sample samples[ADIT_HISTORY_SAMPLES];
    uint64_t revision; /* grows with each event and sample */

    /* The latest run, which may span several processes. */
    struct adit_history_run {
        double began, uptime; /* the first is on adit_now()'s clock */
        bool ended;           /* in good order */
    } run;

    struct adit_minute {
        double seconds, known_for[ADIT_GAUGES], sum[ADIT_GAUGES], most[ADIT_GAUGES];
    } minute;
} adit_history;

/* One of the gauges before ADIT_GAUGE_RATES, at this moment; NAN if no card tells it. */
double adit_read_gauge(const adit_snapshot *snapshot, adit_gauge gauge);

/* Comes before a process's first look. Returns false if the snapshot's counters go on from those
 * of the last run, as after adit has restarted itself. `now` is adit_now(). */
bool adit_history_begin(adit_history *history, const adit_snapshot *snapshot, double now);

/* Adds what has been done since the last look. Call it every second or so. */
void adit_history_look(adit_history *history, const adit_snapshot *snapshot, uint64_t time);

/* A full list loses the oldest of its commonest kind, so that a flapping pool erases no block. */
void adit_history_add(adit_history *history, const adit_event *event);

#endif
