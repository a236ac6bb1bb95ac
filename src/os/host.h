/* What the operating system says about this machine. */
#ifndef ADIT_OS_HOST_H
#define ADIT_OS_HOST_H

#include <stddef.h>
#include <stdint.h>

void adit_host_processor(char *name, size_t size);

/* The cores that this process may use, and at least 1. More threads would only take turns, or be
 * throttled together with the GPUs' threads. */
uint32_t adit_host_cores(void);

uint64_t adit_host_memory(void);

/* What this process can take without swapping or passing its control group's limit. */
uint64_t adit_host_free_memory(void);

#endif
