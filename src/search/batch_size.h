/* Sizes launches so that each takes about a set time, from the times of those before it. */
#ifndef ADIT_SEARCH_BATCH_SIZE_H
#define ADIT_SEARCH_BATCH_SIZE_H

#include "device/device.h"

/* All zero knows nothing yet. */
typedef struct adit_pace {
    double items, seconds; /* sums in which older launches count for less */
    uint32_t last;
} adit_pace;

void adit_pace_record(adit_pace *pace, uint32_t items, double seconds);

/* How long so many items would take; 0 if nothing is known. */
double adit_pace_seconds(const adit_pace *pace, uint32_t items);

/* The items for a launch of `seconds`: enough to occupy the device, at most 2^30, and at most four
 * times the last, since a short launch says little about a long one. */
uint32_t adit_pace_next(const adit_pace *pace, const adit_device_info *info, double seconds);

#endif
