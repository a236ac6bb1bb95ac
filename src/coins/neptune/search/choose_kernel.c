/* Picks a device's kernel. No table of cards could: FP64 tensor cores are the fastest way on some,
 * and the slowest on others with the same instructions. */
#include <math.h>

#include "base/text.h"
#include "coins/neptune/search/launch.h"
#include "coins/neptune/search/work.h"
#include "search/claims.h"

#define LAP_SECONDS 0.004
#define NEVER_WON 1e30 /* a difficulty */

enum {
    FIRST_LAP_PER_UNIT = 1024, /* guesses */
    LONGEST_LAP = 1 << 26,
    LAPS = 3,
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

static bool run_lap(runner *r, const track *t, adit_error *err)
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
    return true;
}

/* The runners take turns, so that a clock that is still rising favours none of them. */
static bool race(runner *runners, size_t count, adit_device *dev, adit_error *err)
{
    track t = {.dev = dev};
    bool ok = open_track(&t, err);
    for (size_t lap = 0; ok && lap < (1 + LAPS) * count; lap++)
        ok = run_lap(&runners[lap % count], &t, err);
    close_track(&t);
    return ok;
}

static bool choose_by_timing(adit_neptune_kernel *kernel, adit_device *dev, size_t count,
                             adit_log *log, adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    runner runners[MAX_RUNNERS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = adit_neptune_kernel_load(&runners[i].kernel, dev, adit_neptune_kernel_name(info, i),
                                      err);
    ok = ok && race(runners, count, dev, err);

    const runner *winner = NULL;
    for (const runner *r = runners; ok && r < runners + count; r++) {
        adit_log_line(log, ADIT_LOG_DEBUG, "%s: the %s neptune kernel runs at %s", info->label,
                      r->kernel.name, adit_si(r->rate, "H/s").text);
        if (!winner || r->rate > winner->rate)
            winner = r;
    }
    for (runner *r = runners; r < runners + count; r++) {
        if (r == winner)
            *kernel = r->kernel;
        else
            adit_neptune_kernel_release(&r->kernel, dev);
    }
    return ok;
}

bool adit_neptune_kernel_choose(adit_neptune_kernel *kernel, adit_device *dev, adit_log *log,
                                adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    size_t count = 1;
    while (adit_neptune_kernel_name(info, count))
        count++;
    if (info->is_host || count == 1) /* the CPU's are listed slowest first */
        return adit_neptune_kernel_load(kernel, dev, adit_neptune_kernel_name(info, count - 1),
                                        err);
    return choose_by_timing(kernel, dev, adit_min(count, MAX_RUNNERS), log, err);
}
