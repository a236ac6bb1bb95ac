/* The history as JSON: for the API, and for the state file, which holds the same and a little more.
 * Dump it with ADIT_HISTORY_DUMP. */
#ifndef ADIT_REPORT_HISTORY_JSON_H
#define ADIT_REPORT_HISTORY_JSON_H

#include <jansson.h>

#include "report/history.h"

#define ADIT_HISTORY_DUMP (JSON_COMPACT | JSON_REAL_PRECISION(5))

enum {
    ADIT_STATE_FORMAT = 1
};

json_t *adit_totals_json(const adit_history *history);

/* The totals, the events, and the samples of the last 24 hours. */
json_t *adit_history_json(const adit_history *history);

/* All that there is. `mark` tells one miner's file from another's. */
json_t *adit_state_json(const adit_history *history, const char *mark);

/* 0 for JSON that is no state file; "" for one without a mark. Both accept NULL. */
json_int_t adit_state_format(const json_t *state);
const char *adit_state_mark(const json_t *state);

/* Fills a zeroed history from format 1. Members and kinds of event that it does not know are passed
 * over. On failure a part may have been filled. */
bool adit_state_parse(adit_history *history, const json_t *state, adit_error *err);

#endif
