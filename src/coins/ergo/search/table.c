#include "coins/ergo/search/table.h"

bool adit_table_allocate(adit_device *dev, adit_table *table, const adit_layout *layout,
                         adit_error *err)
{
    table->layout = *layout;
    for (uint32_t part = 0; part < adit_layout_parts(layout); part++) {
        table->parts[part] =
            adit_buffer_create(dev, adit_layout_part_bytes(layout, part), ADIT_ON_DEVICE, err);
        if (!table->parts[part]) {
            adit_table_release(dev, table);
            return false;
        }
    }
    return true;
}

void adit_table_release(adit_device *dev, adit_table *table)
{
    for (size_t part = 0; part < ADIT_TABLE_PARTS; part++)
        adit_buffer_release(dev, table->parts[part]);
    *table = (adit_table){0};
}

bool adit_table_is_for(const adit_table *table, uint32_t height, uint32_t rows)
{
    return table->layout.rows == rows && table->height == height;
}

bool adit_table_is_split(const adit_table *table)
{
    return table->parts[1] != NULL;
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
        .resident = table->layout.resident,
        .max_missing = table->layout.max_missing,
        .part_shift = table->layout.part_shift,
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
    const size_t count = adit_table_is_split(table) ? ADIT_TABLE_PARTS : table->parts[0] != NULL;
    for (size_t i = 0; i < count; i++) /* parts that no index reaches repeat the first */
        args[i] = ADIT_BUFFER(table->parts[i] ? table->parts[i] : table->parts[0]);
    return count;
}
