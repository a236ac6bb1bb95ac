/* The OpenCL back end: its devices and their memory.
 *
 * What drivers get in the way with, and how this folder meets it:
 *
 * - The largest buffer is often a quarter of the memory, so a table may be split over up to
 *   eight.
 * - There is no standard way to ask for free memory, so we ask the sensors or AMD's extension.
 * - Some grant more than they have and then page, so we count our buffers, and touch each new
 *   one.
 * - Their waits spin on a core, so we poll and sleep.
 * - Some do not time markers, or give impossible times. So we time the commands themselves, and
 *   failing that use the host's clock.
 * - Each holds tens of MiB once loaded. So they are listed in a short-lived child where the
 *   system allows, and loaded only if a chosen device needs them. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "device/discovery.h"
#include "device/opencl/program.h"
#include "device/opencl/queue.h"
#include "os/host.h"
#include "os/process.h"

/* A guess at what a driver keeps on a card for its context, its code and a display. */
#define DRIVER_RESERVE (256 * ADIT_MIB)

static size_t discover(adit_device_info *infos, size_t room, adit_error *why)
{
    adit_opencl_api cl;
    const size_t count = adit_opencl_load(&cl, why) ? adit_opencl_list(&cl, infos, room, why) : 0;
    for (size_t i = 0; i < count; i++)
        infos[i].backend = &adit_opencl_backend;
    return count;
}

/* A child process lists the devices, so that their drivers stay out of this one. */
typedef struct listing {
    adit_device_list devices;
    adit_error why;
} listing;

static const adit_child *lister; /* set once, while there is only one thread */

static void list_devices(void *result)
{
    listing *list = result;
    list->devices.count = discover(list->devices.at, ADIT_MAX_DEVICES, &list->why);
}

static void start_listing(void)
{
    lister = adit_child_start(list_devices, sizeof(listing));
}

static size_t preview(adit_device_info *infos, size_t room, adit_error *why)
{
    const listing *list = lister ? adit_child_result(lister) : NULL;
    if (!list)
        return discover(infos, room, why);
    const size_t count = adit_min(list->devices.count, room);
    memcpy(infos, list->devices.at, count * sizeof *infos);
    *why = list->why;
    return count;
}

static uint64_t property(const adit_opencl_device *ocl, uint32_t what)
{
    return adit_opencl_number(ocl->cl.GetDeviceInfo, ocl->id.device, what);
}

static bool has_extension(const adit_opencl_device *ocl, const char *name)
{
    return adit_opencl_has_extension(&ocl->cl, ocl->id.device, name);
}

/* The machine has other things to do, so a quarter of what is free stays free. */
static uint64_t spare_host_memory(void)
{
    return adit_host_free_memory() / 4 * 3;
}

static uint64_t own_memory(const adit_device_info *info)
{
    return info->memory - adit_min(DRIVER_RESERVE, info->memory / 8);
}

/* The sensors of a GPU that shares the host's memory see only a small part set aside for it. */
static void set_budget(adit_opencl_device *ocl, const adit_device_info *info)
{
    if (!info->is_gpu || property(ocl, CL_DEVICE_HOST_UNIFIED_MEMORY)) {
        ocl->budget = adit_min(own_memory(info), spare_host_memory());
        return;
    }
    ocl->sensors = adit_sensors_open(info);
    ocl->budget = adit_sensors_read(ocl->sensors).free_bytes >= 0 ? info->memory : own_memory(info);
}

static void close_device(adit_device *dev)
{
    adit_opencl_device *ocl = adit_opencl(dev);
    if (ocl->service)
        adit_opencl_release_queue(dev, ocl->service);
    if (ocl->context)
        ocl->cl.ReleaseContext(ocl->context);
    adit_sensors_close(ocl->sensors);
    free(ocl);
}

static bool create_context(adit_opencl_device *ocl, adit_error *err)
{
    const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)ocl->id.platform, 0};
    cl_int status;
    ocl->context = ocl->cl.CreateContext(properties, 1, &ocl->id.device, NULL, NULL, &status);
    return adit_opencl_check(status, "open the device", err);
}

static adit_device *open_device(const adit_device_info *info, adit_error *err)
{
    adit_opencl_device *ocl = adit_alloc(sizeof *ocl, err);
    if (!ocl)
        return NULL;
    if (adit_opencl_load(&ocl->cl, err) &&
        adit_opencl_find(&ocl->id, &ocl->cl, info->ordinal, err) && create_context(ocl, err))
        ocl->service = adit_opencl_create_queue(&ocl->base, ADIT_PRIORITY_NORMAL, err);
    if (!ocl->service) {
        close_device(&ocl->base);
        return NULL;
    }
    set_budget(ocl, info);
    return &ocl->base;
}

