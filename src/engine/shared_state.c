#include "engine/shared_state.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "engine/nonces.h"
#include "os/clock.h"
#include "os/random.h"

enum {
    MAX_FINDINGS = 256,
    STACK_BYTES = 8 << 20, /* OpenCL compilers run on the caller's stack */
};

typedef struct thread {
    pthread_t id;
    adit_board *board;
    adit_thread_main *main;
    size_t device;
} thread;

struct adit_board {
    adit_setup setup;
    int bell[2]; /* a pipe that holds one byte while there are findings */
    size_t thread_count;
    thread threads[2 * ADIT_MAX_DEVICES];

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t revised;
    uint64_t revision;
    size_t running;
    bool stopping, abandoned;
    adit_posting work[ADIT_MAX_COINS];
    adit_ledger ledgers[ADIT_MAX_COINS];
    bool enabled[ADIT_MAX_DEVICES];
    adit_station stations[ADIT_MAX_DEVICES];
    size_t oldest_finding, finding_count;
    adit_lane_finding findings[MAX_FINDINGS];
};

static void lock(adit_board *board)
{
    pthread_mutex_lock(&board->lock);
}

static void unlock(adit_board *board)
{
    pthread_mutex_unlock(&board->lock);
}

static void revise_and_unlock(adit_board *board)
{
    board->revision++;
    pthread_cond_broadcast(&board->revised);
    unlock(board);
}

/* With the lock held. Returns false once the deadline, on adit_now()'s clock, has passed. */
static bool wait_until(adit_board *board, double deadline)
{
    struct timespec until = {.tv_sec = (time_t)deadline};
    until.tv_nsec = (long)((deadline - (double)until.tv_sec) * 1e9);
    return pthread_cond_timedwait(&board->revised, &board->lock, &until) == 0;
}

adit_board *adit_board_create(const adit_setup *setup, adit_error *err)
{
    adit_board *board = adit_alloc(sizeof *board, err);
    if (!board)
        return NULL;
    if (pipe(board->bell) != 0) {
        adit_error_set(err, ADIT_E_SYSTEM, "cannot make a pipe: %s", strerror(errno));
        free(board);
        return NULL;
    }
    fcntl(board->bell[0], F_SETFD, FD_CLOEXEC);
    fcntl(board->bell[1], F_SETFD, FD_CLOEXEC);

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&board->revised, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&board->lock, NULL);

    board->setup = *setup;
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        board->ledgers[i].seed = adit_random();
    for (size_t i = 0; i < ADIT_MAX_DEVICES; i++)
        board->enabled[i] = true;
    return board;
}

static void destroy(adit_board *board)
{
    adit_lane_finding finding;
    while (adit_board_next_finding(board, &finding))
        adit_job_release(finding.solution.job);
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_job_release(board->work[i].job);
    close(board->bell[0]);
    close(board->bell[1]);
    pthread_cond_destroy(&board->revised);
    pthread_mutex_destroy(&board->lock);
    free(board);
}

bool adit_board_dismiss_threads(adit_board *board)
{
    const bool ended = adit_board_running(board) == 0;
    for (size_t i = 0; i < board->thread_count; i++) {
        if (ended)
            pthread_join(board->threads[i].id, NULL);
        else
            pthread_detach(board->threads[i].id);
    }
    board->thread_count = 0;
    return ended;
}

void adit_board_abandon(adit_board *board)
{
    lock(board);
    const bool left_behind = board->abandoned = board->running > 0;
    unlock(board);
    if (!left_behind)
        destroy(board);
}

static void *run_thread(void *argument)
{
    const thread *self = argument;
    adit_board *board = self->board;
    self->main(board, self->device);

    lock(board);
    const bool last = --board->running == 0 && board->abandoned;
    unlock(board);
    if (last)
        destroy(board);
    return NULL;
}

/* All but a thread's own faults, for which drivers and sanitizers set handlers. */
static sigset_t outside_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < ADIT_COUNT(faults); i++)
        sigdelset(&signals, faults[i]);
    return signals;
}

bool adit_board_spawn(adit_board *board, adit_thread_main *main, size_t device, adit_error *err)
{
    thread *next = &board->threads[board->thread_count];
    *next = (thread){.board = board, .main = main, .device = device};

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const sigset_t blocked = outside_signals();
    sigset_t before;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    lock(board);
    const int failure = pthread_create(&next->id, &attributes, run_thread, next);
    board->running += failure == 0;
    unlock(board);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);

    if (failure)
        return adit_fail(err, ADIT_E_SYSTEM, "%s: cannot start a thread: %s",
                         board->setup.devices.at[device].label, strerror(failure));
    board->thread_count++;
    return true;
}

