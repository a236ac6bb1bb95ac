#include "coins/ergo/search/layout.h"

#include <math.h>

#include "base/util.h"
#include "coins/ergo/search/params.h"

/* In compressions. */
#define SIFTING 2.45 /* two hashes and 32 remainders */
#define COMPUTING 65.0

adit_rows adit_rows_in_common(adit_rows a, adit_rows b)
{
    const uint32_t first = (uint32_t)adit_max(a.first, b.first);
    return (adit_rows){first, (uint32_t)adit_max(first, adit_min(a.end, b.end))};
}

bool adit_layout_is_bare(const adit_layout *layout)
{
    return layout->resident == 0;
}

bool adit_layout_is_whole(const adit_layout *layout)
{
    return layout->resident == layout->rows && layout->row_size == 32;
}

bool adit_layout_equals(const adit_layout *a, const adit_layout *b)
{
    return a->rows == b->rows && a->resident == b->resident && a->reach == b->reach &&
           a->row_size == b->row_size;
}

/* The seed's row has to be on the card. Of the other 32, k are far with a binomial chance. */
adit_odds adit_layout_odds(const adit_layout *layout, uint32_t allowance)
{
    const double present = (double)layout->resident / layout->rows;
    const double absent = (double)(layout->reach - layout->resident) / layout->rows;
    adit_odds odds = {0};
    double chance = pow(present, 33);
    for (uint32_t k = 0; k <= 32 && k * ADIT_ALLOWANCE_ONE < allowance + ADIT_ALLOWANCE_ONE; k++) {
        const double allowed = fmin((double)allowance / ADIT_ALLOWANCE_ONE + 1 - k, 1);
        odds.kept += allowed * chance;
        odds.absent_rows += allowed * chance * k;
        chance *= (32.0 - k) / (k + 1) * absent / present;
    }
    return odds;
}

uint32_t adit_layout_allowance(const adit_layout *layout, double far_rows)
{
    uint32_t low = 0, high = ADIT_MAX_FETCHED * ADIT_ALLOWANCE_ONE;
    while (low < high) {
        const uint32_t middle = (low + high + 1) / 2;
        if (adit_layout_odds(layout, middle).absent_rows <= far_rows)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Most nonces that are kept lack as many rows as they may, and the others wait for them. */
uint32_t adit_layout_rows_to_compute(const adit_layout *layout)
{
    adit_layout reaching = *layout;
    reaching.reach = layout->rows;
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t rows = 0; rows <= 32; rows++) {
        const double kept = adit_layout_odds(&reaching, rows * ADIT_ALLOWANCE_ONE).kept;
        const double compressions = SIFTING / kept + rows * COMPUTING;
        best = compressions < least ? rows : best;
        least = fmin(least, compressions);
    }
    return best;
}

adit_extent adit_extent_within(uint64_t places, uint32_t row_size, adit_table_room room)
{
    adit_extent extent = {.row_size = row_size, .part_shift = 31};
    const uint64_t padding = row_size == 31 ? ADIT_TABLE_PARTS * ADIT_PACKED_PADDING : 0;
    if (adit_min(room.bytes, room.largest_buffer) < padding + row_size)
        return extent;

    places = adit_min(adit_min(places, UINT32_MAX), (room.bytes - padding) / row_size);
    const uint64_t in_one = (room.largest_buffer - padding) / row_size;
    if (places > in_one) {
        while (UINT64_C(1) << extent.part_shift > in_one)
            extent.part_shift--;
        places = adit_min(places, (uint64_t)ADIT_TABLE_PARTS << extent.part_shift);
    }
    extent.places = (uint32_t)places;
    return extent;
}

uint32_t adit_extent_parts(const adit_extent *extent)
{
    return (uint32_t)adit_div_up(extent->places, UINT64_C(1) << extent->part_shift);
}

uint32_t adit_extent_part_places(const adit_extent *extent, uint32_t part)
{
    const uint64_t full = UINT64_C(1) << extent->part_shift;
    return (uint32_t)adit_min(full, extent->places - part * full);
}

uint64_t adit_extent_part_bytes(const adit_extent *extent, uint32_t part)
{
    const uint64_t padding = extent->row_size == 31 ? ADIT_PACKED_PADDING : 0;
    return (uint64_t)adit_extent_part_places(extent, part) * extent->row_size + padding;
}

uint64_t adit_extent_bytes(const adit_extent *extent)
{
    uint64_t bytes = 0;
    for (uint32_t part = 0; part < adit_extent_parts(extent); part++)
        bytes += adit_extent_part_bytes(extent, part);
    return bytes;
}
