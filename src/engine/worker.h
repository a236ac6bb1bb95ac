#ifndef ADIT_ENGINE_WORKER_H
#define ADIT_ENGINE_WORKER_H

#include "engine/shared_state.h"

/* A device's thread: opens, tests and drives the device whenever it is enabled, until the engine
 * stops. On a failure it lets go of the device, and leaves what follows to the watchdog. */
void adit_worker_main(adit_shared_state *shared, size_t device);

#endif
