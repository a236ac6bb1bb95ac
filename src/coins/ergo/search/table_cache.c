#include "coins/ergo/search/table_cache.h"

#include <math.h>

#include "coins/ergo/flags.h"
#include "coins/ergo/search/schedule.h"
#include "os/clock.h"

static bool declines_host_memory(const adit_search_options *card)
{
    const adit_value limit = adit_flag(card->flags, ADIT_ERGO_HOST_MEMORY);
    return limit.text && limit.number == 0;
}

/* The limit is for all cards together, so the largest that any was given counts. A card that was
 * given 0 has no part in this copy. */
adit_common *adit_autolykos_open_common(const adit_search_options *cards, size_t count,
                                        adit_error *err)
{
    double mib = 0;
    for (size_t i = 0; i < count; i++)
        mib = fmax(mib, adit_flag(cards[i].flags, ADIT_ERGO_HOST_MEMORY).number);
    return (adit_common *)adit_host_copy_open(
        mib > 0 ? (uint64_t)(mib * ADIT_MIB) : ADIT_HOST_MEMORY_AUTO, err);
}

void adit_autolykos_close_common(adit_common *common)
{
    adit_host_copy_close((adit_host_copy *)common);
}

/* Building ahead pays only on a GPU, whose search leaves arithmetic idle. */
bool adit_table_cache_open(adit_table_cache *cache, adit_programs *programs,
                           const adit_search_options *options, adit_error *err)
{
    adit_device *dev = programs->dev;
    const adit_device_info *info = adit_device_describe(dev);
    cache->notices = (adit_notices){.log = options->log, .label = info->label};
    cache->room = (adit_room){
        .dev = dev,
        .builder = &cache->builder,
        .notices = &cache->notices,
        .options = *options,
        .limit = (uint64_t)(adit_flag(options->flags, ADIT_ERGO_TABLE_LIMIT).number * ADIT_MIB),
        .builds_ahead = info->is_gpu && !options->no_prebuild &&
                        adit_flag(options->flags, ADIT_ERGO_NO_PREBUILD).number == 0,
        .separate_memory = info->is_gpu && !adit_device_inspect(dev).unified_memory,
        .time_regions = adit_time_regions,
    };
    cache->room.options.flags = NULL;

    adit_host_copy *copy = (adit_host_copy *)options->common;
    if (declines_host_memory(options))
        copy = cache->own_copy = adit_host_copy_open(0, err);
    else if (!copy)
        copy = cache->own_copy = (adit_host_copy *)adit_autolykos_open_common(options, 1, err);
    return copy && (cache->room.host = adit_host_join(copy, dev, err)) &&
           adit_builder_open(&cache->builder, programs, err);
}

void adit_table_cache_close(adit_table_cache *cache)
{
    adit_bus_close(&cache->bus);
    adit_builder_close(&cache->builder);
    adit_room_close(&cache->room);
    adit_host_leave(cache->room.host);
    adit_host_copy_close(cache->own_copy);
}

const adit_table *adit_table_cache_find(const adit_table_cache *cache,
                                        const adit_autolykos_work *work)
{
    for (const adit_table *table = cache->tables; table < cache->tables + 2; table++)
        if (adit_table_is_for(table, work->height, work->rows) && table->ready)
            return table;
    return NULL;
}

static bool is_idle(const adit_table_cache *cache)
{
    return adit_builder_is_idle(&cache->builder) && adit_bus_is_idle(&cache->bus);
}

/* The other table loses the rows whose places this one needs. What is left of it may be of use:
 * after a fall of one block it is the next one due. */
static void make_way(adit_table *other, const adit_table *table)
{
    for (adit_site site = 0; site < ADIT_SITES && other->layout.rows != 0; site++) {
        const adit_rows clear = adit_table_rows_clear_of(other, table, site);
        other->kept[site] = adit_rows_in_common(other->kept[site], clear);
        other->ready &= adit_rows_count(clear) == adit_rows_count(adit_table_rows(other, site));
    }
}

