/* Where tuners keep their choices between runs: a file in adit's cache for each card and topic. */
#ifndef ADIT_SEARCH_TUNING_FILES_H
#define ADIT_SEARCH_TUNING_FILES_H

#include "device/device.h"

/* `topic` is all that the choice depends on, besides the card, its driver and the release. False if
 * there is no cache. */
bool adit_tuning_path(char *path, size_t size, const adit_device_info *card, const char *topic);

/* Deletes all of a card's files, whatever their topic. */
void adit_tuning_forget(const adit_device_info *card);

#endif
