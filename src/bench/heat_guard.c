#include "bench/heat_guard.h"

#include <stdlib.h>

#include "device/sensors/poller.h"
#include "os/clock.h"
#include "os/process.h"

#define READ_SECONDS 0.5
#define NAP_SECONDS 0.01

struct adit_bench_guard {
    adit_device *dev;
    pthread_t thread;
    atomic_bool stopping;
    adit_error heat; /* set at most once */
};

static void on_report(void *context, const adit_sensor_report *report)
{
    adit_bench_guard *guard = context;
    const adit_temperatures now = adit_temperatures_of(&report->readings);
    for (adit_part part = 0; part < ADIT_PARTS && guard->heat.code == ADIT_E_NONE; part++) {
        if (now.of[part] >= report->limits.of[part]) {
            adit_error_set(&guard->heat, ADIT_E_DEVICE,
                           "its %s has reached %.0f °C, and the limit is %.0f °C, so the "
                           "measurement ends; check its fan and airflow",
                           adit_part_name(part), now.of[part], report->limits.of[part]);
            adit_device_halt(guard->dev, &guard->heat);
        }
    }
}

static bool rest(void *context, double seconds)
{
    const adit_bench_guard *guard = context;
    for (const double end = adit_now() + seconds; !guard->stopping && adit_now() < end;)
        adit_sleep(NAP_SECONDS);
    return !guard->stopping;
}

static void *run_thread(void *argument)
{
    adit_bench_guard *guard = argument;
    adit_poll_sensors(adit_device_describe(guard->dev), READ_SECONDS,
                      &(adit_sensor_listener){guard, on_report, rest});
    return NULL;
}

adit_bench_guard *adit_bench_guard_start(adit_device *dev, adit_error *err)
{
    adit_bench_guard *guard = adit_alloc(sizeof *guard, err);
    if (!guard)
        return NULL;
    guard->dev = dev;
    if (adit_thread_start(&guard->thread, run_thread, guard) == 0)
        return guard;
    free(guard);
    adit_error_set(err, ADIT_E_SYSTEM, "cannot start a thread to watch its temperature");
    return NULL;
}

bool adit_bench_guard_stop(adit_bench_guard *guard, adit_error *err)
{
    if (!guard)
        return true;
    guard->stopping = true;
    pthread_join(guard->thread, NULL);
    adit_device_halt(guard->dev, NULL);
    const bool cool = guard->heat.code == ADIT_E_NONE;
    if (!cool)
        *err = guard->heat;
    free(guard);
    return cool;
}
