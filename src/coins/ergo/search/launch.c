#include "coins/ergo/search/launch.h"

#include <math.h>

#include "coins/ergo/search/cpu.h"
#include "coins/ergo/search/reference.h"

/* The sweep goes round in this share of the time that a nonce is held, so that few miss it. */
#define TURN_SHARE 0.75

static adit_strategy strategy_of(const adit_choice *choice)
{
    return choice->of[ADIT_KNOB_STRATEGY];
}

bool adit_choice_is_rehearsed(const adit_choice *choice, const adit_room *room,
                              const adit_table *table)
{
    return !adit_layout_is_bare(&table->layout) && !adit_layout_is_whole(&table->layout) &&
           !adit_layout_equals(&room->layouts.of[strategy_of(choice)], &table->layout);
}

/* The layout, scaled down until it lies within the first buffer of each of the table's shelves. */
static adit_table stage_for(const adit_layout *layout, const adit_table *table)
{
    const adit_shelf *near = &table->shelves[ADIT_NEAR], *far = &table->shelves[ADIT_FAR];
    const uint64_t bytes = adit_extent_part_bytes(&near->extent, 0) - ADIT_PACKED_PADDING;
    const uint32_t far_rows = layout->reach - layout->resident;
    const double scale = fmin(fmin(1, (double)bytes / layout->row_size / layout->resident),
                              far_rows ? (double)far->extent.places / far_rows : 1);
    adit_table stage = {.height = table->height,
                        .shelves = {{.extent = near->extent, .parts = {near->parts[0]}}, *far}};
    stage.layout = (adit_layout){.rows = (uint32_t)ceil(scale * layout->rows),
                                 .resident = (uint32_t)(scale * layout->resident),
                                 .row_size = layout->row_size};
    stage.layout.reach = stage.layout.resident + (uint32_t)(scale * far_rows);
    return stage;
}

static void plan_sweep(adit_search_launch *launch, const adit_choice *choice, uint64_t held_bytes)
{
    const adit_layout *layout = &launch->table.layout;
    adit_autolykos_params *p = &launch->params;
    const uint64_t places = held_bytes / ADIT_HELD_BYTES;
    launch->threads = adit_min(adit_round_up(launch->threads, ADIT_SIFT_GROUP),
                               places / ADIT_SIFT_GROUP * ADIT_SIFT_GROUP);
    p->held = (uint32_t)adit_min(places / launch->threads, ADIT_MAX_HELD);
    p->reach = layout->reach;
    p->allowance =
        adit_layout_allowance(layout, adit_choice_number(choice, ADIT_KNOB_FETCHED) / 1000.0);
    p->far_origin = adit_table_origin(&launch->table, ADIT_FAR);
    p->steps_a_row = UINT32_MAX / (layout->reach - layout->resident);
    const double held_for =
        (double)(p->held * launch->threads) / adit_layout_odds(layout, p->allowance).kept;
    p->steps_a_nonce = (uint32_t)ceil(0x1p32 / (TURN_SHARE * held_for));
}

/* A sifting group needs many rounds to fill its queue, so its launches have few, long threads. */
static void plan_part(adit_search_launch *launch, const adit_batch *batch, const adit_room *room)
{
    const adit_layout *layout = &launch->table.layout;
    const bool packed = layout->row_size == 31;
    const uint64_t per_unit = batch->threads_per_unit
                                  ? batch->threads_per_unit
                                  : adit_choice_number(&batch->choice, ADIT_KNOB_THREADS);
    launch->threads = adit_min(batch->count, per_unit * adit_device_describe(room->dev)->units);
    launch->group_size = ADIT_SIFT_GROUP;
    launch->entry = packed ? ADIT_ENTRY_SIFT_PACKED : ADIT_ENTRY_SIFT;
    if (strategy_of(&batch->choice) == ADIT_STRATEGY_COMPUTE) {
        launch->params.reach = layout->rows;
        launch->params.allowance =
            adit_choice_number(&batch->choice, ADIT_KNOB_COMPUTED) * ADIT_ALLOWANCE_ONE;
    } else if (layout->reach > layout->resident) {
        launch->entry = packed ? ADIT_ENTRY_FETCH_PACKED : ADIT_ENTRY_FETCH;
        plan_sweep(launch, &batch->choice, room->held_bytes);
    }
    adit_autolykos_params *p = &launch->params;
    p->last_resident = (uint32_t)(((uint64_t)p->resident << 32) / p->rows - 1);
    p->last_reached = (uint32_t)(((uint64_t)p->reach << 32) / p->rows - 1);
}

