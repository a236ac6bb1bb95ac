/* The texture variant's table. Host code and the kernel share this file. */
#ifndef ADIT_COINS_ERGO_BENCH_KERNELS_VARIANT_H
#define ADIT_COINS_ERGO_BENCH_KERNELS_VARIANT_H

#include "device/kernel/types.h"

#define ADIT_TEXTURE_SHIFT 26 /* a texture holds 2^27 half rows */
#define ADIT_TEXTURES 6

#define ADIT_BOUND_TEXTURE_SHIFT 25 /* likewise, where textures are a kernel's arguments */
#define ADIT_BOUND_TEXTURES 12

typedef struct adit_textures {
    uint64_t handle[ADIT_TEXTURES];
} adit_textures;

#endif
