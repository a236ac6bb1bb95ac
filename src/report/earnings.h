/* What the rig earns and costs, worked out from a snapshot. What is not known stays NAN. */
#ifndef ADIT_REPORT_EARNINGS_H
#define ADIT_REPORT_EARNINGS_H

#include <jansson.h>

#include "engine/snapshot.h"
#include "source/network_watch.h"

/* The energy that the rig has taken since mining began, while its power was known. Starts zero. */
typedef struct adit_meter {
    double joules, seconds;
    double read_at; /* an uptime */
} adit_meter;

/* To be called every second or so. */
void adit_meter_read(adit_meter *meter, const adit_snapshot *snapshot);

/* What the owner has told us, and a node that they named. NAN where they have not. */
typedef struct adit_market {
    double power_price; /* of a kWh */
    struct {
        const char *unit; /* may be NULL */
        double price;
        adit_network_terms network;
    } coins[ADIT_MAX_COINS];
} adit_market;

/* Fills the snapshot's `income` and `outlay`. The source in use knows better than `market`. */
void adit_earnings_reckon(adit_snapshot *snapshot, const adit_market *market,
                          const adit_meter *meter);

/* Objects with only the members that are known. */
json_t *adit_income_json(const adit_income *income);
json_t *adit_outlay_json(const adit_outlay *outlay);

/* A line for each coin and one for the rig, where anything is known. */
void adit_earnings_print(adit_log *log, const adit_snapshot *snapshot);

#endif
