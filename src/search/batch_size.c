#include "search/batch_size.h"

#include <math.h>

void adit_batch_size_record(adit_batch_size *batch_size, uint32_t items, double seconds)
{
    batch_size->items = 0.6 * batch_size->items + items;
    batch_size->seconds = 0.6 * batch_size->seconds + seconds;
    batch_size->last = items;
}

double adit_batch_size_seconds(const adit_batch_size *batch_size, uint32_t items)
{
    return batch_size->items > 0 ? items * batch_size->seconds / batch_size->items : 0;
}

uint32_t adit_batch_size_next(const adit_batch_size *batch_size, const adit_device_info *info,
                              double seconds)
{
    const double least = (double)info->units * (info->is_gpu ? 256 : 32);
    const double most = fmin(4.0 * batch_size->last, 0x1p30);
    const double fitting = batch_size->items * seconds / fmax(batch_size->seconds, 1e-9);
    const uint32_t items = (uint32_t)fmax(least, fmin(fitting, most));
    return items >= 8192 ? items / 256 * 256 : items; /* whole groups, where that changes little */
}
