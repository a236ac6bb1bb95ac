#ifndef ADIT_OS_CLOCK_H
#define ADIT_OS_CLOCK_H

#include <stdint.h>
#include <sys/time.h>

/* Seconds on a clock that never steps, from an arbitrary start. Always above zero. */
double adit_now(void);

/* Milliseconds since 1970, on the wall clock. */
uint64_t adit_unix_ms(void);

/* Sleeps for `seconds`, or until a signal arrives. */
void adit_sleep(double seconds);

/* For libevent's timers. `seconds` is not negative. */
static inline struct timeval adit_timeval(double seconds)
{
    const time_t whole = (time_t)seconds;
    return (struct timeval){whole, (suseconds_t)((seconds - (double)whole) * 1e6)};
}

#endif
