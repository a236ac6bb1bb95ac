#include "coins/ergo/search/table_cache.h"

#include <math.h>

#include "coins/ergo/search/notices.h"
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

void adit_store_close(adit_store *store)
{
    adit_builder_close(store->builder);
    adit_table_release(store->dev, &store->tables[0]);
    adit_table_release(store->dev, &store->tables[1]);
}

const adit_table *adit_store_find(const adit_store *store, const adit_autolykos_work *work)
{
    for (const adit_table *table = store->tables; table < store->tables + 2; table++)
        if (adit_table_is_for(table, work->height, work->rows) &&
            table->built == table->layout.resident)
            return table;
    return NULL;
}

static uint64_t bytes_held(const adit_store *store)
{
    return adit_layout_bytes(&store->tables[0].layout) +
           adit_layout_bytes(&store->tables[1].layout);
}

adit_table_room adit_store_room(const adit_store *store, uint64_t beside)
{
    const adit_device_info *info = adit_device_describe(store->dev);
    uint64_t total = adit_device_free_memory(store->dev) + bytes_held(store);
    total -= adit_min(total, HEADROOM);
    if (store->options.table_limit)
        total = adit_min(total, store->options.table_limit);
    return (adit_table_room){.bytes = total - adit_min(total, beside),
                             .largest_buffer = info->largest_buffer,
                             .can_sift = info->api != ADIT_CPU};
}

static adit_table_room room_left(const adit_store *store)
{
    return adit_store_room(store, bytes_held(store));
}

static bool is_whole(uint32_t rows, adit_table_room room)
{
    return adit_layout_plan(rows, room).strategy == ADIT_STRATEGY_WHOLE;
}

/* For the rows that there is room for; without room for any, for them all. */
static double seconds_to_build(const adit_store *store, adit_table_room room)
{
    const uint32_t resident = adit_layout_plan(store->rows, room).resident;
    const uint32_t rows = resident > 0 ? resident : store->rows;
    return rows > FEW_ROWS ? rows / store->rows_per_second : 0;
}

static bool learn_speed(adit_store *store, adit_error *err)
{
    const bool doubted = store->rows > store->rows_per_second * SLOWEST_BUILD_SECONDS &&
                         adit_now() >= store->next_timing;
    if (store->rows <= FEW_ROWS || !doubted)
        return true;
    double rows_per_second;
    if (!adit_builder_measure(store->builder, &rows_per_second, 0.01, err))
        return false;
    store->rows_per_second = fmax(store->rows_per_second, rows_per_second);
    store->next_timing = adit_now() + RETIMING_SECONDS;
    return true;
}

/* Gives the empty current table the best layout that the device can hold and build in time. */
static bool allocate_current(adit_store *store, adit_table *table, adit_table *spare,
                             adit_error *err)
{
    if (!learn_speed(store, err))
        return false;
    if (!is_whole(store->rows, room_left(store)))
        adit_table_release(store->dev, spare);

    adit_table_room room = room_left(store);
    const double build_seconds = seconds_to_build(store, room);
    if (build_seconds > SLOWEST_BUILD_SECONDS) {
        adit_table_release(store->dev, spare);
        room.bytes = 0;
        table->layout = adit_layout_plan(store->rows, room);
        adit_notice_too_slow(store, &table->layout, build_seconds);
        return true;
    }
    for (;;) { /* what is free may be an estimate, or in pieces; no table at all always fits */
        const adit_layout layout = adit_layout_plan(store->rows, room);
        if (adit_table_allocate(store->dev, table, &layout, err)) {
            adit_notice_layout(store, &layout, room);
            return true;
        }
        if (err->code != ADIT_E_MEMORY)
            return false;
        if (spare->layout.resident > 0)
            adit_table_release(store->dev, spare);
        else
            room.bytes = adit_layout_bytes(&layout) / 50 * 49;
    }
}

/* The spare is only ever a whole table. Without room it stays empty, which is no failure. */
static bool allocate_spare(adit_store *store, adit_table *spare, uint32_t rows, adit_error *err)
{
    const adit_table_room room = room_left(store);
    const adit_layout layout = adit_layout_plan(rows, room);
    if (layout.strategy == ADIT_STRATEGY_WHOLE) {
        if (adit_table_allocate(store->dev, spare, &layout, err))
            return true;
        if (err->code != ADIT_E_MEMORY)
            return false;
    }
    adit_notice_no_spare(store, rows, room);
    return true;
}

