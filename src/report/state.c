#include "report/state.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/files.h"
#include "os/process.h"
#include "report/history_json.h"

#define CLOSING_SECONDS 2.0

enum {
    PATH_SIZE = 4096,
    LARGEST_FILE = 2 << 20, /* adit writes under a third of this */
    MOST_FILES = 64,        /* under one key */
};

struct adit_state {
    char path[PATH_SIZE];
    adit_label mark;
    int file_lock;
    adit_log *log; /* these two are the caller's thread's */
    int told;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool due, closing, finished, abandoned;
    int failure;                /* the last write's errno, or 0 */
    adit_history next, current; /* the second is the writer's */
};

/* NULL with errno set: EILSEQ if it is not JSON. */
static json_t *load(const char *path)
{
    char *bytes = malloc(LARGEST_FILE);
    size_t size = 0;
    const bool read = bytes && adit_file_read(bytes, LARGEST_FILE, &size, path);
    const int cause = read ? EILSEQ : errno;
    json_t *json = read ? json_loadb(bytes, size, 0, NULL) : NULL;
    free(bytes);
    errno = cause;
    return json;
}

static bool hold(adit_state *state)
{
    char name[PATH_SIZE + sizeof ".lock"];
    snprintf(name, sizeof name, "%s.lock", state->path);
    state->file_lock = adit_file_lock(name);
    return state->file_lock >= 0;
}

static bool cannot_use(const adit_state *state, adit_error *err)
{
    return adit_fail(err, ADIT_E_SYSTEM, "cannot use %s: %s", state->path, strerror(errno));
}

static bool name_file(adit_state *state, const adit_label *key, unsigned number)
{
    char name[80];
    snprintf(name, sizeof name, "history-%s-%u.json", key->text, number);
    return adit_state_path(state->path, sizeof state->path, name);
}

static bool is_marked(const adit_state *state)
{
    json_t *json = load(state->path);
    const bool ours = strcmp(adit_state_mark(json), state->mark.text) == 0;
    json_decref(json);
    return ours;
}

static bool hold_usual(adit_state *state, const adit_label *key, adit_error *err)
{
    for (unsigned i = 1; i <= MOST_FILES && name_file(state, key, i); i++)
        if (is_marked(state) && hold(state))
            return true;
    for (unsigned i = 1; i <= MOST_FILES; i++) {
        if (!name_file(state, key, i))
            return adit_fail(err, ADIT_E_SYSTEM, "this user has no folder for state");
        if (hold(state))
            return true;
        if (errno != EAGAIN)
            break;
    }
    return cannot_use(state, err);
}

/* What a crash can leave of a state file: nothing, zeros, or its first part. */
static bool is_a_remnant(const char *path)
{
    static const char opening[] = "{\"adit_state\"";
    char head[64 + 1] = "";
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    head[fread(head, 1, sizeof head - 1, file)] = '\0';
    fclose(file);
    return strstr(head, opening + 1) || strncmp(head, opening, strlen(head)) == 0;
}

static bool is_foreign(const char *path)
{
    json_t *json = load(path);
    if (!json && (errno == EILSEQ || errno == EFBIG))
        return !is_a_remnant(path);
    const bool foreign = json ? adit_state_format(json) == 0 : errno == EISDIR || errno == EINVAL;
    json_decref(json);
    return foreign;
}

/* A slip of the hand must not put another file aside. */
static bool hold_named(adit_state *state, const char *path, adit_error *err)
{
    if ((size_t)snprintf(state->path, sizeof state->path, "%s", path) >= sizeof state->path)
        return adit_fail(err, ADIT_E_INPUT, "--state: the path is too long");
    if (is_foreign(path))
        return adit_fail(err, ADIT_E_INPUT,
                         "--state: %s is not a state file; name a new file, or say --state off",
                         path);
    if (hold(state))
        return true;
    if (errno != EAGAIN)
        return cannot_use(state, err);
    return adit_fail(err, ADIT_E_INPUT,
                     "--state: another adit is using %s; give each miner a file of its own", path);
}

static bool set_aside(const adit_state *state, const char *why, adit_error *err)
{
    char aside[PATH_SIZE + 32];
    snprintf(aside, sizeof aside, "%s.aside-%" PRIu64, state->path, adit_unix_ms());
    if (rename(state->path, aside) != 0)
        return cannot_use(state, err);
    adit_log_event(state->log, ADIT_EVENT_SETTINGS, ADIT_LOG_WARNING,
                   "the history begins anew, since the state file cannot be read: %s; it is now %s",
                   why, aside);
    return true;
}

