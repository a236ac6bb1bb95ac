#include "coins/ergo/search/notices.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "coins/ergo/search/schedule.h"

#define ADVICE "lower the overclock and run adit check"

static uint64_t whole_mib(uint64_t rows)
{
    return adit_div_up(32 * rows, ADIT_MIB);
}

static double percent(uint64_t part, uint64_t whole)
{
    return floor(1000.0 * (double)part / (double)whole) / 10;
}

static bool is_real(uint32_t height, const adit_layout *layout)
{
    return layout->rows == adit_autolykos_rows(height);
}

static bool is_news(adit_notices *told, uint32_t height, const adit_layout *layout)
{
    if (!is_real(height, layout) || adit_layout_equals(&told->layout, layout))
        return false;
    told->layout = *layout;
    return true;
}

static void describe_shortfall(char *text, size_t size, const adit_layout *layout)
{
    const char *packing = layout->row_size == 31 ? " at 31 bytes each" : "";
    const uint32_t far = layout->reach - layout->resident;
    if (adit_layout_is_bare(layout))
        snprintf(text, size, "searching without a table");
    else if (layout->resident == layout->rows)
        snprintf(text, size, "keeping all the rows%s", packing);
    else if (far == 0)
        snprintf(text, size, "keeping %.1f%% of the rows%s",
                 percent(layout->resident, layout->rows), packing);
    else
        snprintf(text, size,
                 "keeping %.1f%% of the rows%s, and %" PRIu64 " MiB more in host memory",
                 percent(layout->resident, layout->rows), packing, whole_mib(far));
}

void adit_notice_layout(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room, uint64_t limit)
{
    if (!is_news(told, height, layout))
        return;
    if (adit_layout_is_whole(layout)) {
        adit_log_line(told->log, ADIT_LOG_INFO,
                      "%s: the table has %" PRIu32 " rows, %" PRIu64 " MiB", told->label,
                      layout->rows, whole_mib(layout->rows));
        return;
    }
    const bool limited = room.bytes > 0 && room.bytes == limit;
    const uint64_t usable = adit_min(room.bytes, room.largest_buffer * ADIT_TABLE_PARTS);
    const char *cure = limited ? "raise --table-limit for more"
                       : told->for_display
                           ? "move its display to another card, or set --table-limit, for more"
                           : "close other programs on this device for more";
    char plan[160];
    describe_shortfall(plan, sizeof plan, layout);
    adit_log_line(told->log, ADIT_LOG_WARNING,
                  "%s: the table needs %" PRIu64 " MiB and %" PRIu64
                  " MiB is %s: %s, which is slower; %s",
                  told->label, whole_mib(layout->rows), usable / ADIT_MIB,
                  limited ? "allowed" : "free", plan, cure);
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

void adit_notice_display(adit_notices *told, uint64_t bytes_left)
{
    if (bytes_left > told->for_display)
        adit_log_line(told->log, ADIT_LOG_INFO,
                      "%s: it drives a display, so the tables leave at least %" PRIu64 " MiB free",
                      told->label, bytes_left / ADIT_MIB);
    told->for_display = bytes_left;
}

void adit_notice_paging(adit_notices *told, uint64_t paged_bytes, uint64_t ceiling)
{
    char cure[64] = "less memory was no faster, so it stays as it is";
    if (ceiling)
        snprintf(cure, sizeof cure, "keeping the tables within %" PRIu64 " MiB",
                 ceiling / ADIT_MIB);
    adit_log_line(told->log, ADIT_LOG_WARNING,
                  "%s: %" PRIu64 " MiB of the table reads as slowly as host memory, where the "
                  "driver may have put it: %s; close other programs on this card",
                  told->label, paged_bytes / ADIT_MIB, cure);
}

void adit_notice_ahead(adit_notices *told, uint32_t rows, uint64_t missing, uint64_t in_host,
                       bool lacks_memory)
{
    const double share = missing ? (double)in_host / (double)missing : 1;
    if (missing == 0 || (told->ahead_rows == rows && fabs(share - told->ahead_share) < 0.25))
        return;
    told->ahead_rows = rows;
    told->ahead_share = share;
    adit_log_line(told->log, ADIT_LOG_INFO,
                  "%s: %" PRIu64 " MiB of the next table has no room on the card, and %" PRIu64
                  " MiB of that waits in host memory, so the search pauses at each block%s",
                  told->label, whole_mib(missing), whole_mib(in_host),
                  lacks_memory ? "; a larger --host-memory would shorten that" : "");
}

void adit_notice_takeover(adit_notices *told, const adit_table *table, uint64_t missing,
                          uint64_t copied, double waited, double filled)
{
    if (is_real(table->height, &table->layout) && table->layout.reach > 0)
        adit_log_line(told->log, ADIT_LOG_DEBUG,
                      "%s: of the rows for height %" PRIu32 ", %" PRIu64 " were in place, %" PRIu64
                      " copied and %" PRIu64 " built, in %.1f ms after a wait of %.1f",
                      told->label, table->height, table->layout.reach - missing, copied,
                      missing - copied, 1e3 * filled, 1e3 * waited);
}

void adit_notice_mended(adit_notices *told, uint32_t count)
{
    adit_log_limited(told->log, &told->fault_lines, ADIT_LOG_WARNING,
                     "%s: %" PRIu32 " rows came damaged from host memory, and were computed again; "
                     "if this goes on, test the risers and the host's memory, " ADVICE,
                     told->label, count);
}

void adit_notice_wrong_rows(adit_notices *told, uint32_t count, const char *culprit)
{
    if (culprit)
        adit_log_limited(told->log, &told->fault_lines, ADIT_LOG_WARNING,
                         "%s: %s has put wrong rows in host memory (%" PRIu32 " in a sample), and "
                         "may put no more there; on that card, " ADVICE,
                         told->label, culprit, count);
    else
        adit_log_limited(told->log, &told->fault_lines, ADIT_LOG_WARNING,
                         "%s: its table has wrong rows (%" PRIu32 " in a sample), and is being "
                         "built again; if this goes on, " ADVICE,
                         told->label, count);
}

bool adit_notice_growth_is_due(const adit_notices *told, uint32_t height, const adit_layout *layout)
{
    return adit_layout_is_whole(layout) && is_real(height, layout) &&
           (!told->growth_height ||
            height / ADIT_BLOCKS_A_DAY != told->growth_height / ADIT_BLOCKS_A_DAY);
}

void adit_notice_growth(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room)
{
    const uint64_t step = adit_round_up((uint64_t)height + 1, ADIT_AUTOLYKOS_STEP);
    const uint32_t rows = step > UINT32_MAX ? 0 : adit_autolykos_rows((uint32_t)step);
    const uint32_t fitting = adit_extent_within(rows, 32, room).places;
    const uint64_t days = adit_div_up(step - height, ADIT_BLOCKS_A_DAY);
    told->growth_height = height;
    told->outgrown_at = rows > layout->rows && fitting < rows ? step : 0;
    if (told->outgrown_at)
        adit_log_line(told->log, ADIT_LOG_WARNING,
                      "%s: at height %" PRIu64 ", in about %" PRIu64 " day%s, the table grows to "
                      "%" PRIu64 " MiB and there is room for %" PRIu64
                      " MiB; mining will go on, at "
                      "the rate that `adit bench autolykos2 --height %" PRIu64 "` measures",
                      told->label, step, days, days == 1 ? "" : "s", whole_mib(rows),
                      room.bytes / ADIT_MIB, step);
}
