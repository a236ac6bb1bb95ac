#include "device/cuda/discovery.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "device/backend.h"
#include "device/pci_bus.h"
#include "os/host.h"

/* From the build: the toolkit's major version and the oldest compute capability compiled for.
 * Both are 0 without nvcc. */
static const int toolkit_major = ADIT_CUDA_MAJOR;
static const uint32_t oldest_capability = ADIT_CUDA_OLDEST;

uint32_t adit_cuda_attribute(const adit_cuda_driver *cu, int device, int attribute)
{
    int value = 0;
    return cu->device_attribute(&value, attribute, device) == 0 ? (uint32_t)value : 0;
}

static bool describe(adit_device_info *info, const adit_cuda_driver *cu, int ordinal, int version,
                     adit_error *why)
{
    int device;
    size_t memory;
    *info = (adit_device_info){.backend = &adit_cuda_backend,

                               .ordinal = (unsigned)ordinal,
                               .maker = ADIT_CUDA_MAKER,
                               .is_gpu = true,
                               .has_priorities = true};
    if (!adit_cuda_check(cu, cu->device(&device, ordinal), "finding a card", why) ||
        !adit_cuda_check(cu, cu->device_name(info->name, sizeof info->name - 1, device),
                         "reading a card's name", why) ||
        !adit_cuda_check(cu, cu->device_memory(&memory, device), "reading a card's size", why))
        return false;

    adit_text_clean(info->name, sizeof info->name, info->name);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    info->memory = info->largest_buffer = memory;
    info->pci = (adit_pci){.known = true,
                           .domain = adit_cuda_attribute(cu, device, CU_DEVICE_PCI_DOMAIN),
                           .bus = adit_cuda_attribute(cu, device, CU_DEVICE_PCI_BUS),
                           .device = adit_cuda_attribute(cu, device, CU_DEVICE_PCI_DEVICE)};
    info->units = adit_cuda_attribute(cu, device, CU_DEVICE_MULTIPROCESSORS);
    info->max_group_size = adit_cuda_attribute(cu, device, CU_DEVICE_MAX_THREADS_PER_BLOCK);
    info->capability = 10 * adit_cuda_attribute(cu, device, CU_DEVICE_CAPABILITY_MAJOR) +
                       adit_cuda_attribute(cu, device, CU_DEVICE_CAPABILITY_MINOR);
    return info->capability >= oldest_capability ||
           adit_fail(why, ADIT_E_DEVICE,
                     "%s is older than this build's CUDA kernels (sm_%u); it runs through OpenCL. "
                     "A release of adit has kernels from sm_61 on",
                     info->name, oldest_capability);
}

static bool start(adit_cuda_driver *cu, int *version, int *count, adit_error *why)
{
    if (toolkit_major == 0)
        return adit_fail(why, ADIT_E_UNAVAILABLE,
                         "this adit was built without nvcc; NVIDIA cards run through OpenCL");
    if (!adit_cuda_driver_load(cu, why) ||
        !adit_cuda_check(cu, cu->version(version), "reading the driver's version", why) ||
        !adit_cuda_check(cu, cu->device_count(count), "counting cards", why))
        return false;
    if (*version / 1000 < toolkit_major)
        return adit_fail(why, ADIT_E_DEVICE,
                         "the NVIDIA driver is too old: it is for CUDA %d, and this build needs "
                         "CUDA %d; until it is updated, its cards can run only through OpenCL",
                         *version / 1000, toolkit_major);
    return *count > 0 || adit_fail(why, ADIT_E_UNAVAILABLE, "the NVIDIA driver sees no card");
}

/* A driver may be installed on a rig that has none of its cards, and the owner may hide them. */
static bool should_have_cards(const adit_cuda_driver *cu)
{
    const int status = cu->init ? cu->init(0) : 0;
    return !getenv("CUDA_VISIBLE_DEVICES") &&
           ((status != 0 && status != CU_NO_DEVICE) ||
            adit_pci_has_card(adit_host.pci_devices, ADIT_CUDA_MAKER));
}

size_t adit_cuda_discover(adit_device_info *infos, size_t room, adit_error *why)
{
    adit_cuda_driver cu = {0};
    int version, count;
    if (!start(&cu, &version, &count, why))
        count = 0;
    size_t found = 0;
    for (int ordinal = 0; ordinal < count && found < room; ordinal++)
        found += describe(&infos[found], &cu, ordinal, version, why);
    if (found == 0 && should_have_cards(&cu))
        why->code = ADIT_E_DEVICE;
    return found;
}
