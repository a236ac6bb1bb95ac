/* Picks a device's kernel. No table of cards could: FP64 tensor cores are the fastest way on some,
 * and the slowest on others with the same instructions. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "coins/neptune/search/launch.h"
#include "coins/neptune/search/work.h"
#include "search/claims.h"
#include "search/tuner.h"

#define LAP_SECONDS 0.008
#define NEVER_WON 1e30 /* a difficulty */

enum {
    FIRST_LAP_PER_UNIT = 1024, /* guesses */
    LONGEST_LAP = 1 << 26,
    MAX_RUNNERS = 3
};

typedef struct track {
    adit_device *dev;
    adit_job *job;
    adit_queue *queue;
    adit_buffer *claims, *plan;
    adit_marker *start, *end;
} track;

typedef struct runner {
    adit_neptune_kernel kernel;
    double rate; /* of its best lap */
} runner;

static bool open_track(track *t, adit_error *err)
{
    return (t->job = adit_neptune_sample_job(0, 0, NEVER_WON, 1, err)) &&
           (t->queue = adit_queue_create(t->dev, ADIT_PRIORITY_NORMAL, err)) &&
           (t->claims = adit_buffer_create(t->dev, sizeof(adit_claims), ADIT_ON_DEVICE, err)) &&
           (t->plan = adit_buffer_create(t->dev, sizeof(adit_plan), ADIT_ON_DEVICE, err)) &&
           (t->start = adit_marker_create(t->dev, err)) &&
           (t->end = adit_marker_create(t->dev, err));
}

static void close_track(track *t)
{
    adit_queue_release(t->dev, t->queue);
    adit_buffer_release(t->dev, t->claims);
    adit_buffer_release(t->dev, t->plan);
    adit_marker_release(t->dev, t->start);
    adit_marker_release(t->dev, t->end);
    adit_job_release(t->job);
}

static bool run_lap(runner *r, const track *t, adit_tuner *tuner, adit_error *err)
{
    const double least = (double)FIRST_LAP_PER_UNIT * adit_device_describe(t->dev)->units;
    const adit_batch batch = {
        .job = t->job, .count = (uint32_t)fmin(fmax(r->rate * LAP_SECONDS, least), LONGEST_LAP)};
    double seconds;
    if (!adit_queue_fill(t->dev, t->queue, t->claims, 0, sizeof(adit_claims), 0, err) ||
        !adit_queue_mark(t->dev, t->queue, t->start, err) ||
        !adit_neptune_kernel_launch(&r->kernel, t->dev, t->queue, t->claims, t->plan, &batch,
                                    err) ||
        !adit_queue_mark(t->dev, t->queue, t->end, err) || !adit_marker_wait(t->dev, t->end, err) ||
        !adit_marker_seconds(t->dev, &seconds, t->start, t->end, err))
        return false;
    if (seconds > 0)
        r->rate = fmax(r->rate, batch.count / seconds);
    const adit_choice choice = adit_tuner_next(tuner);
    adit_tuner_record(tuner, &choice, batch.count, seconds);
    return true;
}

static runner *load_runner(runner *runners, const adit_tuner *tuner, adit_device *dev,
                           adit_error *err)
{
    const size_t i = adit_tuner_next(tuner).of[0];
    const char *name = adit_neptune_kernel_name(adit_device_describe(dev), i);
    return runners[i].kernel.name || adit_neptune_kernel_load(&runners[i].kernel, dev, name, err)
               ? &runners[i]
               : NULL;
}

static bool race(runner *runners, adit_tuner *tuner, adit_device *dev, adit_error *err)
{
    track t = {.dev = dev};
    bool ok = open_track(&t, err);
    while (ok && tuner->searching) {
        runner *r = load_runner(runners, tuner, dev, err);
        ok = r && run_lap(r, &t, tuner, err);
    }
    close_track(&t);
    return ok;
}

/* The race is over in a moment, so it is run before the search opens, on made-up work. */
static bool choose_by_timing(adit_neptune_kernel *kernel, adit_device *dev, size_t count,
                             const adit_search_options *options, adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    char names[64] = "";
    for (size_t i = 0; i < count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? "|" : "",
                 adit_neptune_kernel_name(info, i));
    const adit_knob knobs[] = {{.name = "kernel", .values = names}, {0}};
    const adit_tuning tuning = {.subject = "the neptune search",
                                .unit = "H/s",
                                .knobs = knobs,
                                .offered = {adit_knob_all_values(&knobs[0])}};
    adit_tuner tuner = {0};
    adit_tuner_start(&tuner, &tuning, info, options);

    runner runners[MAX_RUNNERS] = {0};
    const runner *winner = !tuner.searching || race(runners, &tuner, dev, err)
                               ? load_runner(runners, &tuner, dev, err)
                               : NULL;
    if (winner)
        adit_tuner_announce(&tuner);
    for (runner *r = runners; r < runners + count; r++) {
        if (r == winner)
            *kernel = r->kernel;
        else
            adit_neptune_kernel_release(&r->kernel, dev);
    }
    return winner != NULL;
}

bool adit_neptune_kernel_choose(adit_neptune_kernel *kernel, adit_device *dev,
                                const adit_search_options *options, adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    size_t count = 1;
    while (adit_neptune_kernel_name(info, count))
        count++;
    if (info->is_host || count == 1) /* the CPU's are listed slowest first */
        return adit_neptune_kernel_load(kernel, dev, adit_neptune_kernel_name(info, count - 1),
                                        err);
    return choose_by_timing(kernel, dev, adit_min(count, MAX_RUNNERS), options, err);
}
