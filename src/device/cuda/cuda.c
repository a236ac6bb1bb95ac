/* NVIDIA cards through the driver API. Queues, markers and kernels are the driver's own streams,
 * events and functions. */
#include "device/cuda/cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "device/cuda/discovery.h"
#include "device/kernel/types.h"

typedef struct cuda_device {
    adit_device base;
    adit_cuda_driver cu;
    int device;
    void *context;
} cuda_device;

typedef struct cuda_buffer {
    uint64_t address; /* or a texture's handle: what a kernel is given */
    void *host;       /* for ADIT_ON_HOST */
    bool is_texture;
} cuda_buffer;

typedef struct cuda_program {
    void *module;
    void *link; /* for PTX: owns `cubin` */
    void *cubin;
    size_t cubin_size;
    char log[4096], errors[768];
} cuda_program;

const adit_cuda_driver *adit_cuda_enter(adit_device *dev)
{
    const cuda_device *cuda = (const cuda_device *)dev;
    cuda->cu.context_enter(cuda->context); /* a failure shows in the call that follows */
    return &cuda->cu;
}

uint64_t adit_cuda_address(const adit_buffer *buffer)
{
    return ((const cuda_buffer *)buffer)->address;
}

void *adit_cuda_stream(adit_queue *queue)
{
    return queue;
}

static bool retain_context(cuda_device *cuda, unsigned ordinal, adit_error *err)
{
    const adit_cuda_driver *cu = &cuda->cu;
    if (!adit_cuda_driver_load(&cuda->cu, err) ||
        !adit_cuda_check(cu, cu->device(&cuda->device, (int)ordinal), "finding the card", err))
        return false;
    cu->context_flags(cuda->device, CU_CONTEXT_BLOCKING_SYNC);
    return adit_cuda_check(cu, cu->context_retain(&cuda->context, cuda->device), "opening the card",
                           err);
}

static adit_device *open_device(const adit_device_info *info, adit_error *err)
{
    cuda_device *cuda = adit_alloc(sizeof *cuda, err);
    if (!cuda || !retain_context(cuda, info->ordinal, err)) {
        free(cuda);
        return NULL;
    }
    /* Two hints. A random read should fetch its own sector and no neighbour. And the driver need
     * not set aside a stack for every thread: it grows the limit for a kernel that uses one. */
    const adit_cuda_driver *cu = adit_cuda_enter(&cuda->base);
    cu->context_limit(CU_LIMIT_L2_FETCH_GRANULARITY, 32);
    cu->context_limit(CU_LIMIT_STACK_SIZE, 0);
    return &cuda->base;
}

static void close_device(adit_device *dev)
{
    cuda_device *cuda = (cuda_device *)dev;
    cuda->cu.context_enter(NULL);
    cuda->cu.context_release(cuda->device);
    free(cuda);
}

static uint64_t free_memory(adit_device *dev)
{
    size_t available, total;
    return adit_cuda_enter(dev)->memory_info(&available, &total) == 0 ? available : 0;
}

static void release_buffer(adit_device *dev, adit_buffer *handle)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    cuda_buffer *buffer = (cuda_buffer *)handle;
    if (buffer->is_texture)
        cu->texture_destroy(buffer->address);
    else if (buffer->host)
        cu->host_free(buffer->host);
    else if (buffer->address)
        cu->free(buffer->address);
    free(buffer);
}

static adit_buffer *create_buffer(adit_device *dev, uint64_t size, adit_placement placement,
                                  adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    cuda_buffer *buffer = adit_alloc(sizeof *buffer, err);
    if (!buffer)
        return NULL;
    int status = placement == ADIT_ON_HOST
                     ? cu->host_alloc(&buffer->host, size, CU_HOST_ALLOC_MAPPED)
                     : cu->alloc(&buffer->address, size);
    if (status == 0 && buffer->host)
        status = cu->host_address(&buffer->address, buffer->host, 0);
    if (adit_cuda_check(cu, status, "allocating a buffer", err))
        return (adit_buffer *)buffer;
    release_buffer(dev, (adit_buffer *)buffer);
    return NULL;
}

static void *map(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    (void)dev, (void)err;
    return ((cuda_buffer *)buffer)->host;
}

