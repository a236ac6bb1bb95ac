/* Completes a table at its block. What was built ahead on the card stays where it lies. Of the
 * rest, the bus copies what the host has while the builder computes, each as fast as it can, until
 * they meet: so a slow bus only adds to the builder's work what it can carry in that time. */
#ifndef ADIT_COINS_ERGO_SEARCH_TAKEOVER_H
#define ADIT_COINS_ERGO_SEARCH_TAKEOVER_H

#include "coins/ergo/search/bus.h"

typedef struct adit_piece {
    adit_rows rows; /* yet to be queued; within one chunk */
    bool in_host;
} adit_piece;

typedef struct adit_takeover {
    adit_piece pieces[ADIT_MAX_CHUNKS + 4]; /* a shelf's edge, or a gap, may cut a chunk */
    size_t count;
    uint64_t rows, left, copied; /* that were missing; of those, not queued, and queued as copies */
} adit_takeover;

/* Lists the rows that the table has not kept. `host` wants this table, or is NULL. */
void adit_takeover_begin(adit_takeover *takeover, const adit_table *table, adit_host_user *host);

/* Queues what there is room for. It is over once nothing is left and both are idle. */
bool adit_takeover_advance(adit_takeover *takeover, const adit_table *table, adit_builder *builder,
                           adit_bus *bus, adit_error *err);

#endif