/* OpenCL itself cannot say what other programs hold, but the card's sensors or AMD's driver may. */
static uint64_t reported_free_memory(const adit_opencl_device *ocl)
{
    const double sensed = adit_sensors_read(ocl->sensors).free_bytes;
    if (sensed >= 0)
        return (uint64_t)sensed;
    size_t kib[2] = {0}; /* in all, and the largest block */
    if (has_extension(ocl, "cl_amd_device_attribute_query") &&
        ocl->cl.GetDeviceInfo(ocl->id.device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kib, kib,
                              NULL) == CL_SUCCESS)
        return (uint64_t)kib[0] * 1024;
    return UINT64_MAX;
}

static uint64_t free_memory(adit_device *dev)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    return adit_min(ocl->budget - ocl->held, reported_free_memory(ocl));
}

static cl_command_queue service_queue(const adit_opencl_device *ocl)
{
    return ((const adit_opencl_queue *)ocl->service)->handle;
}

/* NVIDIA takes CL_MEM_ALLOC_HOST_PTR to mean a copy on each side, and has its own call for memory
 * that stays on the host. */
static cl_mem allocate(const adit_opencl_device *ocl, uint64_t size, adit_placement placement,
                       cl_int *status)
{
    const adit_opencl_api *cl = &ocl->cl;
    if (placement == ADIT_ON_DEVICE)
        return cl->CreateBuffer(ocl->context, CL_MEM_READ_WRITE, size, NULL, status);
    nv_create_buffer *create =
        has_extension(ocl, "cl_nv_create_buffer")
            ? cl->GetExtensionFunctionAddressForPlatform(ocl->id.platform, "clCreateBufferNV")
            : NULL;
    if (create)
        return create(ocl->context, CL_MEM_READ_WRITE, NV_MEM_LOCATION_HOST, size, NULL, status);
    return cl->CreateBuffer(ocl->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size, NULL,
                            status);
}

/* Drivers put off finding room for a buffer until its first use, so use it. */
static cl_int commit(const adit_opencl_device *ocl, cl_mem memory, uint64_t size)
{
    static const uint8_t zero = 0;
    cl_event event;
    const cl_int status = ocl->cl.EnqueueWriteBuffer(service_queue(ocl), memory, false, size - 1, 1,
                                                     &zero, 0, NULL, &event);
    return adit_opencl_complete(&ocl->cl, service_queue(ocl), status, &event);
}

/* A driver may grant more than there is, and then page buffers in and out at every launch. Asking
 * for its figure takes milliseconds, which small buffers do without. */
static bool check_room(adit_device *dev, uint64_t size, adit_placement placement, adit_error *err)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    if (size > dev->info.largest_buffer)
        return adit_fail(err, ADIT_E_MEMORY,
                         "a buffer of %" PRIu64 " MiB is beyond the driver's limit of %" PRIu64
                         " MiB",
                         adit_div_up(size, ADIT_MIB), dev->info.largest_buffer / ADIT_MIB);
    const uint64_t room = placement == ADIT_ON_HOST ? spare_host_memory()
                          : size > 16 * ADIT_MIB    ? free_memory(dev)
                                                    : ocl->budget - ocl->held;
    return size <= room ||
           adit_fail(err, ADIT_E_MEMORY, "%" PRIu64 " MiB is needed and %" PRIu64 " MiB is free",
                     adit_div_up(size, ADIT_MIB), room / ADIT_MIB);
}

static bool check_allocation(cl_int status, uint64_t size, adit_error *err)
{
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
        status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE)
        return adit_fail(err, ADIT_E_MEMORY,
                         "the driver has no room for %" PRIu64 " MiB (OpenCL error %d)",
                         adit_div_up(size, ADIT_MIB), (int)status);
    return adit_opencl_check(status, "create a buffer", err);
}

static void release_buffer(adit_device *dev, adit_buffer *handle)
{
    adit_opencl_device *ocl = adit_opencl(dev);
    adit_opencl_buffer *buffer = (adit_opencl_buffer *)handle;
    adit_error ignored; /* the mapping goes with the buffer in any case */
    adit_buffer_unmap(dev, handle, &ignored);
    if (buffer->memory)
        ocl->cl.ReleaseMemObject(buffer->memory);
    if (buffer->placement == ADIT_ON_DEVICE)
        ocl->held -= buffer->size;
    free(buffer);
}

