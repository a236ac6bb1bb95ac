#include "search/pipeline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/assert.h"
#include "os/clock.h"
#include "search/batch_size.h"
#include "search/claims.h"

enum {
    IN_FLIGHT = 2,
    SLOTS = IN_FLIGHT + 1, /* a batch is timed from the end of the one before, whose slot stays */
    CLAIMS_A_BATCH = ADIT_MAX_CLAIMS / 4,
    ABSURD_CLAIMS = 65536
};

/* A new job waits for at most IN_FLIGHT launches. A CPU's are longer, because its threads all stop
 * at the end of each. */
#define GPU_LAUNCH_SECONDS 0.008
#define CPU_LAUNCH_SECONDS 0.05

/* Without priorities, a launch that shares the device first waits for the other coin's.
 * If that wait alone filled its time, it would shrink to nothing. */
#define WAITING_LAUNCH_SECONDS 0.05

typedef struct slot {
    adit_batch batch;
    adit_queue *queue; /* for any pieces in which it has to be run again */
    uint64_t cost_class;
    adit_buffer *claims, *mailbox;
    adit_claims *fetched; /* the mailbox's contents: the claims, once `end` has passed */
    adit_marker *start, *end;
} slot;

struct adit_pipeline {
    adit_device *dev;
    const adit_algorithm *algorithm;
    adit_searcher *searcher;

    /* Launches take turns on two queues, so that one fills the places that the other leaves as it
     * ends. Those that share the device go one after another, ahead of whoever fills it. */
    adit_queue *queues[IN_FLIGHT], *sharing_queue;
    uint32_t threads_per_unit;

    slot slots[SLOTS];
    uint64_t submitted, collected;
    double hashes, seconds; /* of those collected */
    adit_batch_size batch_size;
    uint64_t cost_class; /* that it was measured in */

    /* Behind the last result. */
    const adit_job *result_job;
    uint64_t *claims;
    size_t claim_room;
};

static bool create_slot(adit_device *dev, slot *s, adit_error *err)
{
    return (s->claims = adit_buffer_create(dev, sizeof(adit_claims), ADIT_ON_DEVICE, err)) &&
           (s->mailbox = adit_buffer_create(dev, sizeof(adit_claims), ADIT_ON_HOST, err)) &&
           (s->fetched = adit_buffer_map(dev, s->mailbox, err)) &&
           (s->start = adit_marker_create(dev, err)) && (s->end = adit_marker_create(dev, err));
}

static bool create_parts(adit_pipeline *p, adit_error *err)
{
    for (size_t i = 0; i < IN_FLIGHT; i++)
        if (!(p->queues[i] = adit_queue_create(p->dev, ADIT_PRIORITY_NORMAL, err)))
            return false;
    for (slot *s = p->slots; s < p->slots + SLOTS; s++)
        if (!create_slot(p->dev, s, err))
            return false;
    return (p->sharing_queue = adit_queue_create(p->dev, ADIT_PRIORITY_HIGH, err));
}

adit_pipeline *adit_pipeline_open(adit_device *dev, const adit_algorithm *algorithm,
                                  const adit_search_options *options, adit_error *err)
{
    adit_pipeline *p = adit_alloc(sizeof *p, err);
    if (!p)
        return NULL;
    p->dev = dev;
    p->algorithm = algorithm;
    if (create_parts(p, err) && (p->searcher = algorithm->open(dev, options, err)))
        return p;
    adit_pipeline_close(p);
    return NULL;
}

void adit_pipeline_close(adit_pipeline *pipeline)
{
    adit_pipeline *p = pipeline;
    if (!p)
        return;
    for (size_t i = 0; i < IN_FLIGHT; i++)
        adit_queue_release(p->dev, p->queues[i]);
    adit_queue_release(p->dev, p->sharing_queue);
    if (p->searcher)
        p->algorithm->close(p->searcher);
    for (slot *s = p->slots; s < p->slots + SLOTS; s++) {
        adit_job_release(s->batch.job);
        adit_buffer_release(p->dev, s->claims);
        adit_buffer_release(p->dev, s->mailbox);
        adit_marker_release(p->dev, s->start);
        adit_marker_release(p->dev, s->end);
    }
    adit_job_release(p->result_job);
    free(p->claims);
    free(p);
}

