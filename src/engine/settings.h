/* What the owner asked of the engine. Past the coins, zero is the default for every member. */
#ifndef ADIT_ENGINE_SETTINGS_H
#define ADIT_ENGINE_SETTINGS_H

#include "device/controls/controls.h"
#include "engine/snapshot.h"

enum {
    ADIT_DEFAULT_WATCHDOG_SECONDS = 60,
};

#define ADIT_HEAT_OFF (-1.0)

/* Degrees Celsius. A `pause` of 0 means each card's default, and ADIT_HEAT_OFF no limit. A `resume`
 * of 0 means 10 below the pause, and so does one that is not below the card's default. */
typedef struct adit_heat_limit {
    double pause, resume;
} adit_heat_limit;

typedef struct adit_legacy adit_legacy;

typedef struct adit_engine_settings {
    size_t coin_count;
    const adit_algorithm *coins[ADIT_MAX_COINS]; /* with two, the second takes the spare places */
    adit_search_options search[ADIT_MAX_COINS];  /* the engine fills in `log`, `leave_room` */
    unsigned balance;        /* with two coins, the second one's weight, to 16; 0 is tuned */
    unsigned intensity;      /* the percentage of the time that a device works: 1 to 100 */
    double watchdog_seconds; /* without progress, after which a device counts as hung */
    bool watchdog_exit;      /* exit on a failed device, and do not try to recover it */
    adit_heat_limit core_heat, junction_heat, memory_heat;
    bool skips[ADIT_MAX_COINS]; /* the coins that a device does not mine */
    adit_controls *controls;    /* a device's, which outlive the engine; may be NULL */

    /* If not NULL, one for each device. The rig's then count only for the coins and the watchdog.
     */
    const struct adit_engine_settings *cards;

    bool can_restart;          /* the caller restarts the process when the engine asks for that */
    const adit_legacy *legacy; /* from before such a restart; it outlives the engine */
} adit_engine_settings;

#endif