/* Part of a table keeps its memory unless there is room for a faster layout. What is released may
 * go to another program, or not show as free until the driver gets round to it. */
static bool is_worth_keeping(const adit_store *store, const adit_layout *layout)
{
    if (!adit_layout_sifts(layout))
        return layout->strategy == ADIT_STRATEGY_WHOLE;
    const adit_layout best = adit_layout_plan(layout->rows, adit_store_room(store, 0));
    return best.strategy != ADIT_STRATEGY_WHOLE && best.rate < 1.02 * layout->rate;
}

/* Returns whether the table still has its memory. */
static bool recycle(adit_store *store, adit_table *table, uint32_t rows)
{
    if (table->layout.rows != rows || !is_worth_keeping(store, &table->layout))
        adit_table_release(store->dev, table);
    table->queued = table->built = 0;
    return table->layout.rows != 0;
}

static bool may_overwrite(const adit_store *store)
{
    return !store->draining && adit_builder_is_idle(store->builder);
}

static bool build_current(adit_store *store, adit_table *table, adit_table *spare, adit_error *err)
{
    if (!adit_table_is_for(table, store->height, store->rows)) {
        if (!may_overwrite(store))
            return true;
        if (!recycle(store, table, store->rows) && !allocate_current(store, table, spare, err))
            return false;
        table->height = store->height;
    }
    return adit_builder_advance(store->builder, table, false, err);
}

/* Building ahead pays only on a GPU, whose search leaves arithmetic idle. */
static bool wants_spare(const adit_store *store, const adit_table *table)
{
    return !store->options.no_prebuild && adit_device_describe(store->dev)->is_gpu &&
           table->layout.strategy == ADIT_STRATEGY_WHOLE && store->height < UINT32_MAX &&
           store->rows == adit_autolykos_rows(store->height);
}

static bool build_next(adit_store *store, adit_table *spare, adit_error *err)
{
    const uint32_t height = store->height + 1, rows = adit_autolykos_rows(height);
    if (!adit_table_is_for(spare, height, rows)) {
        if (store->spare_tried || !may_overwrite(store))
            return true;
        store->spare_tried = true;
        if (!recycle(store, spare, rows) && !allocate_spare(store, spare, rows, err))
            return false;
        spare->height = height;
    }
    return adit_builder_advance(store->builder, spare, true, err);
}

/* The table that is left becomes the spare: after a fall of one block it is the next one due. */
static void turn_to(adit_store *store, const adit_autolykos_work *work)
{
    const adit_table *current = &store->tables[store->current];
    const adit_table *spare = &store->tables[!store->current];
    if (!adit_table_is_for(current, work->height, work->rows) && spare->layout.resident > 0)
        store->current = !store->current;
    store->height = work->height;
    store->rows = work->rows;
    store->draining = true;
    store->spare_tried = false;
}

/* A long gap between calls is a rest, for heat or for want of work, and no fault of the table. */
static void book_waiting(adit_store *store, bool ready)
{
    const double now = adit_now();
    if (store->waiting_since > 0)
        store->readiness.table_seconds += fmin(now - store->waiting_since, 1);
    store->waiting_since = ready ? 0 : now;
}

bool adit_store_prepare(adit_store *store, adit_readiness *readiness,
                        const adit_autolykos_work *work, bool busy, adit_error *err)
{
    const bool new_height = work->height != store->height || work->rows != store->rows;
    if (new_height)
        turn_to(store, work);
    store->draining = store->draining && busy;
    if (!adit_builder_collect(store->builder, &store->readiness.steps, err))
        return false;

    adit_table *table = &store->tables[store->current], *spare = &store->tables[!store->current];
    if (adit_store_find(store, work) != table && !build_current(store, table, spare, err))
        return false;
    const bool ready = adit_store_find(store, work) == table;
    if (ready && (new_height || !store->readiness.ready))
        adit_notice_growth(store);
    if (ready && wants_spare(store, table) && !build_next(store, spare, err))
        return false;

    book_waiting(store, ready);
    const bool begun = adit_table_is_for(table, work->height, work->rows);
    store->readiness.ready = ready;
    store->readiness.progress = ready   ? 1
                                : begun ? (double)table->built / table->layout.resident
                                        : 0;
    *readiness = store->readiness;
    return true;
}
