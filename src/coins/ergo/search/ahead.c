#include "coins/ergo/search/ahead.h"

#include <math.h>

#include "coins/ergo/search/schedule.h"
#include "os/clock.h"

#define LOOKING_SECONDS 0.25 /* between looks that find nothing to claim */

void adit_ahead_begin(adit_ahead *ahead, adit_table *next, const adit_table *table)
{
    const uint32_t height = table->height + 1, rows = adit_autolykos_rows(height);
    const bool whole = adit_layout_is_whole(&table->layout);
    const bool fits =
        whole ? rows <= table->shelves[ADIT_NEAR].extent.places : rows == table->layout.rows;
    *ahead = (adit_ahead){.height = height,
                          .rows = rows,
                          .lacks_memory = true,
                          .missing.end =
                              whole ? rows : (uint32_t)adit_min(table->layout.resident, rows)};
    if (!fits) {
        *next = (adit_table){0};
        return;
    }
    if (!adit_table_is_for(next, height, rows))
        *next = (adit_table){.layout = whole ? (adit_layout){rows, rows, rows, 32} : table->layout,
                             .height = height,
                             .shelves = {table->shelves[ADIT_NEAR], table->shelves[ADIT_FAR]},
                             .at_upper_end = !table->at_upper_end};
    const adit_rows clear = adit_table_rows_clear_of(next, table, ADIT_NEAR);
    ahead->missing = next->at_upper_end ? (adit_rows){0, clear.first}
                                        : (adit_rows){clear.end, next->layout.resident};
}

/* Sets `queued` if all the free places have their rows, or will have. */
static bool fill_shelves(bool *queued, adit_table *next, const adit_table *table,
                         adit_builder *builder, adit_error *err)
{
    bool all_rows = next->layout.rows != 0;
    *queued = false;
    for (adit_site site = 0; site < ADIT_SITES && next->layout.rows != 0; site++) {
        adit_rows left = adit_table_rows_clear_of(next, table, site), *kept = &next->kept[site];
        if (adit_rows_count(*kept) == 0)
            *kept = (adit_rows){left.first, left.first};
        left.first = kept->end;
        if (left.first < left.end) {
            const bool ok = adit_builder_advance(builder, &left, next, ADIT_PACE_GENTLE,
                                                 ADIT_SLICE_SECONDS, err);
            kept->end = left.first;
            return ok;
        }
        all_rows &= adit_rows_count(*kept) == adit_rows_count(adit_table_rows(next, site));
    }
    *queued = true;
    next->ready = all_rows && adit_builder_is_idle(builder);
    return true;
}

/* The host need hold no more than the bus can carry while the builder does the rest. */
static uint64_t rows_worth_storing(const adit_ahead *ahead, const adit_bus *bus)
{
    const double copying =
        adit_link_is_slow(bus->link) ? bus->link : ADIT_BUS_LANES * bus->rows_per_second;
    const double share = copying > 0 ? copying / (copying + bus->builder->rows_per_second) : 1;
    return (uint64_t)ceil(adit_rows_count(ahead->missing) * fmin(1.25 * share, 1));
}

/* Goes outwards from the table's middle, whose rows a card with some spare room lacks at every
 * block. Thus all cards want the same chunks first. */
static bool claim_chunk(adit_ahead *ahead, adit_bus *bus, adit_error *err)
{
    const uint32_t size = adit_rows_count(adit_chunk_around(0, ahead->rows));
    const uint64_t chunks = adit_div_up(ahead->rows, size), worth = rows_worth_storing(ahead, bus);
    ahead->in_host = 0;
    for (uint64_t i = 0; i < chunks && ahead->in_host < worth; i++) {
        const uint64_t index = i % 2 ? chunks / 2 - (i + 1) / 2 : chunks / 2 + i / 2;
        const adit_rows chunk = adit_chunk_around((uint32_t)(index * size), ahead->rows);
        const uint32_t useful = adit_rows_count(adit_rows_in_common(chunk, ahead->missing));
        if (useful > 0 && adit_host_state(bus->host, chunk.first) == ADIT_CHUNK_ABSENT) {
            bool claimed;
            if (!adit_host_claim(bus->host, &claimed, chunk.first, err))
                return false;
            ahead->storing = claimed ? chunk : (adit_rows){0};
            break;
        }
        ahead->in_host += useful;
    }
    ahead->lacks_memory = ahead->in_host < worth;
    return true;
}

/* A claim may allocate, which takes long, so there is at most one a call. */
static bool fill_host(adit_ahead *ahead, adit_bus *bus, adit_error *err)
{
    if (adit_rows_count(ahead->storing) == 0 && adit_now() >= ahead->next_look) {
        if (!claim_chunk(ahead, bus, err))
            return false;
        ahead->next_look = adit_rows_count(ahead->storing) ? 0 : adit_now() + LOOKING_SECONDS;
    }
    adit_passage passage = ADIT_PASSAGE_BEGUN;
    while (passage == ADIT_PASSAGE_BEGUN && adit_rows_count(ahead->storing) > 0)
        if (!adit_bus_store(bus, &passage, &ahead->storing, ahead->height, err))
            return false;
    if (passage == ADIT_PASSAGE_GONE)
        ahead->storing = (adit_rows){0};
    return true;
}

bool adit_ahead_advance(adit_ahead *ahead, adit_table *next, const adit_table *table,
                        adit_builder *builder, adit_bus *bus, adit_error *err)
{
    bool queued;
    const bool uses_host = adit_bus_is_open(bus) && adit_rows_count(ahead->missing) > 0;
    if (uses_host)
        adit_host_want(bus->host, ahead->height, ahead->rows);
    if (!fill_shelves(&queued, next, table, builder, err) ||
        (queued && uses_host && !fill_host(ahead, bus, err)))
        return false;
    ahead->done = queued && (!uses_host || ahead->next_look > 0) && adit_builder_is_idle(builder) &&
                  adit_bus_is_idle(bus);
    return true;
}
