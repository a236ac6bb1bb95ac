#include "coins/neptune/search/neptune.h"

#include <stdlib.h>

#include "coins/neptune/search/launch.h"
#include "coins/neptune/search/work.h"

enum {
    PLANS = 4, /* more than a pipeline has launches in flight, so that a launch never waits */
    CHECK_STAMPS = 3,
    DEFAULT_HEIGHT = 68500
};

/* Every launch brings its own copy of its job's plan, so jobs can change from one to the next. */
typedef struct plan_slot {
    adit_buffer *buffer;
    adit_marker *free; /* passes when the launch that last read the buffer ends */
} plan_slot;

struct adit_searcher {
    adit_device *dev;
    adit_neptune_kernel kernel;
    plan_slot slots[PLANS];
    uint64_t launches;
    uint32_t stamps; /* of the last */
};

static adit_job *sample_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(height, seed, difficulty, 1, err);
}

/* Several stamps take a kernel through all that one does, and more. */
static adit_job *check_job(uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(DEFAULT_HEIGHT, seed, difficulty, CHECK_STAMPS, err);
}

static void close_searcher(adit_searcher *s)
{
    if (!s)
        return;
    for (size_t i = 0; i < PLANS; i++) {
        adit_buffer_release(s->dev, s->slots[i].buffer);
        adit_marker_release(s->dev, s->slots[i].free);
    }
    adit_neptune_kernel_release(&s->kernel, s->dev);
    free(s);
}

static adit_searcher *open_searcher(adit_device *dev, const adit_search_options *options,
                                    adit_error *err)
{
    adit_searcher *s = adit_alloc(sizeof *s, err);
    if (!s)
        return NULL;
    s->dev = dev;
    bool ok = options->kernel ? adit_neptune_kernel_load(&s->kernel, dev, options->kernel, err)
                              : adit_neptune_kernel_choose(&s->kernel, dev, options, err);
    for (plan_slot *slot = s->slots; ok && slot < s->slots + PLANS; slot++)
        ok = (slot->buffer = adit_buffer_create(dev, sizeof(adit_plan), ADIT_ON_DEVICE, err)) &&
             (slot->free = adit_marker_create(dev, err));
    if (ok)
        return s;
    close_searcher(s);
    return NULL;
}

static const char *kernel_in_use(const adit_searcher *s)
{
    return s->kernel.name;
}

/* A group costs the same however few of its threads have a leaf, so a slow device that began with
 * less than a group's leaves would never find the time for more. */
static adit_cadence cadence(const adit_searcher *s)
{
    const bool has_groups = !adit_device_describe(s->dev)->is_host;
    return (adit_cadence){.least = has_groups ? PLAN_GROUP * s->stamps : 0};
}

static bool launch(adit_searcher *s, adit_queue *queue, adit_buffer *claims,
                   const adit_batch *batch, adit_error *err)
{
    const plan_slot *slot = &s->slots[s->launches % PLANS];
    const bool used_before = s->launches++ >= PLANS;
    s->stamps = adit_neptune_span(batch).stamps;
    return (!used_before || adit_marker_wait(s->dev, slot->free, err)) &&
           adit_neptune_kernel_launch(&s->kernel, s->dev, queue, claims, slot->buffer, batch,
                                      err) &&
           adit_queue_mark(s->dev, queue, slot->free, err);
}

const adit_algorithm adit_neptune = {
    .name = "neptune",
    .coin = "Neptune",
    .default_height = DEFAULT_HEIGHT,
    .judge = adit_neptune_judge,
    .sample_job = sample_job,
    .check_job = check_job,
    .kernel_name = adit_neptune_kernel_name,
    .open = open_searcher,
    .close = close_searcher,
    .kernel_in_use = kernel_in_use,
    .cadence = cadence,
    .launch = launch,
};
