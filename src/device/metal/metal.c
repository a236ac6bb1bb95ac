/* The Metal back end, for Apple silicon: its device and its buffers.
 *
 * What Metal and macOS demand, and how this folder meets it:
 *
 * - A buffer past maxBufferLength comes back nil, which is taken for a lack of memory.
 * - Work past the working set fails with wrong output. So we stay 128 MiB inside it, and read
 *   every command buffer's status before believing a result.
 * - With a display on, macOS kills command buffers that take a few hundred ms. So each launch
 *   has its own, none waits on an event, and the device restarts after a kill.
 * - There is no default device over ssh, so we take the first of all devices.
 * - Command buffers leak on a thread without an autorelease pool, so every call pushes one.
 * - objc_msgSend needs each message's exact prototype, so all go through the table in api.h.
 * - mulhi and 64-bit byte swaps have crashed Apple's compiler, so kernels use 32-bit pieces.
 * - Memory lent to Metal must be whole 16 KiB pages, so Metal allocates.
 * - Each kernel has its own limit on a group's size, so it declares one, and launches are
 *   checked.
 * - Virtual GPUs lack Metal 3. So we keep to version 2.3 of the language and to bound buffers,
 *   and shuffle only from the M1's family on.
 * - Metal does not count a GPU's cores, so the units are a guess from its name. */
#include "device/metal/metal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/host.h"

/* Of the working set, for pipelines, command buffers and the rounding of buffers to pages. */
#define RESERVE (128 * ADIT_MIB)

/* Every GPU takes groups of 1024, but a kernel that needs many registers has a lower limit of its
 * own. None has one below this. */
#define SAFE_GROUP_SIZE 256

bool adit_metal_leave(adit_metal_device *metal, void *pool, bool ok, adit_error *err)
{
    metal->api.pop_pool(pool);
    return adit_metal_understood(&metal->api, err) && ok;
}

/* Metal does not count cores, so this is about the fewest that chips of such a name have. It only
 * sets the size of the first launches. */
static uint32_t cores_of(const char *name)
{
    return strstr(name, "Ultra") ? 48 : strstr(name, "Max") ? 24 : strstr(name, "Pro") ? 14 : 8;
}

static void describe(adit_device_info *info, adit_metal_api *api, objc_id device)
{
    objc_id name = ASK(api, device, name);
    const char *text = ASK(api, name, utf8);
    *info = (adit_device_info){
        .backend = &adit_metal_backend,
        .is_gpu = true,
        .memory = ASK(api, device, working_set),
        .largest_buffer = ASK(api, device, max_buffer_length),
        .max_group_size = SAFE_GROUP_SIZE,
    };
    adit_text_clean(info->name, sizeof info->name, text ? text : "Apple GPU");
    adit_host_distribution(info->driver, sizeof info->driver);
    info->units = cores_of(info->name);
}

/* The caller releases it. Apple silicon has one GPU. */
static objc_id copy_device(adit_metal_api *api, adit_error *err)
{
    objc_id all = api->copy_all_devices();
    objc_id device = ASK(api, all, count) > 0 ? SEND(api, all, object_at, 0) : NULL;
    device = ASK(api, device, retain);
    ASK(api, all, release);
    if (!device)
        adit_error_set(err, ADIT_E_UNAVAILABLE, "Metal offers no device");
    return device;
}

static size_t discover(adit_device_info *infos, size_t room, adit_error *why)
{
    adit_metal_device metal;
    if (room == 0 || !adit_metal_locate().framework || !adit_metal_load(&metal.api, why))
        return 0;
    void *pool = metal.api.push_pool();
    objc_id device = copy_device(&metal.api, why);
    if (device)
        describe(infos, &metal.api, device);
    ASK(&metal.api, device, release);
    return adit_metal_leave(&metal, pool, device, why);
}

void adit_metal_release(adit_metal_device *metal, objc_id object)
{
    void *pool = metal->api.push_pool();
    ASK(&metal->api, object, release);
    metal->api.pop_pool(pool);
}

static void close_device(adit_device *dev)
{
    adit_metal_release(adit_metal(dev), adit_metal(dev)->object);
    free(dev);
}

static adit_device *open_device(const adit_device_info *info, adit_error *err)
{
    (void)info;
    adit_metal_device *metal = adit_alloc(sizeof *metal, err);
    if (!metal || !adit_metal_load(&metal->api, err)) {
        free(metal);
        return NULL;
    }
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    metal->object = copy_device(api, err);
    metal->is_unified = ASK(api, metal->object, has_unified_memory);
    metal->has_shuffles = SEND(api, metal->object, supports_family, MTL_FAMILY_APPLE_7);
    if (adit_metal_leave(metal, pool, metal->object, err))
        return &metal->base;
    close_device(&metal->base);
    return NULL;
}

static adit_device_facts inspect_device(adit_device *dev)
{
    const adit_metal_device *metal = adit_metal(dev);
    adit_device_facts facts = {.compiler = "Metal Shading Language 2.3",
                               .bounds_groups = true,
                               .unified_memory = metal->is_unified,
                               .sub_groups = metal->has_shuffles};
    snprintf(facts.version, sizeof facts.version, "Metal, %s family Apple 7",
             metal->has_shuffles ? "with" : "without");
    return facts;
}

