/* Keeps events from flooding the log. Each struct starts zeroed, and belongs to one thread. */
#ifndef ADIT_LOG_LIMITER_H
#define ADIT_LOG_LIMITER_H

#include <stdint.h>

#include "log/log.h"

enum {
    ADIT_LIMITER_BURST = 40,
    ADIT_LIMITER_LINES_PER_SECOND = 4,
    ADIT_COMPLAINT_SECONDS = 300, /* between lines about one trouble: an outage may last a week */
};

/* For one kind of event. */
typedef struct adit_limiter {
    double paid_until;
    uint64_t withheld;
} adit_limiter;

/* Whether a line may be written: `burst` of them at once, and after that one every `seconds`. */
bool adit_limiter_admits(adit_limiter *limiter, unsigned burst, double seconds, double now);

/* Like adit_log_line(), within the limits above. A line says how many before it were left out. */
void adit_log_limited(adit_log *log, adit_limiter *limiter, adit_tone tone, const char *format, ...)
    ADIT_PRINTF(4, 5);

/* What the log last heard of a trouble that lasts. Set `at` to 0 once the trouble is over. */
typedef struct adit_complaint {
    adit_error about;
    double at;
} adit_complaint;

/* Whether to log `trouble`, which then becomes the last. One that differs from the last has to wait
 * only `pause` seconds. */
bool adit_complaint_is_due(adit_complaint *last, const adit_error *trouble, double pause,
                           double now);

#endif
