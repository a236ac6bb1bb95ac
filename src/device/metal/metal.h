/* What the files of the Metal back end share. */
#ifndef ADIT_DEVICE_METAL_METAL_H
#define ADIT_DEVICE_METAL_METAL_H

#include "device/backend.h"
#include "device/metal/api.h"

/* Every buffer lies in memory that the CPU and the GPU share. */
typedef struct adit_metal_buffer {
    objc_id object;    /* an MTLBuffer, or an MTLTexture over one */
    uint8_t *contents; /* NULL for a texture */
    uint64_t size;
    struct adit_metal_buffer *next;
} adit_metal_buffer;

typedef struct adit_metal_kernel {
    objc_id pipeline;
    adit_kernel_facts facts;
    struct adit_metal_kernel *next;
    char name[];
} adit_metal_kernel;

typedef struct adit_metal_device {
    adit_device base;
    adit_metal_api api;
    objc_id object;
    bool is_unified, has_shuffles;
    adit_metal_buffer *buffers;
    adit_error failure; /* of the first command buffer that failed; no work is trusted after it */
} adit_metal_device;

extern const adit_backend adit_metal_backend;

static inline adit_metal_device *adit_metal(adit_device *dev)
{
    return (adit_metal_device *)dev;
}

/* Ends an entry of the back end: pops its pool, and passes `ok` on. If a message was refused, that
 * is the failure, whatever came of it. */
bool adit_metal_leave(adit_metal_device *metal, void *pool, bool ok, adit_error *err);

/* Within a pool of its own. `object` may be nil. */
void adit_metal_release(adit_metal_device *metal, objc_id object);

/* program.c */
adit_program *adit_metal_load_program(adit_device *dev, const adit_code *code, adit_error *err);
void adit_metal_release_program(adit_device *dev, adit_program *handle);
adit_kernel *adit_metal_find_kernel(adit_device *dev, adit_program *handle, const char *name,
                                    adit_error *err);
adit_program_facts adit_metal_inspect_program(adit_device *dev, adit_program *handle);
adit_kernel_facts adit_metal_inspect_kernel(adit_device *dev, adit_kernel *handle);

/* queue.c */
adit_queue *adit_metal_create_queue(adit_device *dev, adit_priority priority, adit_error *err);
void adit_metal_release_queue(adit_device *dev, adit_queue *handle);
adit_marker *adit_metal_create_marker(adit_device *dev, adit_error *err);
void adit_metal_release_marker(adit_device *dev, adit_marker *handle);
bool adit_metal_mark(adit_device *dev, adit_queue *queue, adit_marker *handle, adit_error *err);
bool adit_metal_poll(adit_device *dev, adit_marker *handle, bool *passed, adit_error *err);
bool adit_metal_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                        adit_error *err);

/* Runs `encode` on a fresh encoder, and commits what it wrote. `what` names that in errors. */
typedef struct adit_metal_work {
    const char *what;
    bool is_blit;
    void (*encode)(adit_metal_api *api, objc_id encoder, const void *details);
    const void *details;
} adit_metal_work;

bool adit_metal_submit(adit_device *dev, adit_queue *handle, adit_metal_work work, adit_error *err);

/* Waits until the queue is empty, after which the CPU may touch what it used. */
bool adit_metal_drain(adit_device *dev, adit_queue *handle, adit_error *err);

/* commands.c */
bool adit_metal_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                       adit_error *err);
bool adit_metal_fill(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                     uint64_t size, uint8_t byte, adit_error *err);
bool adit_metal_write(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                      const void *from, size_t size, adit_error *err);
bool adit_metal_read(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                     uint64_t offset, size_t size, adit_error *err);
bool adit_metal_fetch(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                      size_t size, adit_error *err);

#endif
