/* A queue on which table work goes in timed slices, so that it can be watched or abandoned. */
#ifndef ADIT_COINS_ERGO_SEARCH_LANE_H
#define ADIT_COINS_ERGO_SEARCH_LANE_H

#include "device/device.h"
#include "search/knobs.h"

enum {
    ADIT_LANE_DEPTH = 4
};

/* But for `seconds`, it comes back as it was given. */
typedef struct adit_slice {
    uint32_t rows; /* never 0 */
    unsigned kind;
    adit_choice choice;
    void *loan;
    double seconds;
} adit_slice;

typedef struct adit_lane {
    adit_device *dev;
    adit_queue *queue;
    adit_slice slices[ADIT_LANE_DEPTH];
    adit_marker *starts[ADIT_LANE_DEPTH], *ends[ADIT_LANE_DEPTH];
    uint64_t queued, collected;
} adit_lane;

/* The lane starts zeroed, and is to be closed even if this fails. */
bool adit_lane_open(adit_lane *lane, adit_device *dev, adit_error *err);

/* Waits for its work. The slices that were pending can then be taken with adit_lane_drop(). */
void adit_lane_close(adit_lane *lane);
adit_slice adit_lane_drop(adit_lane *lane);

unsigned adit_lane_pending(const adit_lane *lane);

/* A slice's work goes on `lane->queue` between these. Fewer than ADIT_LANE_DEPTH are pending. */
bool adit_lane_begin(adit_lane *lane, adit_slice slice, adit_error *err);
bool adit_lane_end(adit_lane *lane, adit_error *err);

/* Takes the oldest slice if it has finished; otherwise `done` gets no rows. */
bool adit_lane_collect(adit_lane *lane, adit_slice *done, adit_error *err);

#endif
