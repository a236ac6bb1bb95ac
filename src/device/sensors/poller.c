#include "device/sensors/poller.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/process.h"

#define RETRY_SECONDS 10.0 /* to open sensors that were not there */
#define NAP_SECONDS 0.01

struct adit_poller {
    const adit_device_info *info;
    double seconds;
    pthread_t thread;
    atomic_bool reported, stopping;
    bool last_round;

    pthread_mutex_t lock; /* guards the rest */
    adit_sensor_report latest;
    double watts_sum;
    unsigned watts_count, throttle;
};

static adit_sensor_report read_report(adit_sensors *sensors)
{
    return (adit_sensor_report){sensors != NULL, adit_sensors_read(sensors),
                                adit_sensors_limits(sensors)};
}

void adit_poll_sensors(const adit_device_info *info, double seconds,
                       const adit_sensor_listener *listener)
{
    adit_sensors *sensors = adit_sensors_open(info);
    adit_sensor_report report = read_report(sensors);
    listener->report(listener->context, &report);
    while (info->pci.known &&
           listener->rest(listener->context, sensors ? seconds : RETRY_SECONDS)) {
        if (sensors)
            report.readings = adit_sensors_read(sensors);
        else if ((sensors = adit_sensors_open(info)))
            report = read_report(sensors);
        else
            continue;
        listener->report(listener->context, &report);
    }
    adit_sensors_close(sensors);
}

static void keep(void *context, const adit_sensor_report *report)
{
    adit_poller *poller = context;
    pthread_mutex_lock(&poller->lock);
    poller->latest = *report;
    poller->throttle |= report->readings.throttle;
    if (!isnan(report->readings.watts)) {
        poller->watts_sum += report->readings.watts;
        poller->watts_count++;
    }
    pthread_mutex_unlock(&poller->lock);
    poller->reported = true;
}

static bool rest(void *context, double seconds)
{
    adit_poller *poller = context;
    if (poller->last_round)
        return false;
    for (const double end = adit_now() + seconds; !poller->stopping && adit_now() < end;)
        adit_sleep(NAP_SECONDS);
    poller->last_round = poller->stopping;
    return true;
}

static void *run_thread(void *argument)
{
    adit_poller *poller = argument;
    adit_poll_sensors(poller->info, poller->seconds, &(adit_sensor_listener){poller, keep, rest});
    return NULL;
}

adit_poller *adit_poller_start(const adit_device_info *info, double seconds)
{
    adit_poller *poller = malloc(sizeof *poller);
    if (!poller)
        return NULL;
    *poller = (adit_poller){.info = info, .seconds = seconds, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (adit_thread_start(&poller->thread, run_thread, poller) != 0) {
        free(poller);
        return NULL;
    }
    while (!poller->reported)
        adit_sleep(NAP_SECONDS);
    return poller;
}

adit_sensor_report adit_poller_take(adit_poller *poller)
{
    if (!poller)
        return read_report(NULL);
    pthread_mutex_lock(&poller->lock);
    adit_sensor_report report = poller->latest;
    if (poller->watts_count > 0)
        report.readings.watts = poller->watts_sum / poller->watts_count;
    report.readings.throttle |= poller->throttle;
    poller->watts_sum = 0;
    poller->watts_count = poller->throttle = 0;
    pthread_mutex_unlock(&poller->lock);
    return report;
}

adit_readings adit_poller_stop(adit_poller *poller)
{
    if (!poller)
        return adit_no_readings();
    poller->stopping = true;
    pthread_join(poller->thread, NULL);
    const adit_readings last = adit_poller_take(poller).readings;
    pthread_mutex_destroy(&poller->lock);
    free(poller);
    return last;
}
