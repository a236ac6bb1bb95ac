/* The C subset in which portable kernels are written: one prelude for CUDA, one for OpenCL 1.2,
 * and one for Metal in device/metal/prelude.metal.
 *
 * Launches have one dimension. A kernel assumes no SIMD width, checks its own bounds (the grid is
 * rounded up to whole groups), and brings every thread of a group to every barrier.
 *
 *   KERNEL, KERNEL_OF(n)  an entry point; the second is always launched n threads a group
 *   DEVICE                a helper, always inlined
 *   OUTLINED              a large helper, of which CUDA keeps a single copy
 *   GLOBAL, LOCAL         on pointers into a buffer, and into a group's memory
 *   PRIVATE               on a pointer variable into the thread's own; parameters need none
 *   SHARED                declares a group's memory, at the top of a kernel
 *   CONSTANT              declares a table at file scope
 *   GROUP_BARRIER()       orders the group's memory among its threads
 *   BUFFER_BARRIER()      the same, and what they read and write in buffers too
 *   KERNEL_UP_TO(n, g)    an entry point for groups of up to n, that should fit g of those a unit
 *   TEXTURE               a parameter for read_texel(), on devices where this is defined
 *   PTX                   defined where the compiler takes NVIDIA's assembly, OpenCL's included
 *   BYTE_PRODUCTS         defined where that assembly has dp2a and dp4a
 *
 * For Metal, device/metal/source.c rewrites the heads of functions. So a kernel's head begins with
 * a word that begins with KERNEL, no macro writes a function, and a macro in a kernel's parameters
 * holds only buffers or textures. The text must also be C++, and has no `double`.
 *
 * nvcc 12.0 refuses the constraint `&`, so assembly reads its last input before it writes its first
 * output, and keeps earlier results in registers of its own. */
#ifndef ADIT_DEVICE_KERNEL_DIALECT_H
#define ADIT_DEVICE_KERNEL_DIALECT_H

#include "device/kernel/types.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

/* OpenCL on a CPU takes many times longer to compile unrolled kernels, for little gain. */
#if !defined(__CUDACC__) && (defined(__x86_64__) || defined(__aarch64__))
#define UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif
#define NO_UNROLL _Pragma("unroll 1")

#if defined(__CUDACC__) || defined(cl_nv_pragma_unroll)
#define PTX
#endif

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
#define BYTE_PRODUCTS
#endif

#ifdef __CUDACC__

#define KERNEL extern "C" __global__ void
#define KERNEL_OF(threads) extern "C" __global__ void __launch_bounds__(threads)
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700 /* Pascal's arithmetic takes more registers */
#define KERNEL_UP_TO(threads, groups) extern "C" __global__ void __launch_bounds__(threads, 1)
#else
#define KERNEL_UP_TO(threads, groups) extern "C" __global__ void __launch_bounds__(threads, groups)
#endif
#define DEVICE static __device__ __forceinline__
#define OUTLINED static __device__ __noinline__
#define GLOBAL
#define LOCAL
#define PRIVATE
#define SHARED __shared__
#define CONSTANT static __constant__ const

#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define GROUP_SIZE blockDim.x
#define GROUP_COUNT gridDim.x
#define GROUP_BARRIER() __syncthreads()
#define BUFFER_BARRIER() __syncthreads()

#define atomic_add_u32(counter, n) atomicAdd(counter, n)
#define count_bits(x) ((u32)__popc(x))
#define mul_high32(a, b) __umulhi(a, b)
#define mul_high64(a, b) __umul64hi(a, b)

#define TEXTURE u64
#define read_texel(texture, i) read_from_lines(texture, i)

DEVICE uint4 read_from_lines(TEXTURE texture, u32 i)
{
    uint4 w;
    __asm__("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
            : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w)
            : "l"(texture), "r"(i % ADIT_CUDA_TEXTURE_LINE), "r"(i / ADIT_CUDA_TEXTURE_LINE));
    return w;
}

