/* The state of a running miner at one moment: plain data, and all that a report may know.
 * Rates are hashes a second. A figure that is not known yet is NAN, never zero. */
#ifndef ADIT_ENGINE_SNAPSHOT_H
#define ADIT_ENGINE_SNAPSHOT_H

#include "device/discovery.h"
#include "device/sensors/sensors.h"
#include "source/endpoint.h"

enum {
    ADIT_MAX_COINS = 2,
    ADIT_WHOLE_RIG = ADIT_MAX_DEVICES /* in place of one device */
};

/* One coin's account, for one device or for the rig. */
typedef struct adit_tally {
    double rate;      /* over the last 10 s */
    double mean_rate; /* since mining began */
    double pool_rate; /* what the accepted shares imply, since mining began */
    uint64_t hashes;
    uint64_t verified; /* solutions confirmed on the CPU; each ends as one of `shares` */
    uint64_t shares[ADIT_VERDICTS];
    uint64_t hardware_errors;
} adit_tally;

typedef enum adit_device_state {
    ADIT_STARTING, /* loading kernels and testing itself */
    ADIT_IDLE,     /* no work */
    ADIT_BUILDING, /* waiting for a table */
    ADIT_MINING,
    ADIT_PAUSED, /* too hot, or by the owner */
    ADIT_RECOVERING,
    ADIT_FAILED,
} adit_device_state;

typedef struct adit_device_snapshot {
    adit_device_info info;
    adit_device_state state;
    double progress;      /* of the table, while building */
    double table_seconds; /* spent waiting for tables */
    uint64_t restarts;
    char fault[200];    /* why it last failed, or "" */
    double stalled_for; /* seconds without progress, once that is too long; otherwise 0 */
    bool sensor_lost;   /* a temperature that guards it can no longer be read */
    bool paused_by_owner;
    double duty; /* the share of the time that it may work: its intensity, or less for its power */
    adit_readings readings;
    adit_temperatures heat_limits;        /* those in force */
    adit_tally tally[ADIT_MAX_COINS];     /* in the order of adit_snapshot.coins */
    const char *kernel[ADIT_MAX_COINS];   /* static strings; NULL until known */
    uint64_t outgrown_at[ADIT_MAX_COINS]; /* see adit_readiness */
} adit_device_snapshot;

/* What one coin brings, and what the rig's power takes. The engine leaves both zeroed, for
 * report/earnings.h to reckon. Money is in the currency of the owner's prices. */
typedef struct adit_income {
    bool reckoned;
    const char *unit;
    double coins_per_day, accepted_coins_per_day, seconds_to_block, revenue_per_day;
} adit_income;

typedef struct adit_outlay {
    bool reckoned;
    double kwh_per_day, hashes_per_joule, cost_per_day, profit_per_day;
} adit_outlay;

typedef struct adit_coin_snapshot {
    const char *algorithm, *coin;
    adit_health health;
    bool has_work;
    uint64_t height;   /* of the last job; 0 before the first */
    double difficulty; /* likewise; NAN before the first */
    adit_tally total;
    adit_income income;
    uint64_t blocks[ADIT_BLOCK_FATES]; /* summed over the sources */
    size_t source_count;
    adit_source_status sources[ADIT_MAX_ENDPOINTS];
} adit_coin_snapshot;

typedef struct adit_snapshot {
    double uptime;
    adit_health health; /* see health.h */
    bool healthy;       /* it has no cause */
    size_t coin_count, device_count;
    adit_coin_snapshot coins[ADIT_MAX_COINS];
    adit_device_snapshot devices[ADIT_MAX_DEVICES];
    adit_missing_devices missing;
    adit_outlay outlay;
} adit_snapshot;

/* "starting", "idle", "building", "mining", "paused", "recovering" or "failed". */
static inline const char *adit_device_state_name(adit_device_state state)
{
    static const char *const names[] = {"starting", "idle",       "building", "mining",
                                        "paused",   "recovering", "failed"};
    return names[state];
}

static inline const char *adit_verdict_name(adit_verdict verdict)
{
    static const char *const names[] = {"accepted", "stale", "rejected", "unanswered"};
    return names[verdict];
}

#endif
