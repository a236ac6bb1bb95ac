#include "device/sensors/hwmon.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/sensors/heat_limits.h"
#include "os/files.h"

enum {
    PATH_SIZE = sizeof((adit_hwmon *)NULL)->card,
    MAX_CHANNEL = 8 /* of each kind, numbered from 1 */
};

/* The number in hwmon/hwmonN differs from boot to boot. */
static void note_sensors(void *context, const char *path, const char *name)
{
    adit_hwmon *hwmon = context;
    if (!*hwmon->sensors && strncmp(name, "hwmon", 5) == 0)
        snprintf(hwmon->sensors, sizeof hwmon->sensors, "%s", path);
}

adit_hwmon *adit_hwmon_open(const char *devices, adit_pci pci)
{
    adit_hwmon *hwmon = calloc(1, sizeof *hwmon);
    if (!hwmon)
        return NULL;
    snprintf(hwmon->card, sizeof hwmon->card, "%s/%04x:%02x:%02x.%x", devices, pci.domain, pci.bus,
             pci.device, pci.function);
    char parent[PATH_SIZE + sizeof "/hwmon"];
    snprintf(parent, sizeof parent, "%s/hwmon", hwmon->card);
    adit_folder_list(parent, note_sensors, hwmon);
    if (*hwmon->sensors)
        return hwmon;
    free(hwmon);
    return NULL;
}

void adit_hwmon_close(adit_hwmon *hwmon)
{
    free(hwmon);
}

/* A file's first line; empty if it cannot be read. */
static adit_label read_line(const char *folder, const char *name)
{
    char path[2 * PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    adit_label line = {""};
    FILE *file = fopen(path, "r");
    if (file) {
        line.text[fgets(line.text, sizeof line.text, file) ? strcspn(line.text, "\n") : 0] = '\0';
        fclose(file);
    }
    return line;
}

static double read_number(const char *folder, const char *name)
{
    const adit_label line = read_line(folder, name);
    char *end;
    const long long value = strtoll(line.text, &end, 10);
    return end > line.text && *end == '\0' ? (double)value : NAN;
}

/* The channel of a kind, such as "temp", that has this label; 0 if there is none. */
static int find_channel(const char *sensors, const char *kind, const char *label)
{
    for (int i = 1; i <= MAX_CHANNEL; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d_label", kind, i);
        if (strcmp(read_line(sensors, name).text, label) == 0)
            return i;
    }
    return 0;
}

static double read_item(const char *sensors, const char *kind, int channel, const char *item)
{
    char name[32];
    snprintf(name, sizeof name, "%s%d_%s", kind, channel, item);
    return channel ? read_number(sensors, name) : NAN;
}

static double read_hertz(const char *sensors, const char *label)
{
    return read_item(sensors, "freq", find_channel(sensors, "freq", label), "input");
}

/* Older drivers have one temperature, without a label: the core's. */
static double read_celsius(const char *sensors, adit_part part, const char *item)
{
    static const char *const labels[ADIT_PARTS] = {"edge", "junction", "mem"};
    const int channel = find_channel(sensors, "temp", labels[part]);
    const bool first =
        !channel && part == ADIT_PART_CORE && find_channel(sensors, "temp", "junction") != 1;
    return read_item(sensors, "temp", first ? 1 : channel, item) / 1e3;
}

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

/* A card's outputs are drm/cardN/cardN-NAME. Reading their "status" would make the driver probe. */
static void note_output(void *context, const char *path, const char *name)
{
    if (strncmp(name, "card", 4) == 0 && strcmp(read_line(path, "enabled").text, "enabled") == 0)
        *(bool *)context = true;
}

static void note_outputs(void *context, const char *path, const char *name)
{
    if (strncmp(name, "card", 4) == 0)
        adit_folder_list(path, note_output, context);
}

static bool drives_display(const adit_hwmon *hwmon)
{
    char folder[PATH_SIZE + sizeof "/drm"];
    snprintf(folder, sizeof folder, "%s/drm", hwmon->card);
    bool found = false;
    adit_folder_list(folder, note_outputs, &found);
    return found;
}

adit_readings adit_hwmon_read(const adit_hwmon *hwmon)
{
    const char *sensors = hwmon->sensors;
    adit_readings readings = adit_no_readings();

    readings.core_celsius = read_celsius(sensors, ADIT_PART_CORE, "input");
    readings.junction_celsius = read_celsius(sensors, ADIT_PART_JUNCTION, "input");
    readings.memory_celsius = read_celsius(sensors, ADIT_PART_MEMORY, "input");

    /* The units are 255ths of full speed, microwatts and microjoules. */
    readings.fan = read_number(sensors, "pwm1") / 255;
    readings.watts =
        either(read_number(sensors, "power1_average"), read_number(sensors, "power1_input")) / 1e6;
    readings.joules = read_number(sensors, "energy1_input") / 1e6;
    readings.core_hz = read_hertz(sensors, "sclk");
    readings.memory_hz = read_hertz(sensors, "mclk");
    readings.free_bytes = read_number(hwmon->card, "mem_info_vram_total") -
                          read_number(hwmon->card, "mem_info_vram_used");
    readings.drives_display = drives_display(hwmon);
    return readings;
}

/* The firmware throttles at "crit" and cuts the power at "emergency", which some put lower. */
adit_temperatures adit_hwmon_ceilings(const adit_hwmon *hwmon)
{
    adit_temperatures ceilings;
    for (adit_part part = 0; part < ADIT_PARTS; part++) {
        const double crit = read_celsius(hwmon->sensors, part, "crit");
        const double emergency = read_celsius(hwmon->sensors, part, "emergency");
        ceilings.of[part] =
            fmin(adit_credible_ceiling(part, crit), adit_credible_ceiling(part, emergency) - 5);
    }
    return ceilings;
}
