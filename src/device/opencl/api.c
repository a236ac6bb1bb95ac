#include "device/opencl/api.h"

#include "os/dynlib.h"
#include "os/host.h"

#define SYMBOL(member) {"cl" #member, offsetof(adit_opencl_api, member), false},

static const adit_symbol symbols[] = {SYMBOL(GetPlatformInfo) SYMBOL(GetDeviceInfo)
                                          SYMBOL(GetProgramInfo) ADIT_OPENCL_FUNCTIONS(SYMBOL)};

bool adit_opencl_load(adit_opencl_api *cl, adit_error *err)
{
    return adit_dynlib_load(cl, adit_host.opencl, symbols, ADIT_COUNT(symbols), err) ||
           adit_fail(err, ADIT_E_UNAVAILABLE,
                     "the OpenCL loader is missing (%s); install ocl-icd-libopencl1 and the "
                     "card's OpenCL driver",
                     err->message);
}

static const char *meaning_of(cl_int status)
{
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE:
        return "the driver has no compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources, or a kernel faulted";
    case CL_OUT_OF_HOST_MEMORY:
        return "the driver is out of host memory";
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
        return "earlier work failed";
    case CL_INVALID_COMMAND_QUEUE:
        return "the queue was lost, as after a fault or a reset of the card";
    case CL_INVALID_KERNEL_NAME:
        return "the program has no such kernel";
    case CL_INVALID_ARG_INDEX:
    case CL_INVALID_ARG_VALUE:
    case CL_INVALID_ARG_SIZE:
    case CL_INVALID_KERNEL_ARGS:
        return "the arguments do not match the kernel";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return "the device does not take this group size";
    case -9999:
        return "a kernel touched memory that is not its own";
    default:
        return "the driver refused";
    }
}

bool adit_opencl_check(cl_int status, const char *action, adit_error *err)
{
    return status == CL_SUCCESS || adit_fail(err, ADIT_E_DEVICE, "cannot %s: %s (OpenCL error %d)",
                                             action, meaning_of(status), (int)status);
}