const adit_device_info *adit_pipeline_device(const adit_pipeline *pipeline)
{
    return adit_device_describe(pipeline->dev);
}

adit_searcher *adit_pipeline_searcher(adit_pipeline *pipeline)
{
    return pipeline->searcher;
}

const char *adit_pipeline_kernel(const adit_pipeline *pipeline)
{
    return pipeline->algorithm->kernel_in_use(pipeline->searcher);
}

void adit_pipeline_share(adit_pipeline *pipeline, uint32_t threads_per_unit)
{
    pipeline->threads_per_unit = threads_per_unit;
}

adit_totals adit_pipeline_totals(const adit_pipeline *pipeline)
{
    return (adit_totals){pipeline->collected, pipeline->hashes, pipeline->seconds};
}

unsigned adit_pipeline_pending(const adit_pipeline *pipeline)
{
    return (unsigned)(pipeline->submitted - pipeline->collected);
}

bool adit_pipeline_prepare(adit_pipeline *pipeline, adit_readiness *readiness, const adit_job *job,
                           adit_error *err)
{
    bool busy = false;
    for (const slot *s = pipeline->slots; s < pipeline->slots + SLOTS; s++)
        busy = busy || (s->batch.job && s->batch.job != job);
    *readiness = (adit_readiness){.ready = true, .progress = 1, .cost_class = job->height};
    if (pipeline->algorithm->prepare &&
        !pipeline->algorithm->prepare(pipeline->searcher, readiness, job, busy, err))
        return false;
    if (readiness->cost_class != pipeline->cost_class)
        pipeline->batch_size = (adit_batch_size){0};
    pipeline->cost_class = readiness->cost_class;
    return true;
}

static adit_cadence cadence_of(const adit_pipeline *p)
{
    return p->algorithm->cadence ? p->algorithm->cadence(p->searcher) : (adit_cadence){0};
}

uint32_t adit_pipeline_room(const adit_pipeline *pipeline, const adit_job *job)
{
    if (adit_pipeline_pending(pipeline) == IN_FLIGHT)
        return 0;
    const adit_device_info *info = adit_device_describe(pipeline->dev);
    const bool waits = pipeline->threads_per_unit && !info->has_priorities;
    const double seconds = !info->is_gpu ? CPU_LAUNCH_SECONDS
                           : waits       ? WAITING_LAUNCH_SECONDS
                                         : GPU_LAUNCH_SECONDS;
    const adit_cadence cadence = cadence_of(pipeline);
    const uint32_t timely =
        adit_batch_size_next(&pipeline->batch_size, info, fmax(seconds, cadence.seconds));
    return (uint32_t)fmin(fmax(timely, cadence.least), fmax(job->difficulty, 1) * CLAIMS_A_BATCH);
}

/* Waking costs a host tens of microseconds, so a full pipeline is looked at twice a launch. */
double adit_pipeline_slack(const adit_pipeline *pipeline)
{
    const adit_pipeline *p = pipeline;
    if (adit_pipeline_pending(p) < IN_FLIGHT)
        return ADIT_POLL_SECONDS;
    const uint32_t newest = p->slots[(p->submitted - 1) % SLOTS].batch.count;
    const double seconds =
        fmin(adit_batch_size_seconds(&p->batch_size, newest), GPU_LAUNCH_SECONDS);
    return fmax(seconds / 2, ADIT_POLL_SECONDS);
}

