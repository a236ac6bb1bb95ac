#include "coins/ergo/search/room.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "coins/ergo/search/bus.h"
#include "coins/ergo/search/schedule.h"
#include "device/sensors/sensors.h"
#include "os/clock.h"

/* Left free on the device: for the driver, the bus and kernels loaded later, or for a desktop too.
 * The places for the next table, which are worth less than trouble, leave a margin besides. */
#define HEADROOM (48 * ADIT_MIB)
#define SPARE_MARGIN (128 * ADIT_MIB)
#define DISPLAY_HEADROOM (128 * ADIT_MIB)
#define DISPLAY_SPARE_MARGIN (384 * ADIT_MIB)

#define BLOCK_SECONDS (86400.0 / ADIT_BLOCKS_A_DAY)

/* A table that takes longer has missed much of its block, and many blocks altogether. */
#define SLOWEST_BUILD_SECONDS 45.0

/* A device that seemed too slow may only have been busy, and one that paged may have been full. */
#define RETIMING_SECONDS 600.0
#define CEILING_SECONDS 3600.0

/* So many far rows can be read at full speed in any order. */
#define FAR_BYTES_AT_EASE (256 * ADIT_MIB)

/* Any device builds this many rows in time. */
#define FEW_ROWS (UINT32_C(1) << 18)

enum {
    LEAST_SHARE = 32,    /* with fewer than one row in so many, sifting costs more than it saves */
    LEAST_FAR_SHARE = 8, /* of the absent rows, for host memory to be tried */
    FAR_BYTES_A_HELD = 24, /* so many more bytes of far rows for each byte of held nonces */
    MOST_SHRINKS = 4,
};

static const adit_device_info *info_of(const adit_room *room)
{
    return adit_device_describe(room->dev);
}

static uint64_t bytes_held(const adit_room *room)
{
    return adit_extent_bytes(&room->shelves[ADIT_NEAR].extent) + room->held_bytes;
}

void adit_room_close(adit_room *room)
{
    const uint64_t far_bytes = adit_extent_bytes(&room->shelves[ADIT_FAR].extent);
    for (adit_site site = 0; site < ADIT_SITES; site++)
        adit_shelf_release(room->dev, &room->shelves[site]);
    if (far_bytes > 0)
        adit_host_unreserve(room->host, far_bytes);
    adit_buffer_release(room->dev, room->held);
    room->held = NULL;
    room->held_bytes = 0;
    room->layout = (adit_layout){0};
}

static void look_for_display(adit_room *room)
{
    adit_sensors *sensors = adit_sensors_open(info_of(room));
    room->spares_display = !room->limit && adit_sensors_read(sensors).drives_display;
    adit_sensors_close(sensors);
    adit_notice_display(room->notices, room->spares_display ? DISPLAY_HEADROOM : 0);
}

static adit_table_room room_leaving(adit_room *room, uint64_t margin)
{
    uint64_t bytes = adit_device_free_memory(room->dev) + bytes_held(room);
    bytes -= adit_min(bytes, (room->spares_display ? DISPLAY_HEADROOM : HEADROOM) + margin);
    if (room->limit)
        bytes = adit_min(bytes, room->limit);
    if (room->ceiling && adit_now() < room->ceiling_until)
        bytes = adit_min(bytes, room->ceiling);
    return (adit_table_room){bytes, info_of(room)->largest_buffer};
}

adit_table_room adit_room_on_device(adit_room *room)
{
    return room_leaving(room, 0);
}

static bool is_real(uint32_t height, uint32_t rows)
{
    return rows == adit_autolykos_rows(height);
}

/* Two tables, of tomorrow's size, so that a step in N seldom needs new memory. */
static uint64_t places_wanted(const adit_room *room, uint32_t height, uint32_t rows)
{
    if (!room->builds_ahead || !is_real(height, rows))
        return rows;
    const uint64_t tomorrow = adit_min((uint64_t)height + ADIT_BLOCKS_A_DAY, UINT32_MAX);
    return 2 * adit_max(rows, adit_autolykos_rows((uint32_t)tomorrow));
}

