#include "coins/ergo/search/table.h"

bool adit_shelf_allocate(adit_device *dev, adit_shelf *shelf, adit_extent extent, adit_site site,
                         adit_error *err)
{
    const adit_placement placement = site == ADIT_FAR ? ADIT_ON_HOST : ADIT_ON_DEVICE;
    shelf->extent = extent;
    for (uint32_t part = 0; part < adit_extent_parts(&extent); part++) {
        shelf->parts[part] =
            adit_buffer_create(dev, adit_extent_part_bytes(&extent, part), placement, err);
        if (!shelf->parts[part]) {
            adit_shelf_release(dev, shelf);
            return false;
        }
    }
    return true;
}

void adit_shelf_release(adit_device *dev, adit_shelf *shelf)
{
    adit_buffer_release(dev, shelf->texture);
    for (size_t part = 0; part < ADIT_TABLE_PARTS; part++)
        adit_buffer_release(dev, shelf->parts[part]);
    *shelf = (adit_shelf){0};
}

bool adit_table_is_for(const adit_table *table, uint32_t height, uint32_t rows)
{
    return table->layout.rows == rows && table->height == height;
}

adit_rows adit_table_rows(const adit_table *table, adit_site site)
{
    const adit_layout *layout = &table->layout;
    return site == ADIT_NEAR ? (adit_rows){0, layout->resident}
                             : (adit_rows){layout->resident, layout->reach};
}

/* The places on a shelf that the table leaves free. */
static uint32_t spare_places(const adit_table *table, adit_site site)
{
    return table->shelves[site].extent.places - adit_rows_count(adit_table_rows(table, site));
}

uint32_t adit_table_origin(const adit_table *table, adit_site site)
{
    return table->at_upper_end ? spare_places(table, site) : 0;
}

adit_rows adit_table_rows_clear_of(const adit_table *table, const adit_table *other, adit_site site)
{
    const adit_rows all = adit_table_rows(table, site);
    const uint32_t count = (uint32_t)adit_min(adit_rows_count(all), spare_places(other, site));
    return table->at_upper_end ? (adit_rows){all.end - count, all.end}
                               : (adit_rows){all.first, all.first + count};
}

adit_build_params adit_table_take(const adit_table *table, adit_buffer **part, adit_rows *rows,
                                  uint64_t most)
{
    const adit_site site = rows->first < table->layout.resident ? ADIT_NEAR : ADIT_FAR;
    const adit_extent *extent = &table->shelves[site].extent;
    const uint32_t at =
        adit_table_origin(table, site) + rows->first - adit_table_rows(table, site).first;
    const uint32_t index = at >> extent->part_shift, place = at - (index << extent->part_shift);
    most = adit_min(most, adit_extent_part_places(extent, index) - place);
    const adit_build_params params = {.height = table->height,
                                      .first = rows->first,
                                      .count = (uint32_t)adit_min(most, adit_rows_count(*rows)),
                                      .place = place,
                                      .row_size = extent->row_size};
    *part = table->shelves[site].parts[index];
    rows->first += params.count;
    return params;
}

bool adit_table_is_split(const adit_table *table)
{
    return table->shelves[ADIT_NEAR].parts[1] != NULL;
}

adit_autolykos_params adit_table_params(const adit_table *table, const adit_batch *batch)
{
    const adit_autolykos_work *work = batch->job->work;
    adit_autolykos_params params = {
        .reciprocal = UINT64_MAX / table->layout.rows,
        .first_nonce = batch->first,
        .count = batch->count,
        .height = work->height,
        .rows = table->layout.rows,
        .origin = adit_table_origin(table, ADIT_NEAR),
        .part_shift = table->shelves[ADIT_NEAR].extent.part_shift,
        .resident = table->layout.resident,
        .reach = table->layout.resident,
    };
    uint8_t target[32];
    adit_u256_to_bytes(target, work->target);
    for (size_t i = 0; i < 4; i++) {
        params.msg[i] = __builtin_bswap64(adit_load_be(work->msg + 8 * i, 8));
        params.target[i] = adit_load_be(target + 8 * i, 8);
    }
    return params;
}

size_t adit_table_args(adit_arg args[ADIT_TABLE_PARTS], const adit_table *table)
{
    adit_buffer *const *parts = table->shelves[ADIT_NEAR].parts;
    const size_t count = adit_table_is_split(table) ? ADIT_TABLE_PARTS : parts[0] != NULL;
    for (size_t i = 0; i < count; i++) /* parts that no index reaches repeat the first */
        args[i] = ADIT_BUFFER(parts[i] ? parts[i] : parts[0]);
    return count;
}
