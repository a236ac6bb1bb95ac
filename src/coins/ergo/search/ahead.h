/* Builds the next height's table while the search goes on: into the places that the present one
 * leaves free, and then into the rig's host copy. */
#ifndef ADIT_COINS_ERGO_SEARCH_AHEAD_H
#define ADIT_COINS_ERGO_SEARCH_AHEAD_H

#include "coins/ergo/search/bus.h"

typedef struct adit_ahead {
    uint32_t height, rows;
    adit_rows missing; /* the resident rows that have no place on the card yet */
    adit_rows storing; /* what is left of the chunk that this card has claimed */
    double next_look;  /* for a chunk to claim */
    uint64_t in_host;  /* of the missing rows, at the last look */
    bool lacks_memory; /* the host should have had more */
    bool done;         /* there was nothing more to do at the last step */
} adit_ahead;

/* Makes `next`, which lies at the other end of the shelves, the table that follows `table`. It
 * keeps any rows that it has of that one, and is left empty if the shelves will not suit it. */
void adit_ahead_begin(adit_ahead *ahead, adit_table *next, const adit_table *table);

/* Queues what there is room for. The bus may be closed. */
bool adit_ahead_advance(adit_ahead *ahead, adit_table *next, const adit_table *table,
                        adit_builder *builder, adit_bus *bus, adit_error *err);

#endif
