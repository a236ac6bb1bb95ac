/* What `adit mine` does to be restarted when a card's driver needs that, and after it has been. */
#ifndef ADIT_CLI_COMMANDS_SUCCESSION_H
#define ADIT_CLI_COMMANDS_SUCCESSION_H

#include "engine/engine.h"
#include "engine/legacy.h"

typedef struct adit_will {
    char version[32];
    char api[80];    /* the address that it had, so that a port that was chosen freely stays */
    unsigned aborts; /* in quick succession, the one that ended it included; 0 if none did */
    adit_legacy legacy;
} adit_will;

/* Starts zeroed. */
typedef struct adit_succession {
    bool possible, restarted;
    double began;
    adit_will inherited, own;
} adit_succession;

/* Before the log or any driver is opened. Without `wanted`, there will be no restart. */
void adit_succession_begin(adit_succession *succession, bool wanted);

/* Says why this process was started, if it is not the first, and backs off after an abort. */
void adit_succession_announce(const adit_succession *succession, adit_log *log);

/* Call it every second or so, since an abort gives no warning. `api_url` may be NULL. */
void adit_succession_update(adit_succession *succession, adit_engine *engine, const char *api_url);

/* Takes the final totals of an engine that has stopped. */
void adit_succession_settle(adit_succession *succession, adit_engine *engine);

/* Returns only if it fails, and is then false. */
bool adit_succession_restart(adit_log *log, adit_error *err);

#endif
