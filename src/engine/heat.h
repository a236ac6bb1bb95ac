/* Reads a device's sensors, and pauses the device while it is too hot. */
#ifndef ADIT_ENGINE_HEAT_H
#define ADIT_ENGINE_HEAT_H

#include "engine/shared_state.h"

/* Judges one device's temperatures, and tells the owner. It starts zeroed, but for the first three,
 * and needs its limits set. */
typedef struct adit_heat_guard {
    adit_log *log;
    const adit_device_info *info;
    adit_heat_limit asked[ADIT_PARTS];

    adit_heat_limit limits[ADIT_PARTS]; /* both figures filled in; NAN for none */
    bool hot[ADIT_PARTS];
    bool seen[ADIT_PARTS], unreadable[ADIT_PARTS];
    unsigned misses[ADIT_PARTS]; /* readings in a row without it */
    bool introduced;
} adit_heat_guard;

/* Lays what was asked over the card's defaults. */
void adit_heat_set_limits(adit_heat_guard *guard, adit_temperatures defaults);

/* Takes in a reading. A part that cannot be read stays as hot as it was. */
adit_heat_verdict adit_heat_judge(adit_heat_guard *guard, adit_temperatures now);

/* One device's sensor thread. */
void adit_heat_main(adit_shared_state *shared, size_t device);

#endif
