/* Carries rows between a card and the rig's host copy. They travel sealed, through two small
 * buffers on the card, so that one is on the bus while a kernel empties or fills the other. */
#ifndef ADIT_COINS_ERGO_SEARCH_BUS_H
#define ADIT_COINS_ERGO_SEARCH_BUS_H

#include "coins/ergo/search/builder.h"
#include "coins/ergo/search/host_copy.h"

enum {
    ADIT_BUS_LANES = 2,
    ADIT_BUS_LOAD = 1 << 18 /* rows */
};

/* Times rows on their way to the host, on the builder's idle lane, and waits. Without memory for
 * that, `link` stays as it is. */
bool adit_link_measure(double *link, const adit_builder *builder, adit_host_user *host,
                       adit_error *err);

/* Whether so many rows a second are a riser's. 0 is unknown, and passes for fast. */
bool adit_link_is_slow(double link);

/* All zero is closed. */
typedef struct adit_bus {
    adit_builder *builder;
    adit_host_user *host;
    adit_lane lanes[ADIT_BUS_LANES];
    adit_buffer *staging[ADIT_BUS_LANES], *faults;
    uint32_t load; /* the rows in one of those buffers */
    double link;   /* as adit_link_measure() gives it; set by the bus's owner */
    adit_batch_size store_size;
    uint64_t rows_on_the_way; /* to the card */
    double rows_per_second;   /* the best of late that one lane has copied; 0 if unknown */
} adit_bus;

/* `builder` and `host` outlive it. After a failure it is closed. */
bool adit_bus_open(adit_bus *bus, adit_builder *builder, adit_host_user *host, adit_error *err);
void adit_bus_close(adit_bus *bus);
bool adit_bus_is_open(const adit_bus *bus);

/* As the builder's. Both accept a bus that is closed. */
bool adit_bus_collect(adit_bus *bus, uint64_t *steps, adit_error *err);
bool adit_bus_is_idle(const adit_bus *bus);

typedef enum adit_passage {
    ADIT_PASSAGE_BEGUN, /* some rows have been taken off the front */
    ADIT_PASSAGE_FULL,  /* try again later */
    ADIT_PASSAGE_GONE   /* the chunk is not to be had */
} adit_passage;

/* For rows within one chunk of the table that the host user wants. The first builds them into a
 * chunk that the user has claimed; the second copies them into their places. */
bool adit_bus_store(adit_bus *bus, adit_passage *passage, adit_rows *rows, uint32_t height,
                    adit_error *err);
bool adit_bus_copy(adit_bus *bus, adit_passage *passage, adit_rows *rows, const adit_table *table,
                   adit_error *err);

/* On an idle bus: computes a sample of the resident rows again, waits, and gives all the faults
 * since the last audit. */
bool adit_bus_audit(adit_bus *bus, adit_row_faults *faults, const adit_table *table,
                    adit_error *err);

#endif
