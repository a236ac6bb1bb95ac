/* Repeats the checks on all devices at once, as a rig's power supply and airflow meet them when it
 * mines, and watches their sensors. A card that reaches a default heat limit rests between checks.
 */
#ifndef ADIT_CHECK_SOAK_H
#define ADIT_CHECK_SOAK_H

#include "check/device_run.h"
#include "device/sensors/sensors.h"

/* What one device's sensors showed. What they never gave is NAN. */
typedef struct adit_watch {
    double seconds;
    double peak_celsius, peak_memory_celsius, peak_watts;
    double ecc_corrected, ecc_uncorrected; /* during the soak */
    adit_temperatures limits;
    adit_readings first, last;
    unsigned throttle; /* every adit_throttle bit seen */
    bool hot[ADIT_PARTS];
} adit_watch;

adit_watch adit_watch_start(adit_readings readings);
void adit_watch_add(adit_watch *watch, adit_readings readings);

/* Prints ", 71 C, 300 W, throttled by power" and so on, as far as those are known. */
void adit_watch_print(FILE *out, const adit_watch *watch, bool peaks);

/* Starts the runs and waits for their end. Progress goes to standard output, or with JSON to
 * standard error. */
void adit_soak(adit_watch *watches, adit_device_run *runs, size_t count);

#endif
