#include "coins/ergo/search/table_cache.h"

#include <math.h>

#include "base/assert.h"
#include "coins/ergo/search/schedule.h"
#include "os/clock.h"

/* Left free on the device, for the driver and for kernels loaded later. */
#define HEADROOM (48 * ADIT_MIB)

/* A table that takes longer has missed much of its block, and many blocks altogether. */
#define SLOWEST_BUILD_SECONDS 45.0

/* A device that seemed too slow may only have been busy, and is timed again after this long. */
#define RETIMING_SECONDS 600.0

/* Any device builds this many rows in time. */
#define FEW_ROWS (UINT32_C(1) << 18)

void adit_table_cache_close(adit_table_cache *cache)
{
    adit_builder_close(cache->builder);
    adit_table_release(cache->dev, &cache->tables[0]);
    adit_table_release(cache->dev, &cache->tables[1]);
}

const adit_table *adit_table_cache_find(const adit_table_cache *cache,
                                        const adit_autolykos_work *work)
{
    for (const adit_table *table = cache->tables; table < cache->tables + 2; table++)
        if (adit_table_is_for(table, work->height, work->rows) &&
            table->built == table->layout.resident)
            return table;
    return NULL;
}

static uint64_t bytes_held(const adit_table_cache *cache)
{
    return adit_layout_bytes(&cache->tables[0].layout) +
           adit_layout_bytes(&cache->tables[1].layout);
}

adit_table_room adit_table_cache_room(const adit_table_cache *cache, uint64_t beside)
{
    const adit_device_info *info = adit_device_describe(cache->dev);
    uint64_t total = adit_device_free_memory(cache->dev) + bytes_held(cache);
    total -= adit_min(total, HEADROOM);
    if (cache->limit)
        total = adit_min(total, cache->limit);
    return (adit_table_room){.bytes = total - adit_min(total, beside),
                             .largest_buffer = info->largest_buffer,
                             .can_sift = !info->is_host};
}

static adit_table_room room_left(const adit_table_cache *cache)
{
    return adit_table_cache_room(cache, bytes_held(cache));
}

static bool is_whole(uint32_t rows, adit_table_room room)
{
    return adit_layout_plan(rows, room).strategy == ADIT_STRATEGY_WHOLE;
}

/* For the rows that there is room for; without room for any, for them all. */
static double seconds_to_build(const adit_table_cache *cache, adit_table_room room)
{
    const uint32_t resident = adit_layout_plan(cache->rows, room).resident;
    const uint32_t rows = resident > 0 ? resident : cache->rows;
    return rows > FEW_ROWS ? rows / cache->rows_per_second : 0;
}

static bool learn_speed(adit_table_cache *cache, adit_error *err)
{
    const bool doubted = cache->rows > cache->rows_per_second * SLOWEST_BUILD_SECONDS &&
                         adit_now() >= cache->next_timing;
    if (cache->rows <= FEW_ROWS || !doubted)
        return true;
    double rows_per_second;
    if (!adit_builder_measure(cache->builder, &rows_per_second, 0.01, err))
        return false;
    cache->rows_per_second = fmax(cache->rows_per_second, rows_per_second);
    cache->next_timing = adit_now() + RETIMING_SECONDS;
    return true;
}

/* Gives the empty current table the best layout that the device can hold and build in time. */
static bool allocate_current(adit_table_cache *cache, adit_table *table, adit_table *spare,
                             adit_error *err)
{
    if (!learn_speed(cache, err))
        return false;
    if (!is_whole(cache->rows, room_left(cache)))
        adit_table_release(cache->dev, spare);

    adit_table_room room = room_left(cache);
    const double build_seconds = seconds_to_build(cache, room);
    if (build_seconds > SLOWEST_BUILD_SECONDS) {
        adit_table_release(cache->dev, spare);
        room.bytes = 0;
        table->layout = adit_layout_plan(cache->rows, room);
        adit_notice_too_slow(&cache->notices, cache->height, &table->layout, build_seconds);
        return true;
    }
    for (;;) { /* what is free may be an estimate, or in pieces; no table at all always fits */
        const adit_layout layout = adit_layout_plan(cache->rows, room);
        if (adit_table_allocate(cache->dev, table, &layout, err)) {
            adit_notice_layout(&cache->notices, cache->height, &layout, room, cache->limit);
            return true;
        }
        if (err->code != ADIT_E_MEMORY)
            return false;
        if (spare->layout.resident > 0)
            adit_table_release(cache->dev, spare);
        else
            room.bytes = adit_layout_bytes(&layout) / 50 * 49;
    }
}

/* The spare is only ever a whole table. Without room it stays empty, which is no failure. */
static bool allocate_spare(adit_table_cache *cache, adit_table *spare, uint32_t rows,
                           adit_error *err)
{
    const adit_table_room room = room_left(cache);
    const adit_layout layout = adit_layout_plan(rows, room);
    if (layout.strategy == ADIT_STRATEGY_WHOLE) {
        if (adit_table_allocate(cache->dev, spare, &layout, err))
            return true;
        if (err->code != ADIT_E_MEMORY)
            return false;
    }
    adit_notice_no_spare(&cache->notices, rows, room);
    return true;
}

