/* The part of the CUDA driver API that adit uses, declared here so that a build needs no toolkit
 * and a run needs only the driver. Handles are plain pointers; every call returns 0 on success. */
#ifndef ADIT_DEVICE_CUDA_DRIVER_H
#define ADIT_DEVICE_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

enum {
    CU_OUT_OF_MEMORY = 2,
    CU_DEVICE_UNAVAILABLE = 46,
    CU_NO_DEVICE = 100,
    CU_NO_BINARY_FOR_GPU = 209,
    CU_NO_JIT_COMPILER = 221,
    CU_UNSUPPORTED_PTX_VERSION = 222,
    CU_NOT_READY = 600,

    CU_DEVICE_MAX_THREADS_PER_BLOCK = 1,
    CU_DEVICE_WARP_SIZE = 10,
    CU_DEVICE_MULTIPROCESSORS = 16,
    CU_DEVICE_INTEGRATED = 18,
    CU_DEVICE_PCI_BUS = 33,
    CU_DEVICE_PCI_DEVICE = 34,
    CU_DEVICE_PCI_DOMAIN = 50,
    CU_DEVICE_CAPABILITY_MAJOR = 75,
    CU_DEVICE_CAPABILITY_MINOR = 76,

    CU_FUNCTION_MAX_THREADS_PER_BLOCK = 0,
    CU_FUNCTION_SHARED_BYTES = 1,
    CU_FUNCTION_REGISTERS = 4,

    CU_LIMIT_STACK_SIZE = 0,
    CU_LIMIT_L2_FETCH_GRANULARITY = 5,

    CU_JIT_INFO_LOG = 3,
    CU_JIT_INFO_LOG_SIZE = 4,
    CU_JIT_ERROR_LOG = 5,
    CU_JIT_ERROR_LOG_SIZE = 6,
    CU_JIT_LOG_VERBOSE = 12,
    CU_JIT_INPUT_PTX = 1,

    CU_CONTEXT_BLOCKING_SYNC = 4,
    CU_HOST_ALLOC_MAPPED = 2,
    CU_STREAM_NON_BLOCKING = 1,

    CU_POINTER_MEMORY_TYPE = 2,
    CU_POINTER_DEVICE = 9,
    CU_MEMORY_DEVICE = 2,

    CU_RESOURCE_PITCH2D = 3,
    CU_FORMAT_UNSIGNED_32 = 3,
    CU_TEXTURE_READ_AS_INTEGER = 1,
};

/* CUDA_RESOURCE_DESC, for lines of texels in plain memory. */
typedef struct adit_cuda_resource {
    int type;
    uint64_t address;
    int format;
    unsigned channels;
    size_t width, height, pitch;
    int unused[24];
} adit_cuda_resource;

/* CUDA_TEXTURE_DESC. */
typedef struct adit_cuda_sampling {
    int address_mode[3], filter_mode;
    unsigned flags;
    int unused[21];
} adit_cuda_sampling;

/* Each entry: the member's name, the exported symbol, the parameters. */
#define ADIT_CUDA_FUNCTIONS(X)                                                                     \
    X(init, cuInit, unsigned flags)                                                                \
    X(version, cuDriverGetVersion, int *version)                                                   \
    X(error_text, cuGetErrorString, int status, const char **text)                                 \
    X(device_count, cuDeviceGetCount, int *count)                                                  \
    X(device, cuDeviceGet, int *device, int ordinal)                                               \
    X(device_name, cuDeviceGetName, char *name, int size, int device)                              \
    X(device_memory, cuDeviceTotalMem_v2, size_t *bytes, int device)                               \
    X(device_attribute, cuDeviceGetAttribute, int *value, int attribute, int device)               \
    X(context_flags, cuDevicePrimaryCtxSetFlags_v2, int device, unsigned flags)                    \
    X(context_retain, cuDevicePrimaryCtxRetain, void **context, int device)                        \
    X(context_release, cuDevicePrimaryCtxRelease_v2, int device)                                   \
    X(context_enter, cuCtxSetCurrent, void *context)                                               \
    X(context_current, cuCtxGetCurrent, void **context)                                            \
    X(context_limit, cuCtxSetLimit, int limit, size_t value)                                       \
    X(memory_info, cuMemGetInfo_v2, size_t *available, size_t *total)                              \
    X(alloc, cuMemAlloc_v2, uint64_t *address, size_t size)                                        \
    X(free, cuMemFree_v2, uint64_t address)                                                        \
    X(host_alloc, cuMemHostAlloc, void **host, size_t size, unsigned flags)                        \
    X(host_address, cuMemHostGetDevicePointer_v2, uint64_t *address, void *host, unsigned flags)   \
    X(host_free, cuMemFreeHost, void *host)                                                        \
    X(pointer_attributes, cuPointerGetAttributes, unsigned count, int *attributes, void **values,  \
      uint64_t address)                                                                            \
    X(fill, cuMemsetD8Async, uint64_t address, unsigned char byte, size_t size, void *stream)      \
    X(write, cuMemcpyHtoDAsync_v2, uint64_t to, const void *from, size_t size, void *stream)       \
    X(read, cuMemcpyDtoHAsync_v2, void *to, uint64_t from, size_t size, void *stream)              \
    X(link_create, cuLinkCreate_v2, unsigned count, int *options, void **values, void **link)      \
    X(link_add, cuLinkAddData_v2, void *link, int type, const void *data, size_t size,             \
      const char *name, unsigned count, int *options, void **values)                               \
    X(link_complete, cuLinkComplete, void *link, void **cubin, size_t *size)                       \
    X(link_destroy, cuLinkDestroy, void *link)                                                     \
    X(module_load, cuModuleLoadData, void **module, const void *image)                             \
    X(module_unload, cuModuleUnload, void *module)                                                 \
    X(function, cuModuleGetFunction, void **function, void *module, const char *name)              \
    X(function_attribute, cuFuncGetAttribute, int *value, int attribute, void *function)           \
    X(launch, cuLaunchKernel, void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,   \
      unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,   \
      void **args, void **extra)                                                                   \
    X(stream_create, cuStreamCreateWithPriority, void **stream, unsigned flags, int priority)      \
    X(stream_destroy, cuStreamDestroy_v2, void *stream)                                            \
    X(stream_wait, cuStreamSynchronize, void *stream)                                              \
    X(event_create, cuEventCreate, void **event, unsigned flags)                                   \
    X(event_destroy, cuEventDestroy_v2, void *event)                                               \
    X(event_record, cuEventRecord, void *event, void *stream)                                      \
    X(event_query, cuEventQuery, void *event)                                                      \
    X(event_elapsed, cuEventElapsedTime, float *milliseconds, void *from, void *to)                \
    X(texture_create, cuTexObjectCreate, uint64_t *texture, const adit_cuda_resource *resource,    \
      const adit_cuda_sampling *sampling, const void *view)                                        \
    X(texture_destroy, cuTexObjectDestroy, uint64_t texture)

typedef struct adit_cuda_driver {
#define ADIT_CUDA_MEMBER(member, symbol, ...) int (*(member))(__VA_ARGS__);
    ADIT_CUDA_FUNCTIONS(ADIT_CUDA_MEMBER)
#undef ADIT_CUDA_MEMBER
} adit_cuda_driver;

/* Loads and initialises the driver. Fails with ADIT_E_UNAVAILABLE. */
bool adit_cuda_driver_load(adit_cuda_driver *cu, adit_error *err);

/* True for status 0; otherwise fills `err` with what was being done and the driver's reason. */
bool adit_cuda_check(const adit_cuda_driver *cu, int status, const char *doing, adit_error *err);

#endif
