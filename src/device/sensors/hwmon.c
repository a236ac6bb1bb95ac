#include "device/sensors/hwmon.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "device/sensors/heat_limits.h"

enum {
    MAX_CHANNEL = 8 /* of each kind, numbered from 1 */
};

/* Descriptors of folders. */
struct adit_hwmon {
    int card, sensors;
};

/* Opens hwmon/hwmonN, whose number differs from boot to boot. */
static int open_sensors(int card)
{
    const int parent = openat(card, "hwmon", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = parent < 0 ? NULL : fdopendir(parent);
    if (!listing) {
        if (parent >= 0)
            close(parent);
        return -1;
    }
    int sensors = -1;
    for (const struct dirent *entry; sensors < 0 && (entry = readdir(listing));)
        if (strncmp(entry->d_name, "hwmon", 5) == 0)
            sensors = openat(parent, entry->d_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    closedir(listing);
    return sensors;
}

adit_hwmon *adit_hwmon_open(const char *devices, adit_pci pci)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%04x:%02x:%02x.%x", devices, pci.domain, pci.bus, pci.device,
             pci.function);
    adit_hwmon *hwmon = malloc(sizeof *hwmon);
    if (!hwmon)
        return NULL;
    hwmon->card = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    hwmon->sensors = hwmon->card < 0 ? -1 : open_sensors(hwmon->card);
    if (hwmon->sensors >= 0)
        return hwmon;
    adit_hwmon_close(hwmon);
    return NULL;
}

void adit_hwmon_close(adit_hwmon *hwmon)
{
    if (hwmon && hwmon->sensors >= 0)
        close(hwmon->sensors);
    if (hwmon && hwmon->card >= 0)
        close(hwmon->card);
    free(hwmon);
}

/* A file's first line; empty if it cannot be read. */
static adit_label read_line(int folder, const char *name)
{
    adit_label line = {""};
    const int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return line;
    const ssize_t size = read(fd, line.text, sizeof line.text - 1);
    close(fd);
    line.text[size > 0 ? strcspn(line.text, "\n") : 0] = '\0';
    return line;
}

static double read_number(int folder, const char *name)
{
    const adit_label line = read_line(folder, name);
    char *end;
    const long long value = strtoll(line.text, &end, 10);
    return end > line.text && *end == '\0' ? (double)value : NAN;
}

/* The channel of a kind, such as "temp", that has this label; 0 if there is none. */
static int find_channel(int sensors, const char *kind, const char *label)
{
    for (int i = 1; i <= MAX_CHANNEL; i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%d_label", kind, i);
        if (strcmp(read_line(sensors, name).text, label) == 0)
            return i;
    }
    return 0;
}

static double read_item(int sensors, const char *kind, int channel, const char *item)
{
    char name[32];
    snprintf(name, sizeof name, "%s%d_%s", kind, channel, item);
    return channel ? read_number(sensors, name) : NAN;
}

static double read_hertz(int sensors, const char *label)
{
    return read_item(sensors, "freq", find_channel(sensors, "freq", label), "input");
}

/* Older drivers have one temperature, without a label: the core's. */
static double read_celsius(int sensors, adit_part part, const char *item)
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

adit_readings adit_hwmon_read(const adit_hwmon *hwmon)
{
    const int sensors = hwmon->sensors;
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
