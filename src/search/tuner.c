#include "search/tuner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/files.h"
#include "search/tuning_files.h"

enum {
    REVISION = 1, /* raise it with any change to the timing, so that no old choice is recalled */
    WARM_LAUNCHES = 1, /* not counted, since it overlaps the last candidate's */
    LAP_LAUNCHES = 2,
    PASSES = 2,
    PATH_SIZE = 4096,
    FILE_SIZE = 320
};

#define LAP_SECONDS 0.05
#define LONGEST_SECONDS 9.0
#define HURRY_SECONDS 8.0 /* from then on, so that the last knobs get their turn */

/* A longer gap between records is a rest, a table or a compiler, and no time spent on tuning. */
#define LONGEST_GAP_SECONDS 0.25

static size_t knob_count(const adit_tuner *t)
{
    size_t count = 0;
    while (t->tuning.knobs[count].name)
        count++;
    return count;
}

static bool matters(const adit_tuner *t, const adit_choice *choice, size_t k)
{
    const adit_knob *knob = &t->tuning.knobs[k];
    return t->tuning.offered[k] &&
           (!knob->when || knob->when & ADIT_VALUE_SET(choice->of[knob->parent]));
}

adit_choice_text adit_tuner_describe(const adit_tuner *tuner, const adit_choice *choice)
{
    uint32_t shown = 0;
    for (size_t k = 0; tuner->info && k < knob_count(tuner); k++)
        shown |= (uint32_t)matters(tuner, choice, k) << k;
    return shown ? adit_choice_write(choice, shown, tuner->tuning.knobs) : (adit_choice_text){""};
}

static bool find_file(char *path, size_t size, const adit_tuner *t)
{
    char topic[640];
    snprintf(topic, sizeof topic, "%d\n%s\n%s\n%s", REVISION, t->tuning.subject,
             t->tuning.situation, t->options.tune ? t->options.tune : "");
    return adit_tuning_path(path, size, t->info, topic);
}

/* The file has the rate, a space and the choice. One that cannot be written is done without. */
static void remember(const adit_tuner *t)
{
    char path[PATH_SIZE], text[FILE_SIZE];
    snprintf(text, sizeof text, "%.0f %s", t->best.rate,
             adit_tuner_describe(t, &t->best.choice).text);
    if (find_file(path, sizeof path, t))
        adit_file_replace(path, text, strlen(text));
}

static bool is_offered(const adit_tuner *t, const adit_choice *choice, uint32_t knobs)
{
    for (size_t k = 0; k < knob_count(t); k++)
        if (knobs >> k & 1 && !(t->tuning.offered[k] & ADIT_VALUE_SET(choice->of[k])))
            return false;
    return true;
}

static bool recall(adit_tuner *t)
{
    char path[PATH_SIZE], text[FILE_SIZE] = "", *rest;
    size_t length;
    if (!find_file(path, sizeof path, t) || !adit_file_read(text, sizeof text - 1, &length, path))
        return false;
    adit_lap lap = {t->best.choice, strtod(text, &rest)};
    uint32_t named;
    adit_error ignored; /* then it is tuned again */
    if (!(lap.rate > 0 && isfinite(lap.rate)) || *rest != ' ' ||
        !adit_choice_parse(&lap.choice, &named, t->tuning.knobs, rest + 1, &ignored) ||
        !is_offered(t, &lap.choice, named))
        return false;
    t->best = lap;
    return true;
}

/* The owner's word on a knob holds wherever the device can follow it. */
static void force(adit_tuner *t)
{
    adit_choice forced;
    uint32_t named;
    adit_error ignored; /* it is meant for another algorithm */
    if (!t->options.tune ||
        !adit_choice_parse(&forced, &named, t->tuning.knobs, t->options.tune, &ignored))
        return;
    for (size_t k = 0; k < knob_count(t); k++) {
        if (!(named >> k & 1) || !t->tuning.offered[k])
            continue;
        const uint32_t knob = UINT32_C(1) << k;
        if (is_offered(t, &forced, knob)) {
            t->best.choice.of[k] = forced.of[k];
            t->tuning.offered[k] = ADIT_VALUE_SET(forced.of[k]);
        } else if (!t->tuning.untimed) {
            adit_log_line(t->options.log, ADIT_LOG_WARNING,
                          "%s: %s cannot have %s with this device, memory and coins, so adit sets "
                          "that knob; take it out of --tune",
                          t->info->label, t->tuning.subject,
                          adit_choice_write(&forced, knob, t->tuning.knobs).text);
        }
    }
}

void adit_tuner_start(adit_tuner *tuner, const adit_tuning *tuning, const adit_device_info *info,
                      const adit_search_options *options)
{
    adit_tuner *t = tuner;
    if (t->info && strcmp(t->tuning.situation, tuning->situation) == 0)
        return;
    *t = (adit_tuner){
        .tuning = *tuning, .best.choice = tuning->start, .info = info, .options = *options};
    force(t);
    t->announced = tuning->untimed;
    t->remembered = !tuning->untimed && !options->retune && recall(t);
    t->searching = !tuning->untimed && !t->remembered;
}

static bool is_rivals_turn(const adit_tuner *t)
{
    return t->step == ADIT_CONTESTING && adit_contest_awaits_rival(&t->contest);
}

adit_choice adit_tuner_next(const adit_tuner *tuner)
{
    return tuner->searching && is_rivals_turn(tuner) ? tuner->rival.choice : tuner->best.choice;
}

