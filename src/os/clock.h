#ifndef ADIT_OS_CLOCK_H
#define ADIT_OS_CLOCK_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

/* Seconds on a clock that never steps, from an arbitrary start. Always above zero. */
double adit_now(void);

/* Milliseconds since 1970, on the wall clock. */
uint64_t adit_unix_ms(void);

/* Sleeps for `seconds`, or until a signal arrives. */
void adit_sleep(double seconds);

/* A condition variable whose deadlines are on adit_now()'s clock. A wait is false once its deadline
 * has passed. */
void adit_cond_init(pthread_cond_t *cond);
bool adit_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, double deadline);

static inline struct timespec adit_timespec(double seconds)
{
    const time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

/* For libevent's timers. `seconds` is not negative. */
static inline struct timeval adit_timeval(double seconds)
{
    const long whole = (long)seconds;
    return (struct timeval){whole, (int32_t)((seconds - (double)whole) * 1e6)};
}

#endif
