/* Discovery through made-up OpenCL drivers, which answer as each vendor's does. */
#include "support.h"

#include <string.h>

#include "device/discovery.h"
#include "device/opencl/query.h"

typedef struct answer {
    uint32_t what;
    const void *value;
    size_t size;
} answer;

/* clang-format off */
#define TEXT(what, text) {what, text, sizeof(text)}
#define WORDS(what, ...) {what, (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})}
#define WIDE(what, number) {what, &(const uint64_t){number}, sizeof(uint64_t)}
#define USABLE_GPU TEXT(CL_DEVICE_VERSION, "OpenCL 3.0 "), WORDS(CL_DEVICE_AVAILABLE, 1), \
    WORDS(CL_DEVICE_COMPILER_AVAILABLE, 1), WORDS(CL_DEVICE_ENDIAN_LITTLE, 1),            \
    WIDE(CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU), {0}
/* clang-format on */

/* Each stands for a platform and its one device. The first answer to a question counts. */
static const answer mesa[] = {
    TEXT(CL_PLATFORM_VENDOR, "Mesa/X.org"),
    TEXT(CL_DEVICE_NAME, "  radeonsi\033[2J \n"),
    TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_icd cl_khr_pci_bus_info"),
    WORDS(CL_DEVICE_PCI_BUS_INFO_KHR, 2, 0xc3, 4, 1),
    USABLE_GPU,
};
static const answer amd[] = {
    TEXT(CL_DEVICE_NAME, "gfx1030"),
    TEXT(CL_DEVICE_BOARD_NAME_AMD, "AMD Radeon RX 6800"),
    TEXT(CL_DEVICE_EXTENSIONS, "cl_amd_device_attribute_query"),
    WORDS(CL_DEVICE_TOPOLOGY_AMD, 1, 0, 0, 0, 0, 0x0102c300),
    WIDE(CL_DEVICE_GLOBAL_MEM_SIZE, UINT64_C(16) << 30),
    WORDS(CL_DEVICE_MAX_COMPUTE_UNITS, 30),
    USABLE_GPU,
};
static const answer nvidia[] = {
    TEXT(CL_DEVICE_EXTENSIONS, "cl_nv_device_attribute_query"),
    WORDS(NV_DEVICE_PCI_BUS_ID, 0x81),
    WORDS(NV_DEVICE_PCI_SLOT_ID, 3 << 3 | 2),
    USABLE_GPU,
};
static const answer anonymous[] = {WORDS(NV_DEVICE_PCI_BUS_ID, 1), USABLE_GPU};
static const answer too_old[] = {TEXT(CL_DEVICE_NAME, "POLARIS10"),
                                 TEXT(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa"), USABLE_GPU};
static const answer no_compiler[] = {WORDS(CL_DEVICE_COMPILER_AVAILABLE, 0), USABLE_GPU};

static const answer *const *installed; /* ends with NULL */

static cl_int get_platforms(uint32_t room, cl_platform_id *platforms, uint32_t *count)
{
    for (*count = 0; *count < room && installed[*count]; ++*count)
        platforms[*count] = (cl_platform_id)installed[*count];
    return *count ? CL_SUCCESS : -1001;
}

static cl_int get_devices(cl_platform_id platform, uint64_t type, uint32_t room,
                          cl_device_id *devices, uint32_t *count)
{
    (void)type, (void)room;
    *devices = (cl_device_id)platform;
    *count = 1;
    return CL_SUCCESS;
}

static cl_int get_info(void *object, uint32_t what, size_t room, void *to, size_t *size)
{
    const answer *a = object;
    while (a->what && a->what != what)
        a++;
    if (!a->what || (to && room < a->size))
        return -30;
    if (to)
        memcpy(to, a->value, a->size);
    if (size)
        *size = a->size;
    return CL_SUCCESS;
}

static const adit_opencl_api cl = {.GetPlatformIDs = get_platforms,
                                   .GetDeviceIDs = get_devices,
                                   .GetPlatformInfo = get_info,
                                   .GetDeviceInfo = get_info};
static adit_device_info infos[8];
static adit_error why;

static void each_vendors_address_is_read(void **state)
{
    (void)state;
    static const answer *const drivers[] = {mesa, amd, too_old, nvidia, anonymous, NULL};
    installed = drivers;
    assert_int_equal(adit_opencl_list(&cl, infos, ADIT_COUNT(infos), &why), 4);
    static const char *const addresses[] = {"c3:02.1", "81:03.2", "-", "0002:c3:04.1"};
    static const answer *const owners[] = {amd, nvidia, anonymous, mesa};
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(adit_pci_text(infos[i].pci).text, addresses[i]);
        adit_opencl_id id;
        assert_true(adit_opencl_find(&id, &cl, infos[i].ordinal, &why));
        assert_ptr_equal(id.device, owners[i]);
    }
    assert_string_equal(infos[0].name, "AMD Radeon RX 6800");
    assert_true(infos[0].is_gpu && infos[0].memory == UINT64_C(16) << 30 && infos[0].units == 30);
    assert_string_equal(infos[3].name, "radeonsi?[2J");
    assert_int_equal(adit_opencl_list(&cl, infos, 2, &why), 2);
}

static void an_empty_list_is_explained(void **state)
{
    (void)state;
    static const answer *const drivers[][2] = {{too_old}, {no_compiler}, {NULL}};
    static const char *const reasons[] = {"POLARIS10 has a driver older than OpenCL 1.2",
                                          "without a compiler", "no OpenCL driver offers"};
    for (size_t i = 0; i < ADIT_COUNT(reasons); i++) {
        installed = drivers[i];
        assert_int_equal(adit_opencl_list(&cl, infos, ADIT_COUNT(infos), &why), 0);
        assert_non_null(strstr(why.message, reasons[i]));
    }
    adit_opencl_id id;
    assert_false(adit_opencl_find(&id, &cl, 0, &why));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_vendors_address_is_read),
        cmocka_unit_test(an_empty_list_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
