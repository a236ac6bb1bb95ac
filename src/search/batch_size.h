/* Sizes launches so that each takes about a set time, from the times of those before it. */
#ifndef ADIT_SEARCH_BATCH_SIZE_H
#define ADIT_SEARCH_BATCH_SIZE_H

#include "device/device.h"

/* All zero knows nothing yet. */
typedef struct adit_batch_size {
    double items, seconds; /* sums in which older launches count for less */
    uint32_t last;
} adit_batch_size;

void adit_batch_size_record(adit_batch_size *size, uint32_t items, double seconds);

/* How long so many items would take; 0 if nothing is known. */
double adit_batch_size_seconds(const adit_batch_size *size, uint32_t items);

/* The items for a launch of `seconds`: enough to occupy the device, at most 2^30, and at most four
 * times the last, since a short launch says little about a long one. */
uint32_t adit_batch_size_next(const adit_batch_size *size, const adit_device_info *info,
                              double seconds);

#endif
