/* `adit bench neptune`: the rate, and every kernel beside two baselines. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "coins/neptune/bench/baselines.h"
#include "coins/neptune/coin.h"
#include "coins/neptune/search/neptune.h"
#include "os/clock.h"

#define LONGEST_COMPARISON 1.0 /* seconds for each rate but the main one */
#define NEVER_WON 1e30         /* a difficulty */

enum {
    JOB_SWITCHES = 5
};

typedef struct baselines {
    adit_rate whole_hash, powers_only;
} baselines;

static adit_job *restamped_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(height, seed, difficulty, ADIT_NEPTUNE_MAX_STAMPS, err);
}

static double comparison_seconds(const adit_trial *trial)
{
    return fmin(adit_trial_seconds(trial), LONGEST_COMPARISON);
}

/* The longest of a few times from a template's words to the end of a launch of one guess, for the
 * kind of job that takes the most work to set up. */
static bool time_job_switch(double *seconds, adit_pipeline *pipeline, uint64_t height,
                            adit_error *err)
{
    *seconds = 0;
    for (uint64_t seed = 0; seed < JOB_SWITCHES; seed++) {
        const double start = adit_now();
        adit_job *job = restamped_job(height, seed, NEVER_WON, err);
        adit_result result;
        const bool ok = job && adit_pipeline_search(pipeline, &result, job, 0, 1, err);
        adit_job_release(job);
        if (!ok)
            return false;
        *seconds = fmax(*seconds, adit_now() - start);
    }
    return true;
}

static void report_costs(const adit_trial *trial, double switch_seconds, uint64_t free_before)
{
    adit_trial_say(trial, "  new job  %.2f ms until its first guess is made", switch_seconds * 1e3);
    adit_json_set_number(trial->json, "job_switch_seconds", switch_seconds);
    if (!adit_device_describe(trial->dev)->is_gpu)
        return;
    const uint64_t used = free_before - adit_min(adit_device_free_memory(trial->dev), free_before);
    adit_trial_say(trial, "  memory   %.2f MiB, besides the driver's own", (double)used / ADIT_MIB);
    json_object_set_new(trial->json, "memory_bytes", json_integer((json_int_t)used));
}

static bool measure_search(const adit_trial *trial, adit_error *err)
{
    const uint64_t height = adit_trial_height(trial, &adit_neptune);
    const uint64_t free_before = adit_device_free_memory(trial->dev);
    adit_pipeline *pipeline = adit_trial_pipeline(trial, &adit_neptune, err);
    adit_rate rate;
    double switch_seconds;
    const bool ok =
        pipeline &&
        adit_measure_headline(&rate, trial, pipeline, adit_neptune.sample_job, height, err) &&
        time_job_switch(&switch_seconds, pipeline, height, err);
    if (ok) {
        const char *kernel = adit_pipeline_kernel(pipeline);
        json_object_set_new(trial->json, "kernel", json_string(kernel));
        adit_trial_say(trial, "  search   %s (%s kernel; %" PRIu64 " claims rehashed on the CPU)",
                       adit_si(rate.hashes_per_second, "H/s").text, kernel, rate.verified);
        report_costs(trial, switch_seconds, free_before);
    }
    adit_pipeline_close(pipeline);
    return ok;
}

static bool measure_baselines(baselines *base, const adit_trial *trial, adit_error *err)
{
    const double seconds = comparison_seconds(trial);
    if (!adit_neptune_baseline_measure(&base->whole_hash, trial, ADIT_WHOLE_HASH, seconds, err) ||
        !adit_neptune_baseline_measure(&base->powers_only, trial, ADIT_POWERS_ONLY, seconds, err))
        return false;
    const bool is_cpu = adit_device_describe(trial->dev)->is_host;
    adit_trial_say(trial, "  baseline %s: the portable code at 39 permutations a guess",
                   adit_si(base->whole_hash.hashes_per_second, "H/s").text);
    adit_trial_say(trial, "  floor    %s: a guess's x^7 alone%s, which makes no hashes",
                   adit_si(base->powers_only.hashes_per_second, "H/s").text,
                   is_cpu ? " in portable code" : "");
    adit_json_set_number(trial->json, "baseline_hashes_per_second",
                         base->whole_hash.hashes_per_second);
    adit_json_set_number(trial->json, "floor_hashes_per_second",
                         base->powers_only.hashes_per_second);
    return true;
}

static void report_kernel(const adit_trial *trial, const char *name, const baselines *base,
                          adit_rate plain, adit_rate restamped)
{
    const double rate = plain.hashes_per_second;
    adit_trial_say(
        trial, "  %-8s %12s %9.1fx %8.0f%% %14s %6.2fx", name, adit_si(rate, "H/s").text,
        rate / base->whole_hash.hashes_per_second, 100 * rate / base->powers_only.hashes_per_second,
        adit_si(restamped.hashes_per_second, "H/s").text, restamped.hashes_per_second / rate);
    json_t *json = json_pack("{s:s, s:I}", "name", name, "verified",
                             (json_int_t)plain.verified + (json_int_t)restamped.verified);
    adit_json_set_number(json, "hashes_per_second", rate);
    adit_json_set_number(json, "restamped_hashes_per_second", restamped.hashes_per_second);
    json_array_append_new(json_object_get(trial->json, "kernels"), json);
}

static bool measure_kernel(const adit_trial *trial, const char *name, const baselines *base,
                           adit_error *err)
{
    const uint64_t height = adit_trial_height(trial, &adit_neptune);
    const double seconds = comparison_seconds(trial);
    const adit_search_options options = {.kernel = name};
    adit_pipeline *pipeline = adit_pipeline_open(trial->dev, &adit_neptune, &options, err);
    adit_rate plain, restamped;
    const bool ok = pipeline &&
                    adit_measure(&plain, pipeline, adit_neptune.sample_job, height, seconds, err) &&
                    adit_measure(&restamped, pipeline, restamped_job, height, seconds, err);
    adit_pipeline_close(pipeline);
    if (ok)
        report_kernel(trial, name, base, plain, restamped);
    return ok;
}

bool adit_bench_neptune(const adit_trial *trial, adit_error *err)
{
    baselines base;
    if (!measure_search(trial, err) || !measure_baselines(&base, trial, err))
        return false;
    adit_trial_say(trial, "\n  %-8s %12s %10s %9s %14s %7s", "kernel", "rate", "/ baseline",
                   "/ floor", "restamped", "gain");
    json_object_set_new(trial->json, "kernels", json_array());
    const char *name;
    for (size_t i = 0; (name = adit_neptune.kernel_name(adit_device_describe(trial->dev), i));
         i++) {
        if (!measure_kernel(trial, name, &base, err))
            return false;
    }
    return true;
}
