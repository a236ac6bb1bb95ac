/* What a card's sensors tell, wherever they are read. */
#ifndef ADIT_DEVICE_SENSORS_READINGS_H
#define ADIT_DEVICE_SENSORS_READINGS_H

#include <math.h>
#include <stdbool.h>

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
    bool drives_display;
} adit_readings;

/* Readings of which none is known. */
static inline adit_readings adit_no_readings(void)
{
    return (adit_readings){.core_celsius = NAN,
                           .junction_celsius = NAN,
                           .memory_celsius = NAN,
                           .fan = NAN,
                           .watts = NAN,
                           .joules = NAN,
                           .core_hz = NAN,
                           .memory_hz = NAN,
                           .free_bytes = NAN,
                           .ecc_corrected = NAN,
                           .ecc_uncorrected = NAN};
}

#endif
