#include "search/sharing.h"

#include <math.h>
#include <stdio.h>

#include "base/hex.h"
#include "base/text.h"

enum {
    THREADS_PER_BALANCE = 32, /* on each unit */
    THREADS_OF_BOTH = 16 * THREADS_PER_BALANCE,
    FEWEST_THREADS = 64,

    TIMED_BATCHES = 2 /* of each coin, at least: as many as a pipeline has in flight */
};

static const adit_knob knobs[] = {{"balance", "2|3|4|5|6|8|12", .ordered = true}, {0}};

#define TIMED_SECONDS 0.05

/* A step is worth taking if the second coin gains four times the share that the first loses. */
#define SECOND_WEIGHT 0.25

/* Without priorities, a launch that fills the device would keep the other's waiting. So both then
 * have few enough threads to be there together. */
void adit_share_as_first(adit_pipeline *pipeline, unsigned balance)
{
    const uint32_t rest =
        (uint32_t)adit_max(THREADS_OF_BOTH - THREADS_PER_BALANCE * balance, FEWEST_THREADS);
    adit_pipeline_share(pipeline, adit_pipeline_device(pipeline)->has_priorities ? 0 : rest);
}

static void apply(adit_sharing *s, unsigned balance)
{
    adit_share_as_first(s->first, balance);
    adit_pipeline_share(s->second, THREADS_PER_BALANCE * balance);
    s->balance = balance;
}

/* The best balance depends on the first coin's choice, and on all that that does. The tuner's
 * scores are no rates, so it is given no log. */
static void start_tuner(adit_sharing *s, const adit_tuner *first)
{
    adit_tuning tuning = {.subject = "the balance",
                          .unit = "",
                          .knobs = knobs,
                          .offered = {adit_knob_all_values(knobs)}};
    while (adit_knob_number(knobs, tuning.start.of[0]) < ADIT_USUAL_BALANCE)
        tuning.start.of[0]++;
    char choice[2 * sizeof first->best.choice + 1];
    adit_hex_encode(choice, first->best.choice.of, sizeof first->best.choice);
    snprintf(tuning.situation, sizeof tuning.situation, "%.48s %s %.12s", first->tuning.situation,
             choice, adit_pipeline_kernel(s->second));
    const adit_search_options options = {.retune = first->options.retune};
    adit_tuner_start(&s->tuner, &tuning, adit_pipeline_device(s->first), &options);
}

static void restart_timing(adit_sharing *s)
{
    s->marks[0] = adit_pipeline_totals(s->first);
    s->marks[1] = adit_pipeline_totals(s->second);
}

static adit_totals since(adit_totals mark, const adit_pipeline *pipeline)
{
    const adit_totals now = adit_pipeline_totals(pipeline);
    return (adit_totals){now.batches - mark.batches, now.hashes - mark.hashes,
                         now.seconds - mark.seconds};
}

/* If one coin has run far longer than the other, it had the card to itself for a while. */
static bool is_sound(adit_totals coin, adit_totals other)
{
    return coin.seconds < 2 * other.seconds &&
           coin.seconds >= (double)coin.batches * ADIT_SHORTEST_LAUNCH_SECONDS;
}

static void time_both(adit_sharing *s, adit_log *log)
{
    const adit_totals a = since(s->marks[0], s->first), b = since(s->marks[1], s->second);
    const double seconds = fmax(a.seconds, b.seconds);
    if (adit_min(a.batches, b.batches) < TIMED_BATCHES || seconds < TIMED_SECONDS)
        return;
    restart_timing(s);
    if (!is_sound(a, b) || !is_sound(b, a)) {
        adit_tuner_pass(&s->tuner, fmin(a.seconds, b.seconds));
        return;
    }
    const double rate = a.hashes / a.seconds, other_rate = b.hashes / b.seconds;
    adit_log_line(log, ADIT_LOG_DEBUG, "%s: %s and %s with --balance %u", s->tuner.info->label,
                  adit_si(rate, "H/s").text, adit_si(other_rate, "H/s").text, s->balance);
    const adit_choice choice = adit_tuner_next(&s->tuner);
    adit_tuner_record(&s->tuner, &choice, rate * pow(other_rate, SECOND_WEIGHT) * seconds, seconds);
}

static void announce(adit_sharing *s, adit_log *log)
{
    if (s->announced == s->balance)
        return;
    adit_log_line(log, ADIT_LOG_INFO, "%s: the two coins run with --balance %u, %s",
                  s->tuner.info->label, s->balance,
                  s->tuner.remembered      ? "as timed in an earlier run; --retune times it again"
                  : s->tuner.best.rate > 0 ? "the best that was timed"
                                           : "since their launches could not be timed");
    s->announced = s->balance;
}

void adit_sharing_step(adit_sharing *s, const adit_tuner *first, bool disturbed)
{
    const bool fixed = s->wanted || !first || first->tuning.untimed;
    if (fixed || first->searching) {
        apply(s, s->wanted ? s->wanted : ADIT_USUAL_BALANCE);
        restart_timing(s);
        s->settling = !fixed;
        return;
    }

    start_tuner(s, first);
    if (disturbed)
        restart_timing(s);
    else if (s->tuner.searching)
        time_both(s, first->options.log);
    const adit_choice choice = disturbed ? s->tuner.best.choice : adit_tuner_next(&s->tuner);
    apply(s, adit_knob_number(knobs, choice.of[0]));
    s->settling = s->tuner.searching;
    if (!s->settling)
        announce(s, first->options.log);
}
