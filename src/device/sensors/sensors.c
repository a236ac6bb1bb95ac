#include "device/sensors/sensors.h"

#include <math.h>
#include <stdlib.h>

#include "device/sensors/heat_limits.h"
#include "device/sensors/hwmon.h"
#include "device/sensors/nvml.h"
#include "os/host.h"

/* No working card is this hot. amdgpu says 511 for one that has stopped answering. */
#define HOTTEST_READING 150.0

/* Exactly one of them. */
struct adit_sensors {
    adit_nvml *nvml;
    adit_hwmon *hwmon;
};

adit_temperatures adit_temperatures_of(const adit_readings *readings)
{
    return (adit_temperatures){
        {readings->core_celsius, readings->junction_celsius, readings->memory_celsius}};
}

const char *adit_part_name(adit_part part)
{
    static const char *const names[] = {"core", "junction", "memory"};
    return names[part];
}

const char *adit_throttle_name(unsigned throttle)
{
    return throttle & ADIT_THROTTLE_HEAT       ? "heat"
           : throttle & ADIT_THROTTLE_HARDWARE ? "hardware"
           : throttle & ADIT_THROTTLE_POWER    ? "power"
                                               : NULL;
}

adit_sensors *adit_sensors_open(const adit_device_info *info)
{
    adit_sensors *sensors = info->pci.known ? calloc(1, sizeof *sensors) : NULL;
    if (!sensors)
        return NULL;
    sensors->nvml = adit_nvml_open(adit_host.nvml, info->pci);
    if (!sensors->nvml)
        sensors->hwmon = adit_hwmon_open(adit_host.pci_devices, info->pci);
    if (sensors->nvml || sensors->hwmon)
        return sensors;
    free(sensors);
    return NULL;
}

void adit_sensors_close(adit_sensors *sensors)
{
    if (!sensors)
        return;
    adit_nvml_close(sensors->nvml);
    adit_hwmon_close(sensors->hwmon);
    free(sensors);
}

static void drop_if_absurd(double *celsius)
{
    if (*celsius > HOTTEST_READING)
        *celsius = NAN;
}

adit_readings adit_sensors_read(adit_sensors *sensors)
{
    if (!sensors)
        return adit_no_readings();
    adit_readings readings =
        sensors->nvml ? adit_nvml_read(sensors->nvml) : adit_hwmon_read(sensors->hwmon);
    drop_if_absurd(&readings.core_celsius);
    drop_if_absurd(&readings.junction_celsius);
    drop_if_absurd(&readings.memory_celsius);
    return readings;
}

adit_temperatures adit_sensors_limits(adit_sensors *sensors)
{
    if (!sensors)
        return adit_heat_limits((adit_temperatures){{NAN, NAN, NAN}});
    return adit_heat_limits(sensors->nvml ? adit_nvml_ceilings(sensors->nvml)
                                          : adit_hwmon_ceilings(sensors->hwmon));
}
