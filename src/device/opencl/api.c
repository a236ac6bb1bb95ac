#include "device/opencl/api.h"

#include "os/dynlib.h"

#ifdef __APPLE__
#define LOADER "/System/Library/Frameworks/OpenCL.framework/OpenCL"
#else
#define LOADER "libOpenCL.so.1"
#endif

/* clang-format off */
#define SYMBOL(member) {"cl" #member, offsetof(adit_opencl_api, member), false}

static const adit_symbol symbols[] = {
    SYMBOL(GetPlatformIDs), SYMBOL(GetDeviceIDs), SYMBOL(GetExtensionFunctionAddressForPlatform),
    SYMBOL(GetPlatformInfo), SYMBOL(GetDeviceInfo), SYMBOL(GetProgramInfo), SYMBOL(GetEventInfo),
    SYMBOL(GetEventProfilingInfo), SYMBOL(GetProgramBuildInfo), SYMBOL(GetKernelWorkGroupInfo),
    SYMBOL(CreateContext), SYMBOL(CreateCommandQueue), SYMBOL(CreateBuffer),
    SYMBOL(CreateProgramWithSource), SYMBOL(CreateProgramWithBinary), SYMBOL(BuildProgram),
    SYMBOL(CreateKernel), SYMBOL(SetKernelArg),
    SYMBOL(EnqueueNDRangeKernel), SYMBOL(EnqueueFillBuffer), SYMBOL(EnqueueWriteBuffer),
    SYMBOL(EnqueueReadBuffer), SYMBOL(EnqueueMapBuffer), SYMBOL(EnqueueUnmapMemObject),
    SYMBOL(Flush), SYMBOL(Finish), SYMBOL(RetainEvent), SYMBOL(ReleaseEvent),
    SYMBOL(ReleaseKernel), SYMBOL(ReleaseProgram), SYMBOL(ReleaseMemObject),
    SYMBOL(ReleaseCommandQueue), SYMBOL(ReleaseContext),
};
/* clang-format on */

_Static_assert(ADIT_COUNT(symbols) == sizeof(adit_opencl_api) / sizeof(void *),
               "every function is loaded");

bool adit_opencl_load(adit_opencl_api *cl, adit_error *err)
{
    return adit_dynlib_load(cl, LOADER, symbols, ADIT_COUNT(symbols), err) ||
           adit_fail(err, ADIT_E_UNAVAILABLE,
                     "the OpenCL loader is missing (%s); install ocl-icd-libopencl1 and the "
                     "card's OpenCL driver",
                     err->message);
}

static const char *meaning_of(cl_status status)
{
    switch (status) {
    case -2:
        return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources, or a kernel faulted";
    case CL_OUT_OF_HOST_MEMORY:
        return "the driver is out of host memory";
    case -14:
        return "earlier work failed";
    case -36:
        return "the queue was lost, as after a fault or a reset of the card";
    case CL_INVALID_KERNEL_NAME:
        return "the program has no such kernel";
    case -49:
    case -50:
    case -51:
    case -52:
        return "the arguments do not match the kernel";
    case -54:
    case -55:
        return "the device does not take this group size";
    case -9999:
        return "a kernel touched memory that is not its own";
    default:
        return "the driver refused";
    }
}

bool adit_opencl_check(cl_status status, const char *action, adit_error *err)
{
    return status == CL_SUCCESS || adit_fail(err, ADIT_E_DEVICE, "cannot %s: %s (OpenCL error %d)",
                                             action, meaning_of(status), (int)status);
}
