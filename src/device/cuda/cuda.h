/* What only a CUDA device has: the driver's own handles, for NVIDIA's libraries, and textures. */
#ifndef ADIT_DEVICE_CUDA_CUDA_H
#define ADIT_DEVICE_CUDA_CUDA_H

#include "device/cuda/driver.h"
#include "device/device.h"

/* Makes the device's primary context current on this thread, and returns its driver. */
const adit_cuda_driver *adit_cuda_enter(adit_device *dev);

/* A CUdeviceptr, and a CUstream. */
uint64_t adit_cuda_address(const adit_buffer *buffer);
void *adit_cuda_stream(adit_queue *queue);

/* A cudaTextureObject_t over part of a buffer, as up to 2^27 texels of four 32-bit words. */
bool adit_cuda_texture_create(adit_device *dev, uint64_t *texture, const adit_buffer *buffer,
                              uint64_t offset, uint64_t size, adit_error *err);
void adit_cuda_texture_release(adit_device *dev, uint64_t texture);

#endif
