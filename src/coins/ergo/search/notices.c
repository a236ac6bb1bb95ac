#include "coins/ergo/search/notices.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "coins/ergo/search/schedule.h"

enum {
    BLOCKS_A_DAY = 720
};

static uint64_t whole_mib(uint32_t rows)
{
    return adit_div_up(UINT64_C(32) * rows, ADIT_MIB);
}

static bool is_real(uint32_t height, const adit_layout *layout)
{
    return layout->rows == adit_autolykos_rows(height);
}

static bool is_news(adit_notices *told, uint32_t height, const adit_layout *layout)
{
    const adit_layout *last = &told->layout;
    if (!is_real(height, layout) ||
        (last->rows == layout->rows && last->strategy == layout->strategy &&
         fabs(last->rate - layout->rate) < 0.1 * last->rate))
        return false;
    told->layout = *layout;
    return true;
}

static void describe_shortfall(char *text, size_t size, const adit_layout *layout)
{
    const double kept = floor(1000.0 * layout->resident / layout->rows) / 10;
    const char *packing = layout->strategy == ADIT_STRATEGY_PACKED ? " at 31 bytes each" : "";
    if (layout->strategy == ADIT_STRATEGY_BARE)
        snprintf(text, size, "searching without a table");
    else if (layout->resident == layout->rows)
        snprintf(text, size, "keeping all the rows%s", packing);
    else if (layout->max_missing == 0)
        snprintf(text, size, "keeping %.1f%% of the rows%s and dropping nonces that need others",
                 kept, packing);
    else
        snprintf(text, size,
                 "keeping %.1f%% of the rows%s, computing up to %" PRIu32
                 " a nonce and dropping nonces that need more",
                 kept, packing, layout->max_missing);
}

void adit_notice_layout(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room, uint64_t limit)
{
    if (!is_news(told, height, layout))
        return;
    if (layout->strategy == ADIT_STRATEGY_WHOLE) {
        adit_log_line(told->log, ADIT_LOG_INFO,
                      "%s: the table has %" PRIu32 " rows, %" PRIu64 " MiB", told->label,
                      layout->rows, whole_mib(layout->rows));
        return;
    }
    const bool limited = room.bytes > 0 && room.bytes == limit;
    const uint64_t usable = adit_min(room.bytes, room.largest_buffer * ADIT_TABLE_PARTS);
    char plan[160];
    describe_shortfall(plan, sizeof plan, layout);
    adit_log_line(told->log, ADIT_LOG_WARNING,
                  "%s: the table needs %" PRIu64 " MiB and %" PRIu64 " MiB is %s: %s, at roughly "
                  "%.2g%% of the full rate; %s",
                  told->label, whole_mib(layout->rows), usable / ADIT_MIB,
                  limited ? "allowed" : "free", plan, fmin(100 * layout->rate, 99),
                  limited ? "raise --table-limit for more"
                          : "close other programs on this device for more");
}

void adit_notice_too_slow(adit_notices *told, uint32_t height, const adit_layout *layout,
                          double build_seconds)
{
    if (is_news(told, height, layout))
        adit_log_line(told->log, ADIT_LOG_INFO,
                      "%s: searching without a table, which would take %.0f s to build for each "
                      "block of about 120 s",
                      told->label, build_seconds);
}

void adit_notice_no_spare(adit_notices *told, uint32_t rows, adit_table_room room)
{
    if (told->no_spare_rows == rows)
        return;
    told->no_spare_rows = rows;
    adit_log_line(told->log, ADIT_LOG_INFO,
                  "%s: a second table needs %" PRIu64 " MiB and there is room for %" PRIu64
                  " MiB, so the search pauses while each block's table is built",
                  told->label, whole_mib(rows), room.bytes / ADIT_MIB);
}

void adit_notice_growth(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room)
{
    const uint64_t step = adit_round_up((uint64_t)height + 1, ADIT_AUTOLYKOS_STEP);
    if (layout->strategy != ADIT_STRATEGY_WHOLE || !is_real(height, layout) || step > UINT32_MAX ||
        (told->growth_height && height / BLOCKS_A_DAY == told->growth_height / BLOCKS_A_DAY))
        return;
    told->growth_height = height;

    const uint32_t rows = adit_autolykos_rows((uint32_t)step);
    const adit_layout then = adit_layout_plan(rows, room);
    const uint64_t days = adit_div_up(step - height, BLOCKS_A_DAY);
    if (rows > layout->rows && then.strategy != ADIT_STRATEGY_WHOLE)
        adit_log_line(told->log, ADIT_LOG_WARNING,
                      "%s: at height %" PRIu64 ", in about %" PRIu64 " day%s, the table grows to "
                      "%" PRIu64 " MiB and there is room for %" PRIu64 " MiB; mining will go on, "
                      "at roughly %.2g%% of today's rate",
                      told->label, step, days, days == 1 ? "" : "s", whole_mib(rows),
                      room.bytes / ADIT_MIB, fmin(100 * then.rate, 99));
}
