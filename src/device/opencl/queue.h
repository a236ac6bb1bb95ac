/* Queues and markers. backend.h and device.h describe each entry. */
#ifndef ADIT_DEVICE_OPENCL_QUEUE_H
#define ADIT_DEVICE_OPENCL_QUEUE_H

#include "device/opencl/objects.h"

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
cl_int adit_opencl_complete(const adit_opencl_api *cl, cl_command_queue queue, cl_int status,
                            cl_event *event);

#endif
