/* All the checks on one device, once or round after round. They run on a thread of their own, so
 * that a device that hangs still gets its verdict. */
#ifndef ADIT_CHECK_DEVICE_RUN_H
#define ADIT_CHECK_DEVICE_RUN_H

#include <limits.h>
#include <pthread.h>

#include "check/probe.h"

#define ADIT_DEVICE_RUN_NAP_SECONDS 0.02

enum {
    ADIT_CHECKS = 5
};

/* From the least grave to the gravest; several results sum up as the gravest among them. */
typedef enum adit_grade {
    ADIT_SKIPPED,
    ADIT_PASS,
    ADIT_ERROR,
    ADIT_FAIL,
} adit_grade;

typedef struct adit_check_kind {
    const char *name;
    adit_check_function *run;
    const char *advice; /* after a failure */
} adit_check_kind;

extern const adit_check_kind adit_check_kinds[ADIT_CHECKS];

/* One check's result: that of the first round to be as grave as any, or of the last if all pass. */
typedef struct adit_check_result {
    unsigned runs, failures;
    adit_grade grade;
    char message[1024];
    char *detail; /* may be NULL */
    json_t *json; /* may be NULL */
    double seconds;
} adit_check_result;

typedef struct adit_device_run {
    adit_check_settings settings;
    adit_device_info info;
    unsigned chosen;          /* bit i for adit_check_kinds[i] */
    char artifacts[PATH_MAX]; /* empty for none */

    /* To be read once the run has ended; with no soak, also those before `current`. */
    adit_check_result findings[ADIT_CHECKS];
    atomic_uint current; /* the check in hand */
    atomic_uint rounds, failures;

    atomic_bool hot; /* while its watcher keeps this set, no further check is begun */

    /* The rest is device_run.c's own. */
    pthread_t thread;
    pthread_mutex_t lock; /* over `abandoned`, and over `findings` until then */
    adit_device *dev;
    atomic_uint progress;
    unsigned progress_seen;
    double silence;
    atomic_bool done;
    bool ended, abandoned;
} adit_device_run;

/* Starts the checks, given the first four members. They are repeated until the settings' duration
 * has passed, and only being told to stop cuts the first round short. */
void adit_device_run_start(adit_device_run *run);

/* Call it after every nap until it is true. It gives up on a device that hangs. */
bool adit_device_run_has_ended(adit_device_run *run);

/* For a run that has ended. False if its thread was left behind: the struct must then stay. */
bool adit_device_run_release(adit_device_run *run);

#endif