size_t adit_board_running(adit_board *board)
{
    lock(board);
    const size_t running = board->running;
    unlock(board);
    return running;
}

const adit_setup *adit_board_setup(const adit_board *board)
{
    return &board->setup;
}

void adit_board_post(adit_board *board, size_t coin, const adit_job *job)
{
    lock(board);
    const adit_posting old = board->work[coin];
    board->work[coin] = (adit_posting){adit_job_hold(job), old.serial + 1, adit_now()};
    revise_and_unlock(board);
    adit_job_release(old.job);
}

void adit_board_enable(adit_board *board, size_t device, bool enabled)
{
    lock(board);
    board->enabled[device] = enabled;
    if (enabled) {
        adit_station *station = &board->stations[device];
        station->failure.code = ADIT_E_NONE;
        station->released = false;
    }
    revise_and_unlock(board);
}

void adit_board_stop(adit_board *board)
{
    lock(board);
    board->stopping = true;
    revise_and_unlock(board);
}

void adit_board_inspect(adit_board *board, adit_station *station, size_t device)
{
    lock(board);
    *station = board->stations[device];
    unlock(board);
}

void adit_board_exchange(adit_board *board, adit_orders *orders, size_t device,
                         const adit_device_report *report)
{
    const adit_orders old = *orders;
    lock(board);
    board->stations[device].report = *report;
    *orders = (adit_orders){.revision = board->revision,
                            .stopping = board->stopping,
                            .enabled = board->enabled[device],
                            .hot = board->stations[device].heat.hot};
    for (size_t i = 0; i < ADIT_MAX_COINS; i++) {
        orders->work[i] = board->work[i];
        adit_job_hold(orders->work[i].job);
    }
    unlock(board);
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_job_release(old.work[i].job);
}

void adit_board_await(adit_board *board, const adit_orders *orders, double seconds)
{
    const double deadline = adit_now() + seconds;
    lock(board);
    if (board->revision == orders->revision)
        wait_until(board, deadline);
    unlock(board);
}

bool adit_board_rest(adit_board *board, double seconds)
{
    const double deadline = adit_now() + seconds;
    lock(board);
    while (!board->stopping && wait_until(board, deadline))
        continue;
    const bool stopping = board->stopping;
    unlock(board);
    return !stopping;
}

uint32_t adit_board_take_nonces(adit_board *board, uint64_t *first, size_t coin,
                                const adit_job *job, uint32_t wanted)
{
    lock(board);
    const uint32_t count = adit_ledger_take(&board->ledgers[coin], first, job, wanted);
    unlock(board);
    return count;
}

int adit_board_bell(const adit_board *board)
{
    return board->bell[0];
}

bool adit_board_hand_over(adit_board *board, const adit_lane_finding *finding)
{
    lock(board);
    const bool taken = board->finding_count == 0 ? write(board->bell[1], "", 1) == 1
                                                 : board->finding_count < MAX_FINDINGS;
    if (taken) {
        board->findings[(board->oldest_finding + board->finding_count++) % MAX_FINDINGS] = *finding;
        adit_job_hold(finding->solution.job);
    }
    unlock(board);
    return taken;
}

bool adit_board_next_finding(adit_board *board, adit_lane_finding *finding)
{
    char byte;
    lock(board);
    const bool found =
        board->finding_count == 1 ? read(board->bell[0], &byte, 1) == 1 : board->finding_count > 0;
    if (found) {
        *finding = board->findings[board->oldest_finding];
        board->oldest_finding = (board->oldest_finding + 1) % MAX_FINDINGS;
        board->finding_count--;
    }
    unlock(board);
    return found;
}

void adit_board_fail(adit_board *board, size_t device, const adit_error *failure)
{
    lock(board);
    board->stations[device].failure = *failure;
    unlock(board);
}

void adit_board_release_device(adit_board *board, size_t device)
{
    lock(board);
    board->enabled[device] = false;
    board->stations[device].released = true;
    unlock(board);
}

void adit_board_set_readings(adit_board *board, size_t device, const adit_readings *readings,
                             const adit_heat_verdict *heat)
{
    lock(board);
    board->stations[device].readings = *readings;
    board->stations[device].read_at = adit_now();
    board->stations[device].heat = *heat;
    unlock(board);
}
