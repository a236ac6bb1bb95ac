#include "engine/shared_state.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/assert.h"
#include "engine/nonces.h"
#include "os/clock.h"
#include "os/process.h"
#include "os/random.h"
#include "os/sockets.h"

enum {
    MAX_FINDINGS = 256,
};

typedef struct thread {
    pthread_t id;
    adit_shared_state *shared;
    adit_thread_main *main;
    size_t device;
} thread;

struct adit_shared_state {
    adit_setup setup;
    evutil_socket_t bell[2]; /* holds one byte while there are findings */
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
    adit_device_record records[ADIT_MAX_DEVICES];
    size_t oldest_finding, finding_count;
    adit_finding findings[MAX_FINDINGS];
};

static void lock(adit_shared_state *shared)
{
    pthread_mutex_lock(&shared->lock);
}

static void unlock(adit_shared_state *shared)
{
    pthread_mutex_unlock(&shared->lock);
}

static void revise_and_unlock(adit_shared_state *shared)
{
    shared->revision++;
    pthread_cond_broadcast(&shared->revised);
    unlock(shared);
}

static void close_commons(const adit_engine_settings *settings)
{
    for (size_t i = 0; i < settings->coin_count; i++)
        if (settings->search[i].common)
            settings->coins[i]->close_common(settings->search[i].common);
}

/* They live here, since a device's thread may outlive the engine. */
static bool open_commons(adit_setup *setup, adit_error *err)
{
    adit_engine_settings *settings = &setup->settings;
    for (size_t i = 0; i < settings->coin_count; i++) {
        const adit_algorithm *coin = settings->coins[i];
        adit_search_options *options = &settings->search[i], cards[ADIT_MAX_DEVICES];
        for (size_t card = 0; card < setup->devices.count; card++)
            cards[card] = setup->cards[card].search[i];
        if (coin->open_common &&
            !(options->common = coin->open_common(cards, setup->devices.count, err)))
            return false;
        for (size_t card = 0; card < setup->devices.count; card++)
            setup->cards[card].search[i].common = options->common;
    }
    return true;
}

static bool open_bell(adit_shared_state *shared, adit_error *err)
{
    if (evutil_socketpair(ADIT_SOCKET_PAIR, SOCK_STREAM, 0, shared->bell) != 0)
        return adit_fail(err, ADIT_E_SYSTEM, "cannot make a pair of sockets: %s",
                         evutil_socket_error_to_string(EVUTIL_SOCKET_ERROR()));
    evutil_make_socket_closeonexec(shared->bell[0]);
    evutil_make_socket_closeonexec(shared->bell[1]);
    return true;
}

adit_shared_state *adit_shared_create(const adit_setup *setup, adit_error *err)
{
    ADIT_ASSERT(setup->settings.coin_count <= ADIT_MAX_COINS &&
                setup->devices.count <= ADIT_MAX_DEVICES);
    adit_shared_state *shared = adit_alloc(sizeof *shared, err);
    if (!shared)
        return NULL;
    shared->setup = *setup;
    if (!open_commons(&shared->setup, err) || !open_bell(shared, err)) {
        close_commons(&shared->setup.settings);
        free(shared);
        return NULL;
    }

    adit_cond_init(&shared->revised);
    pthread_mutex_init(&shared->lock, NULL);

    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        shared->ledgers[i].seed = adit_random();
    for (size_t i = 0; i < ADIT_MAX_DEVICES; i++) {
        shared->enabled[i] = true;
        shared->records[i].duty = 1;
    }
    return shared;
}

static void destroy(adit_shared_state *shared)
{
    ADIT_ASSERT(shared->running == 0);
    adit_finding finding;
    while (adit_shared_next_finding(shared, &finding))
        adit_job_release(finding.solution.job);
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_job_release(shared->work[i].job);
    close_commons(&shared->setup.settings);
    evutil_closesocket(shared->bell[0]);
    evutil_closesocket(shared->bell[1]);
    pthread_cond_destroy(&shared->revised);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
}

bool adit_shared_dismiss_threads(adit_shared_state *shared)
{
    const bool ended = adit_shared_running(shared) == 0;
    for (size_t i = 0; i < shared->thread_count; i++) {
        if (ended)
            pthread_join(shared->threads[i].id, NULL);
        else
            pthread_detach(shared->threads[i].id);
    }
    shared->thread_count = 0;
    return ended;
}

void adit_shared_abandon(adit_shared_state *shared)
{
    lock(shared);
    const bool left_behind = shared->abandoned = shared->running > 0;
    unlock(shared);
    if (!left_behind)
        destroy(shared);
}

static void *run_thread(void *argument)
{
    const thread *self = argument;
    adit_shared_state *shared = self->shared;
    self->main(shared, self->device);

    lock(shared);
    const bool last = --shared->running == 0 && shared->abandoned;
    unlock(shared);
    if (last)
        destroy(shared);
    return NULL;
}

bool adit_shared_spawn(adit_shared_state *shared, adit_thread_main *main, size_t device,
                       adit_error *err)
{
    ADIT_ASSERT(shared->thread_count < ADIT_COUNT(shared->threads));
    thread *next = &shared->threads[shared->thread_count];
    *next = (thread){.shared = shared, .main = main, .device = device};

    lock(shared);
    const int failure = adit_thread_start(&next->id, run_thread, next);
    shared->running += failure == 0;
    unlock(shared);

    if (failure)
        return adit_fail(err, ADIT_E_SYSTEM, "%s: cannot start a thread: %s",
                         shared->setup.devices.at[device].label, strerror(failure));
    shared->thread_count++;
    return true;
}

