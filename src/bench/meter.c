#include "bench/meter.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "os/clock.h"

#define SAMPLE_SECONDS 0.1

struct adit_meter {
    adit_sensors *sensors;
    pthread_t thread;
    atomic_bool stopping;

    pthread_mutex_t lock;
    adit_readings latest;
    double watts_sum;
    unsigned watts_count, throttle;
};

static void *watch(void *argument)
{
    adit_meter *meter = argument;
    while (!atomic_load(&meter->stopping)) {
        const adit_readings readings = adit_sensors_read(meter->sensors);
        pthread_mutex_lock(&meter->lock);
        meter->latest = readings;
        meter->throttle |= readings.throttle;
        if (!isnan(readings.watts)) {
            meter->watts_sum += readings.watts;
            meter->watts_count++;
        }
        pthread_mutex_unlock(&meter->lock);
        adit_sleep(SAMPLE_SECONDS);
    }
    return NULL;
}

adit_meter *adit_meter_start(const adit_device_info *info)
{
    adit_meter *meter = calloc(1, sizeof *meter);
    if (!meter)
        return NULL;
    meter->sensors = adit_sensors_open(info);
    meter->latest = adit_sensors_read(NULL);
    pthread_mutex_init(&meter->lock, NULL);
    if (meter->sensors && pthread_create(&meter->thread, NULL, watch, meter) == 0)
        return meter;
    pthread_mutex_destroy(&meter->lock);
    adit_sensors_close(meter->sensors);
    free(meter);
    return NULL;
}

void adit_meter_stop(adit_meter *meter)
{
    if (!meter)
        return;
    atomic_store(&meter->stopping, true);
    pthread_join(meter->thread, NULL);
    pthread_mutex_destroy(&meter->lock);
    adit_sensors_close(meter->sensors);
    free(meter);
}

adit_readings adit_meter_take(adit_meter *meter)
{
    if (!meter)
        return adit_sensors_read(NULL);
    pthread_mutex_lock(&meter->lock);
    adit_readings readings = meter->latest;
    if (meter->watts_count > 0)
        readings.watts = meter->watts_sum / meter->watts_count;
    readings.throttle |= meter->throttle;
    meter->watts_sum = 0;
    meter->watts_count = meter->throttle = 0;
    pthread_mutex_unlock(&meter->lock);
    return readings;
}