static adit_extent whole_extent(adit_room *room, uint32_t height, uint32_t rows, uint64_t most)
{
    adit_table_room ample =
        room_leaving(room, room->spares_display ? DISPLAY_SPARE_MARGIN : SPARE_MARGIN);
    ample.bytes = adit_max(adit_min(ample.bytes, most), UINT64_C(32) * rows);
    return adit_extent_within(places_wanted(room, height, rows), 32, ample);
}

/* The sweep needs the more nonces in hand, the more far rows it has to go round. */
static uint64_t bytes_to_hold(const adit_room *room, uint32_t rows, uint32_t row_size,
                              uint64_t room_bytes)
{
    const uint64_t one_each = (uint64_t)info_of(room)->units * 1024 * ADIT_HELD_BYTES;
    const uint64_t far_bytes = 32 * (rows - adit_min(room_bytes / row_size, rows));
    const uint64_t each = adit_div_up(
        adit_min((far_bytes - adit_min(far_bytes, FAR_BYTES_AT_EASE)) / FAR_BYTES_A_HELD,
                 32 * ADIT_MIB),
        one_each);
    return adit_min(one_each * adit_min(adit_max(each, 1), ADIT_MAX_HELD),
                    info_of(room)->largest_buffer);
}

/* Only for tiny tables would the held nonces take more than a small part of the room. */
static adit_layout layout_for(const adit_room *room, adit_strategy strategy, uint32_t rows,
                              adit_table_room near, uint64_t far_bytes)
{
    const bool fetches = adit_strategy_fetches(strategy);
    const uint32_t size = adit_strategy_row_size(strategy);
    if (fetches)
        near.bytes -= adit_min(bytes_to_hold(room, rows, size, near.bytes), near.bytes / 64);
    const uint32_t resident = adit_extent_within(rows, size, near).places, absent = rows - resident;
    const uint32_t far = fetches ? (uint32_t)adit_min(absent, far_bytes / 32) : 0;

    const bool holds = near.largest_buffer >= (uint64_t)ADIT_SIFT_GROUP * ADIT_HELD_BYTES;
    const bool usable = strategy == ADIT_STRATEGY_COMPUTE ? absent > 0
                        : fetches ? holds && far > 0 && far >= absent / LEAST_FAR_SHARE
                                  : true;
    return usable ? (adit_layout){rows, resident, resident + far, size} : (adit_layout){0};
}

/* Returns false if no table is worth having. */
static bool list_layouts(adit_room *room, uint32_t rows, adit_table_room near, uint64_t far_bytes)
{
    const uint32_t fitting = adit_extent_within(rows, 32, near).places;
    room->layouts = (adit_layouts){0};
    room->planned_bytes = near.bytes;
    if (fitting == rows)
        room->layouts.of[ADIT_STRATEGY_WHOLE] = (adit_layout){rows, rows, rows, 32};
    else if (info_of(room)->is_host || fitting <= rows / LEAST_SHARE)
        return false;
    for (adit_strategy s = ADIT_STRATEGY_DROP; fitting < rows && s < ADIT_STRATEGIES; s++)
        room->layouts.of[s] = layout_for(room, s, rows, near, far_bytes);
    return true;
}

static adit_strategy strategy_of(const adit_room *room)
{
    return room->tuner.best.choice.of[ADIT_KNOB_STRATEGY];
}

/* While the tuner searches, only the memory of its start lets every strategy be rehearsed. */
static adit_strategy strategy_to_allocate(const adit_room *room)
{
    const adit_tuning *tuning = &room->tuner.tuning;
    const adit_strategy start = tuning->start.of[ADIT_KNOB_STRATEGY];
    return room->tuner.searching && tuning->offered[ADIT_KNOB_STRATEGY] & ADIT_VALUE_SET(start)
               ? start
               : strategy_of(room);
}

