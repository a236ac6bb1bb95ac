/* The figures in the form of T-Rex's API, which farm dashboards read. */
#ifndef ADIT_REPORT_T_REX_H
#define ADIT_REPORT_T_REX_H

#include "report/recent.h"

/* The body of /summary, without the login; NULL without memory. */
json_t *adit_t_rex_summary(const adit_snapshot *snapshot, const adit_recent *history);

#endif
