/* The vector instructions that CPU kernels may use, found at run time. */
#ifndef ADIT_DEVICE_CPU_SIMD_H
#define ADIT_DEVICE_CPU_SIMD_H

#include <stdbool.h>
#include <stddef.h>

/* Slowest first. */
typedef enum adit_simd {
    ADIT_SIMD_PORTABLE,
    ADIT_SIMD_NEON,
    ADIT_SIMD_AVX2,   /* with FMA */
    ADIT_SIMD_AVX512, /* F, VL, DQ and BW */
    ADIT_SIMD_COUNT
} adit_simd;

/* "portable", "neon", "avx2" or "avx512": also the names of the CPU's kernels. */
const char *adit_simd_name(adit_simd simd);

/* The name of the i-th kind that this processor runs (any processor, if `anywhere`), slowest
 * first; NULL past the last. */
const char *adit_simd_at(size_t i, bool anywhere);

/* Finds a kind by name, or the fastest for NULL. False if this processor does not run it. */
bool adit_simd_find(adit_simd *simd, const char *name);

#endif
