/* The console and the log file. Any thread may write a line, and never waits for it to be read:
 * lines queue in bounded memory, and those that overflow are counted and dropped. Every line
 * passes through adit_text_clean(). A NULL log discards everything. */
#ifndef ADIT_LOG_LOG_H
#define ADIT_LOG_LOG_H

#include <stdbool.h>

#include "base/error.h"
#include "log/events.h"

typedef struct adit_log adit_log;

typedef struct adit_log_options {
    int fd;           /* the console */
    bool no_colour;   /* otherwise colour is used on a terminal, unless NO_COLOR is set */
    bool verbose;     /* show ADIT_LOG_DEBUG */
    const char *path; /* a file to append to as well, reopened when rotated; may be NULL */
} adit_log_options;

adit_log *adit_log_open(const adit_log_options *options, adit_error *err);

/* Waits for queued lines to be written; for a blocked reader, only a quarter of a second. */
void adit_log_flush(adit_log *log);

/* Flushes first. No other thread may still use the log. */
void adit_log_close(adit_log *log);

/* Writes one line, cut at 2,000 bytes. */
void adit_log_line(adit_log *log, adit_tone tone, const char *format, ...) ADIT_PRINTF(3, 4);

/* Writes a failure to the file alone, for a caller that reports it on standard error. */
void adit_log_record(adit_log *log, const adit_error *failure);

/* adit_log_line(), for a line that is an event too. */
void adit_log_event(adit_log *log, adit_event_kind kind, adit_tone tone, const char *format, ...)
    ADIT_PRINTF(4, 5);

/* An event without a line, for what the log says in its own way. */
void adit_note_event(adit_log *log, adit_event_kind kind, adit_tone tone, const char *format, ...)
    ADIT_PRINTF(4, 5);

/* Takes the oldest event that waits. False if there is none. */
bool adit_take_event(adit_log *log, adit_event *event);

#endif
