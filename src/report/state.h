/* The file that carries a history from one run to the next. One process holds it at a time, by a
 * lock on FILE.lock. A thread of its own writes it, so no disk holds up the caller. */
#ifndef ADIT_REPORT_STATE_H
#define ADIT_REPORT_STATE_H

#include "report/history.h"

typedef struct adit_state adit_state;

typedef struct adit_state_options {
    const char *path; /* the owner's choice; NULL for one in the system's folder for state */

    /* Without a path. `key` goes into the file's name. Miners with one key that run at the same
     * time get numbered files, among which each looks for its `mark`. */
    adit_label key, mark;
} adit_state_options;

/* Fills the zeroed `history` from the file, if there is one; a damaged one is set aside with a
 * warning. Fails with ADIT_E_INPUT if the owner's path is another miner's or another kind of file,
 * and with another code if there merely can be no file now. */
adit_state *adit_state_open(adit_history *history, const adit_state_options *options, adit_log *log,
                            adit_error *err);

const char *adit_state_file(const adit_state *state);

/* Copies the history, to be written soon. Logs it when writing has begun to fail, or to work. */
void adit_state_save(adit_state *state, const adit_history *history);

/* Waits for the last save, but not long: a thread stuck in a write is left to clean up. Accepts
 * NULL. */
void adit_state_close(adit_state *state);

#endif
