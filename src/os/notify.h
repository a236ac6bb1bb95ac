/* systemd's notification protocol (sd_notify), without its library. */
#ifndef ADIT_OS_NOTIFY_H
#define ADIT_OS_NOTIFY_H

#include "base/util.h"

typedef struct adit_notifier {
    int socket;              /* -1 if nobody listens */
    double watchdog_seconds; /* the supervisor's time-out; 0 if it wants no pings */
} adit_notifier;

/* Reads NOTIFY_SOCKET, WATCHDOG_USEC and WATCHDOG_PID. */
adit_notifier adit_notifier_open(void);
void adit_notifier_close(adit_notifier *notifier);

/* Sends one message of KEY=value lines. Never waits; a message that cannot be sent is dropped. */
void adit_notify(const adit_notifier *notifier, const char *format, ...) ADIT_PRINTF(2, 3);

#endif