size_t adit_shared_running(adit_shared_state *shared)
{
    lock(shared);
    const size_t running = shared->running;
    unlock(shared);
    return running;
}

const adit_setup *adit_shared_setup(const adit_shared_state *shared)
{
    return &shared->setup;
}

void adit_shared_post(adit_shared_state *shared, size_t coin, const adit_job *job)
{
    ADIT_ASSERT(coin < shared->setup.settings.coin_count);
    lock(shared);
    const adit_posting old = shared->work[coin];
    shared->work[coin] = (adit_posting){adit_job_hold(job), old.serial + 1, adit_now()};
    revise_and_unlock(shared);
    adit_job_release(old.job);
}

void adit_shared_enable(adit_shared_state *shared, size_t device, bool enabled)
{
    lock(shared);
    shared->enabled[device] = enabled;
    if (enabled) {
        adit_device_record *record = &shared->records[device];
        ADIT_ASSERT(record->released);
        record->failure.code = ADIT_E_NONE;
        record->released = false;
    }
    revise_and_unlock(shared);
}

bool adit_shared_pause(adit_shared_state *shared, size_t device, bool paused)
{
    lock(shared);
    const bool news = shared->records[device].paused_by_owner != paused;
    shared->records[device].paused_by_owner = paused;
    revise_and_unlock(shared);
    return news;
}

void adit_shared_stop(adit_shared_state *shared)
{
    lock(shared);
    shared->stopping = true;
    revise_and_unlock(shared);
}

void adit_shared_inspect(adit_shared_state *shared, adit_device_record *record, size_t device)
{
    lock(shared);
    *record = shared->records[device];
    unlock(shared);
}

void adit_shared_exchange(adit_shared_state *shared, adit_orders *orders, size_t device,
                          const adit_device_report *report)
{
    const adit_orders old = *orders;
    lock(shared);
    shared->records[device].report = *report;
    *orders = (adit_orders){.revision = shared->revision,
                            .stopping = shared->stopping,
                            .enabled = shared->enabled[device],
                            .paused = shared->records[device].heat.hot ||
                                      shared->records[device].paused_by_owner,
                            .duty = shared->records[device].duty};
    for (size_t i = 0; i < ADIT_MAX_COINS; i++) {
        if (!shared->setup.cards[device].skips[i])
            orders->work[i] = shared->work[i];
        adit_job_hold(orders->work[i].job);
    }
    unlock(shared);
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_job_release(old.work[i].job);
}

void adit_shared_await(adit_shared_state *shared, const adit_orders *orders, double seconds)
{
    const double deadline = adit_now() + seconds;
    lock(shared);
    if (shared->revision == orders->revision)
        adit_cond_wait_until(&shared->revised, &shared->lock, deadline);
    unlock(shared);
}

bool adit_shared_rest(adit_shared_state *shared, double seconds)
{
    const double deadline = adit_now() + seconds;
    lock(shared);
    while (!shared->stopping && adit_cond_wait_until(&shared->revised, &shared->lock, deadline))
        continue;
    const bool stopping = shared->stopping;
    unlock(shared);
    return !stopping;
}

uint32_t adit_shared_take_nonces(adit_shared_state *shared, uint64_t *first, size_t coin,
                                 const adit_job *job, uint32_t wanted)
{
    lock(shared);
    const uint32_t count = adit_ledger_take(&shared->ledgers[coin], first, job, wanted);
    unlock(shared);
    return count;
}

evutil_socket_t adit_shared_bell(const adit_shared_state *shared)
{
    return shared->bell[0];
}

bool adit_shared_hand_over(adit_shared_state *shared, const adit_finding *finding)
{
    ADIT_ASSERT(finding->solution.job && finding->coin < shared->setup.settings.coin_count);
    lock(shared);
    const bool taken = shared->finding_count == 0
                           ? send((adit_socket)shared->bell[1], "", 1, 0) == 1
                           : shared->finding_count < MAX_FINDINGS;
    if (taken) {
        shared->findings[(shared->oldest_finding + shared->finding_count++) % MAX_FINDINGS] =
            *finding;
        adit_job_hold(finding->solution.job);
    }
    unlock(shared);
    return taken;
}

bool adit_shared_next_finding(adit_shared_state *shared, adit_finding *finding)
{
    char byte;
    lock(shared);
    const bool found = shared->finding_count == 1
                           ? recv((adit_socket)shared->bell[0], &byte, 1, 0) == 1
                           : shared->finding_count > 0;
    if (found) {
        *finding = shared->findings[shared->oldest_finding];
        shared->oldest_finding = (shared->oldest_finding + 1) % MAX_FINDINGS;
        shared->finding_count--;
    }
    unlock(shared);
    return found;
}

void adit_shared_fail(adit_shared_state *shared, size_t device, const adit_error *failure)
{
    lock(shared);
    shared->records[device].failure = *failure;
    shared->records[device].failed_at = adit_now();
    unlock(shared);
}

void adit_shared_release_device(adit_shared_state *shared, size_t device)
{
    lock(shared);
    shared->enabled[device] = false;
    shared->records[device].released = true;
    unlock(shared);
}

void adit_shared_set_readings(adit_shared_state *shared, size_t device,
                              const adit_readings *readings, const adit_heat_verdict *heat)
{
    lock(shared);
    shared->records[device].readings = *readings;
    shared->records[device].read_at = adit_now();
    shared->records[device].heat = *heat;
    unlock(shared);
}

void adit_shared_set_duty(adit_shared_state *shared, size_t device, double duty)
{
    lock(shared);
    shared->records[device].duty = duty;
    unlock(shared);
}
