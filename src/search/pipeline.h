/* Keeps one algorithm's search running on one device: two launches in flight, each sized to a
 * launch time, and every hit brought back. Mining, benchmarks and checks all search through this.
 *
 * Nothing here waits for the device, except where it says so (a CPU device does its work inside
 * the call that submits it). After a failure, only adit_pipeline_close() is valid. The loop:
 *
 *     while (collect(&result) && result.done)   use the result
 *     prepare(job, &readiness)
 *     if (readiness.ready && (n = room(job)))   submit(job, first, n or fewer)
 *     else                                      sleep for slack() */
#ifndef ADIT_SEARCH_PIPELINE_H
#define ADIT_SEARCH_PIPELINE_H

#include "search/algorithm.h"

#define ADIT_POLL_SECONDS 0.001

typedef struct adit_pipeline adit_pipeline;

/* A finished batch. Its pointers hold until the next call of adit_pipeline_collect(). */
typedef struct adit_result {
    bool done; /* false: no batch has finished, and the rest is zero */
    const adit_job *job;
    uint64_t first;
    uint32_t count;
    uint32_t hashes; /* nonces fully evaluated: `count`, unless the kernel drops some */
    double seconds;  /* on the device */

    /* The device's claims, in ascending order. Judge each before it goes anywhere. */
    const uint64_t *claims;
    size_t claim_count;
    uint32_t garbled; /* claims that were repeated or outside the range: hardware errors */
} adit_result;

adit_pipeline *adit_pipeline_open(adit_device *dev, const adit_algorithm *algorithm,
                                  const adit_search_options *options, adit_error *err);

/* Waits for the launches in flight and drops their results. Accepts NULL. */
void adit_pipeline_close(adit_pipeline *pipeline);

const adit_device_info *adit_pipeline_device(const adit_pipeline *pipeline);

/* The algorithm's own state, and the name of the kernel that it uses. */
adit_searcher *adit_pipeline_searcher(adit_pipeline *pipeline);
const char *adit_pipeline_kernel(const adit_pipeline *pipeline);

/* Sets adit_batch.threads_per_unit for the launches that follow. */
void adit_pipeline_share(adit_pipeline *pipeline, uint32_t threads_per_unit);

/* The sums over all the results so far. */
typedef struct adit_totals {
    uint64_t batches;
    double hashes, seconds;
} adit_totals;

adit_totals adit_pipeline_totals(const adit_pipeline *pipeline);

/* See adit_algorithm.prepare. */
bool adit_pipeline_prepare(adit_pipeline *pipeline, adit_readiness *readiness, const adit_job *job,
                           adit_error *err);

/* How many nonces of `job` the next batch should have; 0 while the pipeline is full. */
uint32_t adit_pipeline_room(const adit_pipeline *pipeline, const adit_job *job);

/* How long an idle caller may sleep before the device could run out of work. */
double adit_pipeline_slack(const adit_pipeline *pipeline);

/* Starts a batch of the job that was last prepared, and holds the job. There must be room; the
 * count may be any from 1 to 2^30. */
bool adit_pipeline_submit(adit_pipeline *pipeline, const adit_job *job, uint64_t first,
                          uint32_t count, adit_error *err);

/* Takes the oldest batch if it has finished. */
bool adit_pipeline_collect(adit_pipeline *pipeline, adit_result *result, adit_error *err);

/* Batches submitted and not yet collected. */
unsigned adit_pipeline_pending(const adit_pipeline *pipeline);

/* Waits until `job` is ready. */
bool adit_pipeline_await(adit_pipeline *pipeline, const adit_job *job, adit_error *err);

/* On an empty pipeline: prepares the job, searches one range and waits for the result. */
bool adit_pipeline_search(adit_pipeline *pipeline, adit_result *result, const adit_job *job,
                          uint64_t first, uint32_t count, adit_error *err);

#endif