/* Metal hands out buffers past the working set, and then fails the work that uses them. */
static uint64_t free_memory(adit_device *dev)
{
    adit_metal_device *metal = adit_metal(dev);
    void *pool = metal->api.push_pool();
    const uint64_t taken = ASK(&metal->api, metal->object, allocated) + RESERVE;
    metal->api.pop_pool(pool);
    return dev->info.memory - adit_min(taken, dev->info.memory);
}

static void release_buffer(adit_device *dev, adit_buffer *handle)
{
    adit_metal_device *metal = adit_metal(dev);
    adit_metal_buffer *buffer = (adit_metal_buffer *)handle, **link = &metal->buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    adit_metal_release(metal, buffer->object);
    free(buffer);
}

static adit_metal_buffer *add_buffer(adit_metal_device *metal, uint64_t size, adit_error *err)
{
    adit_metal_buffer *buffer = adit_alloc(sizeof *buffer, err);
    if (buffer) {
        *buffer = (adit_metal_buffer){.size = size, .next = metal->buffers};
        metal->buffers = buffer;
    }
    return buffer;
}

static bool has_room(adit_device *dev, uint64_t size, adit_error *err)
{
    const uint64_t wanted = adit_div_up(size, ADIT_MIB), left = free_memory(dev);
    if (size > dev->info.largest_buffer)
        return adit_fail(err, ADIT_E_MEMORY,
                         "a buffer of %" PRIu64 " MiB is needed, and Metal's largest has %" PRIu64,
                         wanted, dev->info.largest_buffer / ADIT_MIB);
    return size <= left || adit_fail(err, ADIT_E_MEMORY,
                                     "%" PRIu64 " MiB are needed, and %" PRIu64
                                     " are left of the %" PRIu64 " that macOS grants the GPU",
                                     wanted, left / ADIT_MIB, dev->info.memory / ADIT_MIB);
}

/* Metal allocates, and so no memory of ours has to lie on its 16 KiB pages. */
static adit_buffer *create_buffer(adit_device *dev, uint64_t size, adit_placement placement,
                                  adit_error *err)
{
    (void)placement;
    adit_metal_device *metal = adit_metal(dev);
    adit_metal_buffer *buffer = has_room(dev, size, err) ? add_buffer(metal, size, err) : NULL;
    if (!buffer)
        return NULL;
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    const uint64_t length = adit_round_up(adit_max(size, 1), MTL_TEXTURE_ALIGNMENT);
    buffer->object = SEND(api, metal->object, new_buffer, length, MTL_STORAGE_SHARED);
    buffer->contents = ASK(api, buffer->object, contents);
    if (!buffer->contents)
        adit_error_set(err, ADIT_E_MEMORY,
                       "Metal has no room for %" PRIu64 " MiB; close other programs",
                       adit_div_up(size, ADIT_MIB));
    if (adit_metal_leave(metal, pool, buffer->contents, err))
        return (adit_buffer *)buffer;
    release_buffer(dev, (adit_buffer *)buffer);
    return NULL;
}

static adit_buffer *create_texture(adit_device *dev, const adit_buffer *over, uint64_t offset,
                                   uint64_t size, adit_error *err)
{
    adit_metal_device *metal = adit_metal(dev);
    adit_metal_buffer *texture = add_buffer(metal, size, err);
    if (!texture)
        return NULL;
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    objc_id descriptor =
        SEND(api, api->descriptor_class, class_texture_buffer, MTL_PIXEL_RGBA32_UINT, size / 16,
             MTL_STORAGE_SHARED, MTL_USAGE_SHADER_READ);
    if (descriptor)
        texture->object = SEND(api, ((const adit_metal_buffer *)over)->object, new_texture,
                               descriptor, offset, adit_round_up(size, MTL_TEXTURE_ALIGNMENT));
    if (!texture->object)
        adit_error_set(err, ADIT_E_UNAVAILABLE, "Metal makes no texture of %" PRIu64 " MiB",
                       adit_div_up(size, ADIT_MIB));
    if (adit_metal_leave(metal, pool, texture->object, err))
        return (adit_buffer *)texture;
    release_buffer(dev, (adit_buffer *)texture);
    return NULL;
}

static void *map(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    (void)dev, (void)err;
    return ((adit_metal_buffer *)buffer)->contents;
}

const adit_backend adit_metal_backend = {
    .name = "metal",
    .title = "Metal",
    .sole_gpu = true,
    .unproven = true,
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .free_memory = free_memory,
    .create_buffer = create_buffer,
    .create_texture = create_texture,
    .release_buffer = release_buffer,
    .map = map,
    .load_program = adit_metal_load_program,
    .release_program = adit_metal_release_program,
    .kernel = adit_metal_find_kernel,
    .create_queue = adit_metal_create_queue,
    .release_queue = adit_metal_release_queue,
    .launch = adit_metal_launch,
    .fill = adit_metal_fill,
    .write = adit_metal_write,
    .read = adit_metal_read,
    .fetch = adit_metal_fetch,
    .create_marker = adit_metal_create_marker,
    .release_marker = adit_metal_release_marker,
    .mark = adit_metal_mark,
    .poll = adit_metal_poll,
    .seconds = adit_metal_seconds,
    .inspect_device = inspect_device,
    .inspect_program = adit_metal_inspect_program,
    .inspect_kernel = adit_metal_inspect_kernel,
};
