/* Keeps one kind of event from flooding the log. */
#ifndef ADIT_LOG_LIMITER_H
#define ADIT_LOG_LIMITER_H

#include <stdint.h>

#include "log/log.h"

enum {
    ADIT_LIMITER_BURST = 40,
    ADIT_LIMITER_LINES_PER_SECOND = 4,
};

/* Starts zeroed. */
typedef struct adit_limiter {
    double paid_until;
    uint64_t withheld;
} adit_limiter;

/* Like adit_log_line(), within the limits above. A line says how many before it were left out. */
void adit_log_limited(adit_log *log, adit_limiter *limiter, adit_tone tone, const char *format, ...)
    ADIT_PRINTF(4, 5);

#endif
