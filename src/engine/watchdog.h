/* Takes a device that has failed or makes no progress out of service, and brings it back after a
 * wait that doubles each time. A driver that has failed stays so for the life of the process, so
 * then the watchdog asks for a new one, where there can be. It belongs to the loop's thread. */
#ifndef ADIT_ENGINE_WATCHDOG_H
#define ADIT_ENGINE_WATCHDOG_H

#include "engine/shared_state.h"

enum {
    ADIT_MAX_RESTARTS = 5 /* in quick succession; then the device is dropped */
};

typedef enum adit_watch_phase {
    ADIT_WATCH_STARTING,
    ADIT_WATCH_SERVING,
    ADIT_WATCH_RELEASING, /* told to let go of the device, and yet to do so */
    ADIT_WATCH_WAITING,
} adit_watch_phase;

typedef struct adit_device_watch {
    uint64_t beats[ADIT_MAX_COINS], tests_passed; /* as last reported */
    double quiet[ADIT_MAX_COINS];                 /* seconds since each coin's last beat */
    double in_phase;                              /* seconds */
    adit_watch_phase phase;
    unsigned strikes;
    bool dropped; /* no longer counted on, though still tried now and then */
    bool misset;  /* its last failure was a setting that it cannot follow */
    bool proven;  /* it has passed its self-test, in this process or an earlier one */
    bool spoiled; /* only a new process can bring it back */
    uint64_t restarts;
    char fault[200]; /* its last */
} adit_device_watch;

/* Starts zeroed, but for the shared state. */
typedef struct adit_watchdog {
    adit_shared_state *shared;
    adit_device_watch watches[ADIT_MAX_DEVICES];
    bool spoiled;      /* some device is */
    double restart_in; /* seconds, from then on; below 0 once it is overdue */
} adit_watchdog;

/* Carries a device's record over from the last process, before its thread starts. */
void adit_watchdog_resume(adit_watchdog *dog, size_t device, const adit_device_watch *last);

/* Looks at every device, `elapsed` seconds after the last look. Fails if mining has to end. */
bool adit_watchdog_check(adit_watchdog *dog, double elapsed, adit_error *err);

/* The state to show for a device whose own thread reports `reported`. */
adit_device_state adit_watchdog_state(const adit_watchdog *dog, size_t device,
                                      adit_device_state reported);

/* Some device has passed its self-test. */
bool adit_watchdog_started(const adit_watchdog *dog);

/* No device has kept its work waiting for `seconds`, or is stuck in a way that only a new process
 * can cure; or else a new process is about to. */
bool adit_watchdog_moving(const adit_watchdog *dog, double seconds);

/* For how many seconds the device has kept its work waiting, if that is too long; otherwise 0. */
double adit_watchdog_stall(const adit_watchdog *dog, size_t device);

#endif
