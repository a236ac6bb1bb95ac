/* A compute device: buffers, kernels, queues and timers. It knows no algorithm.
 *
 * Only one thread at a time may use a device. Work on one queue runs in order; different
 * queues may overlap. After ADIT_E_DEVICE the only valid calls are those that release things.
 * Release a device's objects before closing it; every release function accepts NULL. Messages do
 * not name the device: the caller puts `label` in front. */
#ifndef ADIT_DEVICE_DEVICE_H
#define ADIT_DEVICE_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "device/kernel/image.h"

typedef struct adit_backend adit_backend;
typedef struct adit_device adit_device;
typedef struct adit_buffer adit_buffer;
typedef struct adit_program adit_program;
typedef struct adit_kernel adit_kernel;
typedef struct adit_queue adit_queue;
typedef struct adit_marker adit_marker;

typedef struct adit_pci {
    bool known;
    uint32_t domain, bus, device, function;
} adit_pci;

enum {
    ADIT_VENDOR_AMD = 0x1002,
    ADIT_VENDOR_NVIDIA = 0x10de,
    ADIT_VENDOR_INTEL = 0x8086
};

/* What discovery learns without opening the device. */
typedef struct adit_device_info {
    const adit_backend *backend;
    unsigned ordinal; /* the back end's own number for it */
    unsigned index;   /* its place in the rig's list, as -d takes it */
    /* NVIDIA's compute capability, as 10 * major + minor, if the device runs the kernels that only
     * nvcc compiles and lends its handles to NVIDIA's libraries; otherwise 0. */
    uint32_t capability;
    bool is_gpu;
    bool is_host;        /* runs adit_code's `cpu` kernels, on threads of ours, and no image */
    bool has_priorities; /* its queues heed adit_priority */
    adit_pci pci;
    uint32_t maker; /* its PCI vendor id; 0 if unknown */
    char name[96];
    char label[48];  /* "GPU 0 (01:00.0)", "CPU 1": how messages name it */
    char driver[96]; /* the driver's version; for the CPU, its vector instructions */
    uint64_t memory;
    uint64_t largest_buffer;
    uint32_t units; /* multiprocessors, compute units, or CPU threads to use */
    uint32_t max_group_size;
} adit_device_info;

/* Its back end's word in -d and in reports, such as "cuda". */
const char *adit_api_name(const adit_device_info *info);

adit_device *adit_device_open(const adit_device_info *info, adit_error *err);
void adit_device_close(adit_device *dev);
const adit_device_info *adit_device_describe(const adit_device *dev);

/* For any thread. From now on, to queue a marker fails with `why`, which must last until the device
 * is closed or this is called with NULL. */
void adit_device_halt(adit_device *dev, const adit_error *why);

/* How many bytes of buffers can still be had: the driver's figure, or else an estimate. */
uint64_t adit_device_free_memory(adit_device *dev);

/* For reports. A string that does not apply is empty. */
typedef struct adit_device_facts {
    char version[96];    /* CUDA: the compute capability; OpenCL: the device's version */
    char compiler[96];   /* CUDA: the driver's PTX compiler; OpenCL: the language version */
    uint32_t simd_width; /* 0 if the API does not say */
    bool unified_memory;
    bool sub_groups;
    bool bounds_groups;   /* KERNEL_OF(n) also runs in smaller groups */
    bool takes_ptx;       /* the dialect defines PTX for its kernels */
    bool sets_fetch_size; /* it heeds adit_device_set_fetch_size() */
} adit_device_facts;

adit_device_facts adit_device_inspect(adit_device *dev);

/* A hint: how many bytes a read that misses the cache should fetch. It holds for all kernels. */
void adit_device_set_fetch_size(adit_device *dev, uint32_t bytes);

/* Buffers */

typedef enum adit_placement {
    ADIT_ON_DEVICE,
    ADIT_ON_HOST, /* host memory that kernels read in place; see adit_buffer_map() */
} adit_placement;

/* The contents start undefined. A lack of room is ADIT_E_MEMORY, and leaves the device usable. */
adit_buffer *adit_buffer_create(adit_device *dev, uint64_t size, adit_placement placement,
                                adit_error *err);
void adit_buffer_release(adit_device *dev, adit_buffer *buffer);

/* Lends an ADIT_ON_HOST buffer to the host. No kernel may use it until it is unmapped. */
void *adit_buffer_map(adit_device *dev, adit_buffer *buffer, adit_error *err);
bool adit_buffer_unmap(adit_device *dev, adit_buffer *buffer, adit_error *err);

/* Part of a buffer as a kernel's TEXTURE argument, and for no other use: up to 2^26 texels of four
 * words from a multiple of 256 bytes, or on CUDA 2^31 from the start. It is released as a buffer
 * is, and before `over`. Fails with ADIT_E_UNAVAILABLE on a device that has none. */