static bool begin_table(adit_table_cache *cache, adit_error *err)
{
    adit_room *room = &cache->room;
    bool renewed;
    adit_host_abandon(room->host);
    if (!adit_room_provide(room, &renewed, cache->height, cache->rows, cache->doubted, err))
        return false;
    cache->doubted = false;
    if (renewed) {
        cache->tables[0] = cache->tables[1] = (adit_table){0};
        cache->readiness.cost_class++;
    }
    if (!adit_table_is_for(&cache->tables[cache->current], cache->height, cache->rows))
        cache->current = !cache->current;

    adit_table *table = &cache->tables[cache->current];
    if (!adit_table_is_for(table, cache->height, cache->rows))
        *table = (adit_table){.layout = room->layout,
                              .height = cache->height,
                              .shelves = {room->shelves[ADIT_NEAR], room->shelves[ADIT_FAR]},
                              .at_upper_end = cache->current};
    make_way(&cache->tables[!cache->current], table);
    adit_takeover_begin(&cache->takeover, table, adit_bus_is_open(&cache->bus) ? room->host : NULL);
    cache->stage = ADIT_TABLE_FILLING;
    cache->begun_at = adit_now();
    return true;
}

static void become_ready(adit_table_cache *cache)
{
    adit_table *table = &cache->tables[cache->current];
    for (adit_site site = 0; site < ADIT_SITES; site++)
        table->kept[site] = adit_table_rows(table, site);
    table->ready = true;
    cache->stage = ADIT_TABLE_READY;
    if (adit_notice_growth_is_due(&cache->notices, cache->height, &table->layout))
        adit_notice_growth(&cache->notices, cache->height, &table->layout,
                           adit_room_on_device(&cache->room));
}

/* The audit samples rows that were kept as well as copied, so if it fails, all are built again. */
static bool finish_table(adit_table_cache *cache, adit_error *err)
{
    adit_table *table = &cache->tables[cache->current];
    adit_row_faults faults = {0};
    if (cache->takeover.copied > 0 && !adit_bus_audit(&cache->bus, &faults, table, err))
        return false;
    if (faults.mended > 0)
        adit_notice_mended(&cache->notices, faults.mended);
    if (faults.wrong == 0) {
        adit_notice_takeover(&cache->notices, table, cache->takeover.rows, cache->takeover.copied,
                             cache->begun_at - cache->turned_at, adit_now() - cache->begun_at);
        become_ready(cache);
        return true;
    }
    char culprit[64];
    const bool blamed =
        adit_host_blame(cache->room.host, culprit, sizeof culprit, faults.wrong_row);
    adit_notice_wrong_rows(&cache->notices, faults.wrong, blamed ? culprit : NULL);
    table->kept[ADIT_NEAR] = table->kept[ADIT_FAR] = (adit_rows){0};
    adit_takeover_begin(&cache->takeover, table, NULL);
    return true;
}

static bool advance_table(adit_table_cache *cache, const adit_autolykos_work *work, adit_error *err)
{
    adit_host_want(cache->room.host, cache->height, cache->rows);
    if (cache->stage == ADIT_TABLE_WAITING) {
        const adit_table *found = adit_table_cache_find(cache, work);
        if (found && !cache->doubted && !adit_room_is_outdated(&cache->room)) {
            cache->current = found->at_upper_end;
            adit_room_follow(&cache->room, cache->height, cache->rows);
            become_ready(cache);
            return true;
        }
        if (cache->launches > 0 || !is_idle(cache))
            return true;
        if (!begin_table(cache, err))
            return false;
    }
    return adit_takeover_advance(&cache->takeover, &cache->tables[cache->current], &cache->builder,
                                 &cache->bus, err) &&
           (cache->takeover.left > 0 || !is_idle(cache) || finish_table(cache, err));
}