/* The claims come back on the same queue, so that the host never has to wait for a read. */
static bool launch(adit_pipeline *p, adit_queue *queue, const slot *s, const adit_batch *batch,
                   adit_error *err)
{
    return adit_queue_fill(p->dev, queue, s->claims, 0, offsetof(adit_claims, offset), 0, err) &&
           p->algorithm->launch(p->searcher, queue, s->claims, batch, err) &&
           adit_queue_fetch(p->dev, queue, s->fetched, s->claims, sizeof *s->fetched, err);
}

bool adit_pipeline_submit(adit_pipeline *pipeline, const adit_job *job, uint64_t first,
                          uint32_t count, adit_error *err)
{
    ADIT_ASSERT(adit_pipeline_pending(pipeline) < IN_FLIGHT);
    ADIT_ASSERT(count >= 1 && count <= UINT32_C(1) << 30);
    adit_pipeline *p = pipeline;
    slot *s = &p->slots[p->submitted % SLOTS];
    const bool one_by_one = cadence_of(p).one_by_one;
    s->queue = one_by_one ? p->queues[0] : p->sharing_queue;
    adit_queue *queue =
        one_by_one || p->threads_per_unit ? s->queue : p->queues[p->submitted % IN_FLIGHT];
    ADIT_ASSERT(!s->batch.job);
    s->batch = (adit_batch){.job = adit_job_hold(job),
                            .first = first,
                            .count = count,
                            .threads_per_unit = p->threads_per_unit};
    s->cost_class = p->cost_class;
    p->submitted++;
    return (!p->algorithm->choose || p->algorithm->choose(p->searcher, &s->batch, err)) &&
           adit_queue_mark(p->dev, queue, s->start, err) && launch(p, queue, s, &s->batch, err) &&
           adit_queue_mark(p->dev, queue, s->end, err);
}

/* Adds the claims of a launch that did not overflow to the result. */
static bool keep_claims(adit_pipeline *p, adit_result *result, const adit_claims *claims,
                        const adit_batch *batch, adit_error *err)
{
    ADIT_ASSERT(claims->count <= ADIT_MAX_CLAIMS);
    if (result->claim_count + ADIT_MAX_CLAIMS > p->claim_room) {
        const size_t room = 2 * p->claim_room + ADIT_MAX_CLAIMS;
        uint64_t *larger = realloc(p->claims, room * sizeof *larger);
        if (!larger)
            return adit_fail(err, ADIT_E_MEMORY, "the host has no memory for a batch's hits");
        p->claims = larger;
        p->claim_room = room;
    }
    for (uint32_t i = 0; i < claims->count; i++) {
        if (claims->offset[i] < batch->count)
            p->claims[result->claim_count++] = batch->first + claims->offset[i];
        else
            result->garbled++;
    }
    return true;
}

/* Runs a batch again, in pieces whose hits fit the buffer, and waits for each. */
static bool search_in_pieces(adit_pipeline *p, adit_result *result, const slot *s, uint32_t hits,
                             adit_error *err)
{
    const adit_batch *whole = &s->batch;
    const double expected = whole->count / fmax(whole->job->difficulty, 1);
    bool absurd = hits > whole->count || (hits > ABSURD_CLAIMS && hits > 8 * expected);

    uint64_t size = adit_max((uint64_t)whole->count * (ADIT_MAX_CLAIMS / 2) / hits, 1);
    for (uint32_t done = 0; done < whole->count && !absurd;) {
        const adit_batch piece = {.job = whole->job,
                                  .first = whole->first + done,
                                  .count = (uint32_t)adit_min(size, whole->count - done),
                                  .choice = whole->choice,
                                  .rehearsal = whole->rehearsal};
        if (!launch(p, s->queue, s, &piece, err) || !adit_queue_finish(p->dev, s->queue, err))
            return false;
        absurd = s->fetched->count > piece.count;
        if (s->fetched->count > ADIT_MAX_CLAIMS)
            size = adit_div_up(piece.count, 2);
        else if (keep_claims(p, result, s->fetched, &piece, err))
            done += piece.count;
        else
            return false;
    }
    return !absurd || adit_fail(err, ADIT_E_DEVICE,
                                "it claims %" PRIu32 " hits among %" PRIu32 " nonces, which cannot "
                                "be; lower any overclock and run `adit check`",
                                hits, whole->count);
}

