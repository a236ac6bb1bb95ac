/* From the highest temperatures that a card says it can bear, its ceilings, to those at which it
 * should rest. */
#ifndef ADIT_DEVICE_SENSORS_HEAT_LIMITS_H
#define ADIT_DEVICE_SENSORS_HEAT_LIMITS_H

#include "device/sensors/readings.h"

/* The degrees by which a card cools before it goes on, unless its owner says. */
#define ADIT_COOLING 10.0

/* `celsius`, or NAN if no such part has that ceiling. Drivers give 0, 120 or 94000 for "unknown".
 */
double adit_credible_ceiling(adit_part part, double celsius);

/* A little below each credible ceiling, and a fixed limit in place of any other. */
adit_temperatures adit_heat_limits(adit_temperatures ceilings);

#endif
