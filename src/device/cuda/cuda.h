/* What only a CUDA device has: the driver's own handles, for NVIDIA's libraries. */
#ifndef ADIT_DEVICE_CUDA_CUDA_H
#define ADIT_DEVICE_CUDA_CUDA_H

#include "device/cuda/driver.h"
#include "device/device.h"

/* Makes the device's primary context current on this thread, and returns its driver. */
const adit_cuda_driver *adit_cuda_enter(adit_device *dev);

/* A CUdeviceptr, and a CUstream. */
uint64_t adit_cuda_address(const adit_buffer *buffer);
void *adit_cuda_stream(adit_queue *queue);

#endif
