#include "engine/heat.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "device/sensors/heat_limits.h"
#include "device/sensors/poller.h"
#include "engine/power_hold.h"

#define READ_SECONDS 1.0
#define MISSES_TO_LOSE 3 /* a driver may fail one reading in passing */

void adit_heat_set_limits(adit_heat_guard *guard, adit_temperatures defaults)
{
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        const adit_heat_limit asked = guard->asked[part];
        const double pause = asked.pause < 0   ? NAN
                             : asked.pause > 0 ? asked.pause
                                               : defaults.of[part];
        const bool resume_fits = asked.resume > 0 && asked.resume < pause;
        guard->limits[part] = (adit_heat_limit){
            .pause = pause, .resume = resume_fits ? asked.resume : pause - ADIT_COOLING};
    }
}

/* Few cards have every sensor: one that was never there matters only if the owner counts on it. */
static void note_unreadable(adit_heat_guard *guard, adit_part part)
{
    if (!guard->unreadable[part] && (guard->seen[part] || guard->asked[part].pause > 0))
        adit_log_line(guard->log, ADIT_LOG_WARNING, "%s: the %s temperature cannot be read, so %s",
                      guard->info->label, adit_part_name(part),
                      guard->hot[part] ? "the pause goes on" : "its limit has no effect");
    guard->unreadable[part] = true;
    guard->misses[part] += guard->seen[part];
}

static void watch(adit_heat_guard *guard, adit_part part, double celsius)
{
    const adit_heat_limit limit = guard->limits[part];
    const char *label = guard->info->label, *name = adit_part_name(part);
    guard->seen[part] = true;
    guard->unreadable[part] = false;
    guard->misses[part] = 0;
    if (!guard->hot[part] && celsius >= limit.pause) {
        guard->hot[part] = true;
        adit_log_event(guard->log, ADIT_EVENT_HEAT, ADIT_LOG_WARNING,
                       "%s: %s at %.0f °C; paused until it is down to %.0f °C%s", label, name,
                       celsius, limit.resume,
                       guard->asked[part].pause > 0 ? "" : "; check its fan and airflow");
    } else if (guard->hot[part] && celsius <= limit.resume) {
        guard->hot[part] = false;
        adit_log_event(guard->log, ADIT_EVENT_RESUME, ADIT_LOG_INFO, "%s: %s has cooled to %.0f °C",
                       label, name, celsius);
    }
}

/* Says which limits are in force, once there is a temperature to hold against them. */
static void introduce(adit_heat_guard *guard, adit_temperatures now)
{
    char list[100] = "";
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        const size_t used = strlen(list);
        if (!isnan(now.of[part]) && !isnan(guard->limits[part].pause))
            snprintf(list + used, sizeof list - used, "%s%s %.0f °C", used ? ", " : "",
                     adit_part_name(part), guard->limits[part].pause);
    }
    guard->introduced = *list;
    if (*list)
        adit_log_line(guard->log, ADIT_LOG_INFO, "%s: heat limits: %s", guard->info->label, list);
}

adit_heat_verdict adit_heat_judge(adit_heat_guard *guard, adit_temperatures now)
{
    if (!guard->introduced)
        introduce(guard, now);
    adit_heat_verdict verdict = {.hot = false};
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        const double pause = guard->limits[part].pause;
        if (!isnan(pause) && isnan(now.of[part]))
            note_unreadable(guard, part);
        else if (!isnan(pause))
            watch(guard, part, now.of[part]);
        verdict.hot |= guard->hot[part];
        verdict.blind |= guard->misses[part] >= (guard->hot[part] ? 1 : MISSES_TO_LOSE);
        verdict.limits.of[part] = isnan(now.of[part]) ? NAN : pause;
    }
    return verdict;
}

typedef struct watcher {
    adit_shared_state *shared;
    size_t device;
    adit_heat_guard guard;
    double duty;
    bool blindness_told;
} watcher;

static void hold_power(watcher *w, double watts)
{
    const double limit =
        adit_controls_watts_to_hold(adit_shared_setup(w->shared)->cards[w->device].controls);
    if (limit <= 0)
        return;
    if (isnan(watts) && !w->blindness_told)
        adit_log_line(w->guard.log, ADIT_LOG_WARNING,
                      "%s: its power cannot be read, so adit cannot hold it to %.0f W; "
                      "--intensity rests it by a fixed share",
                      w->guard.info->label, limit);
    w->blindness_told |= isnan(watts) != 0;
    w->duty = adit_next_duty(w->duty, watts, limit);
    adit_shared_set_duty(w->shared, w->device, w->duty);
}

static void on_report(void *context, const adit_sensor_report *report)
{
    watcher *w = context;
    adit_heat_guard *guard = &w->guard;
    adit_heat_set_limits(guard, report->limits);
    const adit_heat_verdict verdict =
        adit_heat_judge(guard, adit_temperatures_of(&report->readings));
    adit_shared_set_readings(w->shared, w->device, &report->readings, &verdict);
    hold_power(w, report->readings.watts);
    if (!report->found && guard->info->is_gpu && guard->asked[ADIT_PART_CORE].pause == 0)
        adit_log_line(guard->log, ADIT_LOG_WARNING,
                      "%s: neither NVML nor hwmon gives its temperatures, so only its firmware "
                      "guards it from heat",
                      guard->info->label);
}

static bool rest(void *context, double seconds)
{
    const watcher *w = context;
    return adit_shared_rest(w->shared, seconds);
}

void adit_heat_main(adit_shared_state *shared, size_t device)
{
    const adit_setup *setup = adit_shared_setup(shared);
    const adit_engine_settings *settings = &setup->cards[device];
    const adit_heat_guard guard = {
        .log = setup->log,
        .info = &setup->devices.at[device],
        .asked = {settings->core_heat, settings->junction_heat, settings->memory_heat}};
    watcher w = {shared, device, guard, .duty = 1};
    adit_poll_sensors(guard.info, READ_SECONDS, &(adit_sensor_listener){&w, on_report, rest});
}
