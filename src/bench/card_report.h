/* `adit bench --report`: what adit's makers need to learn from a card that they do not have. It
 * holds no name of a host, user or file, no bus address, and no time of day. */
#ifndef ADIT_BENCH_CARD_REPORT_H
#define ADIT_BENCH_CARD_REPORT_H

#include <jansson.h>

#include "device/device.h"

json_t *adit_card_report_begin(void);

/* What the driver and the sensors say of a device. */
json_t *adit_card_facts(adit_device *dev);

/* Adds a copy of what one benchmark prints under --json. */
void adit_card_report_add(json_t *report, const json_t *benchmark);

/* Releases the report too. */
bool adit_card_report_write(json_t *report, const char *path, adit_error *err);

#endif
