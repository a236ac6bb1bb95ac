/* A group shuffles 125 complex numbers through its shared memory, with an exact integer beside
 * each. Every slot that a phase reads is written by another thread in the next, so all four
 * barriers of a stage are needed; with them the kernel has no race.
 *
 * The build defines THREADS (25 or 125), STRONG (whether a barrier also fences device memory) and
 * LIMIT (the group size declared to the compiler; 0 for none). */
#include "device/kernel/dialect.h"

#define ELEMENTS 125u
#define EACH (ELEMENTS / THREADS)
#define THETA 0.0502654824f

#ifdef __CUDACC__
#define STRONG_BARRIER() (__threadfence(), __syncthreads())
#define BOUNDED_KERNEL KERNEL_OF(LIMIT)
#elif defined(__METAL_VERSION__)
#define STRONG_BARRIER() threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)
#define make_float2(x, y) float2(x, y)
#define BOUNDED_KERNEL KERNEL_OF(LIMIT)
#else
#define STRONG_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define make_float2(x, y) ((float2)(x, y))
/* OpenCL can declare an exact size but no upper bound, so above the SIMD width it declares none. */
#if LIMIT == 32
#define BOUNDED_KERNEL KERNEL_OF(THREADS)
#else
#define BOUNDED_KERNEL KERNEL
#endif
#endif

#if STRONG
#define BARRIER STRONG_BARRIER
#else
#define BARRIER GROUP_BARRIER
#endif

#if LIMIT
#define KERNEL_UNDER_TEST BOUNDED_KERNEL
#else
#define KERNEL_UNDER_TEST KERNEL
#endif

/* Unrolled, since a rolled loop can hide a missing barrier. */
#define FOR_MY_ELEMENTS _Pragma("unroll") for (u32 i = 0, n = LOCAL_ID; i < EACH; i++, n += THREADS)

/* A CPU's compiler takes seconds over ten inlined copies of the sine and cosine. */
#if !defined(__CUDACC__) && (defined(__x86_64__) || defined(__aarch64__))
#define HELPER static __attribute__((noinline))
#else
#define HELPER DEVICE
#endif

HELPER float2 turn(float x, float y, float angle)
{
    const float c = cos(angle), s = sin(angle);
    return make_float2(x * c - y * s, x * s + y * c);
}

KERNEL_UNDER_TEST exchange(GLOBAL float2 *z_out, GLOBAL u32 *u_out, u32 first_group)
{
    SHARED float2 z_slots[ELEMENTS];
    SHARED u32 u_slots[ELEMENTS];
    const u32 g = first_group + GROUP_ID;
    float2 z[EACH];
    u32 u[EACH];

    FOR_MY_ELEMENTS
    {
        z[i] = make_float2(0.001f * (float)((131 * g + 17 * n) % 1024),
                           0.001f * (float)((197 * g + 29 * n + 7) % 1024));
        u[i] = (ELEMENTS * g + n + 1) * 0x9e3779b1u;
    }

    for (u32 s = 0; s < 8; s++) {
        FOR_MY_ELEMENTS
        {
            const u32 slot = (37 * n + 7 + 11 * s) % ELEMENTS;
            z_slots[slot] = z[i];
            u_slots[slot] = u[i];
        }
        BARRIER();

        FOR_MY_ELEMENTS
        {
            const u32 slot = (73 * n + 19 + 17 * s) % ELEMENTS, q = (n + 13 * s) % ELEMENTS;
            const float2 v = z_slots[slot];
            const float2 w = turn(v.x + z[i].x, v.y + z[i].y, (float)q * THETA);
            z[i] = make_float2(w.x + 0.01f * (float)s, w.y + 0.005f * (float)(n / 25));
            const u32 m = (u_slots[slot] + 3 * u[i] + q) * 0x85ebca6bu;
            u[i] = m ^ m >> 15;
        }
        BARRIER();

        FOR_MY_ELEMENTS
        {
            const u32 slot = (51 * n + 3 + 23 * s) % ELEMENTS;
            z_slots[slot] = z[i];
            u_slots[slot] = u[i];
        }
        BARRIER();

        FOR_MY_ELEMENTS
        {
            const u32 slot = (99 * n + 41 + 5 * s) % ELEMENTS, q = (g + 3 * n + 7 * s) % ELEMENTS;
            const float2 v = z_slots[slot];
            const float2 w = turn(v.x, v.y, -(float)q * THETA);
            z[i] = make_float2(w.x + 0.5f * z[i].x + 0.001f * (float)g,
                               w.y + 0.5f * z[i].y + 0.002f * (float)s);
            const u32 m = (u_slots[slot] + 5 * u[i] + q) * 0xc2b2ae35u;
            u[i] = m ^ m >> 13;
        }
        BARRIER();
    }

    FOR_MY_ELEMENTS
    {
        z_out[ELEMENTS * GROUP_ID + n] = z[i];
        u_out[ELEMENTS * GROUP_ID + n] = u[i];
    }
}
