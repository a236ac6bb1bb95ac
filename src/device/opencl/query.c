#include "device/opencl/query.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
    MAX_PLATFORMS = 16,
    MAX_IDS = 64
};

uint64_t adit_opencl_number(cl_info_function *get, void *object, uint32_t what)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {0};
    size_t size = 0;
    if (get(object, what, 0, NULL, &size) != CL_SUCCESS || size > sizeof value ||
        get(object, what, size, &value, NULL) != CL_SUCCESS)
        return 0;
    return size == sizeof value.wide ? value.wide : value.narrow;
}

/* To be released with free(); may be NULL. */
static char *whole_text(cl_info_function *get, void *object, uint32_t what)
{
    size_t size = 0;
    if (get(object, what, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    char *text = calloc(size + 1, 1);
    if (text && get(object, what, size, text, NULL) != CL_SUCCESS)
        *text = '\0';
    return text;
}

char *adit_opencl_text(char *text, size_t size, cl_info_function *get, void *object, uint32_t what)
{
    char *whole = whole_text(get, object, what);
    *text = '\0';
    if (whole) {
        for (size_t end = strlen(whole); end > 0 && isspace((unsigned char)whole[end - 1]);)
            whole[--end] = '\0';
        adit_text_clean(text, size, whole + strspn(whole, " "));
    }
    free(whole);
    return text;
}

bool adit_opencl_has_extension(const adit_opencl_api *cl, cl_device_id device, const char *name)
{
    char *extensions = whole_text(cl->GetDeviceInfo, device, CL_DEVICE_EXTENSIONS);
    bool found = extensions && strstr(extensions, name);
    free(extensions);
    return found;
}

static bool is_mesa(const adit_opencl_api *cl, cl_platform_id platform)
{
    char vendor[64];
    adit_opencl_text(vendor, sizeof vendor, cl->GetPlatformInfo, platform, CL_PLATFORM_VENDOR);
    return strstr(vendor, "Mesa") != NULL;
}

/* An ordinal is a place in this list. Mesa comes last, so that a card that its maker's driver also
 * offers runs through that. */
static size_t enumerate(adit_opencl_id ids[MAX_IDS], const adit_opencl_api *cl)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    uint32_t platform_count = 0;
    if (cl->GetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        return 0;

    size_t count = 0;
    for (int mesa = 0; mesa < 2; mesa++) {
        for (size_t p = 0; p < adit_min(platform_count, MAX_PLATFORMS); p++) {
            cl_device_id devices[MAX_IDS];
            uint32_t found = 0;
            if (is_mesa(cl, platforms[p]) != mesa ||
                cl->GetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_IDS, devices, &found))
                continue;
            for (size_t d = 0; d < found && count < MAX_IDS; d++)
                ids[count++] = (adit_opencl_id){platforms[p], devices[d]};
        }
    }
    return count;
}

static adit_pci address_of(const adit_opencl_api *cl, cl_device_id device)
{
    cl_info_function *get = cl->GetDeviceInfo;
    uint32_t words[4];
    if (adit_opencl_has_extension(cl, device, "cl_khr_pci_bus_info") &&
        get(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof words, words, NULL) == CL_SUCCESS)
        return (adit_pci){true, words[0], words[1], words[2], words[3]};

    uint32_t bus, slot;
    if (adit_opencl_has_extension(cl, device, "cl_nv_device_attribute_query") &&
        get(device, NV_DEVICE_PCI_BUS_ID, sizeof bus, &bus, NULL) == CL_SUCCESS &&
        get(device, NV_DEVICE_PCI_SLOT_ID, sizeof slot, &slot, NULL) == CL_SUCCESS) {
        uint32_t domain = (uint32_t)adit_opencl_number(get, device, NV_DEVICE_PCI_DOMAIN_ID);
        return (adit_pci){true, domain, bus, slot >> 3, slot & 7};
    }

    /* AMD declares these bytes signed, which would spoil the buses from 0x80 up. */
    struct {
        uint32_t type; /* 1: PCI Express */
        uint8_t unused[17], bus, device, function;
    } amd;
    if (adit_opencl_has_extension(cl, device, "cl_amd_device_attribute_query") &&
        get(device, CL_DEVICE_TOPOLOGY_AMD, sizeof amd, &amd, NULL) == CL_SUCCESS && amd.type == 1)
        return (adit_pci){true, 0, amd.bus, amd.device, amd.function};
    return (adit_pci){.known = false};
}

static void describe(adit_device_info *info, const adit_opencl_api *cl, cl_device_id device)
{
    cl_info_function *get = cl->GetDeviceInfo;
    *info = (adit_device_info){
        .is_gpu = adit_opencl_number(get, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU,
        .pci = address_of(cl, device),
        .maker = (uint32_t)adit_opencl_number(get, device, CL_DEVICE_VENDOR_ID),
        .memory = adit_opencl_number(get, device, CL_DEVICE_GLOBAL_MEM_SIZE),
        .largest_buffer = adit_opencl_number(get, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .units = (uint32_t)adit_opencl_number(get, device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size = (uint32_t)adit_opencl_number(get, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
    };
    /* AMD's plain name is the chip's, such as gfx1030. */
    if (adit_opencl_has_extension(cl, device, "cl_amd_device_attribute_query"))
        adit_opencl_text(info->name, sizeof info->name, get, device, CL_DEVICE_BOARD_NAME_AMD);
    if (!*info->name)
        adit_opencl_text(info->name, sizeof info->name, get, device, CL_DEVICE_NAME);
    adit_opencl_text(info->driver, sizeof info->driver, get, device, CL_DRIVER_VERSION);
}

/* What keeps a device from running our kernels, or NULL. */
static const char *obstacle_of(const adit_opencl_api *cl, cl_device_id device)
{
    cl_info_function *get = cl->GetDeviceInfo;
    char version[sizeof "OpenCL 1.2"];
    adit_opencl_text(version, sizeof version, get, device, CL_DEVICE_VERSION);
    if (strcmp(version, "OpenCL 1.2") < 0)
        return "has a driver older than OpenCL 1.2; install a newer one";
    if (!adit_opencl_number(get, device, CL_DEVICE_AVAILABLE))
        return "is not available; another program may hold it";
    if (!adit_opencl_number(get, device, CL_DEVICE_COMPILER_AVAILABLE))
        return "has a driver without a compiler; install the full one";
    if (!adit_opencl_number(get, device, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian, which adit does not support";
    return NULL;
}

size_t adit_opencl_list(const adit_opencl_api *cl, adit_device_info *infos, size_t room,
                        adit_error *why)
{
    adit_error_set(why, ADIT_E_UNAVAILABLE,
                   "no OpenCL driver offers a device; install the card's, and check that this "
                   "user may open the card (the render and video groups)");
    adit_opencl_id ids[MAX_IDS];
    size_t found = enumerate(ids, cl), count = 0;
    for (size_t i = 0; i < found && count < room; i++) {
        describe(&infos[count], cl, ids[i].device);
        const char *obstacle = obstacle_of(cl, ids[i].device);
        if (obstacle)
            adit_error_set(why, ADIT_E_UNAVAILABLE, "%s %s", infos[count].name, obstacle);
        else
            infos[count++].ordinal = (unsigned)i;
    }
    return count;
}

bool adit_opencl_find(adit_opencl_id *id, const adit_opencl_api *cl, unsigned ordinal,
                      adit_error *err)
{
    adit_opencl_id ids[MAX_IDS];
    if (ordinal >= enumerate(ids, cl))
        return adit_fail(err, ADIT_E_DEVICE, "the OpenCL driver no longer offers this device");
    *id = ids[ordinal];
    return true;
}
