/* A pool: keeps a Stratum connection up for as long as it is open. */
#ifndef ADIT_SOURCE_STRATUM_STRATUM_H
#define ADIT_SOURCE_STRATUM_STRATUM_H

#include "source/endpoint.h"

/* `endpoint` has passed adit_endpoint_check(), and is copied. SIGPIPE must be ignored. */
adit_source *adit_stratum_open(const adit_source_host *host, const adit_endpoint *endpoint,
                               adit_error *err);

/* Seconds to wait after `failures` in a row, give or take a fifth by `chance`, so that a farm's
 * rigs do not all come back at once. */
double adit_stratum_back_off(unsigned failures, uint64_t chance);

#endif
