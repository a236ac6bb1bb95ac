#include "check/soak.h"

#include <math.h>

#include "device/sensors/heat_limits.h"
#include "device/sensors/poller.h"
#include "os/clock.h"

#define READING_SECONDS 0.5

adit_watch adit_watch_start(adit_readings readings)
{
    adit_watch watch = {
        .peak_celsius = NAN, .peak_memory_celsius = NAN, .peak_watts = NAN, .first = readings};
    watch.ecc_corrected = watch.ecc_uncorrected = NAN;
    adit_watch_add(&watch, readings);
    return watch;
}

/* fmax() passes over a NAN, so a reading that is lost now and then loses nothing. */
void adit_watch_add(adit_watch *watch, adit_readings readings)
{
    watch->last = readings;
    watch->peak_celsius = fmax(watch->peak_celsius, readings.core_celsius);
    watch->peak_memory_celsius = fmax(watch->peak_memory_celsius, readings.memory_celsius);
    watch->peak_watts = fmax(watch->peak_watts, readings.watts);
    watch->ecc_corrected =
        fmax(watch->ecc_corrected, readings.ecc_corrected - watch->first.ecc_corrected);
    watch->ecc_uncorrected =
        fmax(watch->ecc_uncorrected, readings.ecc_uncorrected - watch->first.ecc_uncorrected);
    watch->throttle |= readings.throttle;
}

static void print_known(FILE *out, const char *before, double value, const char *after)
{
    if (!isnan(value))
        fprintf(out, ", %s%.0f%s", before, value, after);
}

void adit_watch_print(FILE *out, const adit_watch *watch, bool peaks)
{
    const adit_readings *now = &watch->last;
    print_known(out, peaks ? "up to " : "", peaks ? watch->peak_celsius : now->core_celsius, " C");
    print_known(out, "memory ", peaks ? watch->peak_memory_celsius : now->memory_celsius, " C");
    print_known(out, "", peaks ? watch->peak_watts : now->watts, " W");
    const char *lead = ", throttled by ";
    for (unsigned bit = 1; bit <= ADIT_THROTTLE_HARDWARE; bit <<= 1)
        if ((peaks ? watch->throttle : now->throttle) & bit) {
            fprintf(out, "%s%s", lead, adit_throttle_name(bit));
            lead = " and ";
        }
    print_known(out, "ECC ", watch->ecc_corrected, " corrected");
    print_known(out, "", watch->ecc_uncorrected, " uncorrected");
}

/* A part that cannot be read stays as it was. */
static bool is_hot(adit_watch *watch)
{
    const adit_temperatures now = adit_temperatures_of(&watch->last);
    bool hot = false;
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        if (now.of[part] >= watch->limits.of[part])
            watch->hot[part] = true;
        else if (now.of[part] <= watch->limits.of[part] - ADIT_COOLING)
            watch->hot[part] = false;
        hot |= watch->hot[part];
    }
    return hot;
}

static void print_progress(const adit_watch *watch, const adit_device_run *run)
{
    FILE *out = run->settings.json ? stderr : stdout;
    fprintf(out, "%s: %.0f of %.0f s, rounds %u, failures %u", run->info.label, watch->seconds,
            run->settings.duration, atomic_load(&run->rounds), atomic_load(&run->failures));
    adit_watch_print(out, watch, false);
    fputs(run->hot ? ", resting to cool\n" : "\n", out);
    fflush(out);
}

/* Returns whether the run has ended, and has then stopped the poller. */
static bool look_at(adit_watch *watch, adit_poller *poller, adit_device_run *run)
{
    const bool ended = adit_device_run_has_ended(run);
    adit_watch_add(watch, ended ? adit_poller_stop(poller) : adit_poller_take(poller).readings);
    run->hot = is_hot(watch);
    return ended;
}

static void watch_all(adit_watch *watches, adit_poller *const *pollers, adit_device_run *runs,
                      size_t count)
{
    const double start = adit_now(), period = fmin(30, fmax(1, runs->settings.duration / 20));
    double next_line = start + period;
    bool ended[ADIT_MAX_DEVICES] = {false};
    for (size_t running = count; running > 0;) {
        adit_sleep(ADIT_DEVICE_RUN_NAP_SECONDS);
        const double now = adit_now();
        const bool line_due = now >= next_line;
        for (size_t i = 0; i < count; i++) {
            if (ended[i])
                continue;
            ended[i] = look_at(&watches[i], pollers[i], &runs[i]);
            running -= ended[i];
            watches[i].seconds = now - start;
            if (line_due || ended[i])
                print_progress(&watches[i], &runs[i]);
        }
        next_line = line_due ? now + period : next_line;
    }
}

void adit_soak(adit_watch *watches, adit_device_run *runs, size_t count)
{
    adit_poller *pollers[ADIT_MAX_DEVICES];
    for (size_t i = 0; i < count; i++) {
        pollers[i] = adit_poller_start(&runs[i].info, READING_SECONDS);
        const adit_sensor_report first = adit_poller_take(pollers[i]);
        watches[i] = adit_watch_start(first.readings);
        watches[i].limits = first.limits;
        runs[i].hot = is_hot(&watches[i]);
        adit_device_run_start(&runs[i]);
    }
    watch_all(watches, pollers, runs, count);
}
