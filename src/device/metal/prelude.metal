/* The dialect of device/kernel/dialect.h, in Metal Shading Language 2.3. source.c puts this in front
 * of a file of kernels, and writes the names that begin with `adit_` into its functions. */
#include <metal_stdlib>

using namespace metal;

#define KERNEL kernel void
#define KERNEL_OF(threads) [[max_total_threads_per_threadgroup(threads)]] kernel void
#define KERNEL_UP_TO(threads, groups) KERNEL_OF(threads)
#define DEVICE static inline __attribute__((always_inline))
#define OUTLINED static __attribute__((noinline))
#define GLOBAL device
#define LOCAL threadgroup
#define PRIVATE thread
#define SHARED threadgroup
#define CONSTANT constant
#define TEXTURE texture_buffer<uint, access::read>
#define __restrict__

/* Only a kernel is told where it runs, so it hands that to every helper. */
struct adit_place {
    uint local_id, group_id, group_size, group_count;
};

#define ADIT_PLACE_PARAMETERS                                                                      \
    uint adit_local_id [[thread_position_in_threadgroup]],                                         \
    uint adit_group_id [[threadgroup_position_in_grid]],                                           \
    uint adit_group_size [[threads_per_threadgroup]],                                              \
    uint adit_group_count [[threadgroups_per_grid]]
#define ADIT_PLACE                                                                                 \
    const adit_place adit_here = {adit_local_id, adit_group_id, adit_group_size, adit_group_count};

#define LOCAL_ID adit_here.local_id
#define GROUP_ID adit_here.group_id
#define GROUP_SIZE adit_here.group_size
#define GROUP_COUNT adit_here.group_count
#define GROUP_BARRIER() threadgroup_barrier(mem_flags::mem_threadgroup)
#define BUFFER_BARRIER() threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device)

#define count_bits(x) popcount((uint)(x))
#define make_uint4(x, y, z, w) uint4(x, y, z, w)
#define read_texel(texture, i) (texture).read((uint)(i))

DEVICE uint atomic_add_u32(device uint *counter, uint n)
{
    return atomic_fetch_add_explicit((device atomic_uint *)counter, n, memory_order_relaxed);
}

DEVICE uint atomic_add_u32(threadgroup uint *counter, uint n)
{
    return atomic_fetch_add_explicit((threadgroup atomic_uint *)counter, n, memory_order_relaxed);
}

/* `mulhi` has crashed Apple's compiler, so these are made of 32-bit products. */
DEVICE uint mul_high32(uint a, uint b)
{
    return as_type<uint2>((ulong)a * b).y;
}

DEVICE ulong mul_high64(ulong a, ulong b)
{
    const uint2 x = as_type<uint2>(a), y = as_type<uint2>(b);
    const ulong left = (ulong)x.x * y.y + mul_high32(x.x, y.x);
    const ulong right = (ulong)x.y * y.x + (uint)left;
    return (ulong)x.y * y.y + (left >> 32) + (right >> 32);
}
