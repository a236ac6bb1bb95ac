/* What an owner would want to know tomorrow. Events travel with the log, so that whoever can write
 * a line, on any thread, can report one; report/chronicle.h collects them. */
#ifndef ADIT_LOG_EVENTS_H
#define ADIT_LOG_EVENTS_H

#include <stdint.h>

#include "log/tone.h"

enum {
    ADIT_PENDING_EVENTS = 128 /* that wait to be taken; past it the oldest is lost */
};

typedef enum adit_event_kind {
    ADIT_EVENT_START,
    ADIT_EVENT_STOP,
    ADIT_EVENT_CRASH,
    ADIT_EVENT_BLOCK,
    ADIT_EVENT_FAILOVER,
    ADIT_EVENT_RETURN,
    ADIT_EVENT_UNHEALTHY,
    ADIT_EVENT_HEALTHY,
    ADIT_EVENT_PAUSE,
    ADIT_EVENT_RESUME,
    ADIT_EVENT_HEAT,
    ADIT_EVENT_FAULT,
    ADIT_EVENT_RECOVERY,
    ADIT_EVENT_REJECTS,
    ADIT_EVENT_TUNING,
    ADIT_EVENT_SETTINGS,
    ADIT_EVENT_KINDS
} adit_event_kind;

typedef struct adit_event {
    uint64_t time; /* seconds since 1970 */
    adit_event_kind kind;
    adit_tone tone; /* from ADIT_LOG_INFO to ADIT_LOG_ERROR */
    char text[400]; /* one inert line, which may quote a pool */
} adit_event;

#endif
