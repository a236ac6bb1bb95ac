/* One coin on one device: feeds its pipeline, and judges what comes back. It belongs to the
 * device's thread. After a failure, only adit_miner_close() is valid. */
#ifndef ADIT_ENGINE_MINER_H
#define ADIT_ENGINE_MINER_H

#include "engine/shared_state.h"
#include "log/limiter.h"
#include "search/audit.h"

enum {
    /* A device fails after this many wrong claims in a row, */
    ADIT_MAX_ERROR_RUN = 10,

    /* or on finding nothing where it should have found this many: by chance, once in e^40. */
    ADIT_MAX_DROUGHT = 40,
};

typedef struct adit_miner {
    adit_shared_state *shared;
    size_t device, coin;
    adit_miner_report *report;

    /* The rest starts zeroed. */
    adit_pipeline *pipeline; /* stays NULL for a coin that the device skips */
    adit_readiness readiness;

    /* The serials of the last postings that reached each stage. */
    uint64_t launched, exhausted, exhaustion_told;

    adit_result result; /* the batch whose claims are being judged */
    size_t judged;
    bool confirmed;   /* the next claim is a solution that waits to be handed over */
    adit_audit audit; /* since the device was last opened */

    double waiting_since, progress_shown_at; /* for a table; 0 when not */
    adit_limiter error_lines, table_lines;
} adit_miner;

/* Loads the kernels and holds them to the reference. */
bool adit_miner_open(adit_miner *miner, adit_device *dev, adit_error *err);

/* Waits for the launches in flight. */
void adit_miner_close(adit_miner *miner);

/* Collects finished batches, and judges their claims for a millisecond or two at most. Sets
 * `*moved` if there was anything to do. */
bool adit_miner_harvest(adit_miner *miner, bool *moved, adit_error *err);

/* Takes a step towards the posted job, if there is one, and says where the miner stands: idle,
 * building or mining. */
bool adit_miner_prepare(adit_miner *miner, adit_device_state *state, const adit_posting *work,
                        adit_error *err);

/* For a miner that is mining: starts one batch if there is room, and then sets `*moved`. */
bool adit_miner_feed(adit_miner *miner, bool *moved, const adit_posting *work, adit_error *err);

/* Nothing is in flight or waiting to be judged. */
bool adit_miner_drained(const adit_miner *miner);

#endif
