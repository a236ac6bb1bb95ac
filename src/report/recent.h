/* The last hour, finer than the history and with each device's rate, for the page alone. */
#ifndef ADIT_REPORT_RECENT_H
#define ADIT_REPORT_RECENT_H

#include <jansson.h>

#include "report/history.h"

enum {
    ADIT_RECENT_SECONDS = 10, /* between samples */
    ADIT_RECENT_SAMPLES = 360,
};

/* Starts zeroed. */
typedef struct adit_recent {
    size_t taken, coin_count, device_count;
    struct adit_moment {
        double uptime;
        float gauges[ADIT_GAUGE_RATES];
        float rates[ADIT_MAX_COINS][ADIT_MAX_DEVICES];
    } moments[ADIT_RECENT_SAMPLES];
} adit_recent;

void adit_recent_add(adit_recent *recent, const adit_snapshot *snapshot);

/* From the oldest on: what page/script.js calls moments. */
json_t *adit_recent_json(const adit_recent *recent);

#endif