static adit_buffer *create_buffer(adit_device *dev, uint64_t size, adit_placement placement,
                                  adit_error *err)
{
    adit_opencl_device *ocl = adit_opencl(dev);
    size = adit_max(size, 1);
    adit_opencl_buffer *buffer =
        check_room(dev, size, placement, err) ? adit_alloc(sizeof *buffer, err) : NULL;
    if (!buffer)
        return NULL;

    cl_int status;
    *buffer = (adit_opencl_buffer){allocate(ocl, size, placement, &status), size, placement, NULL};
    if (placement == ADIT_ON_DEVICE)
        ocl->held += size;
    if (status == CL_SUCCESS)
        status = commit(ocl, buffer->memory, size);
    if (check_allocation(status, size, err))
        return (adit_buffer *)buffer;
    release_buffer(dev, (adit_buffer *)buffer);
    return NULL;
}

static void *map(adit_device *dev, adit_buffer *handle, adit_error *err)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    adit_opencl_buffer *buffer = (adit_opencl_buffer *)handle;
    if (buffer->mapping)
        return buffer->mapping;
    cl_event event;
    cl_int status;
    void *mapping = ocl->cl.EnqueueMapBuffer(service_queue(ocl), buffer->memory, false,
                                             CL_MAP_READ | CL_MAP_WRITE, 0, buffer->size, 0, NULL,
                                             &event, &status);
    status = adit_opencl_complete(&ocl->cl, service_queue(ocl), status, &event);
    buffer->mapping = adit_opencl_check(status, "map a buffer", err) ? mapping : NULL;
    return buffer->mapping;
}

static bool unmap(adit_device *dev, adit_buffer *handle, adit_error *err)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    adit_opencl_buffer *buffer = (adit_opencl_buffer *)handle;
    if (!buffer->mapping)
        return true;
    cl_event event;
    cl_int status = ocl->cl.EnqueueUnmapMemObject(service_queue(ocl), buffer->memory,
                                                  buffer->mapping, 0, NULL, &event);
    buffer->mapping = NULL;
    status = adit_opencl_complete(&ocl->cl, service_queue(ocl), status, &event);
    return adit_opencl_check(status, "unmap a buffer", err);
}

static adit_device_facts inspect_device(adit_device *dev)
{
    const adit_opencl_device *ocl = adit_opencl(dev);
    adit_device_facts facts = {
        .unified_memory = property(ocl, CL_DEVICE_HOST_UNIFIED_MEMORY),
        .takes_ptx = has_extension(ocl, "cl_nv_pragma_unroll"),
        .sub_groups =
            has_extension(ocl, "_subgroups") || property(ocl, CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0,
    };
    if (has_extension(ocl, "cl_nv_device_attribute_query"))
        facts.simd_width = (uint32_t)property(ocl, CL_DEVICE_WARP_SIZE_NV);
    else if (has_extension(ocl, "cl_amd_device_attribute_query"))
        facts.simd_width = (uint32_t)property(ocl, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    adit_opencl_text(facts.version, sizeof facts.version, ocl->cl.GetDeviceInfo, ocl->id.device,
                     CL_DEVICE_VERSION);
    adit_opencl_text(facts.compiler, sizeof facts.compiler, ocl->cl.GetDeviceInfo, ocl->id.device,
                     CL_DEVICE_OPENCL_C_VERSION);
    return facts;
}

const adit_backend adit_opencl_backend = {
    .name = "opencl",
    .title = "OpenCL",
    .discover = discover,
    .prepare = start_listing,
    .preview = preview,
    .open = open_device,
    .close = close_device,
    .free_memory = free_memory,
    .create_buffer = create_buffer,
    .release_buffer = release_buffer,
    .map = map,
    .unmap = unmap,
    .load_program = adit_opencl_load_program,
    .release_program = adit_opencl_release_program,
    .kernel = adit_opencl_find_kernel,
    .create_queue = adit_opencl_create_queue,
    .release_queue = adit_opencl_release_queue,
    .launch = adit_opencl_launch,
    .fill = adit_opencl_fill,
    .write = adit_opencl_write,
    .read = adit_opencl_read,
    .fetch = adit_opencl_fetch,
    .create_marker = adit_opencl_create_marker,
    .release_marker = adit_opencl_release_marker,
    .mark = adit_opencl_mark,
    .poll = adit_opencl_poll,
    .seconds = adit_opencl_seconds,
    .inspect_device = inspect_device,
    .inspect_program = adit_opencl_inspect_program,
    .inspect_kernel = adit_opencl_inspect_kernel,
};
