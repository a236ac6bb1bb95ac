/* Where a card's controls stood before adit moved them, in a private file of the state folder, so
 * that the next start can put them back after a crash:
 *
 *     adit-controls 1
 *     boot 5a3b...          the system's name for this boot, or -
 *     power-limit 170 set
 *     fan 41 auto */
#ifndef ADIT_DEVICE_CONTROLS_RECORD_H
#define ADIT_DEVICE_CONTROLS_RECORD_H

#include "device/controls/panel.h"

typedef struct adit_record {
    char path[1024]; /* "" if there is no state folder */
    int lock;        /* -1 until it is taken */
    bool moved[ADIT_CONTROLS];
    adit_position before[ADIT_CONTROLS];
} adit_record;

/* An empty record for that card. Returns whether it has a file already. */
bool adit_record_locate(adit_record *record, adit_pci pci);

/* Keeps other miners away from the card's controls, and reads the file. One from an earlier boot is
 * dropped, since a card forgets its settings. */
bool adit_record_take(adit_record *record, adit_error *err);

/* Removes the file if nothing is moved. */
bool adit_record_save(const adit_record *record, adit_error *err);

void adit_record_release(adit_record *record);

#endif
