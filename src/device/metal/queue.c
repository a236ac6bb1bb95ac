/* Queues and markers.
 *
 * Each piece of work is a command buffer of its own, so that a short launch is also a short command
 * buffer: with a display on, macOS kills those that take a few hundred milliseconds. Metal orders
 * those of a queue that touch the same buffer. A marker is only a place in that order, and not an
 * event, which a killed command buffer would never signal. It has passed once every command buffer
 * before it has been seen to end well. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "device/metal/metal.h"
#include "os/clock.h"

enum {
    RING = MTL_MAX_UNFINISHED / 2
};

typedef struct step {
    objc_id commands;
    double committed_at; /* on our clock */
    char what[48];
} step;

typedef struct metal_queue {
    objc_id object;
    step steps[RING];
    uint64_t committed, retired;
    double ended_at;              /* the last of the retired steps, on the GPU's clock */
    struct metal_marker *markers; /* all that were last put here */
} metal_queue;

typedef struct metal_marker {
    metal_queue *queue;
    struct metal_marker *next;
    uint64_t place;              /* the number of steps before it */
    double ended_at, resumed_at; /* when those ended, and the next began; 0 until known */
} metal_marker;

adit_queue *adit_metal_create_queue(adit_device *dev, adit_priority priority, adit_error *err)
{
    (void)priority;
    adit_metal_device *metal = adit_metal(dev);
    metal_queue *queue = adit_alloc(sizeof *queue, err);
    if (!queue)
        return NULL;
    void *pool = metal->api.push_pool();
    if (!(queue->object = ASK(&metal->api, metal->object, new_queue)))
        adit_error_set(err, ADIT_E_DEVICE, "Metal makes no command queue");
    if (adit_metal_leave(metal, pool, queue->object, err))
        return (adit_queue *)queue;
    adit_metal_release_queue(dev, (adit_queue *)queue);
    return NULL;
}

static void note_failure(adit_metal_device *metal, const step *failed)
{
    adit_metal_api *api = &metal->api;
    objc_id error = ASK(api, failed->commands, error);
    const int64_t code = ASK(api, error, code);
    char reason[400];
    adit_error_set(
        &metal->failure, ADIT_E_DEVICE, "macOS stopped %s: %s (Metal's error %d); %s", failed->what,
        adit_text_clean(reason, sizeof reason, adit_metal_explain(api, error)), (int)code,
        code == MTL_ERROR_OUT_OF_MEMORY
            ? "close other programs, or leave them more memory with --table-limit"
            : "it does that to work that holds up the display, so try a lower --intensity");
}

/* A virtual GPU may keep no time, and then our clock has to serve. */
static void note_times(adit_metal_api *api, metal_queue *queue, const step *done)
{
    double start = ASK(api, done->commands, start_time), end = ASK(api, done->commands, end_time);
    if (!(start > 0 && end > 0)) {
        start = fmax(done->committed_at, queue->ended_at);
        end = adit_now();
    }
    queue->ended_at = fmax(queue->ended_at, end);
    for (metal_marker *marker = queue->markers; marker; marker = marker->next) {
        if (marker->place == queue->retired)
            marker->resumed_at = start;
        if (marker->place == queue->retired + 1)
            marker->ended_at = queue->ended_at;
    }
}

/* Retires the steps that have ended, and waits for the oldest until at most `keep` are left. */
static bool retire(adit_metal_device *metal, metal_queue *queue, uint64_t keep, adit_error *err)
{
    adit_metal_api *api = &metal->api;
    void *pool = api->push_pool();
    for (; queue->retired < queue->committed; queue->retired++) {
        const step *oldest = &queue->steps[queue->retired % RING];
        const bool waits = queue->committed - queue->retired > keep;
        if (waits)
            ASK(api, oldest->commands, wait);
        const uint64_t status = ASK(api, oldest->commands, status);
        if (status == MTL_STATUS_COMPLETED)
            note_times(api, queue, oldest);
        else if (status != MTL_STATUS_ERROR && !waits)
            break;
        else if (metal->failure.code == ADIT_E_NONE)
            note_failure(metal, oldest);
        ASK(api, oldest->commands, release);
    }
    if (metal->failure.code != ADIT_E_NONE)
        *err = metal->failure;
    return adit_metal_leave(metal, pool, metal->failure.code == ADIT_E_NONE, err);
}

