/* One coin on one device: feeds its pipeline, and judges what comes back. It belongs to the
 * device's thread. After a failure, only adit_lane_close() is valid. */
#ifndef ADIT_ENGINE_MINER_H
#define ADIT_ENGINE_MINER_H

#include "engine/shared_state.h"
#include "log/limiter.h"
#include "search/pipeline.h"

enum {
    /* A device fails after this many wrong claims in a row, */
    ADIT_MAX_ERROR_RUN = 10,

    /* or on finding nothing where it should have found this many: by chance, once in e^40. */
    ADIT_MAX_DROUGHT = 40,
};

typedef struct adit_lane {
    adit_board *board;
    size_t device, coin;
    adit_lane_report *report;

    /* The rest starts zeroed. */
    adit_pipeline *pipeline;
    adit_readiness readiness;

    /* The serials of the last postings that reached each stage. */
    uint64_t launched, exhausted, exhaustion_told;

    adit_result result; /* the batch whose claims are being judged */
    size_t judged;
    bool confirmed; /* the next claim is a solution, waiting for room on the board */
    unsigned error_run;
    double drought;

    double waiting_since, progress_shown_at; /* for a table; 0 when not */
    adit_limiter error_lines, table_lines;
} adit_lane;

/* Loads the kernels and holds them to the reference. */
bool adit_lane_open(adit_lane *lane, adit_device *dev, adit_error *err);

/* Waits for the launches in flight. */
void adit_lane_close(adit_lane *lane);

/* Collects finished batches, and judges their claims for a millisecond or two at most. Sets
 * `*moved` if there was anything to do. */
bool adit_lane_harvest(adit_lane *lane, bool *moved, adit_error *err);

/* Takes a step towards the posted job, if there is one, and says where the lane stands: idle,
 * building or mining. */
bool adit_lane_prepare(adit_lane *lane, adit_device_state *state, const adit_posting *work,
                       adit_error *err);

/* For a lane that is mining: starts one batch if there is room, and then sets `*moved`. */
bool adit_lane_feed(adit_lane *lane, bool *moved, const adit_posting *work, adit_error *err);

/* Nothing is in flight or waiting to be judged. */
bool adit_lane_drained(const adit_lane *lane);

#endif