/* The last line may reach past the end, where nothing is read. */
static adit_buffer *create_texture(adit_device *dev, const adit_buffer *over, uint64_t offset,
                                   uint64_t size, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    cuda_buffer *texture = adit_alloc(sizeof *texture, err);
    if (!texture)
        return NULL;
    const size_t pitch = ADIT_CUDA_TEXTURE_LINE * sizeof(uint32_t[4]);
    const adit_cuda_resource resource = {.type = CU_RESOURCE_PITCH2D,
                                         .address = adit_cuda_address(over) + offset,
                                         .format = CU_FORMAT_UNSIGNED_32,
                                         .channels = 4,
                                         .width = ADIT_CUDA_TEXTURE_LINE,
                                         .height = adit_div_up(size, pitch),
                                         .pitch = pitch};
    const adit_cuda_sampling sampling = {.flags = CU_TEXTURE_READ_AS_INTEGER};
    texture->is_texture = true;
    if (adit_cuda_check(cu, cu->texture_create(&texture->address, &resource, &sampling, NULL),
                        "creating a texture", err))
        return (adit_buffer *)texture;
    free(texture);
    return NULL;
}

static void release_program(adit_device *dev, adit_program *handle)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    cuda_program *program = (cuda_program *)handle;
    if (program->module)
        cu->module_unload(program->module);
    if (program->link)
        cu->link_destroy(program->link);
    free(program);
}

static void *as_option(uintptr_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr): the driver's convention */
}

/* Goes through the linker, because only that hands back the machine code and the log. */
static bool compile_ptx(const adit_cuda_driver *cu, cuda_program *program, const adit_image *image,
                        adit_error *err)
{
    int options[] = {CU_JIT_INFO_LOG, CU_JIT_INFO_LOG_SIZE, CU_JIT_ERROR_LOG, CU_JIT_ERROR_LOG_SIZE,
                     CU_JIT_LOG_VERBOSE};
    void *values[] = {program->log, as_option(sizeof program->log - 1), program->errors,
                      as_option(sizeof program->errors - 1), as_option(1)};
    int status = cu->link_create(ADIT_COUNT(options), options, values, &program->link);
    if (status == 0)
        status = cu->link_add(program->link, CU_JIT_INPUT_PTX, image->cuda.data,
                              image->cuda.size + 1, image->name, 0, NULL, NULL);
    if (status == 0)
        status = cu->link_complete(program->link, &program->cubin, &program->cubin_size);
    return adit_cuda_check(cu, status, "compiling PTX", err) ||
           adit_fail(err, err->code, "%s. The compiler said: %s", err->message, program->errors);
}

static bool is_fat_binary(adit_blob blob)
{
    return blob.size >= 4 && memcmp(blob.data, "\x50\xed\x55\xba", 4) == 0;
}

static adit_program *load_program(adit_device *dev, const adit_code *code, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    const adit_image *image = code->image;
    if (!image || image->cuda.size == 0) {
        adit_error_set(err, ADIT_E_UNAVAILABLE, "this build has no CUDA form of these kernels");
        return NULL;
    }
    cuda_program *program = adit_alloc(sizeof *program, err);
    if (!program)
        return NULL;
    if ((is_fat_binary(image->cuda) || compile_ptx(cu, program, image, err)) &&
        adit_cuda_check(
            cu,
            cu->module_load(&program->module, program->cubin ? program->cubin : image->cuda.data),
            "loading kernels", err))
        return (adit_program *)program;
    release_program(dev, (adit_program *)program);
    return NULL;
}

static adit_kernel *find_kernel(adit_device *dev, adit_program *program, const char *name,
                                adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    void *function = NULL;
    const int status = cu->function(&function, ((cuda_program *)program)->module, name);
    return adit_cuda_check(cu, status, name, err) ? function : NULL;
}

static adit_queue *create_queue(adit_device *dev, adit_priority priority, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    void *stream = NULL;
    const int status =
        cu->stream_create(&stream, CU_STREAM_NON_BLOCKING, priority == ADIT_PRIORITY_HIGH ? -1 : 0);
    return adit_cuda_check(cu, status, "creating a stream", err) ? stream : NULL;
}

static void release_queue(adit_device *dev, adit_queue *queue)
{
    adit_cuda_enter(dev)->stream_destroy(queue);
}

static bool launch_kernel(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                          adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    void *args[ADIT_MAX_ARGS];
    for (size_t i = 0; i < launch->arg_count; i++) {
        const adit_arg *arg = &launch->args[i];
        args[i] = arg->buffer ? &((cuda_buffer *)arg->buffer)->address : (void *)arg->value;
    }
    const unsigned groups = (unsigned)adit_div_up(launch->threads, launch->group_size);
    const int status =
        cu->launch(launch->kernel, groups, 1, 1, launch->group_size, 1, 1, 0, queue, args, NULL);
    return adit_cuda_check(cu, status, "launching a kernel", err);
}

static bool fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                 uint64_t size, uint8_t byte, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    return adit_cuda_check(cu, cu->fill(adit_cuda_address(buffer) + offset, byte, size, queue),
                           "filling a buffer", err);
}

