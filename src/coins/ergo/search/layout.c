#include "coins/ergo/search/layout.h"

#include <math.h>

#include "base/util.h"
#include "coins/ergo/search/params.h"

/* The cost model, in random reads, as measured on an H100 and an H200. A card overlaps reads with
 * arithmetic. A packed row straddles two sectors, which mostly come from memory together. */
#define COMPRESSION 3.5
#define PACKED_READ 1.3
#define SIFT (2.45 * COMPRESSION) /* two hashes and 32 remainders */
#define ROW (65 * COMPRESSION)
#define WHOLE_NONCE 33.0

bool adit_layout_sifts(const adit_layout *layout)
{
    return layout->strategy == ADIT_STRATEGY_SIFT || layout->strategy == ADIT_STRATEGY_PACKED;
}

uint32_t adit_layout_row_size(const adit_layout *layout)
{
    return layout->strategy == ADIT_STRATEGY_PACKED ? 31 : 32;
}

uint32_t adit_layout_parts(const adit_layout *layout)
{
    return (uint32_t)adit_div_up(layout->resident, UINT64_C(1) << layout->part_shift);
}

uint64_t adit_layout_part_bytes(const adit_layout *layout, uint32_t part)
{
    const uint64_t full = UINT64_C(1) << layout->part_shift;
    const uint64_t padding = layout->strategy == ADIT_STRATEGY_PACKED ? ADIT_PACKED_PADDING : 0;
    return adit_min(full, layout->resident - part * full) * adit_layout_row_size(layout) + padding;
}

uint64_t adit_layout_bytes(const adit_layout *layout)
{
    uint64_t bytes = 0;
    for (uint32_t part = 0; part < adit_layout_parts(layout); part++)
        bytes += adit_layout_part_bytes(layout, part);
    return bytes;
}

/* Keeps as many rows as there is room for: in one buffer if that holds as many as several would. */
static adit_layout fill_room(adit_strategy strategy, uint32_t rows, adit_table_room room)
{
    adit_layout layout = {.strategy = strategy, .rows = rows, .part_shift = 31};
    const uint64_t size = adit_layout_row_size(&layout);
    const uint64_t padding = size == 31 ? ADIT_TABLE_PARTS * ADIT_PACKED_PADDING : 0;
    if (adit_min(room.bytes, room.largest_buffer) < padding + size)
        return layout;

    layout.resident = (uint32_t)adit_min(rows, (room.bytes - padding) / size);
    const uint64_t in_one = (room.largest_buffer - padding) / size;
    if (layout.resident > in_one) {
        while (UINT64_C(1) << layout.part_shift > in_one)
            layout.part_shift--;
        layout.resident =
            (uint32_t)adit_min(layout.resident, (uint64_t)ADIT_TABLE_PARTS << layout.part_shift);
    }
    return layout;
}

/* The chance that at most `most` of 32 rows are absent, if each is present with chance `present`.
 */
static double chance_of_at_most(uint32_t most, double present)
{
    double chance = 0, ways = 1;
    for (uint32_t k = 0; k <= most; k++) {
        chance += ways * pow(1 - present, k) * pow(present, 32 - k);
        ways = ways * (32 - k) / (k + 1);
    }
    return chance;
}

/* Most nonces that are kept lack exactly `max_missing` rows, and the others wait for them. */
static double forecast(const adit_layout *layout)
{
    const double present = (double)layout->resident / layout->rows;
    const double kept = chance_of_at_most(layout->max_missing, present);
    if (!(kept * present > 0))
        return 0;
    const double arithmetic = SIFT / (kept * present) + layout->max_missing * ROW + COMPRESSION;
    const double reads =
        (1 / kept + 32) * (layout->strategy == ADIT_STRATEGY_PACKED ? PACKED_READ : 1);
    return WHOLE_NONCE / fmax(arithmetic, reads);
}

static void consider(adit_layout *best, adit_layout layout)
{
    layout.rate = forecast(&layout);
    if (layout.rate > best->rate)
        *best = layout;
}

adit_layout adit_layout_plan(uint32_t rows, adit_table_room room)
{
    adit_layout plain = fill_room(ADIT_STRATEGY_SIFT, rows, room);
    if (plain.resident == rows) {
        plain.strategy = ADIT_STRATEGY_WHOLE;
        plain.rate = 1;
        return plain;
    }

    adit_layout best = {.strategy = ADIT_STRATEGY_BARE,
                        .rows = rows,
                        .rate = WHOLE_NONCE / (33 * ROW + 3 * COMPRESSION)};
    if (!room.can_sift)
        return best;
    consider(&best, plain);
    adit_layout packed = fill_room(ADIT_STRATEGY_PACKED, rows, room);
    for (; packed.max_missing <= 32; packed.max_missing++)
        consider(&best, packed);
    return best;
}
