/* A card's sensors, from NVML or hwmon. Read-only: nothing here changes a card. A reading can take
 * milliseconds, so keep it off the threads that drive devices. One thread uses one handle. */
#ifndef ADIT_DEVICE_SENSORS_SENSORS_H
#define ADIT_DEVICE_SENSORS_SENSORS_H

#include "device/device.h"
#include "device/sensors/readings.h"

typedef struct adit_sensors adit_sensors;

adit_temperatures adit_temperatures_of(const adit_readings *readings);

/* "core", "junction" or "memory". */
const char *adit_part_name(adit_part part);

/* The gravest reason among adit_throttle bits: "heat", "hardware", "power", or NULL for none. */
const char *adit_throttle_name(unsigned throttle);

/* NULL if the device has no sensors that can be read; the other functions accept that. */
adit_sensors *adit_sensors_open(const adit_device_info *info);
void adit_sensors_close(adit_sensors *sensors);
adit_readings adit_sensors_read(adit_sensors *sensors);

/* The temperatures at which this card should rest by default. None is NAN. */
adit_temperatures adit_sensors_limits(adit_sensors *sensors);

#endif
