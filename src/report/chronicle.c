#include "report/chronicle.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"

#define LEAST_SECONDS 5.0 /* between two saves; many rigs run from a USB stick */

struct adit_chronicle {
    adit_log *log;
    adit_state *state; /* may be NULL */
    bool begun;
    double saved_at;
    uint64_t saved_revision;
    adit_history history;
};

adit_chronicle *adit_chronicle_open(const adit_state_options *state, adit_log *log, adit_error *err)
{
    adit_chronicle *chronicle = adit_alloc(sizeof *chronicle, err);
    if (!chronicle)
        return NULL;
    chronicle->log = log;
    adit_error why = {0};
    chronicle->state = state ? adit_state_open(&chronicle->history, state, log, &why) : NULL;
    if (why.code == ADIT_E_INPUT) {
        *err = why;
        free(chronicle);
        return NULL;
    }
    if (state && !chronicle->state)
        adit_log_line(log, ADIT_LOG_WARNING,
                      "the history will not outlast this run: %s; --state FILE names another place",
                      why.message);
    return chronicle;
}

const char *adit_chronicle_file(const adit_chronicle *chronicle)
{
    return chronicle->state ? adit_state_file(chronicle->state) : NULL;
}

static void begin(adit_chronicle *chronicle, const adit_snapshot *snapshot)
{
    adit_history *history = &chronicle->history;
    const bool cut_short = history->starts > 0 && !history->run.ended;
    const bool new_run = adit_history_begin(history, snapshot, adit_now());
    if (new_run && cut_short)
        adit_history_add(history, &(adit_event){history->time, ADIT_EVENT_CRASH, ADIT_LOG_ERROR,
                                                "adit ended without warning, within a minute of "
                                                "this: a crash, a kill or a power cut"});
    adit_event start = {adit_unix_ms() / 1000, ADIT_EVENT_START, ADIT_LOG_INFO, ""};
    snprintf(start.text, sizeof start.text, "adit %s %s on %zu %s", ADIT_VERSION,
             new_run ? "started" : "restarted itself", snapshot->device_count,
             snapshot->device_count == 1 ? "device" : "devices");
    adit_history_add(history, &start);
    chronicle->begun = true;
}

static void take_events(adit_chronicle *chronicle)
{
    adit_event event;
    for (size_t i = 0; i < ADIT_PENDING_EVENTS && adit_take_event(chronicle->log, &event); i++)
        adit_history_add(&chronicle->history, &event);
}

/* The minute's sample is a revision too, which brings the totals to the disk. */
void adit_chronicle_look(adit_chronicle *chronicle, const adit_snapshot *snapshot)
{
    adit_history *history = &chronicle->history;
    const bool first = !chronicle->begun;
    if (first)
        begin(chronicle, snapshot);
    take_events(chronicle);
    adit_history_look(history, snapshot, adit_unix_ms() / 1000);
    if (!chronicle->state || history->revision == chronicle->saved_revision ||
        (!first && adit_now() - chronicle->saved_at < LEAST_SECONDS))
        return;
    chronicle->saved_at = adit_now();
    chronicle->saved_revision = history->revision;
    adit_state_save(chronicle->state, history);
}

const adit_history *adit_chronicle_history(const adit_chronicle *chronicle)
{
    return &chronicle->history;
}

void adit_chronicle_close(adit_chronicle *chronicle, bool ended)
{
    if (!chronicle)
        return;
    if (chronicle->state && chronicle->begun) {
        take_events(chronicle);
        chronicle->history.run.ended = ended;
        adit_state_save(chronicle->state, &chronicle->history);
    }
    adit_state_close(chronicle->state);
    free(chronicle);
}
