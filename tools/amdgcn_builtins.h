/* The OpenCL functions that the kernels call. An AMD driver links its own, which compile to the
 * same few instructions; clang alone would leave each one a call. For check_compiled.py. */
#define BUILTIN static inline __attribute__((always_inline, overloadable))

#define get_local_id(dimension) __builtin_amdgcn_workitem_id_x()
#define get_group_id(dimension) __builtin_amdgcn_workgroup_id_x()
#define get_local_size(dimension) __builtin_amdgcn_workgroup_size_x()
#define get_num_groups(dimension) (__builtin_amdgcn_grid_size_x() / get_local_size(0))

#define barrier(fence)                                                                             \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(),          \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define atomic_add(counter, n) __atomic_fetch_add(counter, n, __ATOMIC_RELAXED)
#define popcount __builtin_popcount

#define min builtin_min
#define max builtin_max
#define mul_hi builtin_mul_hi

BUILTIN uint min(uint a, uint b)
{
    return a < b ? a : b;
}

BUILTIN uint max(uint a, uint b)
{
    return a > b ? a : b;
}

BUILTIN uint mul_hi(uint a, uint b)
{
    return (ulong)a * b >> 32;
}

BUILTIN ulong mul_hi(ulong a, ulong b)
{
    return (unsigned __int128)a * b >> 64;
}
