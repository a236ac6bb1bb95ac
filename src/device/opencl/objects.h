/* What the handles of the OpenCL back end point to. */
#ifndef ADIT_DEVICE_OPENCL_OBJECTS_H
#define ADIT_DEVICE_OPENCL_OBJECTS_H

#include "device/backend.h"
#include "device/opencl/query.h"
#include "device/sensors/sensors.h"

extern const adit_backend adit_opencl_backend;

typedef struct adit_opencl_device {
    adit_device base;
    adit_opencl_api cl;
    adit_opencl_id id;
    cl_context context;
    adit_queue *service; /* for commitments and mappings, which belong to no caller's queue */
    adit_sensors *sensors;
    uint64_t budget; /* the bytes that buffers may take in all, if nobody else takes any */
    uint64_t held;   /* the bytes that they take now */
} adit_opencl_device;

typedef struct adit_opencl_buffer {
    cl_mem memory;
    uint64_t size;
    adit_placement placement;
    void *mapping;
} adit_opencl_buffer;

typedef struct adit_opencl_kernel {
    cl_kernel handle;
    struct adit_opencl_kernel *next; /* in its program */
    char name[];
} adit_opencl_kernel;

typedef struct adit_opencl_queue {
    cl_command_queue handle;
    cl_event last;      /* of the newest command; NULL once it is known to be over */
    double last_queued; /* by the host's clock */
} adit_opencl_queue;

static inline adit_opencl_device *adit_opencl(adit_device *dev)
{
    return (adit_opencl_device *)dev;
}

#endif
