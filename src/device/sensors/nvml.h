/* An NVIDIA card's sensors, through NVML. Only functions that read are bound. */
#ifndef ADIT_DEVICE_SENSORS_NVML_H
#define ADIT_DEVICE_SENSORS_NVML_H

#include "device/device.h"
#include "device/sensors/readings.h"

typedef struct adit_nvml adit_nvml;

/* NULL if the library is absent or knows no card at that address. */
adit_nvml *adit_nvml_open(const char *library, adit_pci pci);

/* Accepts NULL. */
void adit_nvml_close(adit_nvml *nvml);

adit_readings adit_nvml_read(const adit_nvml *nvml);

/* See heat_limits.h. */
adit_temperatures adit_nvml_ceilings(const adit_nvml *nvml);

#endif