adit_buffer *adit_texture_create(adit_device *dev, const adit_buffer *over, uint64_t offset,
                                 uint64_t size, adit_error *err);

/* Programs */

/* A kernel for the CPU: does items [first, first + count) of a launch, on any thread. args[i]
 * points to the i-th argument's value, or to the contents of its buffer. */
typedef void adit_cpu_function(void *const *args, uint64_t first, uint64_t count);

typedef struct adit_cpu_kernel {
    const char *name;
    adit_cpu_function *run;
} adit_cpu_kernel;

/* The same kernels for each kind of device. */
typedef struct adit_code {
    const adit_image *image;    /* may be NULL */
    const char *options;        /* -D flags for a driver that builds the source; may be NULL */
    const adit_cpu_kernel *cpu; /* ends with a NULL name; may be NULL */
} adit_code;

/* Fails with ADIT_E_UNAVAILABLE if `code` has nothing that this device can run. */
adit_program *adit_program_load(adit_device *dev, const adit_code *code, adit_error *err);
void adit_program_release(adit_device *dev, adit_program *program);

/* The kernel lives as long as its program. */
adit_kernel *adit_program_kernel(adit_device *dev, adit_program *program, const char *name,
                                 adit_error *err);

/* All live as long as the program, and are empty unless the driver compiled it. */
typedef struct adit_program_facts {
    adit_blob binary;
    const char *log;
    const char *source, *source_name; /* NULL unless the back end rewrote the image's text */
} adit_program_facts;

adit_program_facts adit_program_inspect(adit_device *dev, adit_program *program);

/* What cannot be had is 0. */
typedef struct adit_kernel_facts {
    uint32_t max_group_size;
    uint32_t simd_width; /* OpenCL: the preferred multiple of the group size */
    uint32_t shared_bytes;
    uint32_t registers;
} adit_kernel_facts;

adit_kernel_facts adit_kernel_inspect(adit_device *dev, adit_kernel *kernel);

/* Queues. What is put on one starts without further prompting, and may finish after the call
 * returns: host memory given to a write or a read must stay until a later marker has passed or,
 * after a failure, until the queue is released. */

typedef enum adit_priority {
    ADIT_PRIORITY_NORMAL,
    ADIT_PRIORITY_HIGH, /* a hint: its groups take free places ahead of other queues' groups */
} adit_priority;

adit_queue *adit_queue_create(adit_device *dev, adit_priority priority, adit_error *err);

/* Waits for the queue's work first. */
void adit_queue_release(adit_device *dev, adit_queue *queue);

typedef struct adit_arg {
    const adit_buffer *buffer; /* or NULL, and then: */
    const void *value;
    size_t size;
} adit_arg;

#define ADIT_BUFFER(b) ((adit_arg){.buffer = (b)})
#define ADIT_VALUE(v) ((adit_arg){.value = &(v), .size = sizeof(v)})

enum {
    ADIT_MAX_ARGS = 16
};

typedef struct adit_launch {
    adit_kernel *kernel;
    uint64_t threads;    /* 1 to 2^31; GPUs round it up to whole groups */
    uint32_t group_size; /* on the CPU: the items that a thread takes at a time */
    const adit_arg *args;
    size_t arg_count;
} adit_launch;

bool adit_queue_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                       adit_error *err);
bool adit_queue_fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                     uint64_t size, uint8_t byte, adit_error *err);
bool adit_queue_write(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                      const void *from, size_t size, adit_error *err);

/* A read may wait for the work ahead of it. */
bool adit_queue_read(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                     uint64_t offset, size_t size, adit_error *err);

/* A read that does not wait. `to` must lie in an ADIT_ON_HOST buffer that is mapped. */
bool adit_queue_fetch(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                      size_t size, adit_error *err);

/* Waits, asleep, until the queue is empty. */
bool adit_queue_finish(adit_device *dev, adit_queue *queue, adit_error *err);

/* Markers: points in a queue, with the time at which the device passed them. */

adit_marker *adit_marker_create(adit_device *dev, adit_error *err);
void adit_marker_release(adit_device *dev, adit_marker *marker);

/* Puts the marker after the work now on the queue. A marker can be used again. */
bool adit_queue_mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err);

/* Never waits. */
bool adit_marker_poll(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err);

/* Waits, asleep, until the marker has passed. */
bool adit_marker_wait(adit_device *dev, adit_marker *marker, adit_error *err);

/* The time between two markers that have passed, as the device tells it if it can. */
bool adit_marker_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                         adit_error *err);

/* Runs one launch to its end. `seconds` gets its time on the device, and may be NULL. */
bool adit_queue_run(adit_device *dev, adit_queue *queue, const adit_launch *launch, double *seconds,
                    adit_error *err);

#endif
