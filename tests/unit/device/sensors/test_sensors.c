/* Sensors, against a stand-in for NVML and a made-up sysfs tree. */
#define _XOPEN_SOURCE 700 /* nftw */
#include "support.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "device/sensors/heat_limits.h"
#include "device/sensors/hwmon.h"
#include "device/sensors/nvml.h"
#include "device/sensors/sensors.h"

#define CARD "0000:8a:00.0/"
#define HWMON CARD "hwmon/hwmon12/"

static const adit_pci address = {.known = true, .bus = 0x8a};
static const adit_pci elsewhere = {.known = true, .bus = 0x0a};

static int make_folder(void **state)
{
    char *folder = *state = strdup("/tmp/adit-sensors-XXXXXX");
    return !folder || !mkdtemp(folder) || setenv("STANDIN_FOLDER", folder, 1) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    const int failure = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failure;
}

static void put(const char *folder, const char *name, const char *line)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", line);
    fclose(file);
}

static void assert_nothing_known(adit_readings r)
{
    const double all[] = {r.core_celsius,    r.memory_celsius,  r.fan,
                          r.watts,           r.joules,          r.core_hz,
                          r.memory_hz,       r.free_bytes,      r.ecc_corrected,
                          r.ecc_uncorrected, r.junction_celsius};
    for (size_t i = 0; i < ADIT_COUNT(all); i++)
        assert_true(isnan(all[i]));
    assert_int_equal(r.throttle, 0);
}

static void nvml_gives_base_units(void **state)
{
    adit_nvml *nvml = adit_nvml_open(NVML, address);
    assert_non_null(nvml);
    adit_readings r = adit_nvml_read(nvml);
    assert_true(r.core_celsius == 58 && r.memory_celsius == 72);
    assert_true(r.fan == 0.62 && r.watts == 131.5 && r.joules == 5000000000.5);
    assert_true(r.core_hz == 1410e6 && r.memory_hz == 9501e6 && r.free_bytes == 11 * 0x1p30);
    assert_true(r.ecc_corrected == 7 && r.ecc_uncorrected == 1);
    assert_int_equal(r.throttle, ADIT_THROTTLE_POWER);

    put(*state, "core", "-4");
    put(*state, "fan", "115");
    r = adit_nvml_read(nvml);
    assert_true(r.core_celsius == -4 && r.fan == 1);
    adit_nvml_close(nvml);
}

static void what_nvml_refuses_is_unknown_and_not_zero(void **state)
{
    adit_nvml *nvml = adit_nvml_open(NVML, address);
    put(*state, "memory", "-1");
    assert_true(isnan(adit_nvml_read(nvml).memory_celsius));
    put(*state, "memory", "0");
    assert_true(isnan(adit_nvml_read(nvml).memory_celsius));
    put(*state, "lost", "1");
    assert_nothing_known(adit_nvml_read(nvml));
    adit_nvml_close(nvml);
}

static void an_old_nvml_gives_what_it_has(void **state)
{
    (void)state;
    adit_nvml *nvml = adit_nvml_open(OLD_NVML, address);
    assert_non_null(nvml);
    const adit_readings r = adit_nvml_read(nvml);
    assert_true(r.core_celsius == 59 && isnan(r.watts) && isnan(r.memory_celsius) && isnan(r.fan));
    assert_int_equal(r.throttle, ADIT_THROTTLE_HEAT | ADIT_THROTTLE_HARDWARE);
    adit_nvml_close(nvml);
}

static void absent_sensors_are_no_error(void **state)
{
    assert_null(adit_nvml_open("libno-such-library.so.1", address));
    assert_null(adit_nvml_open(NVML, elsewhere));
    put(*state, "no_driver", "1");
    assert_null(adit_nvml_open(NVML, address));

    put(*state, CARD "vendor", "0x1002");
    assert_null(adit_hwmon_open(*state, address));
    assert_null(adit_hwmon_open(*state, elsewhere));

    assert_null(adit_sensors_open(&(adit_device_info){.is_host = true}));
    assert_nothing_known(adit_sensors_read(NULL));
}