static bool write_buffer(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                         const void *from, size_t size, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    return adit_cuda_check(cu, cu->write(adit_cuda_address(buffer) + offset, from, size, queue),
                           "writing to the card", err);
}

static bool read_buffer(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                        uint64_t offset, size_t size, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    return adit_cuda_check(cu, cu->read(to, adit_cuda_address(buffer) + offset, size, queue),
                           "reading from the card", err);
}

static adit_marker *create_marker(adit_device *dev, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    void *event = NULL;
    return adit_cuda_check(cu, cu->event_create(&event, 0), "creating an event", err) ? event
                                                                                      : NULL;
}

static void release_marker(adit_device *dev, adit_marker *marker)
{
    adit_cuda_enter(dev)->event_destroy(marker);
}

static bool mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    return adit_cuda_check(cu, cu->event_record(marker, queue), "recording an event", err);
}

static bool poll_marker(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    const int status = cu->event_query(marker);
    *passed = status == 0;
    return status == CU_NOT_READY || adit_cuda_check(cu, status, "running a kernel", err);
}

static bool seconds_between(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                            adit_error *err)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    float milliseconds = 0;
    const int status = cu->event_elapsed(&milliseconds, from, to);
    *seconds = milliseconds * 1e-3;
    return adit_cuda_check(cu, status, "timing a kernel", err);
}

static void set_fetch_size(adit_device *dev, uint32_t bytes)
{
    adit_cuda_enter(dev)->context_limit(CU_LIMIT_L2_FETCH_GRANULARITY, bytes);
}

static adit_device_facts inspect_device(adit_device *dev)
{
    const cuda_device *cuda = (const cuda_device *)dev;
    adit_device_facts facts = {
        .simd_width = adit_cuda_attribute(&cuda->cu, cuda->device, CU_DEVICE_WARP_SIZE),
        .unified_memory = adit_cuda_attribute(&cuda->cu, cuda->device, CU_DEVICE_INTEGRATED) != 0,
        .takes_ptx = true,
        .sets_fetch_size = true,
    };
    snprintf(facts.version, sizeof facts.version, "%u.%u", dev->info.capability / 10,
             dev->info.capability % 10);
    snprintf(facts.compiler, sizeof facts.compiler, "the driver's, %.64s", dev->info.driver);
    return facts;
}

static adit_program_facts inspect_program(adit_device *dev, adit_program *handle)
{
    (void)dev;
    const cuda_program *program = (const cuda_program *)handle;
    return (adit_program_facts){.binary = {program->cubin, program->cubin_size},
                                .log = program->log};
}

static uint32_t kernel_attribute(const adit_cuda_driver *cu, adit_kernel *kernel, int attribute)
{
    int value = 0;
    return cu->function_attribute(&value, attribute, kernel) == 0 ? (uint32_t)value : 0;
}

static adit_kernel_facts inspect_kernel(adit_device *dev, adit_kernel *kernel)
{
    const adit_cuda_driver *cu = adit_cuda_enter(dev);
    return (adit_kernel_facts){
        .max_group_size = kernel_attribute(cu, kernel, CU_FUNCTION_MAX_THREADS_PER_BLOCK),
        .simd_width = inspect_device(dev).simd_width,
        .shared_bytes = kernel_attribute(cu, kernel, CU_FUNCTION_SHARED_BYTES),
        .registers = kernel_attribute(cu, kernel, CU_FUNCTION_REGISTERS),
    };
}

const adit_backend adit_cuda_backend = {
    .name = "cuda",
    .title = "CUDA",
    .partitions = true,
    .maker = ADIT_CUDA_MAKER,
    .worth =
        "That rules out the kernels that only CUDA has: on an H200, one coin lost nothing by it "
        "and another 42% (see docs/performance.md)",
    .discover = adit_cuda_discover,
    .open = open_device,
    .close = close_device,
    .free_memory = free_memory,
    .create_buffer = create_buffer,
    .create_texture = create_texture,
    .release_buffer = release_buffer,
    .map = map,
    .load_program = load_program,
    .release_program = release_program,
    .kernel = find_kernel,
    .create_queue = create_queue,
    .release_queue = release_queue,
    .launch = launch_kernel,
    .fill = fill,
    .write = write_buffer,
    .read = read_buffer,
    .create_marker = create_marker,
    .release_marker = release_marker,
    .mark = mark,
    .poll = poll_marker,
    .seconds = seconds_between,
    .set_fetch_size = set_fetch_size,
    .inspect_device = inspect_device,
    .inspect_program = inspect_program,
    .inspect_kernel = inspect_kernel,
};
