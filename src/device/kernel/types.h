/* For the headers that host code and kernels share. */
#ifndef ADIT_DEVICE_KERNEL_TYPES_H
#define ADIT_DEVICE_KERNEL_TYPES_H

#ifdef __OPENCL_VERSION__
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
typedef int int32_t;
typedef long int64_t;
#else
#include <stdint.h>
#endif

/* In texels. CUDA's textures of one dimension are too short for a table. */
#define ADIT_CUDA_TEXTURE_LINE 65536

#endif
