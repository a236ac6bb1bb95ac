/* The search kernels that a device can run, and how each is launched. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_LAUNCH_H
#define ADIT_COINS_NEPTUNE_SEARCH_LAUNCH_H

#include "search/algorithm.h"

/* A kernel, loaded. */
typedef struct adit_neptune_kernel {
    const char *name; /* static */
    adit_program *program;
    adit_kernel *entry;
} adit_neptune_kernel;

/* adit_algorithm.kernel_name. */
const char *adit_neptune_kernel_name(const adit_device_info *info, size_t i);

/* Fails with ADIT_E_INPUT on a name that the device does not offer. */
bool adit_neptune_kernel_load(adit_neptune_kernel *kernel, adit_device *dev, const char *name,
                              adit_error *err);

/* Loads the kernel that is fastest on this device. On a GPU that takes a short race, once. */
bool adit_neptune_kernel_choose(adit_neptune_kernel *kernel, adit_device *dev,
                                const adit_search_options *options, adit_error *err);

/* Accepts a kernel that is all zero, and leaves it so. */
void adit_neptune_kernel_release(adit_neptune_kernel *kernel, adit_device *dev);

/* Copies the job's plan into `plan`, a buffer of sizeof(adit_plan) that no unfinished launch reads,
 * and starts the batch. The job must live until the launch has finished. */
bool adit_neptune_kernel_launch(const adit_neptune_kernel *kernel, adit_device *dev,
                                adit_queue *queue, adit_buffer *claims, adit_buffer *plan,
                                const adit_batch *batch, adit_error *err);

#endif
