#include "device/cpu/simd.h"

#include <string.h>

static bool runs_here(adit_simd simd)
{
    switch (simd) {
#if defined(__x86_64__)
    case ADIT_SIMD_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case ADIT_SIMD_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
#elif defined(__aarch64__)
    case ADIT_SIMD_NEON:
#endif
    case ADIT_SIMD_PORTABLE:
        return true;
    default:
        return false;
    }
}

const char *adit_simd_name(adit_simd simd)
{
    static const char *const names[ADIT_SIMD_COUNT] = {"portable", "neon", "avx2", "avx512"};
    return names[simd];
}

const char *adit_simd_at(size_t i, bool anywhere)
{
    for (adit_simd simd = ADIT_SIMD_PORTABLE; simd < ADIT_SIMD_COUNT; simd++)
        if ((anywhere || runs_here(simd)) && i-- == 0)
            return adit_simd_name(simd);
    return NULL;
}

bool adit_simd_find(adit_simd *simd, const char *name)
{
    bool found = false;
    for (adit_simd each = ADIT_SIMD_PORTABLE; each < ADIT_SIMD_COUNT; each++) {
        if (runs_here(each) && (!name || strcmp(name, adit_simd_name(each)) == 0)) {
            *simd = each;
            found = true;
        }
    }
    return found;
}
