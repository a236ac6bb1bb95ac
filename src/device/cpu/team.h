/* The threads of a CPU device. */
#ifndef ADIT_DEVICE_CPU_TEAM_H
#define ADIT_DEVICE_CPU_TEAM_H

#include "device/device.h"

typedef struct adit_team adit_team;

/* `threads` >= 1 counts the caller, who works too. */
adit_team *adit_team_create(unsigned threads, adit_error *err);
void adit_team_release(adit_team *team);

/* Does items [0, count), dealt out `chunk` at a time, and returns when all are done. */
void adit_team_run(adit_team *team, adit_cpu_function *function, void *const *args, uint64_t count,
                   uint32_t chunk);

#endif