static void hwmon_finds_channels_by_label(void **state)
{
    static const char *const files[][2] = {
        {HWMON "temp1_label", "junction"},
        {HWMON "temp1_input", "80000"},
        {HWMON "temp2_label", "edge"},
        {HWMON "temp2_input", "61500"},
        {HWMON "temp3_label", "mem"},
        {HWMON "temp3_input", "88000"},
        {HWMON "pwm1", "51"},
        {HWMON "power1_average", "142000000"},
        {HWMON "power1_input", "150000000"},
        {HWMON "freq1_label", "sclk"},
        {HWMON "freq1_input", "2500000000"},
        {HWMON "freq2_label", "mclk"},
        {HWMON "freq2_input", "1000000000"},
        {CARD "mem_info_vram_total", "17163091968"},
        {CARD "mem_info_vram_used", "163091968"},
    };
    for (size_t i = 0; i < ADIT_COUNT(files); i++)
        put(*state, files[i][0], files[i][1]);
    adit_hwmon *hwmon = adit_hwmon_open(*state, address);
    assert_non_null(hwmon);
    const adit_readings r = adit_hwmon_read(hwmon);
    assert_true(r.core_celsius == 61.5 && r.memory_celsius == 88 && r.fan == 0.2 && r.watts == 142);
    assert_true(r.junction_celsius == 80);
    assert_true(r.core_hz == 2.5e9 && r.memory_hz == 1e9 && r.free_bytes == 17e9);
    assert_true(isnan(r.joules) && isnan(r.ecc_corrected));

    put(*state, CARD "enabled", "enabled");
    put(*state, CARD "drm/card1/card1-DP-1/enabled", "disabled");
    assert_false(adit_hwmon_read(hwmon).drives_display);
    put(*state, CARD "drm/card1/card1-HDMI-A-1/enabled", "enabled");
    assert_true(adit_hwmon_read(hwmon).drives_display);
    adit_hwmon_close(hwmon);
}

static void hwmon_copes_with_few_files_and_bad_ones(void **state)
{
    put(*state, HWMON "temp1_input", "N/A");
    put(*state, HWMON "pwm1", "");
    adit_hwmon *hwmon = adit_hwmon_open(*state, address);
    assert_nothing_known(adit_hwmon_read(hwmon));

    put(*state, HWMON "temp1_input", "47000");
    put(*state, HWMON "power1_input", "90000000");
    const adit_readings r = adit_hwmon_read(hwmon);
    assert_true(r.core_celsius == 47 && r.watts == 90 && isnan(r.memory_celsius));
    adit_hwmon_close(hwmon);
}

static void put_number(const char *folder, const char *name, long number)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", number);
    put(folder, name, text);
}

static void assert_limits(const char *card, adit_temperatures ceilings, const double expected[3])
{
    const adit_temperatures limits = adit_heat_limits(ceilings);
    for (adit_part part = 0; part < ADIT_PARTS; part++)
        if (limits.of[part] != expected[part])
            fail_msg("%s: %s limit %g, not %g", card, adit_part_name(part), limits.of[part],
                     expected[part]);
}

