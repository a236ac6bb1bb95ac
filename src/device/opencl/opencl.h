/* What the files of the OpenCL back end share. backend.h and device.h describe each entry. */
#ifndef ADIT_DEVICE_OPENCL_OPENCL_H
#define ADIT_DEVICE_OPENCL_OPENCL_H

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
    cl_queue handle;
    cl_event last;      /* of the newest command; NULL once it is known to be over */
    double last_queued; /* by the host's clock */
} adit_opencl_queue;

static inline adit_opencl_device *adit_opencl(adit_device *dev)
{
    return (adit_opencl_device *)dev;
}

/* opencl_program.c */
adit_program *adit_opencl_load_program(adit_device *dev, const adit_code *code, adit_error *err);
void adit_opencl_release_program(adit_device *dev, adit_program *handle);
adit_kernel *adit_opencl_find_kernel(adit_device *dev, adit_program *handle, const char *name,
                                     adit_error *err);
adit_program_facts adit_opencl_inspect_program(adit_device *dev, adit_program *handle);
adit_kernel_facts adit_opencl_inspect_kernel(adit_device *dev, adit_kernel *handle);

/* opencl_queue.c */
adit_queue *adit_opencl_create_queue(adit_device *dev, adit_priority priority, adit_error *err);
void adit_opencl_release_queue(adit_device *dev, adit_queue *handle);
bool adit_opencl_launch(adit_device *dev, adit_queue *handle, const adit_launch *launch,
                        adit_error *err);
bool adit_opencl_fill(adit_device *dev, adit_queue *handle, adit_buffer *buffer, uint64_t offset,
                      uint64_t size, uint8_t byte, adit_error *err);
bool adit_opencl_write(adit_device *dev, adit_queue *handle, adit_buffer *buffer, uint64_t offset,
                       const void *from, size_t size, adit_error *err);
bool adit_opencl_read(adit_device *dev, adit_queue *handle, void *to, const adit_buffer *buffer,
                      uint64_t offset, size_t size, adit_error *err);
bool adit_opencl_fetch(adit_device *dev, adit_queue *handle, void *to, const adit_buffer *buffer,
                       size_t size, adit_error *err);
adit_marker *adit_opencl_create_marker(adit_device *dev, adit_error *err);
void adit_opencl_release_marker(adit_device *dev, adit_marker *handle);
bool adit_opencl_mark(adit_device *dev, adit_queue *queue, adit_marker *handle, adit_error *err);
bool adit_opencl_poll(adit_device *dev, adit_marker *handle, bool *passed, adit_error *err);
bool adit_opencl_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                         adit_error *err);

/* Given the status of a clEnqueue call that was to fill `*event`: flushes the queue, waits asleep
 * for the command, releases the event, and returns how it all ended. */
cl_status adit_opencl_complete(const adit_opencl_api *cl, cl_queue queue, cl_status status,
                               cl_event *event);

#endif
