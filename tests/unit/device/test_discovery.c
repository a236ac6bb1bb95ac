/* The list of devices and -d, on made-up rigs. */
#define _GNU_SOURCE /* sched_setaffinity */
#include "support.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "device/discovery.h"
#include "device/pci_bus.h"
#include "folder.h"

extern const adit_backend adit_cuda_backend, adit_opencl_backend, adit_cpu_backend;

#define CARD(its_api, its_ordinal, ...)                                                            \
    {                                                                                              \
        .backend = &adit_##its_api##_backend, .ordinal = (its_ordinal), .is_gpu = true, .pci = {   \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

static const adit_device_info cpu = {.backend = &adit_cpu_backend, .is_host = true, .units = 8};
static const adit_device_info pocl = {.backend = &adit_opencl_backend, .ordinal = 0};

static adit_rig rig;
static adit_device_list chosen;
static adit_error err;

static void make_rig(const adit_device_info *devices, size_t count)
{
    rig = (adit_rig){.devices.count = count};
    memcpy(rig.devices.at, devices, count * sizeof *devices);
    adit_rig_arrange(&rig);
}

/* CUDA puts the faster card first, and the AMD card has two drivers. */
static void make_mixed_rig(void)
{
    const adit_device_info devices[] = {
        cpu,
        CARD(cuda, 0, true, 0, 0x81, 0, 0),
        CARD(cuda, 1, true, 0, 0x01, 0, 0),
        pocl,
        CARD(opencl, 1, false),
        CARD(opencl, 2, true, 0x10000, 0x00, 0, 0),
        CARD(opencl, 3, true, 0, 0x01, 0, 0),
        CARD(opencl, 4, true, 0, 0x81, 0, 0),
        CARD(opencl, 6, true, 0, 0x0a, 0, 0),
        CARD(opencl, 5, true, 0, 0x0a, 0, 0),
    };
    make_rig(devices, ADIT_COUNT(devices));
}

/* "0:cuda1 1:opencl5": each device's index, API and ordinal. */
static const char *summary(const adit_device_list *list)
{
    static char text[1024];
    int used = 0;
    for (size_t i = 0; i < list->count; i++)
        used += sprintf(text + used, "%s%u:%s%u", i ? " " : "", list->at[i].index,
                        adit_api_name(&list->at[i]), list->at[i].ordinal);
    return text;
}

static const char *choose(const char *selection)
{
    return adit_rig_select(&chosen, &rig, selection, 0, &err) ? summary(&chosen) : err.message;
}

static void assert_refused(const char *selection, adit_error_code code, const char *words)
{
    assert_false(adit_rig_select(&chosen, &rig, selection, 0, &err));
    assert_int_equal(err.code, code);
    if (!strstr(err.message, words))
        fail_msg("\"%s\" lacks \"%s\"", err.message, words);
}

static void cards_are_numbered_once_in_pci_order(void **state)
{
    (void)state;
    make_mixed_rig();
    assert_string_equal(summary(&rig.devices), "0:cuda1 0:opencl3 1:opencl5 1:opencl6 2:cuda0 "
                                               "2:opencl4 3:opencl2 4:opencl1 5:opencl0 6:cpu0");
    assert_refused("7", ADIT_E_UNAVAILABLE,
                   "GPU 0 (01:00.0), GPU 1 (0a:00.0), GPU 2 (81:00.0), GPU 3 (10000:00:00.0), "
                   "GPU 4, CPU 5 (OpenCL), CPU 6");
}

static void cards_without_an_address_and_partitions_stay_apart(void **state)
{
    (void)state;
    const adit_device_info devices[] = {CARD(opencl, 0, false), CARD(opencl, 1, false),
                                        CARD(cuda, 0, true, 0, 1, 0, 0),
                                        CARD(cuda, 1, true, 0, 1, 0, 0), cpu};
    make_rig(devices, ADIT_COUNT(devices));
    assert_string_equal(choose(NULL), "0:cuda0 1:cuda1 2:opencl0 3:opencl1");
    assert_string_equal(choose("01:00.0"), "0:cuda0 1:cuda1");
}

static void selections_choose_without_renumbering(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {NULL, "0:cuda1 1:opencl5 2:cuda0 3:opencl2 4:opencl1"},
        {"cuda,opencl", "0:cuda1 1:opencl5 2:cuda0 3:opencl2 4:opencl1"},
        {"opencl", "0:opencl3 1:opencl5 2:opencl4 3:opencl2 4:opencl1"},
        {"2,opencl,cuda", "0:opencl3 1:opencl5 2:cuda0 3:opencl2 4:opencl1"},
        {"CUDA", "0:cuda1 2:cuda0"},
        {" cpu , 2,1 ", "1:opencl5 2:cuda0 6:cpu0"},
        {"2,2,81:00.0,02", "2:cuda0"},
        {"0A:00", "1:opencl5"},
        {"00000000:0A:00.0", "1:opencl5"},
        {"10000:00:00.0", "3:opencl2"},
        {"5", "5:opencl0"},
        {"NVIDIA", "0:cuda1 2:cuda0"},
        {"amd,cpu", "1:opencl5 6:cpu0"},
        {"^0a:00.0,^3,^ff:00.0", "0:cuda1 2:cuda0 4:opencl1"},
        {"nvidia,^0", "2:cuda0"},
        {"nvidia:1", "2:cuda0"},
        {"AMD:0,nvidia:0,nvidia:2", "0:cuda1 1:opencl5"},
        {"nvidia,^nvidia:1", "0:cuda1"},
        {"^nvidia,opencl", "1:opencl5 3:opencl2 4:opencl1"},
    };
    make_mixed_rig();
    for (adit_device_info *info = rig.devices.at; info->index < 3; info++)
        info->maker = info->index == 1 ? ADIT_VENDOR_AMD : ADIT_VENDOR_NVIDIA;
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_string_equal(choose(cases[i][0]), cases[i][1]);
    assert_refused("intel", ADIT_E_UNAVAILABLE, "Intel");
    assert_refused("amd:1", ADIT_E_UNAVAILABLE, "AMD:1");
    assert_refused("amd:", ADIT_E_INPUT, "does not name a device");
    assert_refused("^0,^1,^2,^3,^4", ADIT_E_UNAVAILABLE, "no device");
    assert_refused("^", ADIT_E_INPUT, "empty entry");
}