static void nvidia_cards_rest_below_their_brake_and_above_their_normal_heat(void **state)
{
    static const char *const cues[] = {"shutdown", "slowdown", "core_max", "target", "memory_max"};
    static const struct {
        const char *card;
        long thresholds[5];
        double limits[ADIT_PARTS];
    } cases[] = {
        {"RTX 3060 Ti", {98, 95, 93, 83, -1}, {91, 105, 95}},
        {"V100", {90, 87, 83, -1, 85}, {81, 105, 83}},
        {"H100", {95, 89, 87, -1, 95}, {85, 105, 93}},
        {"no maximum", {99, 96, -1, -1, -1}, {94, 105, 95}},
        {"no fan, at its maximum all day", {96, 93, 85, -1, -1}, {86, 105, 95}},
        {"a laptop whose target is its maximum", {95, 92, 87, 87, -1}, {89, 105, 95}},
        {"a maximum above the brake", {98, 95, 105, 87, -1}, {93, 105, 95}},
        {"only a shutdown", {90, -1, -1, -1, -1}, {85, 105, 95}},
        {"one absurd figure", {98, 95, 57, -1, 0}, {93, 105, 95}},
        {"offsets for temperatures", {UINT32_MAX - 7, UINT32_MAX - 1, 0, 0, 0}, {87, 105, 95}},
        {"none", {-1, -1, -1, -1, -1}, {87, 105, 95}},
    };
    adit_nvml *nvml = adit_nvml_open(NVML, address), *old = adit_nvml_open(OLD_NVML, address);
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        for (size_t cue = 0; cue < ADIT_COUNT(cues); cue++)
            put_number(*state, cues[cue], cases[i].thresholds[cue]);
        assert_limits(cases[i].card, adit_nvml_ceilings(nvml), cases[i].limits);
    }
    assert_limits("an old driver", adit_nvml_ceilings(old), (double[]){87, 105, 95});
    adit_nvml_close(nvml);
    adit_nvml_close(old);
}

static void radeons_rest_below_each_parts_critical_temperature(void **state)
{
    static const struct {
        const char *card;
        long crit[ADIT_PARTS], emergency[ADIT_PARTS];
        double limits[ADIT_PARTS];
    } cases[] = {
        {"RX 7900 XT", {100, 110, 108}, {105, 115, 113}, {98, 108, 106}},
        {"RX Vega 56", {85, 105, 95}, {90, 110, 100}, {83, 103, 93}},
        {"an emergency below crit", {118, 99, 99}, {99, 99, 99}, {92, 92, 92}},
        {"placeholders", {120, 80, 0}, {80000, 80000, 0}, {87, 105, 95}},
    };
    static const char *const labels[] = {"edge", "junction", "mem"};
    put(*state, HWMON "temp1_crit", "94000");
    adit_hwmon *hwmon = adit_hwmon_open(*state, address);
    assert_limits("no labels", adit_hwmon_ceilings(hwmon), (double[]){92, 105, 95});
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        for (unsigned part = 0; part < ADIT_PARTS; part++) {
            char name[64];
            snprintf(name, sizeof name, HWMON "temp%u_label", part + 1);
            put(*state, name, labels[part]);
            snprintf(name, sizeof name, HWMON "temp%u_crit", part + 1);
            put_number(*state, name, 1000 * cases[i].crit[part]);
            snprintf(name, sizeof name, HWMON "temp%u_emergency", part + 1);
            put_number(*state, name, 1000 * cases[i].emergency[part]);
        }
        assert_limits(cases[i].card, adit_hwmon_ceilings(hwmon), cases[i].limits);
    }
    adit_hwmon_close(hwmon);
}

static void a_junction_is_never_taken_for_the_core(void **state)
{
    put(*state, HWMON "temp1_label", "junction");
    put(*state, HWMON "temp1_input", "95000");
    adit_hwmon *hwmon = adit_hwmon_open(*state, address);
    const adit_readings r = adit_hwmon_read(hwmon);
    assert_true(isnan(r.core_celsius) && r.junction_celsius == 95);
    adit_hwmon_close(hwmon);
}

#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(nvml_gives_base_units),
        FOLDER_TEST(what_nvml_refuses_is_unknown_and_not_zero),
        FOLDER_TEST(an_old_nvml_gives_what_it_has),
        FOLDER_TEST(absent_sensors_are_no_error),
        FOLDER_TEST(hwmon_finds_channels_by_label),
        FOLDER_TEST(hwmon_copes_with_few_files_and_bad_ones),
        FOLDER_TEST(nvidia_cards_rest_below_their_brake_and_above_their_normal_heat),
        FOLDER_TEST(radeons_rest_below_each_parts_critical_temperature),
        FOLDER_TEST(a_junction_is_never_taken_for_the_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
