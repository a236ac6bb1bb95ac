#ifndef ADIT_REPORT_SUMMARY_H
#define ADIT_REPORT_SUMMARY_H

#include "engine/snapshot.h"
#include "report/json.h"

/* The body of /api/v1/summary; NULL without memory. */
json_t *adit_summary(const adit_snapshot *snapshot);

#endif