static void without_a_gpu_the_cpu_is_chosen_and_pocl_only_if_named(void **state)
{
    (void)state;
    make_rig((adit_device_info[]){cpu, pocl}, 2);
    adit_error_set(&rig.absent[0], ADIT_E_UNAVAILABLE, "the driver is too old");
    assert_string_equal(choose(NULL), "1:cpu0");
    assert_string_equal(choose("opencl"), "0:opencl0");
    assert_string_equal(choose("cpu,opencl"), "0:opencl0 1:cpu0");
    assert_refused("cuda", ADIT_E_UNAVAILABLE, "the driver is too old");
    assert_refused("01:00.0", ADIT_E_UNAVAILABLE, "the driver is too old");
}

static const char *missing(void)
{
    static char text[100];
    return adit_missing_text(text, sizeof text, &chosen.missing);
}

static void what_is_missing_is_noted_once_and_the_rest_is_chosen(void **state)
{
    (void)state;
    make_mixed_rig();
    assert_string_equal(choose("0B:00,01:00.0,9,0000:0b:00.0,09"), "0:cuda1");
    assert_string_equal(missing(), "0b:00.0,9");
    assert_false(adit_rig_all_found(&chosen, &rig, &err));
    assert_string_equal(choose("0"), "0:cuda1");
    assert_true(adit_rig_all_found(&chosen, &rig, &err));

    make_rig((adit_device_info[]){cpu, CARD(opencl, 0, true, 0, 0x0a, 0, 0)}, 2);
    assert_string_equal(choose("cuda,opencl"), "0:opencl0");
    assert_string_equal(missing(), "cuda");
}

static const char *choose_for_pay(const char *selection)
{
    choose(selection);
    if (adit_rig_spare_cpu(&chosen, &rig, !selection, &err))
        return summary(&chosen);
    assert_int_equal(err.code, ADIT_E_UNAVAILABLE);
    return err.message;
}

