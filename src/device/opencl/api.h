/* The part of OpenCL 1.2 that adit uses, declared here so that building needs no OpenCL headers.
 * Every handle is an opaque pointer; bit fields are 64 bits wide, and other numbers 32. */
#ifndef ADIT_DEVICE_OPENCL_API_H
#define ADIT_DEVICE_OPENCL_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef int32_t cl_status;
typedef void *cl_platform, *cl_device, *cl_context, *cl_queue, *cl_mem, *cl_program, *cl_kernel,
    *cl_event;

#define CL_DEVICE_TYPE_ALL UINT32_MAX

enum {
    CL_SUCCESS = 0,
    CL_COMPILER_NOT_AVAILABLE = -3,
    CL_MEM_OBJECT_ALLOCATION_FAILURE = -4,
    CL_OUT_OF_RESOURCES = -5,
    CL_OUT_OF_HOST_MEMORY = -6,
    CL_INVALID_KERNEL_NAME = -46,
    CL_INVALID_BUFFER_SIZE = -61,

    CL_COMPLETE = 0, /* a command that has failed has a status below this */

    CL_DEVICE_TYPE_GPU = 1 << 2,
    CL_QUEUE_PROFILING_ENABLE = 1 << 1,
    CL_MEM_READ_WRITE = 1 << 0,
    CL_MEM_ALLOC_HOST_PTR = 1 << 4,
    CL_MEM_LOCATION_HOST_NV = 1 << 0,
    CL_MAP_READ_WRITE = 1 << 0 | 1 << 1,

    CL_PLATFORM_VERSION = 0x0901,
    CL_PLATFORM_VENDOR = 0x0903,

    CL_DEVICE_TYPE = 0x1000,
    CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
    CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
    CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
    CL_DEVICE_GLOBAL_MEM_SIZE = 0x101f,
    CL_DEVICE_ENDIAN_LITTLE = 0x1026,
    CL_DEVICE_AVAILABLE = 0x1027,
    CL_DEVICE_COMPILER_AVAILABLE = 0x1028,
    CL_DEVICE_NAME = 0x102b,
    CL_DRIVER_VERSION = 0x102d,
    CL_DEVICE_VERSION = 0x102f,
    CL_DEVICE_EXTENSIONS = 0x1030,
    CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
    CL_DEVICE_OPENCL_C_VERSION = 0x103d,
    CL_DEVICE_MAX_NUM_SUB_GROUPS = 0x105c,
    CL_DEVICE_WARP_SIZE_NV = 0x4003,
    CL_DEVICE_PCI_BUS_ID_NV = 0x4008,
    CL_DEVICE_PCI_SLOT_ID_NV = 0x4009,
    CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400a,
    CL_DEVICE_TOPOLOGY_AMD = 0x4037,
    CL_DEVICE_BOARD_NAME_AMD = 0x4038,
    CL_DEVICE_GLOBAL_FREE_MEMORY_AMD = 0x4039,
    CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043,
    CL_DEVICE_PCI_BUS_INFO_KHR = 0x410f,

    CL_CONTEXT_PLATFORM = 0x1084,
    CL_PROGRAM_BINARY_SIZES = 0x1165,
    CL_PROGRAM_BINARIES = 0x1166,
    CL_PROGRAM_BUILD_LOG = 0x1183,
    CL_KERNEL_WORK_GROUP_SIZE = 0x11b0,
    CL_KERNEL_LOCAL_MEM_SIZE = 0x11b2,
    CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE = 0x11b3,
    CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11d3,
    CL_PROFILING_COMMAND_QUEUED = 0x1280,
    CL_PROFILING_COMMAND_END = 0x1283,
};

/* The last arguments of every clEnqueue function: what to wait for, and the command's event. */
#define CL_EVENTS uint32_t, const cl_event *, cl_event *

typedef cl_status cl_info_function(void *object, uint32_t what, size_t room, void *to,
                                   size_t *size);
typedef cl_status cl_device_info_function(void *object, cl_device, uint32_t what, size_t room,
                                          void *to, size_t *size);
typedef cl_status cl_handle_function(void *object);

/* From the extension cl_nv_create_buffer. */
typedef cl_mem cl_create_buffer_nv(cl_context, uint64_t flags, uint64_t nv_flags, size_t, void *,
                                   cl_status *);

/* Each member is the function of that name with "cl" in front. */
typedef struct adit_opencl_api {
    cl_status (*GetPlatformIDs)(uint32_t, cl_platform *, uint32_t *);
    cl_status (*GetDeviceIDs)(cl_platform, uint64_t, uint32_t, cl_device *, uint32_t *);
    cl_create_buffer_nv *(*GetExtensionFunctionAddressForPlatform)(cl_platform, const char *);
    cl_info_function *GetPlatformInfo, *GetDeviceInfo, *GetProgramInfo, *GetEventInfo,
        *GetEventProfilingInfo;
    cl_device_info_function *GetProgramBuildInfo, *GetKernelWorkGroupInfo;

    cl_context (*CreateContext)(const intptr_t *, uint32_t, const cl_device *, void *, void *,
                                cl_status *);
    cl_queue (*CreateCommandQueue)(cl_context, cl_device, uint64_t, cl_status *);
    cl_mem (*CreateBuffer)(cl_context, uint64_t, size_t, void *, cl_status *);
    cl_program (*CreateProgramWithSource)(cl_context, uint32_t, const char **, const size_t *,
                                          cl_status *);
    cl_program (*CreateProgramWithBinary)(cl_context, uint32_t, const cl_device *, const size_t *,
                                          const char **, cl_status *, cl_status *);
    cl_status (*BuildProgram)(cl_program, uint32_t, const cl_device *, const char *, void *,
                              void *);
    cl_kernel (*CreateKernel)(cl_program, const char *, cl_status *);
    cl_status (*SetKernelArg)(cl_kernel, uint32_t, size_t, const void *);

    cl_status (*EnqueueNDRangeKernel)(cl_queue, cl_kernel, uint32_t, const size_t *, const size_t *,
                                      const size_t *, CL_EVENTS);
    cl_status (*EnqueueFillBuffer)(cl_queue, cl_mem, const void *, size_t, size_t, size_t,
                                   CL_EVENTS);
    cl_status (*EnqueueWriteBuffer)(cl_queue, cl_mem, uint32_t, size_t, size_t, const void *,
                                    CL_EVENTS);
    cl_status (*EnqueueReadBuffer)(cl_queue, cl_mem, uint32_t, size_t, size_t, void *, CL_EVENTS);
    void *(*EnqueueMapBuffer)(cl_queue, cl_mem, uint32_t, uint64_t, size_t, size_t, CL_EVENTS,
                              cl_status *);
    cl_status (*EnqueueUnmapMemObject)(cl_queue, cl_mem, void *, CL_EVENTS);

    cl_handle_function *Flush, *Finish, *RetainEvent, *ReleaseEvent, *ReleaseKernel,
        *ReleaseProgram, *ReleaseMemObject, *ReleaseCommandQueue, *ReleaseContext;
} adit_opencl_api;

bool adit_opencl_load(adit_opencl_api *cl, adit_error *err);

/* True for CL_SUCCESS. Otherwise fails with ADIT_E_DEVICE: "cannot <action>: <status>". */
bool adit_opencl_check(cl_status status, const char *action, adit_error *err);

#endif
