/* Watches a card's sensors from a thread of its own, since a reading can outlast a launch. */
#ifndef ADIT_BENCH_METER_H
#define ADIT_BENCH_METER_H

#include "device/sensors/sensors.h"

typedef struct adit_meter adit_meter;

/* NULL if the device has no sensors; the other two functions accept that. */
adit_meter *adit_meter_start(const adit_device_info *info);
void adit_meter_stop(adit_meter *meter);

/* The latest readings, but with the mean power and every throttle seen since the last call. */
adit_readings adit_meter_take(adit_meter *meter);

#endif