/* Bits [n, n + 32) of high * 2^32 + low, for n < 32. */
DEVICE u32 funnel_right(u32 low, u32 high, u32 n)
{
    return __funnelshift_r(low, high, n);
}

DEVICE u32 swap_bytes(u32 x)
{
    return __byte_perm(x, 0, 0x0123);
}

#elif defined(__METAL_VERSION__)

DEVICE u32 funnel_right(u32 low, u32 high, u32 n)
{
    return low >> n | high << 1 << (31 - n);
}

DEVICE u32 swap_bytes(u32 x)
{
    return as_type<u32>(as_type<uchar4>(x).wzyx);
}

#else

#define KERNEL __kernel void
#define KERNEL_OF(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void
#define KERNEL_UP_TO(threads, groups) __kernel void
#define DEVICE static inline __attribute__((always_inline))
#define OUTLINED DEVICE
#define GLOBAL __global
#define LOCAL __local
#define PRIVATE
#define SHARED __local
#define CONSTANT __constant

#define LOCAL_ID ((u32)get_local_id(0))
#define GROUP_ID ((u32)get_group_id(0))
#define GROUP_SIZE ((u32)get_local_size(0))
#define GROUP_COUNT ((u32)get_num_groups(0))
#define GROUP_BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define BUFFER_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define atomic_add_u32(counter, n) atomic_add(counter, n)
#define count_bits(x) popcount((u32)(x))
#define mul_high32(a, b) mul_hi((u32)(a), (u32)(b))
#define mul_high64(a, b) mul_hi((u64)(a), (u64)(b))
#define make_uint4(x, y, z, w) ((uint4)(x, y, z, w))

DEVICE u32 funnel_right(u32 low, u32 high, u32 n)
{
#ifdef PTX
    u32 result;
    __asm__("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(n));
    return result;
#elif defined(__AMDGCN__)
    return __builtin_amdgcn_alignbit(high, low, n);
#elif defined(cl_amd_media_ops) /* AMD's older compiler */
#pragma OPENCL EXTENSION cl_amd_media_ops : enable
    return amd_bitalign(high, low, n);
#else
    return (u32)(((u64)high << 32 | low) >> n);
#endif
}

DEVICE u32 swap_bytes(u32 x)
{
    return as_uint(as_uchar4(x).wzyx);
}

#endif

#define GLOBAL_ID (GROUP_ID * GROUP_SIZE + LOCAL_ID)
#define GLOBAL_SIZE (GROUP_COUNT * GROUP_SIZE)

DEVICE u32 low32(u64 x)
{
    return (u32)x;
}

DEVICE u32 high32(u64 x)
{
    return (u32)(x >> 32);
}

DEVICE u64 join64(u32 low, u32 high)
{
#ifdef __METAL_VERSION__
    /* From shifts, Apple's compiler might piece together a 64-bit byte swap, and crash on it. */
    return as_type<u64>(uint2(low, high));
#else
    return (u64)high << 32 | low;
#endif
}

/* Threads 2i and 2i + 1 trade their `count` words. Like a barrier, it takes the whole group, whose
 * size is a multiple of 32. `scratch` has `count` words for each thread. */
DEVICE void trade_in_pairs(u32 *words, u32 count, LOCAL u32 *scratch)
{
#ifdef PTX
    UNROLL
    for (u32 i = 0; i < count; i++)
        __asm__ __volatile__("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(words[i]));
#elif defined(SIMD_SHUFFLES)
    UNROLL
    for (u32 i = 0; i < count; i++)
        words[i] = simd_shuffle_xor(words[i], (ushort)1);
#else
    UNROLL
    for (u32 i = 0; i < count; i++)
        scratch[i * GROUP_SIZE + LOCAL_ID] = words[i];
    GROUP_BARRIER();
    UNROLL
    for (u32 i = 0; i < count; i++)
        words[i] = scratch[i * GROUP_SIZE + (LOCAL_ID ^ 1)];
    GROUP_BARRIER();
#endif
}

#endif
