/* What the operating system says about this machine. */
#ifndef ADIT_OS_HOST_H
#define ADIT_OS_HOST_H

#include <stddef.h>
#include <stdint.h>

/* Where this system keeps things. What it cannot have is a name that does not open. */
typedef struct adit_host_names {
    const char *cuda, *nvml, *opencl; /* for adit_dynlib_load() */
    const char *objc, *metal;         /* likewise, but NULL where there is no Metal */
    const char *cusparselt[2];        /* with its version, and without */
    const char *cublas[2];            /* what stands before CUDA's major version, and after */
    const char *pci_devices;          /* a folder laid out as sysfs is */
    const char *boot_id;              /* a file whose text differs from boot to boot; may be NULL */
    const char *authorities[6];       /* bundles of CAs to try in turn, up to a NULL */
} adit_host_names;

extern const adit_host_names adit_host;

/* Texts for reports, each empty if unknown. */
void adit_host_name(char *name, size_t size);
void adit_host_distribution(char *name, size_t size);
void adit_host_kernel(char *name, char *architecture, size_t size);

void adit_host_processor(char *name, size_t size);

/* The cores that this process may use, and at least 1. More threads would only take turns, or be
 * throttled together with the GPUs' threads. */
uint32_t adit_host_cores(void);

uint64_t adit_host_memory(void);

/* What this process can take without swapping or passing its control group's limit. */
uint64_t adit_host_free_memory(void);

/* Memory for a table, aligned to 64 bytes or more, or NULL. A large block asks for huge pages,
 * without which nearly every random read misses the TLB. */
#define ADIT_HUGE_PAGE (UINT64_C(2) << 20)
void *adit_host_allocate(size_t size);
void adit_host_release(void *memory);

#endif
