/* Each launch brings its own copy of the plan, so a new job starts with the next launch while
 * the old one's finish. A launch has at most 1,024 threads for each of the card's units. Its
 * groups draw 128 counters at a time until none is left, so one that shares its unit holds up no
 * other. All ten permutations run through one copy of the code, for the sake of the instruction
 * cache. */
#include "coins/neptune/search/launch.h"

#include <stdio.h>
#include <string.h>

#include "coins/neptune/search/cpu.h"
#include "coins/neptune/search/work.h"
#include "device/cpu/simd.h"

extern const adit_image adit_image_neptune_portable;
extern const adit_image adit_image_neptune_int8;
extern const adit_image adit_image_neptune_fp64;

enum {
    BUSY_THREADS_PER_UNIT = 512,
    MOST_THREADS_PER_UNIT = 1024, /* they draw tasks until none is left */
    CPU_GUESSES_AT_A_TIME = 64,
    CPU_LEAVES_AT_A_TIME = 16 /* at least: enough to fill the widest vectors */
};

typedef struct gpu_kernel {
    const char *name, *entry;
    const adit_image *image;
    uint32_t capability; /* the oldest CUDA card that runs it; 0 for any device */
} gpu_kernel;

static const gpu_kernel gpu_kernels[] = {
    {"portable", "search_portable", &adit_image_neptune_portable, 0},
    {"int8", "search_int8", &adit_image_neptune_int8, 75},
    {"fp64", "search_fp64", &adit_image_neptune_fp64, 80},
};

static bool runs_gpu_kernel(const adit_device_info *info, const gpu_kernel *kernel)
{
    if (!info || kernel->capability == 0)
        return !info || !info->is_host;
    return info->capability >= kernel->capability && adit_image_compiled(kernel->image).size > 0;
}

static const gpu_kernel *find_gpu_kernel(const char *name)
{
    for (size_t i = 0; i < ADIT_COUNT(gpu_kernels); i++) {
        if (strcmp(gpu_kernels[i].name, name) == 0)
            return &gpu_kernels[i];
    }
    return NULL;
}

static bool has_cpu_kernel(const char *name)
{
    for (const adit_cpu_kernel *kernel = adit_neptune_cpu_kernels; kernel->name; kernel++) {
        if (strcmp(kernel->name, name) == 0)
            return true;
    }
    return false;
}

const char *adit_neptune_kernel_name(const adit_device_info *info, size_t i)
{
    for (size_t k = 0; k < ADIT_COUNT(gpu_kernels); k++) {
        if (runs_gpu_kernel(info, &gpu_kernels[k]) && i-- == 0)
            return gpu_kernels[k].name;
    }
    if (info && !info->is_host)
        return NULL;
    const char *name;
    for (size_t k = 0; (name = adit_simd_at(k, !info)); k++) {
        if ((info ? has_cpu_kernel(name) : !find_gpu_kernel(name)) && i-- == 0)
            return name;
    }
    return NULL;
}

static const char *offered(const adit_device_info *info, const char *name, adit_error *err)
{
    char names[128] = "";
    const char *each;
    for (size_t i = 0; (each = adit_neptune_kernel_name(info, i)); i++) {
        if (strcmp(each, name) == 0)
            return each;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", each);
    }
    adit_error_set(err, ADIT_E_INPUT, "it cannot run a neptune kernel named %.40s; it has: %s",
                   name, names);
    return NULL;
}

bool adit_neptune_kernel_load(adit_neptune_kernel *kernel, adit_device *dev, const char *name,
                              adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    *kernel = (adit_neptune_kernel){.name = offered(info, name, err)};
    if (!kernel->name)
        return false;
    const gpu_kernel *gpu = info->is_host ? NULL : find_gpu_kernel(name);
    const adit_code code = {.image = gpu ? gpu->image : NULL, .cpu = adit_neptune_cpu_kernels};
    if ((kernel->program = adit_program_load(dev, &code, err)) &&
        (kernel->entry = adit_program_kernel(dev, kernel->program, gpu ? gpu->entry : name, err)))
        return true;
    adit_neptune_kernel_release(kernel, dev);
    return false;
}

void adit_neptune_kernel_release(adit_neptune_kernel *kernel, adit_device *dev)
{
    adit_program_release(dev, kernel->program);
    *kernel = (adit_neptune_kernel){0};
}

static void shape_for_cpu(adit_launch *launch, const adit_span *span)
{
    launch->threads = span->leaves;
    launch->group_size =
        (uint32_t)adit_max(CPU_GUESSES_AT_A_TIME / span->stamps, CPU_LEAVES_AT_A_TIME);
}

/* A batch with too few leaves to fill the card is dealt out by stamp as well. Otherwise it would
 * take as long as a full one, and on a slow card the batch size could never tune itself upwards. */
static void shape_for_gpu(adit_launch *launch, adit_span *span, const adit_device_info *info,
                          uint32_t threads_per_unit)
{
    const uint64_t leaves = adit_round_up(span->leaves, PLAN_GROUP);
    const uint64_t places =
        (uint64_t)info->units * (threads_per_unit ? threads_per_unit : BUSY_THREADS_PER_UNIT);
    span->parts = (uint32_t)adit_min(adit_max(places / leaves, 1), span->stamps);
    launch->threads = leaves * span->parts;
    launch->group_size = PLAN_GROUP;
    const uint64_t most = threads_per_unit ? places : (uint64_t)info->units * MOST_THREADS_PER_UNIT;
    launch->threads = adit_min(launch->threads, most);
}

bool adit_neptune_kernel_launch(const adit_neptune_kernel *kernel, adit_device *dev,
                                adit_queue *queue, adit_buffer *claims, adit_buffer *plan,
                                const adit_batch *batch, adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    const adit_neptune_work *work = batch->job->work;
    adit_span span = adit_neptune_span(batch);
    const adit_arg args[] = {ADIT_BUFFER(claims), ADIT_BUFFER(plan), ADIT_VALUE(span)};
    adit_launch launch = {.kernel = kernel->entry, .args = args, .arg_count = ADIT_COUNT(args)};
    if (info->is_host)
        shape_for_cpu(&launch, &span);
    else
        shape_for_gpu(&launch, &span, info, batch->threads_per_unit);

    const size_t used = PLAN_WORDS(span.stamps) * sizeof(uint64_t);
    return adit_queue_write(dev, queue, plan, 0, &work->plan, used, err) &&
           adit_queue_launch(dev, queue, &launch, err);
}
