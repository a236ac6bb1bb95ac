/* A card's sensors, from NVML or hwmon. Read-only: nothing here changes a card. A reading can take
 * milliseconds, so keep it off the threads that drive devices. One thread uses one handle. */
#ifndef ADIT_DEVICE_SENSORS_SENSORS_H
#define ADIT_DEVICE_SENSORS_SENSORS_H

#include "device/device.h"

typedef struct adit_sensors adit_sensors;

typedef enum adit_throttle {
    ADIT_THROTTLE_POWER = 1,
    ADIT_THROTTLE_HEAT = 2,
    ADIT_THROTTLE_HARDWARE = 4,
} adit_throttle;

/* The parts of a card that have a temperature. The junction is the hottest spot of the chip, which
 * only AMD's cards report; their core is its edge. */
typedef enum adit_part {
    ADIT_PART_CORE,
    ADIT_PART_JUNCTION,
    ADIT_PART_MEMORY,
    ADIT_PARTS
} adit_part;

/* Degrees Celsius for each part; NAN where there is no such figure. */
typedef struct adit_temperatures {
    double of[ADIT_PARTS];
} adit_temperatures;

/* What cannot be read is NAN. */
typedef struct adit_readings {
    double core_celsius, junction_celsius, memory_celsius;
    double fan; /* 0 to 1 */
    double watts;
    double joules; /* since some fixed time */
    double core_hz, memory_hz;
    double free_bytes;
    double ecc_corrected, ecc_uncorrected; /* since the driver was loaded */
    unsigned throttle;                     /* adit_throttle bits */
} adit_readings;

/* Readings of which none is known. */
adit_readings adit_no_readings(void);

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
