/* What each subject of `adit bench` implements, and what it has to work with. */
#ifndef ADIT_BENCH_SUBJECT_H
#define ADIT_BENCH_SUBJECT_H

#include <jansson.h>

#include "bench/settings.h"

/* One device's turn. */
struct adit_trial {
    const adit_bench_settings *settings;
    adit_device *dev;
    json_t *json; /* the device's object in the report, with `name` and `backend` filled in */
};

/* Prints one line of the report for people; nothing under --json. */
void adit_trial_say(const adit_trial *trial, const char *format, ...) ADIT_PRINTF(2, 3);

/* Sets a member to a number, or to null if the number is not finite. */
void adit_json_set_number(json_t *object, const char *key, double value);

bool adit_bench_dual(const adit_trial *trial, adit_error *err);
bool adit_bench_sparse(const adit_trial *trial, adit_error *err);

/* Measures `count` devices alone and then all at once. */
bool adit_bench_hybrid(const adit_trial *trials, size_t count, adit_error *err);

#endif