/* Built ahead or at the block, far rows take the link from a search that depends on it. */
double adit_room_time_left(const adit_room *room, adit_strategy strategy)
{
    const adit_layout *layout = &room->layouts.of[strategy];
    if (!adit_link_is_slow(room->link))
        return 1;
    return fmax(1 - (layout->reach - layout->resident) / room->link / BLOCK_SECONDS, 0.01);
}

static void start_tuners(adit_room *room, uint32_t height, uint32_t rows)
{
    const bool real = is_real(height, rows);
    const adit_tuning build = adit_build_tuning(room->dev, real);
    adit_tuning search =
        adit_search_tuning(room->dev, &room->layouts, room->options.leave_room, real);
    const size_t length = strlen(search.situation);
    if (adit_link_is_slow(room->link) &&
        adit_layout_is_bare(&room->layouts.of[ADIT_STRATEGY_WHOLE]))
        snprintf(search.situation + length, sizeof search.situation - length, " riser");
    adit_tuner_start(&room->builder->tuner, &build, info_of(room), &room->options);
    adit_tuner_start(&room->tuner, &search, info_of(room), &room->options);
}

bool adit_room_is_outdated(const adit_room *room)
{
    return !room->tuner.searching && !adit_layout_is_bare(&room->layout) &&
           !adit_layout_equals(&room->layout, &room->layouts.of[strategy_of(room)]);
}

/* The next height's far rows get places too, if that leaves as much again for others. */
static bool allocate_far(adit_room *room, const adit_layout *layout, adit_error *err)
{
    const uint64_t count = layout->reach - layout->resident;
    const bool both = room->builds_ahead && 4 * 32 * count <= adit_host_room(room->host);
    const uint64_t places =
        adit_min(adit_min(both ? 2 * count : count, INT32_MAX), info_of(room)->largest_buffer / 32);
    const adit_extent extent = {(uint32_t)places, 32, 31};
    if (!adit_host_reserve(room->host, 32 * places))
        return adit_fail(err, ADIT_E_MEMORY, "another card has taken the host's memory");
    if (adit_shelf_allocate(room->dev, &room->shelves[ADIT_FAR], extent, ADIT_FAR, err))
        return true;
    adit_host_unreserve(room->host, 32 * places);
    return false;
}

static void add_texture(const adit_room *room, adit_shelf *shelf)
{
    adit_error why;
    shelf->texture = adit_texture_create(room->dev, shelf->parts[0], 0,
                                         adit_extent_part_bytes(&shelf->extent, 0), &why);
    if (!shelf->texture && room->options.leave_room)
        adit_log_line(room->options.log, ADIT_LOG_WARNING,
                      "%s: %s; load=texture reads as load=nc, which slows the second coin",
                      info_of(room)->label, why.message);
}

static bool allocate_near(adit_room *room, const adit_layout *layout, uint32_t height,
                          adit_table_room near, adit_error *err)
{
    const adit_extent extent = adit_layout_is_whole(layout)
                                   ? whole_extent(room, height, layout->rows, near.bytes)
                                   : adit_extent_within(layout->resident, layout->row_size, near);
    if (layout->reach > layout->resident) {
        const uint64_t bytes = bytes_to_hold(room, layout->rows, layout->row_size, near.bytes);
        if (!(room->held = adit_buffer_create(room->dev, bytes, ADIT_ON_DEVICE, err)))
            return false;
        room->held_bytes = bytes;
    }
    if (!adit_shelf_allocate(room->dev, &room->shelves[ADIT_NEAR], extent, ADIT_NEAR, err))
        return false;
    if (adit_layout_is_whole(layout) && adit_extent_parts(&extent) == 1 &&
        info_of(room)->capability > 0)
        add_texture(room, &room->shelves[ADIT_NEAR]);
    return true;
}