static void plan_whole(adit_search_launch *launch, const adit_choice *choice, uint32_t group_size,
                       bool few_threads)
{
    const bool compact = choice->of[ADIT_KNOB_BLAKE2B] == ADIT_BLAKE2B_COMPACT;
    const bool textured =
        choice->of[ADIT_KNOB_LOAD] == ADIT_LOAD_TEXTURE && launch->table.shelves[ADIT_NEAR].texture;
    launch->entry = group_size    ? ADIT_ENTRY_SEARCH
                    : few_threads ? ADIT_ENTRY_STEADY
                    : textured    ? ADIT_ENTRY_TEXTURED
                    : compact     ? ADIT_ENTRY_COMPACT
                                  : ADIT_ENTRY_SEARCH;
    launch->group_size = launch->entry == ADIT_ENTRY_SEARCH
                             ? adit_choice_number(choice, ADIT_KNOB_GROUP)
                             : ADIT_SEARCH_GROUP;
    launch->params.alone = choice->of[ADIT_KNOB_READS] == ADIT_READS_SINGLE;
}

adit_search_launch adit_search_launch_for(const adit_batch *batch, const adit_room *room,
                                          const adit_table *table, uint32_t group_size)
{
    const adit_device_info *info = adit_device_describe(room->dev);
    const adit_choice *choice = &batch->choice;
    const uint64_t places = info->is_host ? 0 : (uint64_t)batch->threads_per_unit * info->units;
    adit_search_launch launch = {
        .entry = ADIT_ENTRY_BARE,
        .multiplier = choice->of[ADIT_KNOB_MULTIPLIER] == ADIT_ON,
        .table =
            batch->rehearsal ? stage_for(&room->layouts.of[strategy_of(choice)], table) : *table,
        .threads = places ? adit_min(places, batch->count) : batch->count,
        .group_size = 32,
    };
    launch.params = adit_table_params(&launch.table, batch);
    if (choice->of[ADIT_KNOB_LOAD] != ADIT_LOAD_TEXTURE)
        launch.params.load = choice->of[ADIT_KNOB_LOAD];
    for (size_t i = 0; batch->rehearsal && i < ADIT_COUNT(launch.params.target); i++)
        launch.params.target[i] = 0;

    const bool bare = adit_layout_is_bare(&table->layout);
    if (adit_layout_is_whole(&table->layout)) {
        plan_whole(&launch, choice, group_size, places > 0);
    } else if (!bare) {
        plan_part(&launch, batch, room);
        return launch;
    }
    if (info->is_host)
        launch.group_size = bare ? ADIT_CPU_BARE_CHUNK : ADIT_CPU_SEARCH_CHUNK;
    if (group_size)
        launch.group_size = group_size;
    return launch;
}

bool adit_params_evaluate(const adit_autolykos_params *params, const adit_autolykos_work *work,
                          uint64_t nonce)
{
    if (params->resident == 0 || params->resident == params->rows)
        return true;
    uint32_t indexes[ADIT_AUTOLYKOS_READS], absent = 0, highest = 0;
    adit_autolykos_indexes(indexes, work, nonce);
    for (size_t k = 1; k < ADIT_AUTOLYKOS_READS; k++) {
        absent += indexes[k] >= params->resident;
        highest = (uint32_t)adit_max(highest, indexes[k]);
    }
    return indexes[0] < params->resident && highest < params->reach &&
           absent <= (params->allowance + nonce % ADIT_ALLOWANCE_ONE) / ADIT_ALLOWANCE_ONE;
}
