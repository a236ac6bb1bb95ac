#include "fake_card.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/random.h"
#include "search/claims.h"

extern const adit_backend adit_cpu_backend;

/* The CPU back end supplies the buffers. A launch is done at once, but its marker passes only when
 * a card of the given rate would have finished. */
typedef struct fake_device {
    adit_device base;
    fake_card *card;
    double busy_until;
} fake_device;

struct adit_searcher {
    fake_device *device;
    uint64_t steps;
};

static adit_device *open_device(const adit_device_info *info, adit_error *err)
{
    fake_card *card = (fake_card *)info->backend;
    while (card->stuck_opening)
        adit_sleep(0.002);
    if (card->absent) {
        adit_error_set(err, ADIT_E_DEVICE, "it has fallen off the bus");
        return NULL;
    }
    fake_device *device = adit_alloc(sizeof *device, err);
    device->card = card;
    card->opened++;
    return &device->base;
}

static void close_device(adit_device *dev)
{
    fake_card *card = ((fake_device *)dev)->card;
    free(dev);
    card->closed++;
}

/* A queue's handle, like a marker's, points to the time at which its work is done. */
static adit_queue *create_queue(adit_device *dev, adit_priority priority, adit_error *err)
{
    (void)dev, (void)priority;
    return adit_alloc(sizeof(double), err);
}

static void release_queue(adit_device *dev, adit_queue *queue)
{
    (void)dev;
    free(queue);
}

static bool mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err)
{
    (void)dev, (void)err;
    *(double *)marker = fmax(adit_now(), *(double *)queue);
    return true;
}

static bool poll_marker(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err)
{
    (void)err;
    *passed = !((fake_device *)dev)->card->hung && adit_now() >= *(double *)marker;
    return true;
}

void fake_card_init(fake_card *card, adit_device_info *info, unsigned index)
{
    *card = (fake_card){.backend = adit_cpu_backend, .rate = 2e5};
    card->backend.name = "opencl";
    card->backend.open = open_device;
    card->backend.close = close_device;
    card->backend.create_queue = create_queue;
    card->backend.release_queue = release_queue;
    card->backend.mark = mark;
    card->backend.poll = poll_marker;
    pthread_mutex_init(&card->lock, NULL);
    *info = (adit_device_info){.backend = &card->backend,

                               .index = index,
                               .is_gpu = true,
                               .name = "Fake",
                               .units = 1};
    snprintf(info->label, sizeof info->label, "GPU %u", index);
}

void fake_card_destroy(fake_card *card)
{
    free(card->launches);
    pthread_mutex_destroy(&card->lock);
}

/* The algorithms. Self-tests are the jobs of height 0. */

static adit_judgement judge(const adit_job *job, uint64_t nonce)
{
    const uint64_t hash = adit_mix(adit_mix(job->space) ^ nonce) % (uint64_t)job->difficulty;
    return hash == 0 ? ADIT_SOLUTION : hash == 1 ? ADIT_NEAR_MISS : ADIT_WRONG;
}

adit_job *fake_job(size_t algorithm, uint64_t space, uint64_t difficulty)
{
    adit_error err;
    adit_job *job = adit_job_create(&fake_algorithms[algorithm], 0, &err);
    job->height = 1;
    job->space = space;
    job->difficulty = (double)difficulty;
    snprintf(job->name, sizeof job->name, "j%" PRIu64, space);
    return job;
}

static adit_job *sample_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    (void)err;
    adit_job *job = fake_job(0, seed, (uint64_t)difficulty);
    job->height = height;
    return job;
}

static adit_job *check_job(uint64_t seed, double difficulty, adit_error *err)
{
    return sample_job(0, seed, difficulty, err);
}

static adit_searcher *open_searcher(adit_device *dev, const adit_search_options *options,
                                    adit_error *err)
{
    adit_searcher *searcher = adit_alloc(sizeof *searcher, err);
    searcher->device = (fake_device *)dev;
    searcher->device->card->leave_room = options->leave_room;
    return searcher;
}

static void close_searcher(adit_searcher *searcher)
{
    free(searcher);
}

static const char *kernel_in_use(const adit_searcher *searcher)
{
    (void)searcher;
    return "fake";
}

/* Steps go on when the job is ready too, as they do while the next table is built. */
static bool prepare(adit_searcher *searcher, adit_readiness *readiness, const adit_job *job,
                    bool busy, adit_error *err)
{
    (void)busy, (void)err;
    const fake_card *card = searcher->device->card;
    searcher->steps += !card->table_hung;
    readiness->steps = searcher->steps;
    readiness->ready = job->height == 0 || !card->table_held;
    readiness->progress = readiness->ready ? 1 : 0.5;
    return true;
}

static bool take_one(atomic_int *left)
{
    return *left > 0 && atomic_fetch_sub(left, 1) > 0;
}

static void record(fake_card *card, const adit_batch *batch)
{
    const size_t algorithm = (size_t)(batch->job->algorithm - fake_algorithms);
    pthread_mutex_lock(&card->lock);
    if (card->launch_count % 1024 == 0) {
        fake_launch *more = realloc(card->launches, (card->launch_count + 1024) * sizeof *more);
        if (!more)
            abort();
        card->launches = more;
    }
    card->launches[card->launch_count++] =
        (fake_launch){batch->job->space, batch->first, batch->count};
    pthread_mutex_unlock(&card->lock);
    card->threads_per_unit[algorithm] = batch->threads_per_unit;
    card->nonces[algorithm] += batch->count;
}

static bool launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *buffer,
                   const adit_batch *batch, adit_error *err)
{
    fake_device *device = searcher->device;
    fake_card *card = device->card;
    const bool testing = batch->job->height == 0;
    if (!testing && take_one(&card->launches_to_fail))
        return adit_fail(err, ADIT_E_DEVICE, "illegal address");

    adit_claims claims = {0};
    const bool blind = testing ? card->fails_self_test : card->blind;
    for (uint32_t i = 0; i < batch->count && !blind && claims.count < ADIT_MAX_CLAIMS; i++)
        if (judge(batch->job, batch->first + i) != ADIT_WRONG ||
            (!testing && take_one(&card->claims_to_invent)))
            claims.offset[claims.count++] = i;
    if (!testing) {
        record(card, batch);
        device->busy_until = fmax(device->busy_until, adit_now()) + batch->count / card->rate;
        *(double *)queue = device->busy_until;
    }
    return adit_queue_write(&device->base, queue, buffer, 0, &claims, sizeof claims, err);
}

#define COMMON                                                                                     \
    .default_height = 7, .judge = judge, .sample_job = sample_job, .check_job = check_job,         \
    .open = open_searcher, .close = close_searcher, .kernel_in_use = kernel_in_use,                \
    .launch = launch

const adit_algorithm fake_algorithms[2] = {
    {.name = "first", .prepare = prepare, COMMON},
    {.name = "second", COMMON},
};
