#ifndef ADIT_DEVICE_CUDA_DISCOVERY_H
#define ADIT_DEVICE_CUDA_DISCOVERY_H

#include "device/cuda/driver.h"
#include "device/device.h"

extern const adit_backend adit_cuda_backend;

/* adit_backend.discover for CUDA. It leaves out the cards that this build's kernels cannot run on,
 * so that those are reached through OpenCL. */
size_t adit_cuda_discover(adit_device_info *infos, size_t room, adit_error *why);

/* 0 if the driver does not know the attribute. */
uint32_t adit_cuda_attribute(const adit_cuda_driver *cu, int device, int attribute);

enum {
    ADIT_CUDA_MAKER = 0x10de
};

#endif
