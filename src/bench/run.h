/* Drives searches without pause and times them by the wall clock, as mining would see them. */
#ifndef ADIT_BENCH_RUN_H
#define ADIT_BENCH_RUN_H

#include "search/audit.h"
#include "search/sharing.h"

/* Makes the work to measure, at a difficulty that the measurement picks to suit the device. */
typedef adit_job *adit_job_maker(uint64_t height, uint64_t seed, double difficulty,
                                 adit_error *err);

enum {
    ADIT_RUN_UNJUDGED = 256
};

/* Set the first members and leave the rest zero. */
typedef struct adit_run {
    adit_pipeline *pipeline; /* empty */
    adit_job_maker *make;
    uint64_t height;
    uint32_t batch;  /* nonces a launch; 0 lets the pipeline choose */
    bool diagnostic; /* the kernel's hashes are not real, so it has no claims to judge */
    double
        block_seconds; /* between changes of height, the first as the timing begins; 0 for none */
    adit_sharing *sharing; /* for the first of two runs on a GPU */

    adit_job *job;
    bool settling; /* as the search last said */
    uint64_t next_nonce;
    uint64_t batches;
    double hashes, at;  /* since the run began, and when the last batch came back */
    double fruitful_at; /* when the last came back that had finished a hash */
    double start_hashes, start_at;
    double span_hashes, span_at;

    uint64_t blocks, blocks_due;
    double paused;           /* seconds from each block until the search goes on, in all */
    uint64_t blocks_waiting; /* that came during the present pause */
    double waiting_since;    /* the sum of their times */

    adit_audit audit;
    uint64_t verified;                    /* solutions, once they are confirmed */
    uint64_t unjudged[ADIT_RUN_UNJUDGED]; /* judged in bulk, so as not to slow a CPU's search */
    size_t unjudged_count;
} adit_run;

/* Each takes `count` runs on one device, which then share it. After a failure, only
 * adit_runs_end() is valid. */

/* Builds tables, lets the search settle, and turns to work that yields enough claims in `seconds`.
 */
bool adit_runs_begin(adit_run *runs, size_t count, double seconds, adit_error *err);

/* Searches for `seconds`, and at least until each run has finished a batch. */
bool adit_runs_advance(adit_run *runs, size_t count, double seconds, adit_error *err);

/* Goes on if there are still too few hashes to vouch for, judges the claims, and empties the
 * pipelines. Fails with ADIT_E_WRONG on a wrong claim, or on far fewer than chance allows. */
bool adit_runs_confirm(adit_run *runs, size_t count, adit_error *err);

void adit_runs_end(adit_run *runs, size_t count);

/* Hashes a second since adit_runs_begin(), and over the last adit_runs_advance(). */
double adit_run_rate(const adit_run *run);
double adit_run_span_rate(const adit_run *run);

/* Begins, advances, confirms and ends. The runs keep their figures. */
bool adit_runs_measure(adit_run *runs, size_t count, double seconds, adit_error *err);

#endif
