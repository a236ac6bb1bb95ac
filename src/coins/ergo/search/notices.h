/* What the owner is told about a device's tables. Each notice is given once, and again only when
 * what it says has changed; checks on made-up sizes give none. */
#ifndef ADIT_COINS_ERGO_SEARCH_NOTICES_H
#define ADIT_COINS_ERGO_SEARCH_NOTICES_H

#include "coins/ergo/search/table_cache.h"

/* The table's size; or what is needed, what is free, and what the shortfall costs. */
void adit_notice_layout(adit_table_cache *cache, const adit_layout *layout, adit_table_room room);

void adit_notice_too_slow(adit_table_cache *cache, const adit_layout *layout, double build_seconds);

void adit_notice_no_spare(adit_table_cache *cache, uint32_t rows, adit_table_room room);

/* Warns once a day, from the last step in N before the one that will outgrow the card. */
void adit_notice_growth(adit_table_cache *cache);

#endif
