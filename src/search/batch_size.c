#include "search/batch_size.h"

#include <math.h>

void adit_batch_size_record(adit_batch_size *size, uint32_t items, double seconds)
{
    size->items = 0.6 * size->items + items;
    size->seconds = 0.6 * size->seconds + seconds;
    size->last = items;
}

double adit_batch_size_seconds(const adit_batch_size *size, uint32_t items)
{
    return size->items > 0 ? items * size->seconds / size->items : 0;
}

uint32_t adit_batch_size_next(const adit_batch_size *size, const adit_device_info *info,
                              double seconds)
{
    const double least = (double)info->units * (info->is_gpu ? 256 : 32);
    const double most = fmin(4.0 * size->last, 0x1p30);
    const double fitting = size->items * seconds / fmax(size->seconds, 1e-9);
    const uint32_t items = (uint32_t)fmax(least, fmin(fitting, most));
    return items >= 8192 ? items / 256 * 256 : items; /* whole groups, where that changes little */
}
