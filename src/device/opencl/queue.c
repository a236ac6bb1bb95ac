/* Queues and markers. Every command is flushed, since a driver may otherwise hold it back for ever.
 * NVIDIA's waits spin on a core, so the driver is left to wait only after a failure: a queue's
 * commands may then go on, and must be over before the host memory that they write to is freed. */
#include "device/opencl/queue.h"

#include <math.h>
#include <stdlib.h>

#include "os/clock.h"

typedef struct opencl_marker {
    cl_event event; /* of the command before it; NULL if that was known to be over */

    /* By the host's clock: when that command was queued, when the marker was, and when it was first
     * seen to have passed (0 until then). */
    double queued, marked, seen;
} opencl_marker;

/* Above CL_COMPLETE while the command is unfinished. */
static cl_int state_of(const adit_opencl_api *cl, cl_event event)
{
    cl_int state;
    const cl_int status =
        cl->GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return status == CL_SUCCESS ? state : status;
}

static void replace_event(const adit_opencl_api *cl, cl_event *held, cl_event event)
{
    if (*held)
        cl->ReleaseEvent(*held);
    *held = event;
}

static cl_int wait_and_release(const adit_opencl_api *cl, cl_event *event)
{
    double nap = 20e-6;
    cl_int state;
    while ((state = state_of(cl, *event)) > CL_COMPLETE) {
        adit_sleep(nap);
        nap = fmin(nap * 1.5, 1e-3);
    }
    replace_event(cl, event, NULL);
    return state;
}

cl_int adit_opencl_complete(const adit_opencl_api *cl, cl_command_queue queue, cl_int status,
                            cl_event *event)
{
    if (status != CL_SUCCESS)
        return status;
    status = cl->Flush(queue);
    if (status == CL_SUCCESS)
        status = wait_and_release(cl, event);
    if (status != CL_SUCCESS)
        cl->Finish(queue);
    replace_event(cl, event, NULL);
    return status;
}

/* OpenCL 1.2 has no priorities. */
adit_queue *adit_opencl_create_queue(adit_device *dev, adit_priority priority, adit_error *err)
{
    (void)priority;
    const adit_opencl_device *ocl = adit_opencl(dev);
    adit_opencl_queue *queue = adit_alloc(sizeof *queue, err);
    if (!queue)
        return NULL;
    cl_int status;
    queue->handle = ocl->cl.CreateCommandQueue(ocl->context, ocl->id.device,
                                               CL_QUEUE_PROFILING_ENABLE, &status);
    if (adit_opencl_check(status, "create a queue", err))
        return (adit_queue *)queue;
    free(queue);
    return NULL;
}

void adit_opencl_release_queue(adit_device *dev, adit_queue *handle)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    cl->Finish(queue->handle); /* empty by now, unless it has failed */
    replace_event(cl, &queue->last, NULL);
    cl->ReleaseCommandQueue(queue->handle);
    free(queue);
}

/* Follows a clEnqueue call that gave `status` and `event`. */
static cl_int start(const adit_opencl_api *cl, adit_opencl_queue *queue, cl_int status,
                    cl_event event)
{
    if (status != CL_SUCCESS)
        return status;
    replace_event(cl, &queue->last, event);
    queue->last_queued = adit_now();
    return cl->Flush(queue->handle);
}

static cl_mem memory_of(const adit_buffer *buffer)
{
    return ((const adit_opencl_buffer *)buffer)->memory;
}

static cl_int set_arguments(const adit_opencl_api *cl, cl_kernel kernel, const adit_launch *launch)
{
    cl_int status = CL_SUCCESS;
    for (uint32_t i = 0; i < launch->arg_count && status == CL_SUCCESS; i++) {
        const adit_arg *arg = &launch->args[i];
        cl_mem memory = arg->buffer ? memory_of(arg->buffer) : NULL;
        status = arg->value ? cl->SetKernelArg(kernel, i, arg->size, arg->value)
                            : cl->SetKernelArg(kernel, i, sizeof(cl_mem), &memory);
    }
    return status;
}

bool adit_opencl_launch(adit_device *dev, adit_queue *handle, const adit_launch *launch,
                        adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    const adit_opencl_kernel *kernel = (const adit_opencl_kernel *)launch->kernel;
    const size_t group = launch->group_size, threads = adit_round_up(launch->threads, group);

    cl_event event = NULL;
    cl_int status = set_arguments(cl, kernel->handle, launch);
    if (status == CL_SUCCESS)
        status = cl->EnqueueNDRangeKernel(queue->handle, kernel->handle, 1, NULL, &threads, &group,
                                          0, NULL, &event);
    return adit_opencl_check(start(cl, queue, status, event), "launch it", err) ||
           adit_fail(err, err->code, "kernel %s: %s", kernel->name, err->message);
}

bool adit_opencl_fill(adit_device *dev, adit_queue *handle, adit_buffer *buffer, uint64_t offset,
                      uint64_t size, uint8_t byte, adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    if (size == 0)
        return true;
    const uint32_t pattern = byte * 0x01010101u; /* some drivers fill a pattern at a time */
    const size_t width = (offset | size) % sizeof pattern ? 1 : sizeof pattern;
    cl_event event = NULL;
    const cl_int status = cl->EnqueueFillBuffer(queue->handle, memory_of(buffer), &pattern, width,
                                                offset, size, 0, NULL, &event);
    return adit_opencl_check(start(cl, queue, status, event), "fill a buffer", err);
}