/* Part of a table keeps its memory unless there is room for a faster layout. What is released may
 * go to another program, or not show as free until the driver gets round to it. */
static bool is_worth_keeping(const adit_table_cache *cache, const adit_layout *layout)
{
    if (!adit_layout_sifts(layout))
        return layout->strategy == ADIT_STRATEGY_WHOLE;
    const adit_layout best = adit_layout_plan(layout->rows, adit_table_cache_room(cache, 0));
    return best.strategy != ADIT_STRATEGY_WHOLE && best.rate < 1.02 * layout->rate;
}

/* Returns whether the table still has its memory. */
static bool recycle(adit_table_cache *cache, adit_table *table, uint32_t rows)
{
    ADIT_ASSERT(adit_builder_is_idle(cache->builder) && !cache->draining);
    if (table->layout.rows != rows || !is_worth_keeping(cache, &table->layout))
        adit_table_release(cache->dev, table);
    table->queued = table->built = 0;
    return table->layout.rows != 0;
}

static bool may_overwrite(const adit_table_cache *cache)
{
    return !cache->draining && adit_builder_is_idle(cache->builder);
}

static bool build_current(adit_table_cache *cache, adit_table *table, adit_table *spare,
                          adit_error *err)
{
    if (!adit_table_is_for(table, cache->height, cache->rows)) {
        if (!may_overwrite(cache))
            return true;
        if (!recycle(cache, table, cache->rows) && !allocate_current(cache, table, spare, err))
            return false;
        table->height = cache->height;
    }
    return adit_builder_advance(cache->builder, table, false, err);
}

/* Building ahead pays only on a GPU, whose search leaves arithmetic idle. */
static bool wants_spare(const adit_table_cache *cache, const adit_table *table)
{
    return !cache->no_prebuild && adit_device_describe(cache->dev)->is_gpu &&
           table->layout.strategy == ADIT_STRATEGY_WHOLE && cache->height < UINT32_MAX &&
           cache->rows == adit_autolykos_rows(cache->height);
}

static bool build_next(adit_table_cache *cache, adit_table *spare, adit_error *err)
{
    const uint32_t height = cache->height + 1, rows = adit_autolykos_rows(height);
    if (!adit_table_is_for(spare, height, rows)) {
        if (cache->spare_tried || !may_overwrite(cache))
            return true;
        cache->spare_tried = true;
        if (!recycle(cache, spare, rows) && !allocate_spare(cache, spare, rows, err))
            return false;
        spare->height = height;
    }
    return adit_builder_advance(cache->builder, spare, true, err);
}

/* The table that is left becomes the spare: after a fall of one block it is the next one due. */
static void turn_to(adit_table_cache *cache, const adit_autolykos_work *work)
{
    const adit_table *current = &cache->tables[cache->current];
    const adit_table *spare = &cache->tables[!cache->current];
    if (!adit_table_is_for(current, work->height, work->rows) && spare->layout.resident > 0)
        cache->current = !cache->current;
    cache->height = work->height;
    cache->rows = work->rows;
    cache->draining = true;
    cache->spare_tried = false;
}

/* A long gap between calls is a rest, for heat or for want of work, and no fault of the table. */
static void book_waiting(adit_table_cache *cache, bool ready)
{
    const double now = adit_now();
    if (cache->waiting_since > 0)
        cache->readiness.table_seconds += fmin(now - cache->waiting_since, 1);
    cache->waiting_since = ready ? 0 : now;
}

bool adit_table_cache_prepare(adit_table_cache *cache, adit_readiness *readiness,
                              const adit_autolykos_work *work, bool busy, adit_error *err)
{
    const bool new_height = work->height != cache->height || work->rows != cache->rows;
    if (new_height)
        turn_to(cache, work);
    cache->draining = cache->draining && busy;
    if (!adit_builder_collect(cache->builder, &cache->readiness.steps, err))
        return false;

    adit_table *table = &cache->tables[cache->current], *spare = &cache->tables[!cache->current];
    if (adit_table_cache_find(cache, work) != table && !build_current(cache, table, spare, err))
        return false;
    const bool ready = adit_table_cache_find(cache, work) == table;
    if (ready && (new_height || !cache->readiness.ready))
        adit_notice_growth(&cache->notices, cache->height, &table->layout,
                           adit_table_cache_room(cache, 0));
    if (ready && wants_spare(cache, table) && !build_next(cache, spare, err))
        return false;

    ADIT_ASSERT(table->built <= table->queued && table->queued <= table->layout.resident);
    ADIT_ASSERT(spare->built <= spare->queued && spare->queued <= spare->layout.resident);
    book_waiting(cache, ready);
    const bool begun = adit_table_is_for(table, work->height, work->rows);
    cache->readiness.ready = ready;
    cache->readiness.progress = ready   ? 1
                                : begun ? (double)table->built / table->layout.resident
                                        : 0;
    *readiness = cache->readiness;
    return true;
}
