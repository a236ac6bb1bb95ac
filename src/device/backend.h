/* What a back end implements; device.h documents each entry. Only src/device/ includes this.
 *
 * A back end's device struct starts with an adit_device. It chooses what the other handles
 * point to. Entries that release something are never given NULL. */
#ifndef ADIT_DEVICE_BACKEND_H
#define ADIT_DEVICE_BACKEND_H

#include "device/device.h"

struct adit_device {
    adit_device_info info;
    _Atomic(const adit_error *) halt; /* see adit_device_halt() */
};

struct adit_backend {
    const char *name;  /* "opencl", for -d and reports */
    const char *title; /* "OpenCL", for labels */
    bool partitions;   /* its devices at one address are parts of a card, not views of it */
    bool sole_gpu;     /* its GPU is the machine's only one, so any other is a view of that */
    bool unproven;     /* it has never run on a real device; see adit_device_fall_back() */

    /* For one maker's own API: that PCI vendor id, and a sentence on what its cards lose without.
     */
    uint32_t maker;
    const char *worth;

    /* Describes up to `room` devices, all but `index` and `label`, and returns how many. If there
     * are none, `why` says so in a way that helps: no driver, a driver too old, no card. It is left
     * alone on a system that cannot have any. ADIT_E_DEVICE means that the machine has such cards.
     */
    size_t (*discover)(adit_device_info *infos, size_t room, adit_error *why);

    /* Optional, for drivers that are costly to load. `prepare` is called at most once, before any
     * thread starts. `preview` is `discover` without loading them into this process, and so its
     * devices cannot be opened. */
    void (*prepare)(void);
    size_t (*preview)(adit_device_info *infos, size_t room, adit_error *why);

    adit_device *(*open)(const adit_device_info *info, adit_error *err);
    void (*close)(adit_device *dev);
    uint64_t (*free_memory)(adit_device *dev);

    adit_buffer *(*create_buffer)(adit_device *dev, uint64_t size, adit_placement placement,
                                  adit_error *err);
    adit_buffer *(*create_texture)(adit_device *dev, const adit_buffer *over, uint64_t offset,
                                   uint64_t size, adit_error *err); /* optional */
    void (*release_buffer)(adit_device *dev, adit_buffer *buffer);
    void *(*map)(adit_device *dev, adit_buffer *buffer, adit_error *err);
    bool (*unmap)(adit_device *dev, adit_buffer *buffer, adit_error *err); /* optional */

    adit_program *(*load_program)(adit_device *dev, const adit_code *code, adit_error *err);
    void (*release_program)(adit_device *dev, adit_program *program);
    adit_kernel *(*kernel)(adit_device *dev, adit_program *program, const char *name,
                           adit_error *err);

    adit_queue *(*create_queue)(adit_device *dev, adit_priority priority, adit_error *err);
    void (*release_queue)(adit_device *dev, adit_queue *queue);
    bool (*launch)(adit_device *dev, adit_queue *queue, const adit_launch *launch, adit_error *err);
    bool (*fill)(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                 uint64_t size, uint8_t byte, adit_error *err);
    bool (*write)(adit_device *dev, adit_queue *queue, adit_buffer *buffer, uint64_t offset,
                  const void *from, size_t size, adit_error *err);
    bool (*read)(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                 uint64_t offset, size_t size, adit_error *err);
    bool (*fetch)(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                  size_t size, adit_error *err); /* optional, where `read` does as well */

    adit_marker *(*create_marker)(adit_device *dev, adit_error *err);
    void (*release_marker)(adit_device *dev, adit_marker *marker);
    bool (*mark)(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err);
    bool (*poll)(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err);
    bool (*seconds)(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                    adit_error *err);

    /* Optional. */
    void (*set_fetch_size)(adit_device *dev, uint32_t bytes);
    adit_device_facts (*inspect_device)(adit_device *dev);
    adit_program_facts (*inspect_program)(adit_device *dev, adit_program *program);
    adit_kernel_facts (*inspect_kernel)(adit_device *dev, adit_kernel *kernel);
};

/* The list in backends.c; NULL past its end. */
const adit_backend *adit_backend_at(size_t index);

#endif
