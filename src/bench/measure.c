#include "bench/measure.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "bench/plot.h"
#include "device/sensors/poller.h"

#define DEFAULT_SECONDS 5.0
#define DEFAULT_WINDOWS 10
#define READING_SECONDS 0.1

double adit_trial_seconds(const adit_trial *trial)
{
    const adit_bench_settings *settings = trial->settings;
    return settings->duration > 0 ? settings->duration
           : settings->window > 0 ? settings->window * DEFAULT_WINDOWS
                                  : DEFAULT_SECONDS;
}

uint64_t adit_trial_height(const adit_trial *trial, const adit_algorithm *algorithm)
{
    return trial->settings->height ? trial->settings->height : algorithm->default_height;
}

adit_pipeline *adit_trial_pipeline(const adit_trial *trial, const adit_algorithm *algorithm,
                                   adit_error *err)
{
    adit_search_options options = trial->settings->search;
    options.no_prebuild = true;
    return adit_pipeline_open(trial->dev, algorithm, &options, err);
}

bool adit_measure(adit_rate *rate, adit_pipeline *pipeline, adit_job_maker *make, uint64_t height,
                  double seconds, adit_error *err)
{
    adit_run run = {.pipeline = pipeline, .make = make, .height = height};
    if (!adit_runs_measure(&run, 1, seconds, err))
        return false;
    *rate = (adit_rate){adit_run_rate(&run), run.verified};
    return true;
}

static adit_label reading(double value, const char *unit)
{
    adit_label label = {"-"};
    if (isfinite(value))
        snprintf(label.text, sizeof label.text, "%.0f %s", value, unit);
    return label;
}

static void report_window(const adit_trial *trial, const adit_run *run, json_t *json,
                          const adit_readings *readings)
{
    const double rate = adit_run_span_rate(run), seconds = run->at - run->start_at;
    const double per_joule = rate / readings->watts;
    const char *throttle = adit_throttle_name(readings->throttle);
    adit_trial_say(trial, "  %-10s %7.1f s %12s %12s %7s %12s %6s %9s  %s",
                   run->job->algorithm->name, seconds, adit_si(rate, "H/s").text,
                   adit_si(adit_run_rate(run), "H/s").text, reading(readings->watts, "W").text,
                   isfinite(per_joule) ? adit_si(per_joule, "H/J").text : "-",
                   reading(readings->core_celsius, "C").text,
                   reading(readings->core_hz / 1e6, "MHz").text, throttle ? throttle : "-");
    if (!trial->settings->json)
        return;

    json_t *window = json_pack("{s:s?}", "throttle", throttle);
    adit_json_set_number(window, "seconds", seconds);
    adit_json_set_number(window, "hashes_per_second", rate);
    adit_json_set_number(window, "mean_hashes_per_second", adit_run_rate(run));
    adit_json_set_number(window, "watts", readings->watts);
    adit_json_set_number(window, "hashes_per_joule", per_joule);
    if (!json_object_get(json, "windows"))
        json_object_set_new(json, "windows", json_array());
    json_array_append_new(json_object_get(json, "windows"), window);
}

/* `watts` gets the mean over the windows. */
static bool run_windows(const adit_trial *trial, adit_run *runs, json_t *const *json, size_t count,
                        adit_poller *poller, double *watts, adit_error *err)
{
    const double seconds = adit_trial_seconds(trial), window = trial->settings->window;
    adit_plot plot = {.windows = window > 0 ? (size_t)fmax(round(seconds / window), 1) : 1};
    if (window > 0)
        adit_trial_say(trial, "  %-10s %9s %12s %12s %7s %12s %6s %9s  %s", "", "time", "rate",
                       "so far", "power", "efficiency", "core", "clock", "throttle");
    adit_poller_take(poller);
    *watts = 0;
    for (size_t w = 1; w <= plot.windows; w++) {
        const double due = runs[0].start_at + (window > 0 ? window * (double)w : seconds);
        if (!adit_runs_advance(runs, count, due - runs[0].at, err))
            return false;
        const adit_readings readings = adit_poller_take(poller).readings;
        *watts += readings.watts / (double)plot.windows;
        adit_plot_add(&plot, adit_run_span_rate(&runs[0]), readings.throttle);
        for (size_t i = 0; i < count && window > 0; i++)
            report_window(trial, &runs[i], json[i], &readings);
    }
    adit_plot_print(&plot, trial);
    return true;
}

bool adit_measure_runs(const adit_trial *trial, adit_run *runs, json_t *const *json, size_t count,
                       adit_error *err)
{
    adit_poller *poller = adit_poller_start(adit_device_describe(trial->dev), READING_SECONDS);
    double watts = NAN;
    const bool ok = adit_runs_begin(runs, count, adit_trial_seconds(trial), err) &&
                    run_windows(trial, runs, json, count, poller, &watts, err) &&
                    adit_runs_confirm(runs, count, err);
    adit_runs_end(runs, count);
    adit_poller_stop(poller);
    if (!ok)
        return false;
    for (size_t i = 0; i < count; i++) {
        adit_json_set_number(json[i], "hashes_per_second", adit_run_rate(&runs[i]));
        json_object_set_new(json[i], "verified", json_integer((json_int_t)runs[i].verified));
    }
    adit_json_set_number(trial->json, "watts", watts);
    return true;
}

bool adit_measure_headline(adit_rate *rate, const adit_trial *trial, adit_pipeline *pipeline,
                           adit_job_maker *make, uint64_t height, adit_error *err)
{
    adit_run run = {.pipeline = pipeline, .make = make, .height = height};
    if (!adit_measure_runs(trial, &run, &trial->json, 1, err))
        return false;
    *rate = (adit_rate){adit_run_rate(&run), run.verified};
    return true;
}