/* The driver's figure will be as hopeful at the next block. Part of a table tries again sooner. */
static void remember_refusal(adit_room *room, uint64_t granted)
{
    room->ceiling = granted;
    room->ceiling_until =
        adit_now() + (adit_layout_is_whole(&room->layout) ? CEILING_SECONDS : RETIMING_SECONDS);
}

/* What is free may be an estimate, or in pieces, so a refusal leads to a smaller plan. No table at
 * all always fits. */
static bool allocate(adit_room *room, uint32_t height, uint32_t rows, adit_table_room near,
                     adit_error *err)
{
    const bool lacking = near.bytes < UINT64_C(32) * rows && room->separate_memory;
    if (lacking && adit_host_room(room->host) < UINT64_C(32) * rows - near.bytes)
        adit_host_shed(room->host);
    uint64_t far_bytes = lacking ? adit_min(adit_host_room(room->host), near.largest_buffer) : 0;
    near.bytes = adit_min(near.bytes, 32 * places_wanted(room, height, rows));
    const uint64_t asked = near.bytes;

    while (list_layouts(room, rows, near, far_bytes)) {
        start_tuners(room, height, rows);
        const adit_layout *layout = &room->layouts.of[strategy_to_allocate(room)];
        if (!allocate_near(room, layout, height, near, err))
            near.bytes = near.bytes > UINT64_C(32) * rows
                             ? adit_max(near.bytes / 10 * 9, UINT64_C(32) * rows)
                             : near.bytes / 50 * 49;
        else if (layout->reach > layout->resident && !allocate_far(room, layout, err))
            far_bytes = UINT64_C(16) * (layout->reach - layout->resident);
        else {
            room->layout = *layout;
            if (near.bytes < asked)
                remember_refusal(room, near.bytes);
            return true;
        }
        adit_room_close(room);
        if (err->code != ADIT_E_MEMORY)
            return false;
    }
    room->layout = (adit_layout){.rows = rows};
    return true;
}

static bool learn_speed(adit_room *room, uint32_t rows, adit_error *err)
{
    if (rows <= FEW_ROWS || rows <= room->rows_per_second * SLOWEST_BUILD_SECONDS ||
        adit_now() < room->next_timing)
        return true;
    double rows_per_second;
    if (!adit_builder_measure(room->builder, &rows_per_second, 0.01, err))
        return false;
    room->rows_per_second = fmax(room->rows_per_second, rows_per_second);
    room->next_timing = adit_now() + RETIMING_SECONDS;
    return true;
}

/* A card with ample room sends no rows to the host. */
static bool learn_link(adit_room *room, uint32_t rows, adit_error *err)
{
    if (rows <= FEW_ROWS || !room->separate_memory || room->link > 0 ||
        adit_room_on_device(room).bytes >= UINT64_C(3) * 32 * rows)
        return true;
    return adit_link_measure(&room->link, room->builder, room->host, err);
}

/* For the rows that there is room for; without room for any, for them all. */
static double seconds_to_build(const adit_room *room, uint32_t rows, adit_table_room near)
{
    const uint32_t fitting = adit_extent_within(rows, 32, near).places;
    const bool partial = !info_of(room)->is_host && fitting > rows / LEAST_SHARE;
    const uint32_t built = partial ? fitting : rows;
    return built > FEW_ROWS ? built / room->rows_per_second : 0;
}

static bool count_paged(adit_room *room, unsigned *paged, adit_error *err)
{
    double rates[ADIT_REGIONS];
    *paged = 0;
    if (!room->separate_memory || room->slow_anyway || room->rows_per_second == 0 ||
        room->shelves[ADIT_NEAR].extent.places < ADIT_REGIONS * 8)
        return true;
    if (!room->time_regions(rates, room->builder, &room->shelves[ADIT_NEAR], err))
        return false;
    *paged = adit_paged_regions(rates, room->rows_per_second);
    return true;
}

