#include "cli/commands/succession.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"
#include "os/restart.h"

#define PROBATION_SECONDS 600.0 /* after which earlier aborts are forgotten */

void adit_succession_begin(adit_succession *succession, bool wanted)
{
    adit_will *will = &succession->inherited;
    succession->restarted = adit_restart_inherit(will, sizeof *will) &&
                            strncmp(will->version, ADIT_VERSION, sizeof will->version) == 0;
    if (!succession->restarted)
        memset(will, 0, sizeof *will);
    adit_restart_settle_inputs(true);
    succession->possible = wanted && adit_restart_prepare();
    succession->began = adit_now();
    snprintf(succession->own.version, sizeof succession->own.version, "%s", ADIT_VERSION);
}

void adit_succession_announce(const adit_succession *succession, adit_log *log)
{
    const unsigned aborts = succession->inherited.aborts;
    if (aborts == 0)
        return;
    const double wait = ldexp(1, (int)aborts - 1);
    adit_log_event(
        log, ADIT_EVENT_FAULT, ADIT_LOG_ERROR,
        "the process was aborted, as a driver does on a card's fault; going on in %.0f s "
        "(try %u of %d). If this recurs, lower any overclock and run `adit check`",
        wait, aborts, ADIT_MAX_RESTARTS);
    adit_sleep(wait);
}

void adit_succession_update(adit_succession *succession, adit_engine *engine, const char *api_url)
{
    if (!succession->possible)
        return;
    adit_will *will = &succession->own;
    const char *address = api_url ? api_url + strlen("http://") : "";
    snprintf(will->api, sizeof will->api, "%.*s", (int)strcspn(address, "/"), address);
    const bool proven = adit_now() - succession->began >= PROBATION_SECONDS;
    const unsigned before = will->aborts;
    will->aborts = 1 + (proven ? 0 : succession->inherited.aborts);
    adit_engine_bequeath(engine, &will->legacy);
    adit_restart_bequeath(will, sizeof *will);
    if (will->aborts != before && will->aborts <= ADIT_MAX_RESTARTS)
        adit_restart_on_abort();
}

void adit_succession_settle(adit_succession *succession, adit_engine *engine)
{
    succession->own.aborts = 0;
    adit_engine_bequeath(engine, &succession->own.legacy);
    adit_restart_bequeath(&succession->own, sizeof succession->own);
}

bool adit_succession_restart(adit_log *log, adit_error *err)
{
    adit_log_line(log, ADIT_LOG_WARNING, "restarting adit, to get a fresh start from the driver");
    adit_log_flush(log);
    adit_restart();
    return adit_fail(err, ADIT_E_SYSTEM, "cannot restart adit: %s; start it again",
                     strerror(errno));
}
