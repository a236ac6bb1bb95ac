/* Lists OpenCL's devices in a child process, so that their drivers stay out of this one. */
#ifndef ADIT_DEVICE_OPENCL_SCOUT_H
#define ADIT_DEVICE_OPENCL_SCOUT_H

#include "device/device.h"

typedef struct adit_opencl_scout adit_opencl_scout;

/* NULL if there can be no child. Call it before any thread starts, CUDA's included: the child would
 * wait for ever on a lock that such a thread held. */
adit_opencl_scout *adit_opencl_scout_start(void);

/* Waits for the child. Gives what the back end's discover() would, or false if the child died
 * first. */
bool adit_opencl_scout_report(const adit_opencl_scout *scout, size_t *found,
                              adit_device_info *infos, size_t room, adit_error *why);

/* Ends the child if it is still looking. Accepts NULL. */
void adit_opencl_scout_release(adit_opencl_scout *scout);

#endif
