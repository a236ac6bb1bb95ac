/* The host's processor as a device. Its queues hold nothing: work is done as it is put on them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "device/cpu/simd.h"
#include "device/cpu/team.h"
#include "os/clock.h"
#include "os/host.h"

extern const adit_backend adit_cpu_backend;

typedef struct cpu_device {
    adit_device base;
    adit_team *team;
} cpu_device;

static size_t discover(adit_device_info *infos, size_t room, adit_error *why)
{
    (void)why;
    if (room == 0)
        return 0;
    *infos = (adit_device_info){
        .backend = &adit_cpu_backend,
        .is_host = true,
        .memory = adit_host_memory(),
        .largest_buffer = adit_host_memory(),
        .units = adit_host_cores(),
        .max_group_size = UINT32_MAX,
    };
    adit_host_processor(infos->name, sizeof infos->name);
    adit_simd simd = ADIT_SIMD_PORTABLE;
    adit_simd_find(&simd, NULL);
    snprintf(infos->driver, sizeof infos->driver, "%s", adit_simd_name(simd));
    return 1;
}

static adit_device *open_device(const adit_device_info *info, adit_error *err)
{
    cpu_device *cpu = adit_alloc(sizeof *cpu, err);
    if (!cpu)
        return NULL;
    cpu->team = adit_team_create(info->units, err);
    if (!cpu->team) {
        free(cpu);
        return NULL;
    }
    return &cpu->base;
}

static void close_device(adit_device *dev)
{
    adit_team_release(((cpu_device *)dev)->team);
    free(dev);
}

/* The machine has other things to do, so a quarter of what is free stays free. */
static uint64_t free_memory(adit_device *dev)
{
    (void)dev;
    return adit_host_free_memory() / 4 * 3;
}

/* A buffer's handle is the address of its contents. */
static adit_buffer *create_buffer(adit_device *dev, uint64_t size, adit_placement placement,
                                  adit_error *err)
{
    (void)placement;
    void *memory =
        size < ADIT_HUGE_PAGE || size <= free_memory(dev) ? adit_host_allocate(size) : NULL;
    if (!memory)
        adit_error_set(err, ADIT_E_MEMORY, "the host has no %" PRIu64 " MiB to spare",
                       adit_div_up(size, ADIT_MIB));
    return memory;
}

static void release_buffer(adit_device *dev, adit_buffer *buffer)
{
    (void)dev;
    adit_host_release(buffer);
}

static void *map(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    (void)dev, (void)err;
    return buffer;
}

/* A program's handle is its list of kernels, and a kernel's is its entry there. */
static adit_program *load_program(adit_device *dev, const adit_code *code, adit_error *err)
{
    (void)dev;
    if (!code->cpu)
        adit_error_set(err, ADIT_E_UNAVAILABLE, "these kernels have no form for the CPU");
    return (adit_program *)code->cpu;
}

static void release_program(adit_device *dev, adit_program *program)
{
    (void)dev, (void)program;
}

static adit_kernel *find_kernel(adit_device *dev, adit_program *program, const char *name,
                                adit_error *err)
{
    (void)dev;
    for (const adit_cpu_kernel *kernel = (const adit_cpu_kernel *)program; kernel->name; kernel++)
        if (strcmp(kernel->name, name) == 0)
            return (adit_kernel *)kernel;
    adit_error_set(err, ADIT_E_UNAVAILABLE, "the CPU has no kernel named %s", name);
    return NULL;
}

static adit_queue *create_queue(adit_device *dev, adit_priority priority, adit_error *err)
{
    (void)priority, (void)err;
    return (adit_queue *)dev;
}

static void release_queue(adit_device *dev, adit_queue *queue)
{
    (void)dev, (void)queue;
}

static bool launch_kernel(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                          adit_error *err)
{
    (void)queue, (void)err;
    void *args[ADIT_MAX_ARGS];
    for (size_t i = 0; i < launch->arg_count; i++)
        args[i] =
            launch->args[i].buffer ? (void *)launch->args[i].buffer : (void *)launch->args[i].value;
    adit_team_run(((cpu_device *)dev)->team, ((const adit_cpu_kernel *)launch->kernel)->run, args,
                  launch->threads, launch->group_size);
    return true;
}

static bool fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                 uint64_t size, uint8_t byte, adit_error *err)
{
    (void)dev, (void)queue, (void)err;
    memset((char *)buffer + offset, byte, size);
    return true;
}

static bool write_buffer(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                         const void *from, size_t size, adit_error *err)
{
    (void)dev, (void)queue, (void)err;
    memcpy((char *)buffer + offset, from, size);
    return true;
}

static bool read_buffer(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                        uint64_t offset, size_t size, adit_error *err)
{
    (void)dev, (void)queue, (void)err;
    memcpy(to, (const char *)buffer + offset, size);
    return true;
}

/* A marker's handle points to the time at which it was set. */
static adit_marker *create_marker(adit_device *dev, adit_error *err)
{
    (void)dev;
    return adit_alloc(sizeof(double), err);
}

static void release_marker(adit_device *dev, adit_marker *marker)
{
    (void)dev;
    free(marker);
}

static bool mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err)
{
    (void)dev, (void)queue, (void)err;
    *(double *)marker = adit_now();
    return true;
}

static bool poll_marker(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err)
{
    (void)dev, (void)marker, (void)err;
    *passed = true;
    return true;
}

static bool seconds_between(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                            adit_error *err)
{
    (void)dev, (void)err;
    *seconds = *(const double *)to - *(const double *)from;
    return true;
}

static adit_device_facts inspect_device(adit_device *dev)
{
    (void)dev;
    return (adit_device_facts){.unified_memory = true};
}

const adit_backend adit_cpu_backend = {
    .name = "cpu",
    .title = "CPU",
    .discover = discover,
    .open = open_device,
    .close = close_device,
    .free_memory = free_memory,
    .create_buffer = create_buffer,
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
    .inspect_device = inspect_device,
};
