/* The part of Metal's library that the kernels may use, and no more: C++ for OpenCL reads it to
 * check address spaces, and plain C++ to run on the CPU. compile.py puts it in front of a source.
 */
#ifdef __OPENCL_CPP_VERSION__
#define device __global
#define threadgroup __local
#define thread __private
#define constant const __global /* clang cannot copy a struct out of __constant, as Metal can */
#define atomic_uint metal_atomic_uint /* clang has one of its own */
#define BODY(...) ;
#else
#define kernel static
#define device
#define threadgroup volatile /* which keeps overloads apart */
#define thread
#define constant const
#define BODY(...) __VA_ARGS__

struct services {
    void (*barrier)();
    unsigned (*shuffle_xor)(unsigned value, unsigned mask);
    void (*refuse)(const char *format, ...);
};
const services *stand_in_services;

struct stand_in_kernel {
    const char *name;
    void (*run)(void *const *arguments, const unsigned place[4]);
    const char *parameters;
    unsigned sizes[32];
    unsigned max_threads;
};
#endif

typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned uint, uint32_t;
typedef unsigned long ulong, uint64_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uchar4 __attribute__((ext_vector_type(4)));
typedef uint uint2 __attribute__((ext_vector_type(2)));
typedef uint uint4 __attribute__((ext_vector_type(4)));
typedef float float2 __attribute__((ext_vector_type(2)));

/* clang-format off */
#define INLINE static inline __attribute__((always_inline))
INLINE uint2 make_uint2_(uint x, uint y) { return {x, y}; }
INLINE uint4 make_uint4_(uint x, uint y, uint z, uint w) { return {x, y, z, w}; }
INLINE float2 make_float2_(float x, float y) { return {x, y}; }
#define uint2(x, y) make_uint2_(x, y)
#define uint4(x, y, z, w) make_uint4_(x, y, z, w)
#define float2(x, y) make_float2_(x, y)

template <typename To, typename From> INLINE To as_type(From from)
{
    static_assert(sizeof(To) == sizeof(From), "as_type keeps the size");
    return __builtin_bit_cast(To, from);
}

namespace metal {

/* Metal has one of each for every type, so arguments of two types are ambiguous. */
#define ORDERED(T) \
    INLINE T min(T a, T b) { return a < b ? a : b; } \
    INLINE T max(T a, T b) { return a > b ? a : b; }
ORDERED(int) ORDERED(uint) ORDERED(long) ORDERED(ulong) ORDERED(float)

INLINE uint popcount(uint x) { return __builtin_popcount(x); }
INLINE float sin(float x) { return __builtin_sinf(x); }
INLINE float cos(float x) { return __builtin_cosf(x); }

enum class mem_flags { mem_none, mem_device, mem_threadgroup };
INLINE mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
INLINE void threadgroup_barrier(mem_flags) BODY({ stand_in_services->barrier(); })
INLINE uint simd_shuffle_xor(uint value, ushort mask)
    BODY({ return stand_in_services->shuffle_xor(value, mask); })

/* One thread runs at a time. */
enum memory_order { memory_order_relaxed };
struct atomic_uint { uint value_; };
INLINE uint atomic_fetch_add_explicit(device atomic_uint *at, uint n, memory_order)
    BODY({ return (at->value_ += n) - n; })
INLINE uint atomic_fetch_add_explicit(threadgroup atomic_uint *at, uint n, memory_order)
    BODY({ return (at->value_ += n) - n; })

/* Others of its names. A type of ours with one of them would be ambiguous. */
struct taken;
void abs(taken), all(taken), any(taken), ceil(taken), clamp(taken), clz(taken), cross(taken),
    ctz(taken), distance(taken), divide(taken), dot(taken), exp(taken), floor(taken), fma(taken),
    fract(taken), length(taken), log(taken), mix(taken), normalize(taken), pow(taken),
    reflect(taken), rotate(taken), round(taken), saturate(taken), select(taken), sign(taken),
    sqrt(taken), step(taken), transpose(taken), trunc(taken);
struct address; struct array; struct atomic; struct bias; struct component; struct coord;
struct filter; struct level; struct matrix; struct mesh; struct sampler; struct uniform; struct vec;

enum class access { read };
template <typename T, access> struct texture_buffer {
#ifndef __OPENCL_CPP_VERSION__
    const uint4 *first_;
    ulong count_;
#endif
    uint4 read(uint i) const BODY({
        if (i >= count_)
            stand_in_services->refuse("a read past the end of a texture");
        return first_[i];
    })
};
template struct texture_buffer<uint, access::read>;

}
#undef BODY
#undef INLINE
#undef ORDERED
/* clang-format on */
