/* All that the engine's threads share. The loop's thread posts jobs and orders here; each device's
 * thread takes nonces and leaves reports and findings; each sensor thread leaves readings.
 *
 * One lock guards it, and is never held across a call into a driver, a source or the log, so no
 * thread can hold up another. It outlives the engine if a driver keeps a thread. */
#ifndef ADIT_ENGINE_SHARED_STATE_H
#define ADIT_ENGINE_SHARED_STATE_H

#include <event2/util.h>

#include "engine/settings.h"

typedef struct adit_shared_state adit_shared_state;

typedef struct adit_posting {
    const adit_job *job; /* NULL while there is no work */
    uint64_t serial;     /* grows with each posting */
    double time;
} adit_posting;

/* What a device is to do. */
typedef struct adit_orders {
    uint64_t revision;
    bool stopping;
    bool enabled; /* false: let go of the device, and wait */
    bool paused;  /* for heat, or by the owner */
    double duty;  /* the most of the time that it may work, for its power limit: up to 1 */
    adit_posting work[ADIT_MAX_COINS];
} adit_orders;

/* One coin on one device. The counts run on across restarts. */
typedef struct adit_miner_report {
    uint64_t beats; /* grows on real progress, and while there is nothing to wait for */
    uint64_t hashes, hardware_errors;
    double began; /* the time of the first launch; 0 before it */
    double table_seconds;
    const char *kernel;
    uint64_t outgrown_at;
} adit_miner_report;

typedef struct adit_device_report {
    adit_device_state state; /* from starting to paused; the rest are the watchdog's to say */
    double progress;
    uint64_t tests_passed;
    const adit_backend *heir; /* the back end that has taken the device over, or NULL */
    adit_miner_report miners[ADIT_MAX_COINS];
} adit_device_report;

typedef struct adit_heat_verdict {
    bool hot;
    bool blind;               /* a part that has a limit, and was read before, no longer can be */
    adit_temperatures limits; /* those in force: NAN for a part that has none, or no reading */
} adit_heat_verdict;

/* What is known of a device. */
typedef struct adit_device_record {
    adit_device_report report;
    adit_error failure; /* ADIT_E_NONE, or why its thread has given up */
    double failed_at;
    bool released; /* its thread has let go of it since it was last enabled */
    adit_readings readings;
    adit_heat_verdict heat;
    bool paused_by_owner;
    double duty;    /* as in its orders */
    double read_at; /* 0 before the first readings */
} adit_device_record;

/* A confirmed solution, or word that its job has no nonces left. It holds the job. */
typedef struct adit_finding {
    adit_solution solution; /* `finder` is the device's place in the engine's list */
    size_t coin;
    bool exhausted;
} adit_finding;

/* Unchanging, so any thread may read it. Defaults are filled in. */
typedef struct adit_setup {
    adit_log *log;
    adit_engine_settings settings, cards[ADIT_MAX_DEVICES];
    adit_device_list devices;
} adit_setup;

/* For the loop's thread */

/* Every device starts enabled. */
adit_shared_state *adit_shared_create(const adit_setup *setup, adit_error *err);

/* Frees it, or leaves that to the last of its dismissed threads. */
void adit_shared_abandon(adit_shared_state *shared);

/* Runs `main` on a new thread, which takes no signals: at most two for each device. */
typedef void adit_thread_main(adit_shared_state *shared, size_t device);
bool adit_shared_spawn(adit_shared_state *shared, adit_thread_main *main, size_t device,
                       adit_error *err);

/* How many of those threads have not ended. */
size_t adit_shared_running(adit_shared_state *shared);

/* Joins them if all have ended, and says so; otherwise detaches them. */
bool adit_shared_dismiss_threads(adit_shared_state *shared);

/* Holds the job, which may be NULL. */
void adit_shared_post(adit_shared_state *shared, size_t coin, const adit_job *job);

/* Enabling forgets the failure, and is only for a device that has been released. */
void adit_shared_enable(adit_shared_state *shared, size_t device, bool enabled);

/* Returns whether that is news. */
bool adit_shared_pause(adit_shared_state *shared, size_t device, bool paused);

void adit_shared_stop(adit_shared_state *shared);
void adit_shared_inspect(adit_shared_state *shared, adit_device_record *record, size_t device);

/* A descriptor that is readable while there are findings. */
evutil_socket_t adit_shared_bell(const adit_shared_state *shared);

/* Takes the oldest finding, if there is one. The caller releases its job. */
bool adit_shared_next_finding(adit_shared_state *shared, adit_finding *finding);

/* For any thread */

const adit_setup *adit_shared_setup(const adit_shared_state *shared);

/* Leaves a report, and brings `orders` up to date. They start zeroed, and hold their jobs. */
void adit_shared_exchange(adit_shared_state *shared, adit_orders *orders, size_t device,
                          const adit_device_report *report);

/* Sleeps for `seconds`, or until there may be newer orders. */
void adit_shared_await(adit_shared_state *shared, const adit_orders *orders, double seconds);

/* Sleeps for `seconds`. Returns false, at once, if the engine is stopping. */
bool adit_shared_rest(adit_shared_state *shared, double seconds);

/* See adit_ledger_take(). */
uint32_t adit_shared_take_nonces(adit_shared_state *shared, uint64_t *first, size_t coin,
                                 const adit_job *job, uint32_t wanted);

/* Holds the finding's job. Returns false if there is no room yet: try again. */
bool adit_shared_hand_over(adit_shared_state *shared, const adit_finding *finding);

void adit_shared_fail(adit_shared_state *shared, size_t device, const adit_error *failure);

/* Says that the device is closed. It stays disabled until the loop's thread enables it. */
void adit_shared_release_device(adit_shared_state *shared, size_t device);

void adit_shared_set_readings(adit_shared_state *shared, size_t device,
                              const adit_readings *readings, const adit_heat_verdict *heat);

void adit_shared_set_duty(adit_shared_state *shared, size_t device, double duty);

#endif
