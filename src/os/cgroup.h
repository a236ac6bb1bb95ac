/* The limits that a container or a service puts on this process: the tightest among its control
 * groups and their parents, v1 or v2. Without a limit, a function returns a huge number.
 * `root` is put in front of /proc and /sys, and is "" except in tests. */
#ifndef ADIT_OS_CGROUP_H
#define ADIT_OS_CGROUP_H

#include <stdint.h>

/* The whole cores within its quota, and at least 1. */
uint64_t adit_cgroup_cores(const char *root);

uint64_t adit_cgroup_free_memory(const char *root);

#endif