static bool restore(const adit_state *state, adit_history *history, adit_error *err)
{
    json_t *json = load(state->path);
    if (!json && errno != EILSEQ && errno != EFBIG)
        return errno == ENOENT || cannot_use(state, err);
    adit_error why = {.message = "it is damaged"};
    const json_int_t format = adit_state_format(json);
    if (format > ADIT_STATE_FORMAT)
        adit_error_set(&why, ADIT_E_INPUT, "a later adit wrote it, in format %jd",
                       (intmax_t)format);
    const bool whole = format == ADIT_STATE_FORMAT && adit_state_parse(history, json, &why);
    json_decref(json);
    if (whole)
        return true;
    memset(history, 0, sizeof *history);
    return set_aside(state, why.message, err);
}

/* Returns an errno, or 0. */
static int write_out(const adit_state *state)
{
    json_t *json = adit_state_json(&state->current, state->mark.text);
    char *text = json ? json_dumps(json, ADIT_HISTORY_DUMP) : NULL;
    json_decref(json);
    const int failure = !text                                                ? ENOMEM
                        : adit_file_replace(state->path, text, strlen(text)) ? 0
                                                                             : errno;
    free(text);
    return failure;
}

static void destroy(adit_state *state)
{
    adit_file_unlock(state->file_lock);
    pthread_cond_destroy(&state->changed);
    pthread_mutex_destroy(&state->lock);
    free(state);
}

static void *writer_main(void *context)
{
    adit_state *state = context;
    pthread_mutex_lock(&state->lock);
    while (state->due || !state->closing) {
        if (!state->due) {
            pthread_cond_wait(&state->changed, &state->lock);
            continue;
        }
        state->current = state->next;
        state->due = false;
        pthread_mutex_unlock(&state->lock);
        const int failure = write_out(state);
        pthread_mutex_lock(&state->lock);
        state->failure = failure;
    }
    state->finished = true;
    const bool abandoned = state->abandoned;
    pthread_cond_broadcast(&state->changed);
    pthread_mutex_unlock(&state->lock);
    if (abandoned)
        destroy(state);
    return NULL;
}

adit_state *adit_state_open(adit_history *history, const adit_state_options *options, adit_log *log,
                            adit_error *err)
{
    adit_state *state = adit_alloc(sizeof *state, err);
    if (!state)
        return NULL;
    state->mark = options->mark;
    state->file_lock = -1;
    state->log = log;
    pthread_mutex_init(&state->lock, NULL);
    adit_cond_init(&state->changed);
    const bool held = options->path ? hold_named(state, options->path, err)
                                    : hold_usual(state, &options->key, err);
    if (held && restore(state, history, err) &&
        (adit_thread_start(&state->thread, writer_main, state) == 0 ||
         adit_fail(err, ADIT_E_SYSTEM, "cannot start a thread to write %s", state->path)))
        return state;
    destroy(state);
    return NULL;
}

const char *adit_state_file(const adit_state *state)
{
    return state->path;
}

static void tell(adit_state *state, int failure)
{
    if (failure && !state->told)
        adit_log_line(state->log, ADIT_LOG_WARNING,
                      "cannot write %s: %s; mining goes on, and so do the tries", state->path,
                      strerror(failure));
    else if (!failure && state->told)
        adit_log_line(state->log, ADIT_LOG_INFO, "%s is being written again", state->path);
    state->told = failure;
}

void adit_state_save(adit_state *state, const adit_history *history)
{
    pthread_mutex_lock(&state->lock);
    state->next = *history;
    state->due = true;
    const int failure = state->failure;
    pthread_cond_broadcast(&state->changed);
    pthread_mutex_unlock(&state->lock);
    tell(state, failure);
}

void adit_state_close(adit_state *state)
{
    if (!state)
        return;
    const pthread_t thread = state->thread;
    const double deadline = adit_now() + CLOSING_SECONDS;
    pthread_mutex_lock(&state->lock);
    state->closing = true;
    pthread_cond_broadcast(&state->changed);
    while (!state->finished && adit_cond_wait_until(&state->changed, &state->lock, deadline))
        continue;
    const bool finished = state->finished;
    state->abandoned = !finished;
    pthread_mutex_unlock(&state->lock);
    if (!finished) {
        pthread_detach(thread);
        return;
    }
    pthread_join(thread, NULL);
    tell(state, state->failure);
    destroy(state);
}
