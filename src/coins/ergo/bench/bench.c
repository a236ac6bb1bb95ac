/* `adit bench autolykos2`: the rate and the table's time, beside the ceiling. */
#include "coins/ergo/bench/bench.h"
#include "coins/ergo/search/autolykos.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/search/reference.h"
#include "coins/ergo/search/searcher.h"
#include "os/clock.h"
#include "os/random.h"

extern const adit_image adit_image_bench_probe;

enum {
    DEFAULT_BLOCKS = 3
};

const adit_table *adit_bench_table_of(adit_pipeline *pipeline)
{
    const adit_table_cache *cache = adit_autolykos_table_cache(adit_pipeline_searcher(pipeline));
    return &cache->tables[cache->current];
}

/* The CPU's form of probe.cl. Reads are announced well ahead, as the search announces its own. */
static void probe_on_cpu(void *const *args, uint64_t first, uint64_t count)
{
    enum {
        AHEAD = 64
    };
    const adit_autolykos_params *p = args[0];
    const uint64_t(*table)[4] = args[2];
    const uint64_t *coming[AHEAD] = {0};
    const uint64_t key = (p->first_nonce + first) * ADIT_AUTOLYKOS_READS;
    uint64_t folded = 0;
    for (uint64_t i = 0; i < count * ADIT_AUTOLYKOS_READS + AHEAD; i++) {
        const uint64_t *row = coming[i % AHEAD];
        folded += row ? row[0] ^ row[1] ^ row[2] ^ row[3] : 0;
        coming[i % AHEAD] = table[(adit_mix(key + i) >> 32) * p->rows >> 32];
        if (i < count * ADIT_AUTOLYKOS_READS)
            __builtin_prefetch(coming[i % AHEAD]);
    }
    __asm__ volatile("" : : "r"(folded)); /* keeps the reads */
}

/* The better of two ways to read, over the table's own memory. */
static bool probe_reads(double *rows_per_second, const adit_trial *trial, const adit_table *table,
                        adit_error *err)
{
    static const adit_cpu_kernel on_cpu[] = {{"probe_pairs", probe_on_cpu}, {NULL, NULL}};
    static const char *const kernels[] = {"probe_pairs", "probe_singles"};
    const bool is_cpu = adit_device_describe(trial->dev)->is_host;

    adit_table probed = *table;
    adit_shelf *near = &probed.shelves[ADIT_NEAR];
    if (table->layout.row_size == 31) { /* its first part, read as whole rows */
        probed.layout.resident = (uint32_t)(adit_extent_part_bytes(&near->extent, 0) / 32);
        probed.at_upper_end = false;
        near->parts[1] = NULL;
    }
    probed.layout.rows = probed.layout.resident;

    *rows_per_second = 0;
    for (size_t i = 0; i < (is_cpu ? 1 : ADIT_COUNT(kernels)); i++) {
        const adit_stand_in probe = {.code = {.image = &adit_image_bench_probe, .cpu = on_cpu},
                                     .kernel = kernels[i],
                                     .group_size = 256,
                                     .table = &probed,
                                     .diagnostic = true};
        adit_rate rate;
        if (!adit_stand_in_measure(&rate, trial, &probe, fmin(adit_trial_seconds(trial), 0.5), err))
            return false;
        *rows_per_second = fmax(*rows_per_second, rate.hashes_per_second * ADIT_AUTOLYKOS_READS);
    }
    return true;
}

/* The time from the table's first slice to its last; setting memory aside is done only once. */
static bool build_table(double *seconds, const adit_trial *trial, adit_pipeline *pipeline,
                        adit_error *err)
{
    adit_job *job =
        adit_autolykos2.sample_job(adit_trial_height(trial, &adit_autolykos2), 0, 1, err);
    adit_readiness readiness = {0};
    bool ok = job && adit_pipeline_prepare(pipeline, &readiness, job, err);
    while (ok && !readiness.ready) {
        if (!adit_device_describe(trial->dev)->is_host)
            adit_sleep(ADIT_POLL_SECONDS);
        ok = adit_pipeline_prepare(pipeline, &readiness, job, err);
    }
    *seconds = readiness.table_seconds;
    adit_job_release(job);
    return ok;
}

bool adit_bench_table(double *ceiling, const adit_trial *trial, adit_pipeline *pipeline,
                      adit_error *err)
{
    double seconds;
    if (!build_table(&seconds, trial, pipeline, err))
        return false;
    const adit_table *table = adit_bench_table_of(pipeline);
    const adit_layout *layout = &table->layout;
    const bool bare = adit_layout_is_bare(layout);
    const adit_room *room = &adit_autolykos_table_cache(adit_pipeline_searcher(pipeline))->room;
    if (bare ? !adit_builder_measure(room->builder, ceiling, 0.1, err)
             : !probe_reads(ceiling, trial, table, err))
        return false;

    if (bare) { /* where the table cache has timed the device, it has also logged that estimate */
        seconds = layout->rows / (room->rows_per_second > 0 ? room->rows_per_second : *ceiling);
        adit_trial_say(
            trial, "  table    none; the %" PRIu32 " rows of height %" PRIu32 " would take %.0f s",
            layout->rows, table->height, seconds);
    } else {
        adit_trial_say(trial,
                       "  table    %.3f s for %" PRIu32 " of the %" PRIu32
                       " rows of height %" PRIu32 ", %.2f GiB",
                       seconds, layout->resident, layout->rows, table->height,
                       (double)layout->resident * layout->row_size / 0x1p30);
    }
    adit_trial_say(trial, "  ceiling  %s: %s %s, %d a hash",
                   adit_si(*ceiling / ADIT_AUTOLYKOS_READS, "H/s").text,
                   adit_si(*ceiling, "rows/s").text, bare ? "computed" : "read at random",
                   ADIT_AUTOLYKOS_READS);
    json_object_set_new(trial->json, "rows", json_integer(layout->rows));
    json_object_set_new(trial->json, "resident_rows", json_integer(layout->resident));
    adit_json_set_number(trial->json, "table_seconds", seconds);
    adit_json_set_number(trial->json, "ceiling_rows_per_second", *ceiling);
    return true;
}

