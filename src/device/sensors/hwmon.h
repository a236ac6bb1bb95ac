/* A card's sensors as Linux shows them in sysfs, with the names that the amdgpu driver uses. */
#ifndef ADIT_DEVICE_SENSORS_HWMON_H
#define ADIT_DEVICE_SENSORS_HWMON_H

#include "device/device.h"
#include "device/sensors/readings.h"

/* Paths of folders. */
typedef struct adit_hwmon {
    char card[512], sensors[512];
} adit_hwmon;

/* `devices` is the folder of PCI devices. NULL if the card has no hwmon folder there. */
adit_hwmon *adit_hwmon_open(const char *devices, adit_pci pci);

/* Accepts NULL. */
void adit_hwmon_close(adit_hwmon *hwmon);

adit_readings adit_hwmon_read(const adit_hwmon *hwmon);

/* See heat_limits.h. */
adit_temperatures adit_hwmon_ceilings(const adit_hwmon *hwmon);

#endif
