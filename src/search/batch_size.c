#include "search/batch_size.h"

#include <math.h>

void adit_pace_record(adit_pace *pace, uint32_t items, double seconds)
{
    pace->items = 0.6 * pace->items + items;
    pace->seconds = 0.6 * pace->seconds + seconds;
    pace->last = items;
}

double adit_pace_seconds(const adit_pace *pace, uint32_t items)
{
    return pace->items > 0 ? items * pace->seconds / pace->items : 0;
}

uint32_t adit_pace_next(const adit_pace *pace, const adit_device_info *info, double seconds)
{
    const double least = (double)info->units * (info->is_gpu ? 256 : 32);
    const double most = fmin(4.0 * pace->last, 0x1p30);
    const double fitting = pace->items * seconds / fmax(pace->seconds, 1e-9);
    const uint32_t items = (uint32_t)fmax(least, fmin(fitting, most));
    return items >= 8192 ? items / 256 * 256 : items; /* whole groups, where that changes little */
}
