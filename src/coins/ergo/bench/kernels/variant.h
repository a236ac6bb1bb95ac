/* A table as several textures. Host code and the kernel share this file. */
#ifndef ADIT_COINS_ERGO_BENCH_KERNELS_VARIANT_H
#define ADIT_COINS_ERGO_BENCH_KERNELS_VARIANT_H

#define ADIT_BOUND_TEXTURE_SHIFT 25 /* a texture holds 2^26 half rows */
#define ADIT_BOUND_TEXTURES 12

#endif