bool adit_opencl_write(adit_device *dev, adit_queue *handle, adit_buffer *buffer, uint64_t offset,
                       const void *from, size_t size, adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    if (size == 0)
        return true;
    cl_event event = NULL;
    const cl_int status = cl->EnqueueWriteBuffer(queue->handle, memory_of(buffer), false, offset,
                                                 size, from, 0, NULL, &event);
    return adit_opencl_check(start(cl, queue, status, event), "write to a buffer", err);
}

/* A driver may wait for the work ahead even in a read that is not blocking, so that comes first. */
bool adit_opencl_read(adit_device *dev, adit_queue *handle, void *to, const adit_buffer *buffer,
                      uint64_t offset, size_t size, adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    if (size == 0)
        return true;
    if (queue->last &&
        !adit_opencl_check(wait_and_release(cl, &queue->last), "finish the device's work", err))
        return false;
    cl_event event;
    const cl_int status = cl->EnqueueReadBuffer(queue->handle, memory_of(buffer), false, offset,
                                                size, to, 0, NULL, &event);
    return adit_opencl_check(adit_opencl_complete(cl, queue->handle, status, &event),
                             "read a buffer", err);
}

/* A mapped buffer's pages are pinned, and a read into those has no reason to wait. */
bool adit_opencl_fetch(adit_device *dev, adit_queue *handle, void *to, const adit_buffer *buffer,
                       size_t size, adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *queue = (adit_opencl_queue *)handle;
    cl_event event = NULL;
    const cl_int status = cl->EnqueueReadBuffer(queue->handle, memory_of(buffer), false, 0, size,
                                                to, 0, NULL, &event);
    return adit_opencl_check(start(cl, queue, status, event), "read a buffer", err);
}

adit_marker *adit_opencl_create_marker(adit_device *dev, adit_error *err)
{
    (void)dev;
    return adit_alloc(sizeof(opencl_marker), err);
}

void adit_opencl_release_marker(adit_device *dev, adit_marker *handle)
{
    replace_event(&adit_opencl(dev)->cl, &((opencl_marker *)handle)->event, NULL);
    free(handle);
}

/* A marker is the queue's newest command. The drivers' own markers do no work, and NVIDIA's, among
 * others, does not give them the times at which they pass. */
bool adit_opencl_mark(adit_device *dev, adit_queue *queue, adit_marker *handle, adit_error *err)
{
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    adit_opencl_queue *on = (adit_opencl_queue *)queue;
    opencl_marker *marker = (opencl_marker *)handle;
    if (on->last && state_of(cl, on->last) == CL_COMPLETE)
        replace_event(cl, &on->last, NULL); /* the marking is then the time, with no estimate */
    if (on->last && !adit_opencl_check(cl->RetainEvent(on->last), "mark a queue", err))
        return false;
    replace_event(cl, &marker->event, NULL);
    *marker = (opencl_marker){.event = on->last, .queued = on->last_queued, .marked = adit_now()};
    return true;
}

bool adit_opencl_poll(adit_device *dev, adit_marker *handle, bool *passed, adit_error *err)
{
    opencl_marker *marker = (opencl_marker *)handle;
    const cl_int state =
        marker->event ? state_of(&adit_opencl(dev)->cl, marker->event) : CL_COMPLETE;
    *passed = state == CL_COMPLETE;
    if (*passed && marker->seen == 0)
        marker->seen = adit_now();
    return state > CL_COMPLETE || adit_opencl_check(state, "finish the device's work", err);
}

/* In nanoseconds, or 0. */
static uint64_t device_time(const adit_opencl_api *cl, cl_event event, uint32_t which)
{
    uint64_t time;
    return cl->GetEventProfilingInfo(event, which, sizeof time, &time, NULL) == CL_SUCCESS ? time
                                                                                           : 0;
}

/* By the host's clock: the end of the marker's command, or the marking if that came later. Where
 * the driver keeps no times, or impossible ones, the first sighting is right to within a poll. A
 * marker that starts a span is never polled: dated ahead, it would make every launch seem free. */
static double time_of_passing(const adit_opencl_api *cl, const opencl_marker *marker)
{
    if (!marker->event)
        return marker->marked;
    const uint64_t queued = device_time(cl, marker->event, CL_PROFILING_COMMAND_QUEUED);
    const uint64_t ended = device_time(cl, marker->event, CL_PROFILING_COMMAND_END);
    if (queued == 0 || ended <= queued)
        return fmax(marker->seen, marker->marked);
    const double end = marker->queued + (double)(ended - queued) * 1e-9;
    const double latest = marker->seen > 0 ? marker->seen : adit_now();
    return fmax(end <= latest ? end : marker->seen, marker->marked);
}

bool adit_opencl_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                         adit_error *err)
{
    (void)err;
    const adit_opencl_api *cl = &adit_opencl(dev)->cl;
    *seconds = fmax(
        time_of_passing(cl, (opencl_marker *)to) - time_of_passing(cl, (opencl_marker *)from), 0);
    return true;
}