static json_t *laps_of(const adit_tuner *tuner)
{
    json_t *laps = json_array();
    for (const adit_lap *lap = tuner->laps; lap < tuner->laps + tuner->lap_count; lap++)
        json_array_append_new(laps, json_pack("{s:s, s:f}", "choice",
                                              adit_tuner_describe(tuner, &lap->choice).text,
                                              "per_second", lap->rate));
    return laps;
}

/* The tuner may have moved the table to another layout since it was first built. */
static void report_tuning(const adit_trial *trial, const adit_room *room)
{
    const adit_tuner *tuner = &room->tuner;
    const bool tuned = !adit_layout_is_bare(&room->layout) && !tuner->tuning.untimed;
    const adit_choice_text choice =
        tuned ? adit_tuner_describe(tuner, &tuner->best.choice) : (adit_choice_text){""};
    json_t *json = trial->json;
    json_object_set_new(json, "resident_rows", json_integer(room->layout.resident));
    json_object_set_new(json, "far_rows", json_integer(room->layout.reach - room->layout.resident));
    json_object_set_new(json, "host_bytes", json_integer((json_int_t)adit_host_taken(room->host)));
    json_object_set_new(json, "choice", tuned ? json_string(choice.text) : json_null());
    adit_json_set_number(json, "tuning_seconds", tuned && !tuner->remembered ? tuner->spent : NAN);
    json_object_set_new(json, "candidates", laps_of(tuner));
    json_object_set_new(json, "build_candidates", laps_of(&room->builder->tuner));
    if (tuned)
        adit_trial_say(trial, "  choice   %s", choice.text);
}

static void report_pauses(const adit_trial *trial, const adit_run *run,
                          const adit_table_cache *cache)
{
    const double pause = run->paused / (double)adit_max(run->blocks, 1);
    const uint64_t copied = cache->takeover.copied;
    adit_json_set_number(trial->json, "pause_seconds", pause);
    json_object_set_new(trial->json, "blocks", json_integer((json_int_t)run->blocks));
    json_object_set_new(trial->json, "copied_rows", json_integer((json_int_t)copied));
    adit_trial_say(trial,
                   "  pause    %.3f s a block, of %" PRIu64
                   " that came %g s apart; at the last, %" PRIu64 " rows came from host memory",
                   pause, run->blocks, run->block_seconds, copied);
}

static bool measure(const adit_trial *trial, adit_pipeline *pipeline, adit_error *err)
{
    const adit_value *flags = trial->settings->search.flags;
    const adit_table_cache *cache = adit_autolykos_table_cache(adit_pipeline_searcher(pipeline));
    adit_run run = {.pipeline = pipeline,
                    .make = adit_autolykos2.sample_job,
                    .height = adit_trial_height(trial, &adit_autolykos2),
                    .block_seconds = adit_flag(flags, ADIT_ERGO_BLOCK_SECONDS).number};
    double ceiling;
    if (!adit_bench_table(&ceiling, trial, pipeline, err) ||
        !adit_measure_runs(trial, &run, &trial->json, 1, err))
        return false;
    report_tuning(trial, &cache->room);
    if (run.block_seconds > 0)
        report_pauses(trial, &run, cache);

    const double rate = adit_run_rate(&run);
    json_object_set_new(trial->json, "kernel", json_string(adit_pipeline_kernel(pipeline)));
    adit_trial_say(trial,
                   "  search   %s, %.1f%% of the ceiling (%s kernel; %" PRIu64
                   " claims rehashed on the CPU)",
                   adit_si(rate, "H/s").text, 100 * rate * ADIT_AUTOLYKOS_READS / ceiling,
                   adit_pipeline_kernel(pipeline), run.verified);
    return (adit_flag(flags, ADIT_ERGO_SWEEP).number == 0 ||
            adit_bench_sweep(trial, pipeline, rate, err)) &&
           (adit_flag(flags, ADIT_ERGO_VARIANTS).number == 0 ||
            adit_bench_variants(trial, pipeline, err));
}

/* A run with blocks builds ahead as mining does, and lasts for whole blocks, so that each pays for
 * one pause. */
bool adit_bench_once(const adit_trial *trial, adit_error *err)
{
    adit_bench_settings settings = *trial->settings;
    const adit_trial own = {&settings, trial->dev, trial->json};
    const double period = adit_flag(settings.search.flags, ADIT_ERGO_BLOCK_SECONDS).number;
    if (period > 0) {
        const bool given = settings.duration > 0 || settings.window > 0;
        const double blocks = round(adit_trial_seconds(trial) / period);
        settings.duration = period * fmax(blocks, given ? 1 : DEFAULT_BLOCKS);
    }
    settings.search.no_prebuild = period == 0;
    adit_pipeline *pipeline =
        adit_pipeline_open(trial->dev, &adit_autolykos2, &settings.search, err);
    const bool ok = pipeline && measure(&own, pipeline, err);
    adit_pipeline_close(pipeline);
    return ok;
}

bool adit_bench_autolykos(const adit_trial *trial, adit_error *err)
{
    const bool thorough = trial->settings->report && adit_device_describe(trial->dev)->is_gpu;
    return thorough ? adit_bench_survey(trial, err) : adit_bench_once(trial, err);
}
