/* Ends a device's measurement once it reaches a default heat limit. A rest would falsify the rate.
 */
#ifndef ADIT_BENCH_HEAT_GUARD_H
#define ADIT_BENCH_HEAT_GUARD_H

#include "device/device.h"

typedef struct adit_bench_guard adit_bench_guard;

/* Watches from a thread of its own, and halts the device if need be. */
adit_bench_guard *adit_bench_guard_start(adit_device *dev, adit_error *err);

/* Call it before closing the device. False if it has halted that. Accepts NULL. */
bool adit_bench_guard_stop(adit_bench_guard *guard, adit_error *err);

#endif
