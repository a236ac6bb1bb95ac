#include "log/limiter.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "os/clock.h"

void adit_log_limited(adit_log *log, adit_limiter *limiter, adit_tone tone, const char *format, ...)
{
    const double cost = 1.0 / ADIT_LIMITER_LINES_PER_SECOND;
    const double now = adit_now();
    const double paid_until = fmax(limiter->paid_until, now) + cost;
    if (paid_until > now + cost * ADIT_LIMITER_BURST) {
        limiter->withheld++;
        return;
    }

    char line[600];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (limiter->withheld > 0)
        adit_log_line(log, tone, "%s (and %" PRIu64 " more, not shown)", line, limiter->withheld);
    else
        adit_log_line(log, tone, "%s", line);
    *limiter = (adit_limiter){.paid_until = paid_until};
}
