/* The part of OpenCL 1.2 that adit uses, loaded at run time. */
#ifndef ADIT_DEVICE_OPENCL_API_H
#define ADIT_DEVICE_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 300 /* for the names of later properties */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "base/error.h"

/* NVIDIA's, which Khronos does not list. */
#define NV_DEVICE_PCI_BUS_ID 0x4008
#define NV_DEVICE_PCI_SLOT_ID 0x4009
#define NV_DEVICE_PCI_DOMAIN_ID 0x400a
#define NV_MEM_LOCATION_HOST 1
typedef cl_mem nv_create_buffer(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

/* The form that the clGet...Info functions share. */
typedef cl_int cl_info_function(void *object, cl_uint what, size_t room, void *to, size_t *size);

/* clang-format off */
#define ADIT_OPENCL_FUNCTIONS(X) \
    X(GetPlatformIDs) X(GetDeviceIDs) X(GetExtensionFunctionAddressForPlatform) X(GetEventInfo) \
    X(GetEventProfilingInfo) X(GetProgramBuildInfo) X(GetKernelWorkGroupInfo) X(CreateContext) \
    X(CreateCommandQueue) X(CreateBuffer) X(CreateProgramWithSource) X(CreateProgramWithBinary) \
    X(BuildProgram) X(CreateKernel) X(SetKernelArg) X(EnqueueNDRangeKernel) X(EnqueueFillBuffer) \
    X(EnqueueWriteBuffer) X(EnqueueReadBuffer) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) \
    X(Flush) X(Finish) X(RetainEvent) X(ReleaseEvent) X(ReleaseKernel) X(ReleaseProgram) \
    X(ReleaseMemObject) X(ReleaseCommandQueue) X(ReleaseContext)
/* clang-format on */

/* Each member is the function of that name with "cl" in front. */
typedef struct adit_opencl_api {
    cl_info_function *GetPlatformInfo, *GetDeviceInfo, *GetProgramInfo;
#define MEMBER(name) __typeof__(cl##name) *(name);
    ADIT_OPENCL_FUNCTIONS(MEMBER)
#undef MEMBER
} adit_opencl_api;

bool adit_opencl_load(adit_opencl_api *cl, adit_error *err);

/* True for CL_SUCCESS. Otherwise fails with ADIT_E_DEVICE: "cannot <action>: <status>". */
bool adit_opencl_check(cl_int status, const char *action, adit_error *err);

#endif
