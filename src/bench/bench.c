#include "bench/bench.h"

#include <stdio.h>

#include "bench/card_report.h"
#include "bench/heat_guard.h"
#include "bench/subject.h"
#include "report/json.h"

static bool measure_subject(const adit_trial *trial, adit_error *err)
{
    const adit_bench_coin *coins = trial->settings->coins;
    if (!coins[0].algorithm)
        return adit_bench_sparse(trial, err);
    return coins[1].algorithm ? adit_bench_dual(trial, err) : coins[0].steps.measure(trial, err);
}

static adit_trial new_trial(const adit_bench_settings *settings, const adit_device_list *list,
                            const adit_device_info *info, json_t *devices)
{
    if (settings->cards)
        settings = &settings->cards[info - list->at];
    json_t *json = json_pack("{s:i, s:s, s:s}", "index", (int)info->index, "name", info->name,
                             "backend", adit_api_name(info));
    json_array_append_new(devices, json);
    return (adit_trial){.settings = settings, .json = json};
}

static bool measure_device(adit_trial *trial, const adit_device_info *info, adit_error *err)
{
    if (info->is_host)
        adit_trial_say(trial, "%s: %s, %u thread%s", info->label, info->name, info->units,
                       info->units == 1 ? "" : "s");
    else
        adit_trial_say(trial, "%s: %s, %s", info->label, info->name, info->driver);
    trial->dev = adit_device_open(info, err);
    if (trial->dev && trial->settings->report)
        json_object_set_new(trial->json, "card", adit_card_facts(trial->dev));
    adit_bench_guard *guard = trial->dev ? adit_bench_guard_start(trial->dev, err) : NULL;
    const bool measured = guard && measure_subject(trial, err);
    const bool ok = adit_bench_guard_stop(guard, err) && measured;
    adit_device_close(trial->dev);
    return ok;
}

/* Every failure is told; the gravest, a wrong answer above all, is left for the caller to tell. */
static bool measure_each(const adit_bench_settings *settings, const adit_device_list *devices,
                         json_t *report, adit_error *err)
{
    bool ok = true;
    for (const adit_device_info *info = devices->at; info < devices->at + devices->count; info++) {
        adit_trial trial = new_trial(settings, devices, info, report);
        adit_error failure;
        if (measure_device(&trial, info, &failure))
            continue;
        adit_error_set(&failure, failure.code, "%s: %s", info->label, failure.message);
        json_object_set_new(trial.json, "error", json_string(failure.message));
        const bool graver = ok || failure.code == ADIT_E_WRONG;
        if (!ok)
            adit_log_line(settings->search.log, ADIT_LOG_ERROR, "%s",
                          graver ? err->message : failure.message);
        if (graver)
            *err = failure;
        ok = false;
    }
    return ok;
}

static bool measure_together(const adit_bench_settings *settings, const adit_device_list *devices,
                             json_t *report, adit_error *err)
{
    adit_trial trials[ADIT_MAX_DEVICES] = {0};
    adit_bench_guard *guards[ADIT_MAX_DEVICES] = {0};
    size_t opened = 0;
    for (; opened < devices->count; opened++) {
        const adit_device_info *info = &devices->at[opened];
        trials[opened] = new_trial(settings, devices, info, report);
        adit_device *dev = trials[opened].dev = adit_device_open(info, err);
        if (!dev || !(guards[opened] = adit_bench_guard_start(dev, err))) {
            adit_device_close(dev);
            adit_error_set(err, err->code, "%s: %s", info->label, err->message);
            break;
        }
    }
    bool ok = opened == devices->count && adit_bench_hybrid(trials, opened, err);
    while (opened-- > 0) {
        if (!adit_bench_guard_stop(guards[opened], err))
            ok = adit_fail(err, err->code, "%s: %s", devices->at[opened].label, err->message);
        adit_device_close(trials[opened].dev);
    }
    return ok;
}

bool adit_bench(const adit_bench_settings *settings, const adit_device_list *devices,
                adit_error *err)
{
    json_t *report = json_pack("{s:s, s:[]}", "subject", settings->subject, "devices");
    json_t *list = json_object_get(report, "devices");
    const bool ok = settings->hybrid ? measure_together(settings, devices, list, err)
                                     : measure_each(settings, devices, list, err);
    if (settings->report)
        adit_card_report_add(settings->report, report);
    if (settings->json)
        return adit_print_json(report, err) && ok;
    json_decref(report);
    return ok;
}
