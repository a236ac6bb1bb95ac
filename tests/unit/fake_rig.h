/* The real engine, between fake cards and sources that the test controls. */
#ifndef ADIT_TESTS_FAKE_RIG_H
#define ADIT_TESTS_FAKE_RIG_H

#include "engine/engine.h"
#include "fake_card.h"
#include "os/clock.h"
#include "support.h"

enum {
    FAKE_CARDS = 4,
    FAKE_SOLUTIONS = 1 << 16,
};

typedef struct fake_source {
    adit_source source;
    adit_listener listener;
    adit_verdict verdict; /* for every solution, given at once */
    const char *reason;
    bool disconnected, finds_blocks;
    size_t blocks_waiting;
    size_t exhaustions, solutions_when_exhausted;
    size_t solution_count;
    uint64_t nonces[FAKE_SOLUTIONS]; /* the first so many */
} fake_source;

typedef struct fake_rig {
    adit_engine_settings settings; /* for the test to change before it starts the rig */
    adit_device_list devices;
    fake_card cards[FAKE_CARDS];
    fake_source sources[ADIT_MAX_COINS];
    struct event_base *loop;
    adit_engine *engine;
    adit_snapshot now; /* as of the last turn of the loop */
    adit_log *log;
    int log_fd;
    char text[1 << 18];
} fake_rig;

/* cmocka's set-up and tear-down; the state is a fake_rig. */
int fake_rig_set_up(void **state);
int fake_rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, fake_rig_set_up, fake_rig_tear_down)

/* Opens the engine on the first `cards` cards. Only the second attaches the fake sources. */
void fake_rig_open(fake_rig *rig, size_t cards);
void fake_rig_start(fake_rig *rig, size_t cards);

/* Posts a job, which may be NULL, and releases it. */
void fake_rig_post(fake_rig *rig, size_t coin, adit_job *job);

/* Runs the loop for a moment, and takes a snapshot. */
void fake_rig_turn(fake_rig *rig);
void fake_rig_run(fake_rig *rig, double seconds);

/* How often the log holds this text. */
size_t fake_rig_logged(fake_rig *rig, const char *text);

/* Runs the loop until the condition holds. */
#define RUN_UNTIL(rig, condition)                                                                  \
    for (const double deadline = adit_now() + 60; fake_rig_turn(rig), !(condition);)               \
        if (adit_now() > deadline)                                                                 \
    fail_msg("never true: %s", #condition)

#endif
