#include "log/limiter.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"

bool adit_limiter_admits(adit_limiter *limiter, unsigned burst, double seconds, double now)
{
    const double paid_until = fmax(limiter->paid_until, now) + seconds;
    if (paid_until > now + seconds * burst) {
        limiter->withheld++;
        return false;
    }
    *limiter = (adit_limiter){.paid_until = paid_until};
    return true;
}

void adit_log_limited(adit_log *log, adit_limiter *limiter, adit_tone tone, const char *format, ...)
{
    const uint64_t withheld = limiter->withheld;
    if (!adit_limiter_admits(limiter, ADIT_LIMITER_BURST, 1.0 / ADIT_LIMITER_LINES_PER_SECOND,
                             adit_now()))
        return;

    char line[600];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (withheld > 0)
        adit_log_line(log, tone, "%s (and %" PRIu64 " more, not shown)", line, withheld);
    else
        adit_log_line(log, tone, "%s", line);
}

bool adit_complaint_is_due(adit_complaint *last, const adit_error *trouble, double pause,
                           double now)
{
    const bool same = strcmp(trouble->message, last->about.message) == 0;
    if (last->at > 0 && now - last->at < (same ? ADIT_COMPLAINT_SECONDS : pause))
        return false;
    *last = (adit_complaint){*trouble, now};
    return true;
}
