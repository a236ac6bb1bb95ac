#include "coins/ergo/search/builder.h"

#include <math.h>
#include <stdlib.h>

#include "search/batch_size.h"

enum {
    IN_FLIGHT = 2,
    GROUP = 128,
    GENTLE_THREADS_PER_UNIT = 128,
    SAMPLE_ROWS = 1 << 19
};

#define SLICE_SECONDS 0.04

typedef struct slice {
    adit_table *table;
    uint32_t count;
    bool gentle;
    adit_marker *start, *end;
} slice;

struct adit_builder {
    adit_device *dev;
    adit_kernel *kernel;
    adit_queue *queue;
    slice slices[IN_FLIGHT];
    uint64_t queued, collected;
    adit_batch_size batch_size[2]; /* by `gentle` */
};

adit_builder *adit_builder_open(adit_device *dev, adit_kernel *kernel, adit_error *err)
{
    adit_builder *builder = adit_alloc(sizeof *builder, err);
    if (!builder)
        return NULL;
    builder->dev = dev;
    builder->kernel = kernel;
    bool ok = (builder->queue = adit_queue_create(dev, ADIT_PRIORITY_HIGH, err));
    for (slice *s = builder->slices; ok && s < builder->slices + IN_FLIGHT; s++)
        ok = (s->start = adit_marker_create(dev, err)) && (s->end = adit_marker_create(dev, err));
    if (ok)
        return builder;
    adit_builder_close(builder);
    return NULL;
}

void adit_builder_close(adit_builder *builder)
{
    if (!builder)
        return;
    adit_queue_release(builder->dev, builder->queue);
    for (slice *s = builder->slices; s < builder->slices + IN_FLIGHT; s++) {
        adit_marker_release(builder->dev, s->start);
        adit_marker_release(builder->dev, s->end);
    }
    free(builder);
}

bool adit_builder_is_idle(const adit_builder *builder)
{
    return builder->queued == builder->collected;
}

bool adit_builder_collect(adit_builder *builder, uint64_t *steps, adit_error *err)
{
    while (!adit_builder_is_idle(builder)) {
        const slice *s = &builder->slices[builder->collected % IN_FLIGHT];
        bool finished;
        double seconds;
        if (!adit_marker_poll(builder->dev, s->end, &finished, err))
            return false;
        if (!finished)
            break;
        if (!adit_marker_seconds(builder->dev, &seconds, s->start, s->end, err))
            return false;
        adit_batch_size_record(&builder->batch_size[s->gentle], s->count, seconds);
        s->table->built += s->count;
        builder->collected++;
        ++*steps;
    }
    return true;
}

static adit_launch launch_of(const adit_builder *builder, const adit_arg args[2], uint64_t threads)
{
    const bool is_gpu = adit_device_describe(builder->dev)->is_gpu;
    return (adit_launch){builder->kernel, threads, is_gpu ? GROUP : 32, args, 2};
}

bool adit_builder_advance(adit_builder *builder, adit_table *table, bool gentle, adit_error *err)
{
    const adit_layout *layout = &table->layout;
    if (table->queued == layout->resident || builder->queued - builder->collected == IN_FLIGHT)
        return true;

    const adit_device_info *info = adit_device_describe(builder->dev);
    const uint32_t part = table->queued >> layout->part_shift;
    const uint64_t part_end =
        adit_min((uint64_t)(part + 1) << layout->part_shift, layout->resident);
    uint64_t count = adit_batch_size_next(&builder->batch_size[gentle], info, SLICE_SECONDS);
    uint64_t threads = count;
    if (gentle && !info->is_host) {
        threads = adit_round_up((uint64_t)info->units * GENTLE_THREADS_PER_UNIT, GROUP);
        count = adit_round_up(count, threads);
    }
    const adit_build_params params = {
        .height = table->height,
        .first = table->queued,
        .count = (uint32_t)adit_min(count, part_end - table->queued),
        .place = table->queued - (part << layout->part_shift),
        .row_size = adit_layout_row_size(layout),
    };
    const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(table->parts[part])};
    const adit_launch launch = launch_of(builder, args, adit_min(threads, params.count));

    slice *s = &builder->slices[builder->queued++ % IN_FLIGHT];
    *s = (slice){table, params.count, gentle, s->start, s->end};
    table->queued += params.count;
    return adit_queue_mark(builder->dev, builder->queue, s->start, err) &&
           adit_queue_launch(builder->dev, builder->queue, &launch, err) &&
           adit_queue_mark(builder->dev, builder->queue, s->end, err);
}

bool adit_builder_measure(adit_builder *builder, double *rows_per_second, double seconds,
                          adit_error *err)
{
    adit_buffer *scratch =
        adit_buffer_create(builder->dev, UINT64_C(32) * SAMPLE_ROWS, ADIT_ON_DEVICE, err);
    bool ok = scratch != NULL;
    adit_batch_size batch_size = {0};
    *rows_per_second = 0;
    for (int run = 0; ok && run < 8; run++) { /* the first ones warm the device up, and grow */
        const uint32_t count =
            adit_batch_size_next(&batch_size, adit_device_describe(builder->dev), seconds);
        const adit_build_params params = {.count = (uint32_t)adit_min(count, SAMPLE_ROWS),
                                          .row_size = 32};
        const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(scratch)};
        const adit_launch launch = launch_of(builder, args, params.count);
        double taken = 0;
        ok = adit_queue_run(builder->dev, builder->queue, &launch, &taken, err);
        adit_batch_size_record(&batch_size, params.count, taken);
        *rows_per_second = fmax(*rows_per_second, params.count / fmax(taken, 1e-6));
    }
    adit_buffer_release(builder->dev, scratch);
    return ok;
}