/* Without room for its buffers there is no host copy, which is no failure. */
static bool open_bus(adit_table_cache *cache, adit_error *err)
{
    adit_host_user *host = cache->room.host;
    if (adit_bus_is_open(&cache->bus) || !cache->room.separate_memory ||
        adit_rows_count(cache->ahead.missing) == 0 ||
        adit_host_room(host) + adit_host_taken(host) == 0)
        return true;
    return adit_bus_open(&cache->bus, &cache->builder, host, err) || err->code == ADIT_E_MEMORY;
}

static bool wants_next(const adit_table_cache *cache)
{
    return cache->room.builds_ahead && !adit_layout_is_bare(&cache->room.layout) &&
           cache->height < UINT32_MAX && cache->rows == adit_autolykos_rows(cache->height);
}

/* It waits for the tuner, whose timings it would disturb. */
static bool advance_next(adit_table_cache *cache, adit_error *err)
{
    const adit_table *table = &cache->tables[cache->current];
    adit_table *next = &cache->tables[!cache->current];
    if (cache->ahead.rows == 0) {
        if (cache->room.tuner.searching || cache->draining || !is_idle(cache))
            return true;
        adit_host_abandon(cache->room.host);
        adit_ahead_begin(&cache->ahead, next, table);
        if (!open_bus(cache, err))
            return false;
        cache->bus.link = cache->room.link;
    }
    const bool was_done = cache->ahead.done;
    if (!adit_ahead_advance(&cache->ahead, next, table, &cache->builder, &cache->bus, err))
        return false;
    if (cache->ahead.done && !was_done)
        adit_notice_ahead(&cache->notices, cache->ahead.rows, adit_rows_count(cache->ahead.missing),
                          cache->ahead.in_host,
                          cache->ahead.lacks_memory && cache->room.separate_memory);
    return true;
}

static void turn_to(adit_table_cache *cache, const adit_autolykos_work *work)
{
    cache->height = work->height;
    cache->rows = work->rows;
    cache->stage = ADIT_TABLE_WAITING;
    cache->ahead = (adit_ahead){0};
    cache->draining = true;
    cache->turned_at = adit_now();
}

/* A long gap between calls is a rest, for heat or for want of work, and no fault of the table. */
static void book_readiness(adit_table_cache *cache)
{
    const double now = adit_now();
    const adit_takeover *takeover = &cache->takeover;
    adit_readiness *readiness = &cache->readiness;
    readiness->ready = cache->stage == ADIT_TABLE_READY;
    readiness->progress = cache->stage == ADIT_TABLE_FILLING && takeover->rows > 0
                              ? 1 - (double)takeover->left / (double)takeover->rows
                              : readiness->ready;
    readiness->outgrown_at =
        cache->height < cache->notices.outgrown_at ? cache->notices.outgrown_at : 0;
    readiness->tuner = adit_layout_is_bare(&cache->room.layout) ? NULL : &cache->room.tuner;
    readiness->settling = !readiness->ready || (wants_next(cache) && !cache->ahead.done) ||
                          (readiness->tuner && readiness->tuner->searching);
    if (cache->waiting_since > 0)
        readiness->table_seconds += fmin(now - cache->waiting_since, 1);
    cache->waiting_since = readiness->ready ? 0 : now;
}

bool adit_table_cache_prepare(adit_table_cache *cache, adit_readiness *readiness,
                              const adit_autolykos_work *work, bool busy, adit_error *err)
{
    if (work->height != cache->height || work->rows != cache->rows ||
        (cache->stage == ADIT_TABLE_READY && adit_room_is_outdated(&cache->room)))
        turn_to(cache, work);
    cache->draining = cache->draining && busy;
    if (!adit_builder_collect(&cache->builder, &cache->readiness.steps, err) ||
        !adit_bus_collect(&cache->bus, &cache->readiness.steps, err) ||
        (cache->stage != ADIT_TABLE_READY && !advance_table(cache, work, err)) ||
        (cache->stage == ADIT_TABLE_READY && wants_next(cache) && !advance_next(cache, err)))
        return false;
    book_readiness(cache);
    *readiness = cache->readiness;
    return true;
}
