#include "log/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/text.h"
#include "log/sink.h"
#include "os/clock.h"
#include "os/process.h"

enum {
    MAX_TEXT = 2000
};

/* Each sink has a thread of its own, so that a stuck console does not hold up the file. */
struct adit_log {
    adit_log_sink *console;
    adit_log_sink *file; /* may be NULL */
    bool colour, verbose;

    pthread_mutex_t lock; /* over the rest */
    size_t noted, taken;
    adit_event events[ADIT_PENDING_EVENTS];
};

static const struct {
    const char *prefix, *colour;
    bool stamped;
} tones[] = {
    [ADIT_LOG_DEBUG] = {"", "\033[2m", true},
    [ADIT_LOG_INFO] = {"", NULL, true},
    [ADIT_LOG_GOOD] = {"", "\033[32m", true},
    [ADIT_LOG_WARNING] = {"warning: ", "\033[33m", true},
    [ADIT_LOG_ERROR] = {"error: ", "\033[1;31m", true},
    [ADIT_LOG_PLAIN] = {"", NULL, false},
    [ADIT_LOG_HEADING] = {"", "\033[1m", false},
};

static bool shows_colour(int fd)
{
    const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
    return adit_stream_is_terminal(fd) && !(no_color && *no_color) &&
           !(term && strcmp(term, "dumb") == 0);
}

/* "2026-12-25 06:30:00 ", in local time. */
static adit_label time_stamp(void)
{
    adit_label label = {""};
    const time_t now = (time_t)(adit_unix_ms() / 1000);
    struct tm local;
    if (localtime_r(&now, &local))
        strftime(label.text, sizeof label.text, "%Y-%m-%d %H:%M:%S ", &local);
    return label;
}

static void put(adit_log_sink *sink, const char *stamp, adit_tone tone, bool coloured,
                const char *text)
{
    const char *colour = coloured ? tones[tone].colour : NULL;
    char line[MAX_TEXT + 100];
    snprintf(line, sizeof line, "%s%s%s%s%s\n", stamp, colour ? colour : "", tones[tone].prefix,
             text, colour ? "\033[0m" : "");
    adit_log_sink_put(sink, line);
}

static void warn_of_file(void *context, const char *message)
{
    adit_log *log = context;
    char text[MAX_TEXT + 1];
    put(log->console, time_stamp().text, ADIT_LOG_WARNING, log->colour,
        adit_text_clean(text, sizeof text, message));
}

adit_log *adit_log_open(const adit_log_options *options, adit_error *err)
{
    adit_log *log = adit_alloc(sizeof *log, err);
    if (!log)
        return NULL;
    tzset();
    pthread_mutex_init(&log->lock, NULL);
    log->colour = !options->no_colour && shows_colour(options->fd);
    log->verbose = options->verbose;
    log->console = adit_log_sink_console(options->fd, err);
    if (log->console && options->path)
        log->file = adit_log_sink_file(options->path, warn_of_file, log, err);
    if (log->console && (log->file || !options->path))
        return log;
    adit_log_close(log);
    return NULL;
}

void adit_log_flush(adit_log *log)
{
    if (!log)
        return;
    const double deadline = adit_now() + 0.25;
    adit_log_sink_drain(log->file, deadline);
    adit_log_sink_drain(log->console, deadline);
}

void adit_log_close(adit_log *log)
{
    if (!log)
        return;
    adit_log_flush(log);
    adit_log_sink_close(log->file);
    adit_log_sink_close(log->console);
    pthread_mutex_destroy(&log->lock);
    free(log);
}

static void write_line(adit_log *log, adit_tone tone, bool to_console, char *text)
{
    const adit_label stamp = tones[tone].stamped ? time_stamp() : (adit_label){""};
    adit_text_clean(text, MAX_TEXT + 1, text);
    if (to_console)
        put(log->console, stamp.text, tone, log->colour, text);
    if (log->file)
        put(log->file, stamp.text, tone, false, text);
}

void adit_log_line(adit_log *log, adit_tone tone, const char *format, ...)
{
    if (!log || (tone == ADIT_LOG_DEBUG && !log->verbose))
        return;
    char text[MAX_TEXT + 4]; /* room to finish a character, so that the cut falls between two */
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    write_line(log, tone, true, text);
}

void adit_log_record(adit_log *log, const adit_error *failure)
{
    adit_error copy = *failure;
    if (log)
        write_line(log, ADIT_LOG_ERROR, false, copy.message);
}

static void note(adit_log *log, adit_event_kind kind, adit_tone tone, const char *text)
{
    ADIT_ASSERT(tone >= ADIT_LOG_INFO && tone <= ADIT_LOG_ERROR);
    adit_event event = {.time = adit_unix_ms() / 1000, .kind = kind, .tone = tone};
    adit_text_clean(event.text, sizeof event.text, text);
    pthread_mutex_lock(&log->lock);
    log->taken += log->noted - log->taken == ADIT_PENDING_EVENTS;
    log->events[log->noted++ % ADIT_PENDING_EVENTS] = event;
    pthread_mutex_unlock(&log->lock);
}

void adit_log_event(adit_log *log, adit_event_kind kind, adit_tone tone, const char *format, ...)
{
    if (!log)
        return;
    char text[MAX_TEXT + 4];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    note(log, kind, tone, text);
    write_line(log, tone, true, text);
}

void adit_note_event(adit_log *log, adit_event_kind kind, adit_tone tone, const char *format, ...)
{
    if (!log)
        return;
    char text[MAX_TEXT + 4];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    note(log, kind, tone, text);
}

bool adit_take_event(adit_log *log, adit_event *event)
{
    if (!log)
        return false;
    pthread_mutex_lock(&log->lock);
    const bool any = log->taken < log->noted;
    if (any)
        *event = log->events[log->taken++ % ADIT_PENDING_EVENTS];
    pthread_mutex_unlock(&log->lock);
    return any;
}
