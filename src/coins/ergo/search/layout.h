/* Which rows a device keeps and where, and the odds that a nonce needs others. */
#ifndef ADIT_COINS_ERGO_SEARCH_LAYOUT_H
#define ADIT_COINS_ERGO_SEARCH_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* Rows [first, end). */
typedef struct adit_rows {
    uint32_t first, end;
} adit_rows;

static inline uint32_t adit_rows_count(adit_rows rows)
{
    return rows.end - rows.first;
}

/* Empty if they have none. */
adit_rows adit_rows_in_common(adit_rows a, adit_rows b);

/* Rows [0, resident) are on the card, [resident, reach) in host memory, and the rest nowhere. */
typedef struct adit_layout {
    uint32_t rows, resident, reach;
    uint32_t row_size; /* on the card: 32, or packed into 31 */
} adit_layout;

/* Every row is computed, or every row is read as it is. Any other layout has its nonces sifted. */
bool adit_layout_is_bare(const adit_layout *layout);
bool adit_layout_is_whole(const adit_layout *layout);

bool adit_layout_equals(const adit_layout *a, const adit_layout *b);

/* Of all nonces: the share that is kept, and the rows that those need from outside the card. */
typedef struct adit_odds {
    double kept, absent_rows;
} adit_odds;

/* `allowance` is as in adit_autolykos_params; rows are allowed up to the layout's reach. */
adit_odds adit_layout_odds(const adit_layout *layout, uint32_t allowance);

/* The largest allowance with which a nonce that is tried needs so many far rows on average. */
uint32_t adit_layout_allowance(const adit_layout *layout, double far_rows);

/* How many rows a nonce may have computed, for the fewest compressions a hash. */
uint32_t adit_layout_rows_to_compute(const adit_layout *layout);

/* The buffers that hold some rows. */
typedef struct adit_extent {
    uint32_t places; /* one for each row */
    uint32_t row_size;
    uint32_t part_shift; /* 2^part_shift places a buffer */
} adit_extent;

typedef struct adit_table_room {
    uint64_t bytes;
    uint64_t largest_buffer;
} adit_table_room;

/* As many of `places` as fit: in one buffer if that holds as many as several would. */
adit_extent adit_extent_within(uint64_t places, uint32_t row_size, adit_table_room room);

uint32_t adit_extent_parts(const adit_extent *extent);
uint32_t adit_extent_part_places(const adit_extent *extent, uint32_t part);
uint64_t adit_extent_part_bytes(const adit_extent *extent, uint32_t part);
uint64_t adit_extent_bytes(const adit_extent *extent);

#endif
