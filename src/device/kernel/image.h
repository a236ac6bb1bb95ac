#ifndef ADIT_DEVICE_KERNEL_IMAGE_H
#define ADIT_DEVICE_KERNEL_IMAGE_H

#include "base/blob.h"

/* A file of kernels, as adit_kernels() in cmake/Kernels.cmake embeds it. */
typedef struct adit_image {
    const char *name;
    adit_blob cuda;   /* a fat binary or PTX text; empty if built without nvcc */
    adit_blob opencl; /* source text; empty for CUDA-only kernels */
} adit_image;

/* For code outside the back ends: what nvcc made of the kernels, and their text. */
static inline adit_blob adit_image_compiled(const adit_image *image)
{
    return image->cuda;
}

static inline adit_blob adit_image_source(const adit_image *image)
{
    return image->opencl;
}

#endif