/* A driver may page a buffer as a whole, and then nothing says by how much it was too large. The
 * places for the next table are the first to go. */
static void lower_ceiling(adit_room *room, unsigned paged, unsigned shrinks)
{
    const uint64_t held = bytes_held(room), one_table = UINT64_C(32) * room->layout.rows;
    const unsigned cut = paged < ADIT_REGIONS ? paged : 1U << shrinks;
    room->ceiling = held - held / ADIT_REGIONS * cut;
    if (held > one_table)
        room->ceiling = paged < ADIT_REGIONS ? adit_max(room->ceiling, one_table) : one_table;
    room->ceiling_until = adit_now() + CEILING_SECONDS;
    if (shrinks == MOST_SHRINKS) {
        room->slow_anyway = true;
        room->ceiling = 0;
    }
    adit_notice_paging(room->notices, held / ADIT_REGIONS * paged, room->ceiling);
}

static bool renew(adit_room *room, uint32_t height, uint32_t rows, adit_error *err)
{
    adit_room_close(room);
    if (rows > FEW_ROWS && info_of(room)->is_gpu)
        look_for_display(room);
    if (!learn_speed(room, rows, err) || !learn_link(room, rows, err))
        return false;
    for (unsigned shrinks = 0, paged;; shrinks++) {
        const adit_table_room near = adit_room_on_device(room);
        const double seconds = seconds_to_build(room, rows, near);
        if (seconds > SLOWEST_BUILD_SECONDS) {
            room->layout = (adit_layout){.rows = rows};
            adit_notice_too_slow(room->notices, height, &room->layout, seconds);
            return true;
        }
        if (!allocate(room, height, rows, near, err) || !count_paged(room, &paged, err))
            return false;
        if (paged == 0) {
            adit_notice_layout(room->notices, height, &room->layout, near, room->limit);
            return true;
        }
        lower_ceiling(room, paged, shrinks);
        adit_room_close(room);
    }
}

/* Memory is kept unless there is room for clearly more. What is released may go to another program,
 * or not show as free until the driver gets round to it. */
static bool is_worth_keeping(adit_room *room, uint32_t height, uint32_t rows)
{
    const uint64_t places = room->shelves[ADIT_NEAR].extent.places;
    if (adit_layout_is_whole(&room->layout))
        return rows <= places && places <= UINT64_C(3) * rows &&
               (places >= adit_min(places_wanted(room, height, rows), UINT64_C(2) * rows) ||
                whole_extent(room, height, rows, UINT64_MAX).places < places + places / 50);
    if (adit_layout_is_bare(&room->layout) || room->layout.rows != rows ||
        adit_room_is_outdated(room))
        return false;
    const adit_table_room near = adit_room_on_device(room);
    return adit_extent_within(rows, 32, near).places < rows &&
           near.bytes < room->planned_bytes + room->planned_bytes / 200;
}

bool adit_room_provide(adit_room *room, bool *renewed, uint32_t height, uint32_t rows, bool doubted,
                       adit_error *err)
{
    unsigned paged = 0;
    if (doubted && !count_paged(room, &paged, err))
        return false;
    if (paged > 0)
        lower_ceiling(room, paged, 0);
    *renewed = paged > 0 || !is_worth_keeping(room, height, rows);
    if (*renewed)
        return renew(room, height, rows, err);
    adit_room_follow(room, height, rows);
    return true;
}

void adit_room_follow(adit_room *room, uint32_t height, uint32_t rows)
{
    if (room->layout.rows == rows)
        return;
    room->layout = room->layouts.of[ADIT_STRATEGY_WHOLE] = (adit_layout){rows, rows, rows, 32};
    start_tuners(room, height, rows);
    adit_notice_layout(room->notices, height, &room->layout, (adit_table_room){0}, 0);
}
