/* What the owner is told about a device's tables. Each notice is given once, and again only when
 * what it says has changed; checks on made-up sizes give none. */
#ifndef ADIT_COINS_ERGO_SEARCH_NOTICES_H
#define ADIT_COINS_ERGO_SEARCH_NOTICES_H

#include "coins/ergo/search/table.h"
#include "log/limiter.h"

/* Start with the first two members set and the rest zero. */
typedef struct adit_notices {
    adit_log *log;
    const char *label; /* the device's */
    adit_layout layout;
    uint32_t ahead_rows, growth_height;
    uint64_t outgrown_at; /* the height in the last notice of growth; 0 if it had none */
    uint64_t for_display; /* bytes left free */
    double ahead_share;
    adit_limiter fault_lines;
} adit_notices;

/* The table's size; or what is needed, what is free, and which rows are kept. `limit` is the
 * owner's, in bytes. */
void adit_notice_layout(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room, uint64_t limit);

void adit_notice_too_slow(adit_notices *told, uint32_t height, const adit_layout *layout,
                          double build_seconds);

/* `bytes_left` is 0 if none are left for a display. */
void adit_notice_display(adit_notices *told, uint64_t bytes_left);

/* `ceiling` is 0 if less memory has not helped. */
void adit_notice_paging(adit_notices *told, uint64_t paged_bytes, uint64_t ceiling);

/* Of the next table's `rows`, `missing` have no place on the card, and the host has `in_host`. */
void adit_notice_ahead(adit_notices *told, uint32_t rows, uint64_t missing, uint64_t in_host,
                       bool lacks_memory);

/* `waited` is the seconds for the last launches to end, and `filled` for the rest. */
void adit_notice_takeover(adit_notices *told, const adit_table *table, uint64_t missing,
                          uint64_t copied, double waited, double filled);

void adit_notice_mended(adit_notices *told, uint32_t count);

/* `culprit` names the card that built them, or is NULL if the host's copy is right. */
void adit_notice_wrong_rows(adit_notices *told, uint32_t count, const char *culprit);

/* Warns once a day, from the last step in N before the one that will outgrow `room`. */
bool adit_notice_growth_is_due(const adit_notices *told, uint32_t height,
                               const adit_layout *layout);
void adit_notice_growth(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room);

#endif
