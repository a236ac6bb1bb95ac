/* `adit bench autolykos2 --sweep`: batch size against group size. */
#include "coins/ergo/bench/bench.h"
#include "coins/ergo/search/autolykos.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "coins/ergo/search/searcher.h"

enum {
    BATCHES = 5, /* each four times the last */
    GROUPS = 4
};

#define SHORTEST_BATCH_SECONDS 0.00025
#define CELL_SECONDS 0.25

typedef struct sweep {
    uint32_t batch[BATCHES], group[GROUPS];
    size_t groups;
    adit_rate rate[BATCHES][GROUPS];
    const adit_rate *peak;
} sweep;

static void plan(sweep *s, const adit_trial *trial, const adit_table *table, double rate)
{
    const double shortest = exp2(round(log2(fmax(rate * SHORTEST_BATCH_SECONDS, 1))));
    for (size_t b = 0; b < BATCHES; b++)
        s->batch[b] = (uint32_t)fmin(shortest, 0x1p22) << 2 * b;

    const adit_device_info *info = adit_device_describe(trial->dev);
    if (!adit_layout_is_whole(&table->layout) && !adit_layout_is_bare(&table->layout))
        s->group[s->groups++] = ADIT_SIFT_GROUP; /* the only size that those kernels take */
    else
        for (uint32_t size = 32; s->groups < GROUPS && size <= info->max_group_size; size *= 2)
            s->group[s->groups++] = size;
}

static bool fill(sweep *s, adit_pipeline *pipeline, uint32_t height, adit_error *err)
{
    s->peak = &s->rate[0][0];
    for (size_t g = 0; g < s->groups; g++) {
        adit_autolykos_set_group(adit_pipeline_searcher(pipeline), s->group[g]);
        for (size_t b = 0; b < BATCHES; b++) {
            adit_run run = {.pipeline = pipeline,
                            .make = adit_autolykos2.sample_job,
                            .height = height,
                            .batch = s->batch[b]};
            if (!adit_runs_measure(&run, 1, CELL_SECONDS, err))
                return false;
            s->rate[b][g] = (adit_rate){adit_run_rate(&run), run.verified};
            if (s->rate[b][g].hashes_per_second > s->peak->hashes_per_second)
                s->peak = &s->rate[b][g];
        }
    }
    return true;
}

static void report(const sweep *s, const adit_trial *trial)
{
    json_t *cells = json_array();
    json_object_set_new(trial->json, "sweep", cells);
    char line[16 * GROUPS] = "";
    for (size_t g = 0; g < s->groups; g++)
        snprintf(line + 14 * g, 15, "%13" PRIu32 " ", s->group[g]);
    adit_trial_say(trial, "\n  batch \\ group%s", line);

    for (size_t b = 0; b < BATCHES; b++) {
        for (size_t g = 0; g < s->groups; g++) {
            const adit_rate *rate = &s->rate[b][g];
            snprintf(line + 14 * g, 15, "%13.13s%c", adit_si(rate->hashes_per_second, "H/s").text,
                     rate == s->peak ? '*' : ' ');
            json_array_append_new(
                cells,
                json_pack("{s:I, s:i, s:f, s:I, s:b}", "batch", (json_int_t)s->batch[b], "group",
                          (int)s->group[g], "hashes_per_second", rate->hashes_per_second,
                          "verified", (json_int_t)rate->verified, "peak", rate == s->peak));
        }
        adit_trial_say(trial, "  %13" PRIu32 "%s", s->batch[b], line);
    }
    adit_trial_say(trial,
                   "  * the peak. Batches under a millisecond wait on the host; mining sizes "
                   "its own.");
}

bool adit_bench_sweep(const adit_trial *trial, adit_pipeline *pipeline, double rate,
                      adit_error *err)
{
    const adit_table *table = adit_bench_table_of(pipeline);
    sweep s = {0};
    plan(&s, trial, table, rate);
    const bool ok = fill(&s, pipeline, table->height, err);
    adit_autolykos_set_group(adit_pipeline_searcher(pipeline), 0);
    if (ok)
        report(&s, trial);
    return ok;
}
