#include "device/sensors/heat_limits.h"

#include <math.h>

/* Enough to rest before the firmware steps in, at a reading a second. Any more would reach the
 * temperatures that sound cards work at. */
#define MARGIN 2.0

/* The fixed limits: for the core, just above the 83 or 84 at which a GeForce holds itself; for the
 * junction, 5 below a Radeon's usual ceiling; for memory, the ceiling of HBM and GDDR6. */
static const struct {
    double lowest_ceiling, highest_ceiling, fixed_limit;
} parts[ADIT_PARTS] = {
    [ADIT_PART_CORE] = {70, 110, 87},
    [ADIT_PART_JUNCTION] = {85, 120, 105},
    [ADIT_PART_MEMORY] = {80, 120, 95},
};

double adit_credible_ceiling(adit_part part, double celsius)
{
    return celsius >= parts[part].lowest_ceiling && celsius <= parts[part].highest_ceiling ? celsius
                                                                                           : NAN;
}

adit_temperatures adit_heat_limits(adit_temperatures ceilings)
{
    adit_temperatures limits;
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        const double ceiling = adit_credible_ceiling(part, ceilings.of[part]);
        limits.of[part] = isnan(ceiling) ? parts[part].fixed_limit : ceiling - MARGIN;
    }
    return limits;
}