static int ascending(const void *a, const void *b)
{
    const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static void sort_claims(adit_pipeline *p, adit_result *result)
{
    if (result->claim_count > 1)
        qsort(p->claims, result->claim_count, sizeof *p->claims, ascending);
    size_t distinct = 0;
    for (size_t i = 0; i < result->claim_count; i++)
        if (distinct == 0 || p->claims[i] != p->claims[distinct - 1])
            p->claims[distinct++] = p->claims[i];
    result->garbled += (uint32_t)(result->claim_count - distinct);
    result->claim_count = distinct;
    result->claims = p->claims;
}

/* A launch that was queued behind another has had the device only since that one ended. */
static bool time_batch(adit_pipeline *p, double *seconds, const slot *s, adit_error *err)
{
    double since_last = INFINITY;
    if (!adit_marker_seconds(p->dev, seconds, s->start, s->end, err) ||
        (p->collected > 0 &&
         !adit_marker_seconds(p->dev, &since_last, p->slots[(p->collected - 1) % SLOTS].end, s->end,
                              err)))
        return false;
    *seconds = fmax(fmin(*seconds, since_last), 0);
    return true;
}

bool adit_pipeline_collect(adit_pipeline *pipeline, adit_result *result, adit_error *err)
{
    adit_pipeline *p = pipeline;
    *result = (adit_result){0};
    adit_job_release(p->result_job);
    p->result_job = NULL;

    slot *s = &p->slots[p->collected % SLOTS];
    bool finished = false;
    if (adit_pipeline_pending(p) > 0 && !adit_marker_poll(p->dev, s->end, &finished, err))
        return false;
    if (!finished)
        return true;

    const adit_claims claims = *s->fetched;
    if (!time_batch(p, &result->seconds, s, err))
        return false;
    if (claims.count > ADIT_MAX_CLAIMS ? !search_in_pieces(p, result, s, claims.count, err)
                                       : !keep_claims(p, result, &claims, &s->batch, err))
        return false;
    sort_claims(p, result);

    result->done = true;
    result->job = p->result_job = s->batch.job;
    result->first = s->batch.first;
    result->count = s->batch.count;
    result->hashes = result->count - (uint32_t)adit_min(claims.skipped, result->count);
    if (p->algorithm->finished)
        p->algorithm->finished(p->searcher, &s->batch, result->hashes, result->seconds);
    if (s->batch.rehearsal)
        result->hashes = 0;
    if (s->cost_class == p->cost_class)
        adit_batch_size_record(&p->batch_size, result->count, result->seconds);
    s->batch.job = NULL;
    p->hashes += result->hashes;
    p->seconds += result->seconds;
    p->collected++;
    return true;
}

bool adit_pipeline_await(adit_pipeline *pipeline, const adit_job *job, adit_error *err)
{
    adit_readiness readiness;
    while (adit_pipeline_prepare(pipeline, &readiness, job, err)) {
        if (readiness.ready)
            return true;
        adit_sleep(ADIT_POLL_SECONDS);
    }
    return false;
}

bool adit_pipeline_search(adit_pipeline *pipeline, adit_result *result, const adit_job *job,
                          uint64_t first, uint32_t count, adit_error *err)
{
    ADIT_ASSERT(adit_pipeline_pending(pipeline) == 0);
    return adit_pipeline_await(pipeline, job, err) &&
           adit_pipeline_submit(pipeline, job, first, count, err) &&
           adit_marker_wait(pipeline->dev, pipeline->slots[pipeline->collected % SLOTS].end, err) &&
           adit_pipeline_collect(pipeline, result, err);
}
