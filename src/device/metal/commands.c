/* What goes on a queue: launches, fills and copies. */
#include <stdio.h>
#include <string.h>

#include "device/metal/metal.h"

static const adit_metal_buffer *inside(const adit_buffer *buffer)
{
    return (const adit_metal_buffer *)buffer;
}

/* A kernel's parameters name no indexes, so Metal numbers them in order: buffers and values in one
 * series, and textures in another. */
static void encode_launch(adit_metal_api *api, objc_id encoder, const void *details)
{
    const adit_launch *launch = details;
    SEND(api, encoder, set_pipeline, ((const adit_metal_kernel *)launch->kernel)->pipeline);
    uint64_t buffers = 0, textures = 0;
    for (const adit_arg *arg = launch->args; arg < launch->args + launch->arg_count; arg++) {
        if (!arg->buffer)
            SEND(api, encoder, set_bytes, arg->value, arg->size, buffers++);
        else if (inside(arg->buffer)->contents)
            SEND(api, encoder, set_buffer, inside(arg->buffer)->object, 0, buffers++);
        else
            SEND(api, encoder, set_texture, inside(arg->buffer)->object, textures++);
    }
    const mtl_size groups = {adit_div_up(launch->threads, launch->group_size), 1, 1};
    const mtl_size group = {launch->group_size, 1, 1};
    if (!api->refused)
        SEND(api, encoder, dispatch, groups, group);
}

/* Metal itself checks these limits only while it is being debugged. */
bool adit_metal_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                       adit_error *err)
{
    const adit_metal_kernel *kernel = (const adit_metal_kernel *)launch->kernel;
    char what[64];
    snprintf(what, sizeof what, "the kernel %.40s", kernel->name);
    if (launch->group_size > kernel->facts.max_group_size)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "Metal runs %s in groups of up to %u, not %u",
                         what, kernel->facts.max_group_size, launch->group_size);
    for (size_t i = 0; i < launch->arg_count; i++)
        if (!launch->args[i].buffer && launch->args[i].size > MTL_MAX_SET_BYTES)
            return adit_fail(err, ADIT_E_UNAVAILABLE, "Metal cannot hand %s a value of %zu bytes",
                             what, launch->args[i].size);
    return adit_metal_submit(dev, queue, (adit_metal_work){what, false, encode_launch, launch},
                             err);
}

typedef struct blit {
    objc_id to, from; /* from nil, it fills */
    uint64_t offset, size;
    uint8_t byte;
} blit;

static void encode_blit(adit_metal_api *api, objc_id encoder, const void *details)
{
    const blit *b = details;
    if (b->from)
        SEND(api, encoder, copy, b->from, 0, b->to, b->offset, b->size);
    else
        SEND(api, encoder, fill, b->to, (ns_range){b->offset, b->size}, b->byte);
}

/* What is not is done by the CPU, once the queue is empty. */
static bool is_for_gpu(uint64_t offset, uint64_t size)
{
    return size > 0 && (offset | size) % MTL_BLIT_ALIGNMENT == 0;
}

static bool submit_blit(adit_device *dev, adit_queue *queue, blit b, adit_error *err)
{
    const adit_metal_work work = {b.from ? "a copy" : "a fill", true, encode_blit, &b};
    return adit_metal_submit(dev, queue, work, err);
}

bool adit_metal_fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                     uint64_t size, uint8_t byte, adit_error *err)
{
    if (is_for_gpu(offset, size))
        return submit_blit(dev, queue, (blit){inside(buffer)->object, NULL, offset, size, byte},
                           err);
    if (!adit_metal_drain(dev, queue, err))
        return false;
    memset(inside(buffer)->contents + offset, byte, size);
    return true;
}

/* Kernels ahead on the queue must still see the old contents, so the new wait in a buffer of their
 * own, which the command buffer keeps alive. */
bool adit_metal_write(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                      const void *from, size_t size, adit_error *err)
{
    adit_error no_room;
    adit_buffer *staged =
        is_for_gpu(offset, size) ? adit_buffer_create(dev, size, ADIT_ON_HOST, &no_room) : NULL;
    if (!staged) {
        if (!adit_metal_drain(dev, queue, err))
            return false;
        memcpy(inside(buffer)->contents + offset, from, size);
        return true;
    }
    memcpy(inside(staged)->contents, from, size);
    const blit b = {inside(buffer)->object, inside(staged)->object, offset, size, 0};
    const bool ok = submit_blit(dev, queue, b, err);
    adit_buffer_release(dev, staged);
    return ok;
}

bool adit_metal_read(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                     uint64_t offset, size_t size, adit_error *err)
{
    if (!adit_metal_drain(dev, queue, err))
        return false;
    memcpy(to, inside(buffer)->contents + offset, size);
    return true;
}

bool adit_metal_fetch(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                      size_t size, adit_error *err)
{
    for (const adit_metal_buffer *home = adit_metal(dev)->buffers; home; home = home->next) {
        const uint64_t offset = (uintptr_t)to - (uintptr_t)home->contents;
        if (home->contents && offset < home->size && is_for_gpu(offset, size))
            return submit_blit(dev, queue,
                               (blit){home->object, inside(buffer)->object, offset, size, 0}, err);
    }
    return adit_metal_read(dev, queue, to, buffer, 0, size, err);
}
