/* What the owner is told about a device's tables. Each notice is given once, and again only when
 * what it says has changed; checks on made-up sizes give none. */
#ifndef ADIT_COINS_ERGO_SEARCH_NOTICES_H
#define ADIT_COINS_ERGO_SEARCH_NOTICES_H

#include "coins/ergo/search/table.h"
#include "log/log.h"

/* Start with the first two members set and the rest zero. */
typedef struct adit_notices {
    adit_log *log;
    const char *label; /* the device's */
    adit_layout layout;
    uint32_t no_spare_rows, growth_height;
} adit_notices;

/* The table's size; or what is needed, what is free, and what the shortfall costs. `limit` is the
 * owner's, in bytes. */
void adit_notice_layout(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room, uint64_t limit);

void adit_notice_too_slow(adit_notices *told, uint32_t height, const adit_layout *layout,
                          double build_seconds);

void adit_notice_no_spare(adit_notices *told, uint32_t rows, adit_table_room room);

/* Warns once a day, from the last step in N before the one that will outgrow `room`. */
void adit_notice_growth(adit_notices *told, uint32_t height, const adit_layout *layout,
                        adit_table_room room);

#endif
