/* A layer for the OpenCL loader ($OPENCL_LAYERS). It puts every device at the PCI address 8a:00.0,
 * and on cue makes work hang, fail or abort the process, or withholds or skews the device's clock.
 * On the cue "built-in" it is a GPU with no address instead, as Apple's is; on "gpu", one with an
 * address and memory of its own. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "cue.h"

enum {
    /* Places in the loader's table of functions. */
    GET_DEVICE_INFO = 3,
    GET_EVENT_INFO = 42,
    GET_EVENT_PROFILING_INFO = 45,
    TABLE_SIZE = 256,

    LAYER_API_VERSION = 0x4240,
    DEVICE_TYPE = 0x1000,
    DEVICE_HOST_UNIFIED_MEMORY = 0x1035,
    DEVICE_EXTENSIONS = 0x1030,
    DEVICE_PCI_BUS_INFO = 0x410f,
    EVENT_STATUS = 0x11d3,
    COMMAND_END = 0x1283,
    RUNNING = 1,
    OUT_OF_RESOURCES = -5,
    INVALID_VALUE = -30,
};

typedef int32_t get_info(void *object, uint32_t name, size_t room, void *value, size_t *size);

static get_info *const *below;
static get_info *table[TABLE_SIZE]; /* the loader fills the gaps from the layer below */

static int32_t answer(const void *from, size_t from_size, size_t room, void *value, size_t *size)
{
    if (value && room < from_size)
        return INVALID_VALUE;
    if (value)
        memcpy(value, from, from_size);
    if (size)
        *size = from_size;
    return 0;
}

static int32_t device_info(void *device, uint32_t name, size_t room, void *value, size_t *size)
{
    static const uint32_t address[4] = {0, 0x8a, 0, 0};
    static const uint64_t gpu = 4;
    static const uint32_t no = 0;
    if (cue("built-in", 0))
        return name == DEVICE_TYPE ? answer(&gpu, sizeof gpu, room, value, size)
                                   : below[GET_DEVICE_INFO](device, name, room, value, size);
    if (name == DEVICE_TYPE && cue("gpu", 0))
        return answer(&gpu, sizeof gpu, room, value, size);
    if (name == DEVICE_HOST_UNIFIED_MEMORY && cue("gpu", 0))
        return answer(&no, sizeof no, room, value, size);
    if (name == DEVICE_PCI_BUS_INFO)
        return answer(address, sizeof address, room, value, size);
    if (name != DEVICE_EXTENSIONS)
        return below[GET_DEVICE_INFO](device, name, room, value, size);

    char list[8192] = "cl_khr_pci_bus_info ";
    const size_t used = strlen(list);
    below[GET_DEVICE_INFO](device, name, sizeof list - used, list + used, NULL);
    return answer(list, strlen(list) + 1, room, value, size);
}

static int32_t event_info(void *event, uint32_t name, size_t room, void *value, size_t *size)
{
    static atomic_bool failed; /* as with a real driver, for the life of the process */
    if (cue("fail", 0))
        failed = true;
    if (cue("abort", 0))
        abort();
    const int32_t status = failed ? OUT_OF_RESOURCES : cue("hang", 0) ? RUNNING : 0;
    if (name == EVENT_STATUS && status != 0)
        return answer(&status, sizeof status, room, value, size);
    return below[GET_EVENT_INFO](event, name, room, value, size);
}

/* The cue "clock" is the status to give, along with a time of zero. "skew" is the seconds by which
 * the clock that ends commands is ahead of the one that queues them. */
static int32_t profiling_info(void *event, uint32_t name, size_t room, void *value, size_t *size)
{
    static const uint64_t zero = 0;
    const long status = cue("clock", 1);
    if (status <= 0)
        return status < 0 ? (int32_t)status : answer(&zero, sizeof zero, room, value, size);
    const int32_t result = below[GET_EVENT_PROFILING_INFO](event, name, room, value, size);
    if (result == 0 && name == COMMAND_END && value)
        *(uint64_t *)value += (uint64_t)cue("skew", 0) * 1000000000;
    return result;
}

int32_t clGetLayerInfo(uint32_t name, size_t room, void *value, size_t *size)
{
    static const uint32_t version = 100;
    return name == LAYER_API_VERSION ? answer(&version, sizeof version, room, value, size)
                                     : INVALID_VALUE;
}

int32_t clInitLayer(uint32_t count, get_info *const *target, uint32_t *own_count,
                    get_info *const **own)
{
    below = target;
    table[GET_DEVICE_INFO] = device_info;
    table[GET_EVENT_INFO] = event_info;
    table[GET_EVENT_PROFILING_INFO] = profiling_info;
    *own_count = count < TABLE_SIZE ? count : TABLE_SIZE;
    *own = table;
    return 0;
}
