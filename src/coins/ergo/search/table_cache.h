/* A device's tables: the one that the current job reads, and where there is room a spare, in which
 * the next height's is built while the search goes on. */
#ifndef ADIT_COINS_ERGO_SEARCH_TABLE_CACHE_H
#define ADIT_COINS_ERGO_SEARCH_TABLE_CACHE_H

#include "coins/ergo/search/builder.h"
#include "coins/ergo/search/notices.h"

/* Start with the members up to `notices` set and the rest zero. */
typedef struct adit_table_cache {
    adit_device *dev;
    adit_builder *builder;
    uint64_t limit;   /* bytes for all tables; 0 for what is free */
    bool no_prebuild; /* never build the next block's table ahead */
    adit_notices notices;

    adit_table tables[2];
    unsigned current;
    uint32_t height, rows; /* of the last job */
    bool draining;         /* launches may still read the table of the height before */
    bool spare_tried;      /* the spare has been set up for the next height, or found no room */
    double waiting_since;  /* for the current table; 0 when it is ready */
    adit_readiness readiness;

    double rows_per_second; /* 0 until it matters */
    double next_timing;     /* before which it is not measured again */
} adit_table_cache;

/* Closes the builder and releases the tables. */
void adit_table_cache_close(adit_table_cache *cache);

/* adit_algorithm.prepare. */
bool adit_table_cache_prepare(adit_table_cache *cache, adit_readiness *readiness,
                              const adit_autolykos_work *work, bool busy, adit_error *err);

/* The room for a table, if the table cache held only `beside` bytes of others. */
adit_table_room adit_table_cache_room(const adit_table_cache *cache, uint64_t beside);

/* The finished table for this work, or NULL. */
const adit_table *adit_table_cache_find(const adit_table_cache *cache,
                                        const adit_autolykos_work *work);

#endif
