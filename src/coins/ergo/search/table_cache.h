/* A device's tables from block to block: the one that the current job reads, and the next. */
#ifndef ADIT_COINS_ERGO_SEARCH_TABLE_CACHE_H
#define ADIT_COINS_ERGO_SEARCH_TABLE_CACHE_H

#include "coins/ergo/search/ahead.h"
#include "coins/ergo/search/room.h"
#include "coins/ergo/search/takeover.h"

/* Starts zeroed, stays where it is, and is to be closed even if opening fails. */
typedef struct adit_table_cache {
    adit_builder builder;
    adit_host_copy *own_copy; /* if it shares none */
    adit_bus bus;
    adit_notices notices;
    adit_room room;

    adit_table tables[2]; /* at the lower and the upper end of the shelves */
    unsigned current;
    uint32_t height, rows; /* of the last job */
    enum {
        ADIT_TABLE_WAITING, /* for work that uses its places */
        ADIT_TABLE_FILLING,
        ADIT_TABLE_READY
    } stage;
    adit_takeover takeover;
    adit_ahead ahead; /* has no rows until it is begun */

    /* The searcher keeps these two. */
    unsigned launches; /* in flight */
    bool doubted;      /* the search has become so slow that the table may have been paged */

    bool draining;              /* launches may still read the table of the height before */
    double turned_at, begun_at; /* to this height, and its filling */
    double waiting_since;       /* for the current table; 0 when it is ready */
    adit_readiness readiness;
} adit_table_cache;

/* adit_algorithm.open_common and close_common. */
adit_common *adit_autolykos_open_common(const adit_search_options *cards, size_t count,
                                        adit_error *err);
void adit_autolykos_close_common(adit_common *common);

/* `programs` outlives the cache. */
bool adit_table_cache_open(adit_table_cache *cache, adit_programs *programs,
                           const adit_search_options *options, adit_error *err);
void adit_table_cache_close(adit_table_cache *cache);

/* adit_algorithm.prepare. */
bool adit_table_cache_prepare(adit_table_cache *cache, adit_readiness *readiness,
                              const adit_autolykos_work *work, bool busy, adit_error *err);

/* The finished table for this work, or NULL. */
const adit_table *adit_table_cache_find(const adit_table_cache *cache,
                                        const adit_autolykos_work *work);

#endif