bool adit_metal_drain(adit_device *dev, adit_queue *handle, adit_error *err)
{
    return retire(adit_metal(dev), (metal_queue *)handle, 0, err);
}

void adit_metal_release_queue(adit_device *dev, adit_queue *handle)
{
    metal_queue *queue = (metal_queue *)handle;
    adit_error ignored;
    adit_metal_drain(dev, handle, &ignored);
    for (metal_marker *marker = queue->markers; marker; marker = marker->next)
        marker->queue = NULL;
    adit_metal_release(adit_metal(dev), queue->object);
    free(queue);
}

bool adit_metal_submit(adit_device *dev, adit_queue *handle, adit_metal_work work, adit_error *err)
{
    adit_metal_device *metal = adit_metal(dev);
    adit_metal_api *api = &metal->api;
    metal_queue *queue = (metal_queue *)handle;
    if (!retire(metal, queue, RING - 1, err))
        return false;

    void *pool = api->push_pool();
    objc_id commands = ASK(api, queue->object, command_buffer);
    objc_id encoder =
        work.is_blit ? ASK(api, commands, blit_encoder) : ASK(api, commands, compute_encoder);
    work.encode(api, encoder, work.details);
    ASK(api, encoder, end_encoding);
    if (!encoder) {
        adit_error_set(err, ADIT_E_DEVICE, "Metal gives no command buffer for %s", work.what);
    } else if (!api->refused) {
        step *next = &queue->steps[queue->committed % RING];
        *next = (step){.commands = commands, .committed_at = adit_now()};
        snprintf(next->what, sizeof next->what, "%s", work.what);
        ASK(api, commands, commit);
        if (!api->refused && ASK(api, commands, retain))
            queue->committed++;
    }
    return adit_metal_leave(metal, pool, encoder, err);
}

adit_marker *adit_metal_create_marker(adit_device *dev, adit_error *err)
{
    (void)dev;
    return adit_alloc(sizeof(metal_marker), err);
}

static void take_off_queue(const metal_marker *marker)
{
    if (!marker->queue)
        return;
    metal_marker **link = &marker->queue->markers;
    while (*link != marker)
        link = &(*link)->next;
    *link = marker->next;
}

void adit_metal_release_marker(adit_device *dev, adit_marker *handle)
{
    (void)dev;
    take_off_queue((metal_marker *)handle);
    free(handle);
}

bool adit_metal_mark(adit_device *dev, adit_queue *queue, adit_marker *handle, adit_error *err)
{
    (void)dev, (void)err;
    metal_queue *on = (metal_queue *)queue;
    metal_marker *marker = (metal_marker *)handle;
    take_off_queue(marker);
    *marker = (metal_marker){on, on->markers, on->committed, on->ended_at, 0};
    on->markers = marker;
    return true;
}

bool adit_metal_poll(adit_device *dev, adit_marker *handle, bool *passed, adit_error *err)
{
    const metal_marker *marker = (const metal_marker *)handle;
    const bool ok = !marker->queue || retire(adit_metal(dev), marker->queue, RING, err);
    *passed = ok && (!marker->queue || marker->queue->retired >= marker->place);
    return ok;
}

/* Only command buffers have times. So a stretch of one queue begins with its first, and any other
 * with the end of the work before `from`. */
bool adit_metal_seconds(adit_device *dev, double *seconds, adit_marker *from, adit_marker *to,
                        adit_error *err)
{
    (void)dev, (void)err;
    const metal_marker *first = (const metal_marker *)from, *last = (const metal_marker *)to;
    const bool is_stretch = first->queue == last->queue && first->place < last->place;
    const double start = is_stretch || first->place == 0 ? first->resumed_at : first->ended_at;
    *seconds = start > 0 && last->place > 0 ? last->ended_at - start : 0;
    return true;
}
