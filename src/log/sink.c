#include "log/sink.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/files.h"
#include "os/process.h"

enum {
    QUEUE_SIZE = 128 << 10,
    LATE_SECONDS = 2
};

typedef struct batch {
    size_t size;
    uint64_t dropped; /* lines that came after these and found no room */
    char text[QUEUE_SIZE];
} batch;

struct adit_log_sink {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;

    /* Under the lock. The thread writes one batch while the other fills. */
    batch batches[2], *filling;
    bool writing, closing, abandoned;

    /* The thread's own. */
    int fd;        /* -1 until the file has been opened */
    uint64_t lost; /* lines not written and not yet owned up to */
    bool mid_line; /* the last byte written was no '\n' */
    bool failing;
    adit_log_complaint *complain;
    void *context;
    char path[]; /* "" for the console */
};

/* After a failure the name is opened afresh, since a disk that has come back does not honour the
 * old descriptor. */
static bool follow_name(adit_log_sink *sink)
{
    if (!adit_append_follow(&sink->fd, sink->path, sink->failing))
        return false;
    sink->mid_line = sink->mid_line && !adit_append_is_empty(sink->fd);
    return true;
}

static size_t write_all(adit_log_sink *sink, const char *text, size_t size)
{
    const size_t done = adit_stream_write(sink->fd, text, size);
    if (done > 0)
        sink->mid_line = text[done - 1] != '\n';
    return done;
}

/* Marks the gap in the output, if there is one. */
static bool own_up(adit_log_sink *sink)
{
    if (sink->lost == 0)
        return true;
    char note[100];
    snprintf(note, sizeof note, "%swarning: %" PRIu64 " line%s could not be written here\n",
             sink->mid_line ? "\n" : "", sink->lost, sink->lost == 1 ? "" : "s");
    if (write_all(sink, note, strlen(note)) < strlen(note))
        return false;
    sink->lost = 0;
    return true;
}

/* Returns 0, or the errno of a failed write. */
static int write_batch(adit_log_sink *sink, const batch *lines)
{
    const bool ready = (!*sink->path || follow_name(sink)) && own_up(sink);
    const size_t done = ready ? write_all(sink, lines->text, lines->size) : 0;
    const int failure = done < lines->size ? errno : 0;
    for (size_t i = done; i < lines->size; i++)
        sink->lost += lines->text[i] == '\n';
    sink->lost += lines->dropped;
    if (!failure)
        own_up(sink);
    return failure;
}

static void note_result(adit_log_sink *sink, int failure)
{
    if (failure && !sink->failing && sink->complain && !sink->closing) {
        char message[1024];
        snprintf(message, sizeof message,
                 "cannot write to the log file %s: %s; mining goes on, and the file resumes once "
                 "it can be written",
                 sink->path,
                 failure == EPERM ? "it must be this user's own, to be kept private"
                                  : strerror(failure));
        sink->complain(sink->context, message);
    }
    sink->failing = failure != 0;
}

static void destroy(adit_log_sink *sink)
{
    if (*sink->path)
        adit_append_close(sink->fd);
    pthread_cond_destroy(&sink->wake);
    pthread_mutex_destroy(&sink->lock);
    free(sink);
}

static void *write_lines(void *argument)
{
    adit_log_sink *sink = argument;
    pthread_mutex_lock(&sink->lock);
    while (!sink->closing) {
        batch *lines = sink->filling;
        if (lines->size == 0) {
            pthread_cond_wait(&sink->wake, &sink->lock);
            continue;
        }
        sink->filling = &sink->batches[lines == &sink->batches[0]];
        sink->filling->size = 0;
        sink->filling->dropped = 0;
        sink->writing = true;
        pthread_mutex_unlock(&sink->lock);
        const int failure = write_batch(sink, lines);
        pthread_mutex_lock(&sink->lock);
        sink->writing = false;
        note_result(sink, failure);
    }
    const bool abandoned = sink->abandoned;
    pthread_mutex_unlock(&sink->lock);
    if (abandoned)
        destroy(sink);
    return NULL;
}

/* The thread takes no signal, so that a closed pipe or a file size limit only fails a write. */
static adit_log_sink *start(adit_log_sink *sink, adit_error *err)
{
    sink->filling = &sink->batches[0];
    pthread_mutex_init(&sink->lock, NULL);
    pthread_cond_init(&sink->wake, NULL);
    const int failure = adit_thread_start(&sink->thread, write_lines, sink);
    if (!failure)
        return sink;
    destroy(sink);
    adit_error_set(err, ADIT_E_SYSTEM, "cannot start the log's thread: %s", strerror(failure));
    return NULL;
}

adit_log_sink *adit_log_sink_console(int fd, adit_error *err)
{
    adit_log_sink *sink = adit_alloc(sizeof *sink + 1, err);
    if (!sink)
        return NULL;
    sink->fd = fd;
    return start(sink, err);
}

adit_log_sink *adit_log_sink_file(const char *path, adit_log_complaint *complain, void *context,
                                  adit_error *err)
{
    const size_t size = strlen(path) + 1;
    adit_log_sink *sink = adit_alloc(sizeof *sink + size, err);
    if (!sink)
        return NULL;
    memcpy(sink->path, path, size);
    sink->complain = complain;
    sink->context = context;
    sink->fd = -1;
    adit_folders_make(path, false); /* only now: one that goes later may be a disk's */
    if (adit_append_follow(&sink->fd, path, true) ||
        (errno != EISDIR && errno != ENOTDIR && errno != ENAMETOOLONG))
        return start(sink, err);
    adit_error_set(err, ADIT_E_INPUT, "cannot open the log file %s: %s; give the name of a file",
                   path, strerror(errno));
    free(sink);
    return NULL;
}

void adit_log_sink_put(adit_log_sink *sink, const char *line)
{
    const size_t length = strlen(line);
    pthread_mutex_lock(&sink->lock);
    batch *lines = sink->filling;
    if (lines->dropped || length > QUEUE_SIZE - lines->size) {
        lines->dropped++;
    } else {
        memcpy(lines->text + lines->size, line, length);
        lines->size += length;
        pthread_cond_signal(&sink->wake);
    }
    pthread_mutex_unlock(&sink->lock);
}

/* Whether the thread lacks only its turn on a busy processor or disk, and not a reader. */
static bool is_merely_late(const adit_log_sink *sink)
{
    if (!sink->writing)
        return true;
    return *sink->path || adit_stream_is_ready(sink->fd, 0);
}

void adit_log_sink_drain(adit_log_sink *sink, double deadline)
{
    for (bool waiting = sink != NULL; waiting;) {
        pthread_mutex_lock(&sink->lock);
        waiting = (sink->writing || sink->filling->size > 0) &&
                  adit_now() < deadline + (is_merely_late(sink) ? LATE_SECONDS : 0);
        pthread_mutex_unlock(&sink->lock);
        if (waiting)
            adit_sleep(0.001);
    }
}

void adit_log_sink_close(adit_log_sink *sink)
{
    if (!sink)
        return;
    pthread_mutex_lock(&sink->lock);
    const pthread_t thread = sink->thread;
    const bool stuck = sink->writing;
    sink->closing = true;
    sink->abandoned = stuck;
    pthread_cond_signal(&sink->wake);
    pthread_mutex_unlock(&sink->lock);
    if (stuck) {
        pthread_detach(thread);
    } else {
        pthread_join(thread, NULL);
        destroy(sink);
    }
}
