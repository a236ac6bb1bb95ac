/* Reads a card's sensors again and again. Each card gets a thread for it, since a reading can
 * outlast a launch, and a dying card can block one for ever. */
#ifndef ADIT_DEVICE_SENSORS_POLLER_H
#define ADIT_DEVICE_SENSORS_POLLER_H

#include "device/sensors/sensors.h"

typedef struct adit_sensor_report {
    bool found; /* false: the card shows no sensors, so no reading is known */
    adit_readings readings;
    adit_temperatures limits; /* see adit_sensors_limits() */
} adit_sensor_report;

typedef struct adit_sensor_listener {
    void *context;
    void (*report)(void *context, const adit_sensor_report *report);
    bool (*rest)(void *context, double seconds); /* sleeps; false ends the polling */
} adit_sensor_listener;

/* Polls on the caller's thread, with a report at once and then every `seconds`. Sensors that are
 * not there are reported once, and then waited for, unless the device can have none. */
void adit_poll_sensors(const adit_device_info *info, double seconds,
                       const adit_sensor_listener *listener);

/* The same on a thread of its own. */
typedef struct adit_poller adit_poller;

/* Waits for the first report. `info` must outlive the poller. NULL without memory or a thread; the
 * other two functions accept that. */
adit_poller *adit_poller_start(const adit_device_info *info, double seconds);

/* The latest report, but with the mean power and every throttle seen since the last call. */
adit_sensor_report adit_poller_take(adit_poller *poller);

/* Frees the poller, and returns a last reading, made after the call. */
adit_readings adit_poller_stop(adit_poller *poller);

#endif
