/* Finds a device's fastest choice by timing the candidates on real work, and remembers it for that
 * card, driver and release. It launches nothing itself:
 *
 *     choice = adit_tuner_next(tuner)      launch with it; several may be in flight
 *     adit_tuner_record(tuner, &choice, work, seconds)      when that launch is over
 *
 * It turns one knob at a time, and each value has to win a contest against the best so far. */
#ifndef ADIT_SEARCH_TUNER_H
#define ADIT_SEARCH_TUNER_H

#include "search/algorithm.h"
#include "search/contest.h"

enum {
    ADIT_MAX_LAPS = 160
};

/* Launches shorter than this, as at a very low difficulty, time the driver and not the kernel. */
#define ADIT_SHORTEST_LAUNCH_SECONDS 0.001

typedef struct adit_tuning {
    const char *subject; /* for the log: "the autolykos2 search" */
    const char *unit;    /* of the rate */
    char situation[96];  /* all else on which the best choice depends; a new one is tuned anew */
    const adit_knob *knobs;
    uint32_t offered[ADIT_MAX_KNOBS]; /* each knob's candidates; none if it plays no part */
    adit_choice start;
    double head_start[ADIT_MAX_KNOBS]; /* of a knob's first choice, as a share of its rate */
    bool untimed; /* keep the start, but for what the owner forces, and say nothing */
} adit_tuning;

/* One candidate, timed over several launches. */
typedef struct adit_lap {
    adit_choice choice;
    double rate;
} adit_lap;

/* All zero is idle, and settled on a choice of all zeros. Others may read the first members. */
typedef struct adit_tuner {
    adit_tuning tuning;
    bool searching;  /* not yet settled */
    bool remembered; /* the choice and its rate are from an earlier run */
    adit_lap best;   /* with its latest rate; 0 until it has been timed */
    adit_lap laps[ADIT_MAX_LAPS];
    size_t lap_count;

    const adit_device_info *info;
    adit_search_options options;
    bool announced;
    double spent, last_record;

    enum {
        ADIT_WARMING_UP, /* one lap, in which the clocks rise and the launches grow */
        ADIT_TIMING_BEST,
        ADIT_CONTESTING
    } step;
    adit_lap rival;
    adit_contest contest;
    size_t knob, last_turned; /* counted on through the passes */
    uint32_t tried;           /* of that knob's values */

    unsigned launches; /* of this lap */
    double work, seconds;
} adit_tuner;

/* Does nothing if the tuner already has this situation. `info`, and what `options` points to, must
 * outlive it. */
void adit_tuner_start(adit_tuner *tuner, const adit_tuning *tuning, const adit_device_info *info,
                      const adit_search_options *options);

adit_choice adit_tuner_next(const adit_tuner *tuner);
void adit_tuner_record(adit_tuner *tuner, const adit_choice *choice, double work, double seconds);

/* In place of a record that would say nothing about the choice. The tuner's time still runs out. */
void adit_tuner_pass(adit_tuner *tuner, double seconds);

/* Logs the choice, once it is settled and only once. Each record does this too. */
void adit_tuner_announce(adit_tuner *tuner);

/* The knobs that matter to a choice, as --tune takes them. */
adit_choice_text adit_tuner_describe(const adit_tuner *tuner, const adit_choice *choice);

#endif
