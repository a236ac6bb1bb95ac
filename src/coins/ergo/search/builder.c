#include "coins/ergo/search/builder.h"

#include <math.h>

#include "coins/ergo/search/tuning.h"

enum {
    IN_FLIGHT = 2,
    GROUP = 128,
    SAMPLE_ROWS = 1 << 19
};

/* A slice beside a search is never sized as if it ran at less than this share of `rows_per_second`.
 */
#define SLOWEST_SHARE 0.1

static const uint32_t threads_per_unit[ADIT_PACES] = {
    [ADIT_PACE_THIN] = 256, [ADIT_PACE_GENTLE] = 256};

static const adit_device_info *info_of(const adit_builder *builder)
{
    return adit_device_describe(builder->programs->dev);
}

static adit_kernel *kernel_for(adit_builder *builder, const adit_choice *choice, adit_error *err)
{
    return adit_programs_kernel(builder->programs, ADIT_ENTRY_BUILD,
                                choice->of[ADIT_KNOB_BUILD_MULTIPLIER] == ADIT_ON, false, err);
}

bool adit_builder_open(adit_builder *builder, adit_programs *programs, adit_error *err)
{
    builder->programs = programs;
    return kernel_for(builder, &builder->tuner.best.choice, err) &&
           adit_lane_open(&builder->lane, programs->dev, err);
}

void adit_builder_close(adit_builder *builder)
{
    adit_lane_close(&builder->lane);
}

bool adit_builder_is_idle(const adit_builder *builder)
{
    return adit_lane_pending(&builder->lane) == 0;
}

bool adit_builder_collect(adit_builder *builder, uint64_t *steps, adit_error *err)
{
    adit_slice done;
    while (adit_lane_collect(&builder->lane, &done, err)) {
        if (done.rows == 0)
            return true;
        adit_batch_size *size = &builder->sizes[done.kind];
        adit_batch_size_record(size, done.rows, done.seconds);
        if (done.kind != ADIT_PACE_GENTLE)
            builder->rows_per_second = 1 / fmax(adit_batch_size_seconds(size, 1), 1e-12);
        if (done.kind == ADIT_PACE_FULL)
            adit_tuner_record(&builder->tuner, &done.choice, done.rows, done.seconds);
        ++*steps;
    }
    return false;
}

/* 0 for one thread a row. */
static uint64_t most_threads(const adit_builder *builder, adit_pace pace)
{
    const adit_device_info *info = info_of(builder);
    return info->is_host ? 0 : (uint64_t)info->units * threads_per_unit[pace];
}

static adit_launch launch_of(const adit_builder *builder, adit_kernel *kernel,
                             const adit_arg args[2], uint32_t rows, adit_pace pace)
{
    const uint64_t most = most_threads(builder, pace);
    return (adit_launch){kernel, most ? adit_min(most, rows) : rows,
                         info_of(builder)->is_gpu ? GROUP : 32, args, 2};
}

/* A slice's time includes its wait for a place, which may last a whole launch of the search. If
 * that alone filled its time, it would shrink to nothing. */
uint64_t adit_builder_slice_rows(const adit_builder *builder, const adit_batch_size *size,
                                 double seconds)
{
    return adit_max(adit_batch_size_next(size, info_of(builder), seconds),
                    (uint64_t)(SLOWEST_SHARE * builder->rows_per_second * seconds));
}

bool adit_builder_advance(adit_builder *builder, adit_rows *rows, const adit_table *table,
                          adit_pace pace, double seconds, adit_error *err)
{
    if (adit_rows_count(*rows) == 0 || adit_lane_pending(&builder->lane) == IN_FLIGHT)
        return true;
    const adit_choice choice =
        pace == ADIT_PACE_FULL ? adit_tuner_next(&builder->tuner) : builder->tuner.best.choice;
    adit_kernel *kernel = kernel_for(builder, &choice, err);
    if (!kernel)
        return false;

    const uint64_t timely = adit_builder_slice_rows(builder, &builder->sizes[pace], seconds);
    const uint64_t count = adit_round_up(timely, adit_max(most_threads(builder, pace), 1));
    adit_buffer *part;
    const adit_build_params params = adit_table_take(table, &part, rows, count);
    const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(part)};
    const adit_launch launch = launch_of(builder, kernel, args, params.count, pace);
    const adit_slice slice = {.rows = params.count, .kind = pace, .choice = choice};
    return adit_lane_begin(&builder->lane, slice, err) &&
           adit_queue_launch(builder->lane.dev, builder->lane.queue, &launch, err) &&
           adit_lane_end(&builder->lane, err);
}

bool adit_builder_seal(adit_builder *builder, adit_queue *queue, adit_buffer *buffer,
                       uint32_t height, adit_rows rows, adit_error *err)
{
    const adit_build_params params = {.height = height,
                                      .first = rows.first,
                                      .count = adit_rows_count(rows),
                                      .row_size = 32,
                                      .sealed = true};
    const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(buffer)};
    adit_kernel *kernel = kernel_for(builder, &builder->tuner.best.choice, err);
    adit_launch launch = launch_of(builder, kernel, args, params.count, ADIT_PACE_GENTLE);
    launch.threads = adit_min(launch.threads, most_threads(builder, ADIT_PACE_GENTLE) / 2);
    return kernel && adit_queue_launch(builder->lane.dev, queue, &launch, err);
}

bool adit_builder_measure(adit_builder *builder, double *rows_per_second, double seconds,
                          adit_error *err)
{
    adit_device *dev = builder->lane.dev;
    adit_kernel *kernel = kernel_for(builder, &builder->tuner.best.choice, err);
    adit_buffer *scratch =
        kernel ? adit_buffer_create(dev, UINT64_C(32) * SAMPLE_ROWS, ADIT_ON_DEVICE, err) : NULL;
    bool ok = scratch != NULL;
    adit_batch_size batch_size = {0};
    *rows_per_second = 0;
    for (int run = 0; ok && run < 8; run++) { /* the first ones warm the device up, and grow */
        const uint32_t count = adit_batch_size_next(&batch_size, info_of(builder), seconds);
        const adit_build_params params = {.count = (uint32_t)adit_min(count, SAMPLE_ROWS),
                                          .row_size = 32};
        const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(scratch)};
        const adit_launch launch = launch_of(builder, kernel, args, params.count, ADIT_PACE_FULL);
        double taken = 0;
        ok = adit_queue_run(dev, builder->lane.queue, &launch, &taken, err);
        adit_batch_size_record(&batch_size, params.count, taken);
        *rows_per_second = fmax(*rows_per_second, params.count / fmax(taken, 1e-6));
    }
    adit_buffer_release(dev, scratch);
    return ok;
}
