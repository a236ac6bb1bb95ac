#include "device/backend.h"

#include <math.h>

#include "os/clock.h"

const char *adit_api_name(const adit_device_info *info)
{
    return info->backend->name;
}

adit_device *adit_device_open(const adit_device_info *info, adit_error *err)
{
    adit_device *dev = info->backend->open(info, err);
    if (dev)
        dev->info = *info;
    return dev;
}

void adit_device_close(adit_device *dev)
{
    if (dev)
        dev->info.backend->close(dev);
}

void adit_device_halt(adit_device *dev, const adit_error *why)
{
    dev->halt = why;
}

const adit_device_info *adit_device_describe(const adit_device *dev)
{
    return &dev->info;
}

uint64_t adit_device_free_memory(adit_device *dev)
{
    return dev->info.backend->free_memory(dev);
}

adit_device_facts adit_device_inspect(adit_device *dev)
{
    const adit_backend *backend = dev->info.backend;
    return backend->inspect_device ? backend->inspect_device(dev) : (adit_device_facts){0};
}

void adit_device_set_fetch_size(adit_device *dev, uint32_t bytes)
{
    if (dev->info.backend->set_fetch_size)
        dev->info.backend->set_fetch_size(dev, bytes);
}

adit_buffer *adit_buffer_create(adit_device *dev, uint64_t size, adit_placement placement,
                                adit_error *err)
{
    return dev->info.backend->create_buffer(dev, size, placement, err);
}

adit_buffer *adit_texture_create(adit_device *dev, const adit_buffer *over, uint64_t offset,
                                 uint64_t size, adit_error *err)
{
    if (dev->info.backend->create_texture)
        return dev->info.backend->create_texture(dev, over, offset, size, err);
    adit_error_set(err, ADIT_E_UNAVAILABLE, "it needs CUDA or Metal");
    return NULL;
}

void adit_buffer_release(adit_device *dev, adit_buffer *buffer)
{
    if (buffer)
        dev->info.backend->release_buffer(dev, buffer);
}

void *adit_buffer_map(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    return dev->info.backend->map(dev, buffer, err);
}

bool adit_buffer_unmap(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    return !dev->info.backend->unmap || dev->info.backend->unmap(dev, buffer, err);
}

adit_program *adit_program_load(adit_device *dev, const adit_code *code, adit_error *err)
{
    return dev->info.backend->load_program(dev, code, err);
}

void adit_program_release(adit_device *dev, adit_program *program)
{
    if (program)
        dev->info.backend->release_program(dev, program);
}

adit_kernel *adit_program_kernel(adit_device *dev, adit_program *program, const char *name,
                                 adit_error *err)
{
    return dev->info.backend->kernel(dev, program, name, err);
}

adit_program_facts adit_program_inspect(adit_device *dev, adit_program *program)
{
    const adit_backend *backend = dev->info.backend;
    return backend->inspect_program ? backend->inspect_program(dev, program)
                                    : (adit_program_facts){.log = ""};
}

adit_kernel_facts adit_kernel_inspect(adit_device *dev, adit_kernel *kernel)
{
    const adit_backend *backend = dev->info.backend;
    return backend->inspect_kernel ? backend->inspect_kernel(dev, kernel) : (adit_kernel_facts){0};
}

adit_queue *adit_queue_create(adit_device *dev, adit_priority priority, adit_error *err)
{
    return dev->info.backend->create_queue(dev, priority, err);
}

void adit_queue_release(adit_device *dev, adit_queue *queue)
{
    if (!queue)
        return;
    adit_error ignored; /* the back end sees to a queue that has failed */
    adit_queue_finish(dev, queue, &ignored);
    dev->info.backend->release_queue(dev, queue);
}

bool adit_queue_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                       adit_error *err)
{
    return dev->info.backend->launch(dev, queue, launch, err);
}

bool adit_queue_fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                     uint64_t size, uint8_t byte, adit_error *err)
{
    return dev->info.backend->fill(dev, queue, buffer, offset, size, byte, err);
}

bool adit_queue_write(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                      const void *from, size_t size, adit_error *err)
{
    return dev->info.backend->write(dev, queue, buffer, offset, from, size, err);
}

bool adit_queue_read(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                     uint64_t offset, size_t size, adit_error *err)
{
    return dev->info.backend->read(dev, queue, to, buffer, offset, size, err);
}

bool adit_queue_fetch(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                      size_t size, adit_error *err)
{
    const adit_backend *backend = dev->info.backend;
    return backend->fetch ? backend->fetch(dev, queue, to, buffer, size, err)
                          : backend->read(dev, queue, to, buffer, 0, size, err);
}

bool adit_queue_finish(adit_device *dev, adit_queue *queue, adit_error *err)
{
    adit_marker *end = adit_marker_create(dev, err);
    const bool ok = end && adit_queue_mark(dev, queue, end, err) && adit_marker_wait(dev, end, err);
    adit_marker_release(dev, end);
    return ok;
}

adit_marker *adit_marker_create(adit_device *dev, adit_error *err)
{
    return dev->info.backend->create_marker(dev, err);
}

void adit_marker_release(adit_device *dev, adit_marker *marker)
{
    if (marker)
        dev->info.backend->release_marker(dev, marker);
}

bool adit_queue_mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err)
{
    const adit_error *halt = dev->halt;
    if (halt)
        *err = *halt;
    return !halt && dev->info.backend->mark(dev, queue, marker, err);
}

bool adit_marker_poll(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err)
{
    return dev->info.backend->poll(dev, marker, passed, err);
}

/* The drivers' own waits spin on a core, so this polls, less often as time goes on. */
bool adit_marker_wait(adit_device *dev, adit_marker *marker, adit_error *err)
{
    double nap = 20e-6;
    bool passed = false;
    while (adit_marker_poll(dev, marker, &passed, err)) {
        if (passed)
            return true;
        adit_sleep(nap);
        nap = fmin(nap * 1.5, 1e-3);
    }
    return false;
}

bool adit_marker_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                         adit_error *err)
{
    return dev->info.backend->seconds(dev, seconds, from, to, err);
}

bool adit_queue_run(adit_device *dev, adit_queue *queue, const adit_launch *launch, double *seconds,
                    adit_error *err)
{
    adit_marker *start = adit_marker_create(dev, err);
    adit_marker *end = start ? adit_marker_create(dev, err) : NULL;
    const bool ok = end && adit_queue_mark(dev, queue, start, err) &&
                    adit_queue_launch(dev, queue, launch, err) &&
                    adit_queue_mark(dev, queue, end, err) && adit_marker_wait(dev, end, err) &&
                    (!seconds || adit_marker_seconds(dev, seconds, start, end, err));
    adit_marker_release(dev, start);
    adit_marker_release(dev, end);
    return ok;
}
