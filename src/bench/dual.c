/* `adit bench dual`: two coins on one device, beside each alone. */
#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "bench/measure.h"

#define LONGEST_ALONE 3.0 /* seconds */

enum {
    COINS = 2
};

static bool open_coin(adit_run *run, const adit_trial *trial, size_t coin, bool leave_room,
                      adit_error *err)
{
    /* --kernel suits one of the coins; --height is the first one's. */
    adit_bench_settings settings = *trial->settings;
    const adit_algorithm *algorithm = settings.coins[coin].algorithm;
    settings.search.flags = settings.coins[coin].flags;
    settings.search.kernel = adit_algorithm_kernel(algorithm, NULL, settings.search.kernel);
    settings.search.leave_room = leave_room;
    settings.height = coin == 0 ? settings.height : 0;
    const adit_trial own = {&settings, trial->dev, trial->json};
    *run = (adit_run){.pipeline = adit_trial_pipeline(&own, algorithm, err),
                      .make = algorithm->sample_job,
                      .height = adit_trial_height(&own, algorithm)};
    return run->pipeline != NULL;
}

/* With the kernel that mines this coin by itself, which need not be the one that shares. */
static bool measure_alone(adit_rate *rate, const adit_trial *trial, size_t coin, adit_error *err)
{
    adit_run run;
    const bool ok = open_coin(&run, trial, coin, false, err) &&
                    adit_measure(rate, run.pipeline, run.make, run.height,
                                 fmin(adit_trial_seconds(trial), LONGEST_ALONE), err);
    adit_pipeline_close(run.pipeline);
    return ok;
}

static bool measure(const adit_trial *trial, adit_run *runs, adit_sharing *sharing, adit_error *err)
{
    const adit_bench_coin *coins = trial->settings->coins;
    adit_rate solo[COINS];
    for (size_t i = 0; i < COINS; i++)
        if (!measure_alone(&solo[i], trial, i, err))
            return false;

    json_t *json[COINS];
    for (size_t i = 0; i < COINS; i++) {
        if (!open_coin(&runs[i], trial, i, true, err))
            return false;
        json[i] = json_pack("{s:s}", "kernel", adit_pipeline_kernel(runs[i].pipeline));
        json_object_set_new(trial->json, coins[i].algorithm->name, json[i]);
        adit_json_set_number(json[i], "alone_hashes_per_second", solo[i].hashes_per_second);
    }

    const unsigned wanted = trial->settings->balance;
    *sharing = (adit_sharing){.first = runs[0].pipeline,
                              .second = runs[1].pipeline,
                              .wanted = wanted,
                              .balance = wanted ? wanted : ADIT_USUAL_BALANCE};
    if (adit_device_describe(trial->dev)->is_gpu)
        runs[0].sharing = sharing;
    if (!adit_measure_runs(trial, runs, json, COINS, err))
        return false;

    json_object_set_new(trial->json, "balance", json_integer(sharing->balance));
    adit_trial_say(trial, "  balance %-3u %-9s %12s %12s %7s %9s", sharing->balance, "kernel",
                   "alone", "together", "kept", "verified");
    for (size_t i = 0; i < COINS; i++)
        adit_trial_say(trial, "  %-11s %-9s %12s %12s %6.1f%% %9" PRIu64, coins[i].algorithm->name,
                       adit_pipeline_kernel(runs[i].pipeline),
                       adit_si(solo[i].hashes_per_second, "H/s").text,
                       adit_si(adit_run_rate(&runs[i]), "H/s").text,
                       100 * adit_run_rate(&runs[i]) / solo[i].hashes_per_second, runs[i].verified);
    return true;
}

bool adit_bench_dual(const adit_trial *trial, adit_error *err)
{
    adit_run runs[COINS] = {0};
    adit_sharing sharing;
    const bool ok = measure(trial, runs, &sharing, err);
    for (size_t i = 0; i < COINS; i++)
        adit_pipeline_close(runs[i].pipeline);
    return ok;
}