static void mining_takes_the_cpu_only_by_name(void **state)
{
    (void)state;
    make_rig((adit_device_info[]){cpu, CARD(cuda, 0, true, 0, 1, 0, 0)}, 2);
    assert_string_equal(choose_for_pay(NULL), "0:cuda0");
    assert_string_equal(choose_for_pay("0,cpu"), "0:cuda0 1:cpu0");
    assert_string_equal(choose_for_pay("0,1"), "0:cuda0"); /* the second card has gone */
    assert_string_equal(missing(), "1");
    assert_non_null(strstr(choose_for_pay("1"), "-d cpu does"));

    make_rig((adit_device_info[]){cpu, pocl}, 2);
    adit_error_set(&rig.absent[0], ADIT_E_UNAVAILABLE, "the driver is too old");
    assert_string_equal(choose_for_pay(NULL),
                        "no GPU was found; cuda: the driver is too old; opencl: its drivers offer "
                        "only the processor, so install the card's own; to mine on the processor, "
                        "far more slowly, say -d cpu");
    assert_string_equal(choose_for_pay("cpu"), "1:cpu0");
}

static void bad_selections_are_explained(void **state)
{
    (void)state;
    make_mixed_rig();
    static const char *const empty[] = {"", " ", "0,", ",0", "0,,1"};
    for (size_t i = 0; i < ADIT_COUNT(empty); i++)
        assert_refused(empty[i], ADIT_E_INPUT, "empty entry");
    static const char *const malformed[] = {"gpu",   "-1",      "0 1",      "0x1",
                                            "1.5",   "01:",     ":00",      "01:00.",
                                            "0x1:0", "1:2:3:4", "01:00.0x", "100000001:00"};
    for (size_t i = 0; i < ADIT_COUNT(malformed); i++)
        assert_refused(malformed[i], ADIT_E_INPUT, "does not name a device; give indexes");
    static const char *const absent[] = {"02:00.0", "01:00.1", "1:01:00.0", "63"};
    for (size_t i = 0; i < ADIT_COUNT(absent); i++)
        assert_refused(absent[i], ADIT_E_UNAVAILABLE, "no such device");
    static const char *const impossible[] = {"0,64",     "4294967296", "18446744073709551616",
                                             "101:00.0", "01:20.0",    "01:00.8"};
    for (size_t i = 0; i < ADIT_COUNT(impossible); i++)
        assert_refused(impossible[i], ADIT_E_INPUT, "no such device can exist");
    assert_refused("0000000000000000000000000000000000000001", ADIT_E_INPUT, "...' does not name");
    assert_refused("\033[2J", ADIT_E_INPUT, "'?[2J'");
}

static uint32_t threads_for(const char *selection, unsigned asked)
{
    assert_true(adit_rig_select(&chosen, &rig, selection, asked, &err));
    return chosen.at[chosen.count - 1].units;
}

static void the_cpu_leaves_a_core_to_each_card(void **state)
{
    (void)state;
    make_mixed_rig();
    assert_int_equal(threads_for("cpu", 0), 8);
    assert_int_equal(threads_for("cuda,cpu", 0), 6);
    assert_int_equal(threads_for("cuda,cpu", 12), 12);
    rig.devices.at[rig.devices.count - 1].units = 2;
    assert_int_equal(threads_for("opencl,cpu", 0), 1);
}

static void a_full_rig_is_listed_within_the_message(void **state)
{
    (void)state;
    static adit_device_info devices[ADIT_MAX_DEVICES];
    for (uint32_t i = 0; i < ADIT_MAX_DEVICES; i++)
        devices[i] = (adit_device_info)CARD(cuda, i, true, UINT32_MAX, 255 - i, 31, 7);
    devices[0] = cpu;
    make_rig(devices, ADIT_MAX_DEVICES);
    assert_string_equal(choose("0,63"), "0:cuda63 63:cpu0");
    assert_refused("01:00.0", ADIT_E_UNAVAILABLE, "GPU 0 (ffffffff:c0:1f.7)");
}

