/* Keeps a running miner's history: takes the log's events, looks at the engine every second, and
 * has the state file written every minute and soon after an event. For the event loop's thread. */
#ifndef ADIT_REPORT_CHRONICLE_H
#define ADIT_REPORT_CHRONICLE_H

#include "report/state.h"

typedef struct adit_chronicle adit_chronicle;

/* With `state` NULL, or a disk that fails, the history is kept in memory alone. Fails as
 * adit_state_open() does for the owner's mistakes. */
adit_chronicle *adit_chronicle_open(const adit_state_options *state, adit_log *log,
                                    adit_error *err);

/* The state file's path, or NULL. */
const char *adit_chronicle_file(const adit_chronicle *chronicle);

/* Call it once the engine has opened, and then every second or so. */
void adit_chronicle_look(adit_chronicle *chronicle, const adit_snapshot *snapshot);

/* Valid until the chronicle is closed. */
const adit_history *adit_chronicle_history(const adit_chronicle *chronicle);

/* Saves what the last look saw. `ended` is false if the next process goes on with this run. Accepts
 * NULL. */
void adit_chronicle_close(adit_chronicle *chronicle, bool ended);

#endif
