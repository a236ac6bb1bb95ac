/* Some drivers grant more memory than the card has free, and quietly keep part of it in host
 * memory. Nothing shows that but the rate at which it can be read. */
#ifndef ADIT_COINS_ERGO_SEARCH_PAGING_H
#define ADIT_COINS_ERGO_SEARCH_PAGING_H

#include "coins/ergo/search/builder.h"

enum {
    ADIT_REGIONS = 32
};

/* Times random reads of each equal region of a shelf on the card, in rows a second, and waits. */
typedef bool adit_region_timer(double rates[ADIT_REGIONS], adit_builder *builder,
                               const adit_shelf *shelf, adit_error *err);
adit_region_timer adit_time_regions;

/* How many of the regions lie across the bus. `built` is the rows that the card computes a second.
 */
unsigned adit_paged_regions(const double rates[ADIT_REGIONS], double built);

#endif