static void this_machines_cpu_comes_last_and_keeps_to_its_affinity(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    adit_rig_discover(&rig);
    const adit_device_info *last = &rig.devices.at[rig.devices.count - 1];
    assert_true(last->is_host);
    assert_int_equal(last->units, 1);
}

static size_t place_of_cuda(void)
{
    size_t i = 0;
    while (strcmp(adit_api_at(i), "cuda") != 0)
        i++;
    return i;
}

static void an_nvidia_card_that_cuda_passed_over_gets_its_reason(void **state)
{
    (void)state;
    adit_device_info devices[] = {
        CARD(cuda, 0, true, 0, 1, 0, 0), CARD(opencl, 0, true, 0, 1, 0, 0),
        CARD(opencl, 1, true, 0, 2, 0, 0), CARD(opencl, 2, true, 0, 3, 0, 0)};
    devices[0].maker = devices[1].maker = devices[2].maker = 0x10de;
    make_rig(devices, ADIT_COUNT(devices));
    adit_error_set(&rig.passed_over[place_of_cuda()], ADIT_E_UNAVAILABLE, "it is too old");
    for (size_t i = 0; i < ADIT_COUNT(devices); i++)
        assert_int_equal(adit_rig_is_second_best(&rig, &rig.devices.at[i], &err), i == 2);
    assert_non_null(strstr(err.message, "(02:00.0) runs through OpenCL, not CUDA: it is too old"));
    assert_non_null(strstr(err.message, "42%"));
}

static void a_broken_driver_is_missed_though_another_makers_card_mines(void **state)
{
    (void)state;
    static const struct {
        adit_error_code cuda;
        uint32_t maker;
        size_t missing;
    } cases[] = {
        {ADIT_E_DEVICE, 0x8086, 1}, {ADIT_E_DEVICE, 0x10de, 0}, {ADIT_E_UNAVAILABLE, 0x1002, 0}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_device_info devices[] = {cpu, CARD(opencl, 0, true, 0, 0, 2, 0)};
        devices[1].maker = cases[i].maker;
        make_rig(devices, ADIT_COUNT(devices));
        rig.absent[place_of_cuda()].code = cases[i].cuda;
        assert_true(adit_rig_select(&chosen, &rig, NULL, 0, &err));
        adit_rig_note_broken_drivers(&chosen, &rig);
        assert_int_equal(chosen.missing.count, cases[i].missing);
    }
}

static void a_card_without_a_driver_is_seen_on_the_bus(void **state)
{
    put_file(*state, "0000:00:02.0/vendor", "0x8086\n");
    put_file(*state, "0000:00:02.0/class", "0x030000\n");
    put_file(*state, "0000:01:00.1/vendor", "0x10de\n");
    put_file(*state, "0000:01:00.1/class", "0x040300\n");
    assert_false(adit_pci_has_card(*state, 0x10de));
    put_file(*state, "0000:01:00.0/vendor", "0x10de\n");
    put_file(*state, "0000:01:00.0/class", "0x030200\n");
    assert_true(adit_pci_has_card(*state, 0x10de));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_nvidia_card_that_cuda_passed_over_gets_its_reason),
        cmocka_unit_test(a_broken_driver_is_missed_though_another_makers_card_mines),
        IN_A_FOLDER(a_card_without_a_driver_is_seen_on_the_bus),
        cmocka_unit_test(cards_are_numbered_once_in_pci_order),
        cmocka_unit_test(cards_without_an_address_and_partitions_stay_apart),
        cmocka_unit_test(selections_choose_without_renumbering),
        cmocka_unit_test(without_a_gpu_the_cpu_is_chosen_and_pocl_only_if_named),
        cmocka_unit_test(what_is_missing_is_noted_once_and_the_rest_is_chosen),
        cmocka_unit_test(mining_takes_the_cpu_only_by_name),
        cmocka_unit_test(bad_selections_are_explained),
        cmocka_unit_test(the_cpu_leaves_a_core_to_each_card),
        cmocka_unit_test(a_full_rig_is_listed_within_the_message),
        cmocka_unit_test(this_machines_cpu_comes_last_and_keeps_to_its_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