void adit_tuner_announce(adit_tuner *tuner)
{
    adit_tuner *t = tuner;
    if (!t->info || t->searching || t->announced)
        return;
    const adit_choice_text chosen = adit_tuner_describe(t, &t->best.choice);
    const adit_label rate = adit_si(t->best.rate, t->tuning.unit);
    t->announced = true;
    if (t->remembered)
        adit_log_line(t->options.log, ADIT_LOG_INFO,
                      "%s: %s runs with %s, timed at %s in an earlier run; --retune times it again",
                      t->info->label, t->tuning.subject, chosen.text, rate.text);
    else if (t->best.rate > 0)
        adit_log_event(t->options.log, ADIT_EVENT_TUNING, ADIT_LOG_INFO,
                       "%s: tuned %s in %.1f s: %s with %s", t->info->label, t->tuning.subject,
                       t->spent, rate.text, chosen.text);
    else
        adit_log_line(t->options.log, ADIT_LOG_INFO,
                      "%s: %s runs with %s, since its launches are too short to time",
                      t->info->label, t->tuning.subject, chosen.text);
}

/* What was cut short in its first pass may be far from the best, and is tuned again next time. */
static void settle(adit_tuner *t)
{
    t->searching = false;
    if (t->knob >= knob_count(t))
        remember(t);
}

/* The nearest members of `set` on both sides of `member`. */
static uint32_t neighbours(uint32_t set, uint32_t member)
{
    uint32_t below = member >> 1, above = member << 1;
    while (below && !(set & below))
        below >>= 1;
    while (above && !(set & above))
        above <<= 1;
    return below | above;
}

static double score(const adit_tuner *t, const adit_lap *lap)
{
    const size_t k = t->knob % knob_count(t);
    return lap->rate *
           (lap->choice.of[k] == t->tuning.start.of[k] ? 1 + t->tuning.head_start[k] : 1);
}

/* Takes the present knob's next value to try, if there is one. */
static bool pick_rival(adit_tuner *t)
{
    const size_t k = t->knob % knob_count(t);
    const uint32_t own = ADIT_VALUE_SET(t->best.choice.of[k]), offered = t->tuning.offered[k];
    t->tried |= own;
    const uint32_t left =
        (t->tuning.knobs[k].ordered ? neighbours(offered, own) : offered) & ~t->tried;
    if (!left || !matters(t, &t->best.choice, k))
        return false;
    t->rival = (adit_lap){t->best.choice, 0};
    t->rival.choice.of[k] = (uint8_t)__builtin_ctz(left);
    t->contest = (adit_contest){.last = score(t, &t->best)};
    return true;
}

/* The search ends once every other knob has been tried since the last that was turned. Clocks
 * drift, so each knob begins by timing the best again. */
static void move_on(adit_tuner *t)
{
    t->step = ADIT_CONTESTING;
    while (!pick_rival(t)) {
        t->step = ADIT_TIMING_BEST;
        t->tried = 0;
        if (++t->knob == adit_min(t->last_turned + knob_count(t), PASSES * knob_count(t))) {
            settle(t);
            return;
        }
    }
}

static void judge(adit_tuner *t, const adit_lap *lap)
{
    const adit_outcome outcome =
        adit_contest_lap(&t->contest, score(t, lap), t->spent >= HURRY_SECONDS);
    if (outcome == ADIT_UNDECIDED)
        return;
    t->tried |= ADIT_VALUE_SET(t->rival.choice.of[t->knob % knob_count(t)]);
    if (outcome == ADIT_RIVAL_WINS) {
        t->best = t->rival;
        t->last_turned = t->knob;
    }
    move_on(t);
}

static void end_lap(adit_tuner *t, adit_lap lap)
{
    if (t->step == ADIT_WARMING_UP) {
        t->step = ADIT_TIMING_BEST;
        return;
    }
    if (t->lap_count < ADIT_MAX_LAPS)
        t->laps[t->lap_count++] = lap;
    adit_log_line(t->options.log, ADIT_LOG_DEBUG, "%s: %s with %s", t->info->label,
                  adit_si(lap.rate, t->tuning.unit).text, adit_tuner_describe(t, &lap.choice).text);
    *(is_rivals_turn(t) ? &t->rival : &t->best) = lap;
    if (t->step == ADIT_CONTESTING)
        judge(t, &lap);
    else
        move_on(t);
}

/* Two launches in flight may end in pairs, so a lap has an even number. */
static void add_to_lap(adit_tuner *t, const adit_choice *choice, double work, double seconds)
{
    if (++t->launches <= WARM_LAUNCHES)
        return;
    t->work += work;
    t->seconds += seconds;
    const unsigned counted = t->launches - WARM_LAUNCHES;
    if (counted < LAP_LAUNCHES || counted % 2 != 0 || t->seconds < LAP_SECONDS)
        return;
    const adit_lap lap = {*choice, t->work / t->seconds};
    const bool sound = t->seconds >= counted * ADIT_SHORTEST_LAUNCH_SECONDS;
    t->launches = 0;
    t->work = t->seconds = 0;
    if (sound)
        end_lap(t, lap);
}

void adit_tuner_pass(adit_tuner *tuner, double seconds)
{
    adit_tuner *t = tuner;
    if (!t->searching)
        return;
    const double now = adit_now(), gap = t->last_record > 0 ? now - t->last_record : 0;
    t->spent += fmin(gap, fmax(seconds, LONGEST_GAP_SECONDS));
    t->last_record = now;
    if (t->spent >= LONGEST_SECONDS)
        settle(t);
}

void adit_tuner_record(adit_tuner *tuner, const adit_choice *choice, double work, double seconds)
{
    adit_tuner_pass(tuner, seconds);
    const adit_choice due = adit_tuner_next(tuner);
    if (tuner->searching && memcmp(choice, &due, sizeof due) == 0)
        add_to_lap(tuner, choice, work, seconds);
    adit_tuner_announce(tuner);
}
