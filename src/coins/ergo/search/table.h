/* One height's rows on a device, and the memory that they lie in.
 *
 * A shelf may have more places than a table has rows. The table then lies at one end, and the next
 * height's at the other. Where the two overlap, the next one's rows have to wait for the block; the
 * rest are built ahead, and are already in their places when it comes:
 *
 *     |------- this height's rows -------|...........|
 *     |...........|-------- the next height's -------|
 *                                         built ahead                                            */
#ifndef ADIT_COINS_ERGO_SEARCH_TABLE_H
#define ADIT_COINS_ERGO_SEARCH_TABLE_H

#include "coins/ergo/search/layout.h"
#include "coins/ergo/search/params.h"
#include "coins/ergo/search/work.h"
#include "device/device.h"
#include "search/algorithm.h"

/* A table's resident rows lie on a shelf on the card, and its far rows on one in host memory. */
typedef enum adit_site {
    ADIT_NEAR,
    ADIT_FAR,
    ADIT_SITES
} adit_site;

/* All zero holds no memory. */
typedef struct adit_shelf {
    adit_extent extent;
    adit_buffer *parts[ADIT_TABLE_PARTS];
    adit_buffer *texture; /* over all of it, or NULL; it goes with the shelf */
} adit_shelf;

/* Gives an empty shelf its memory. On failure it is still empty. */
bool adit_shelf_allocate(adit_device *dev, adit_shelf *shelf, adit_extent extent, adit_site site,
                         adit_error *err);

/* Empties it. No launch may still use it. */
void adit_shelf_release(adit_device *dev, adit_shelf *shelf);

/* All zero is a table for no height. It does not own its shelves' memory. */
typedef struct adit_table {
    adit_layout layout;
    uint32_t height;
    adit_shelf shelves[ADIT_SITES];
    bool at_upper_end;          /* of its shelves */
    adit_rows kept[ADIT_SITES]; /* the rows that are in their places, or on their way there */
    bool ready;                 /* all have arrived */
} adit_table;

/* Whether its rows, built or not, are those of this height and N. */
bool adit_table_is_for(const adit_table *table, uint32_t height, uint32_t rows);

/* The rows that belong on one of its shelves, and the place of the first of them. */
adit_rows adit_table_rows(const adit_table *table, adit_site site);
uint32_t adit_table_origin(const adit_table *table, adit_site site);

/* Those of them whose places `other`, at the opposite end, does not need. */
adit_rows adit_table_rows_clear_of(const adit_table *table, const adit_table *other,
                                   adit_site site);

/* Takes up to `most` rows off the front of `rows`, as many as share a buffer, and says where they
 * belong. They lie on one shelf. */
adit_build_params adit_table_take(const adit_table *table, adit_buffer **part, adit_rows *rows,
                                  uint64_t most);

/* A table in several buffers needs kernels built with this option. */
#define ADIT_SPLIT_OPTION "-DSPLIT"
bool adit_table_is_split(const adit_table *table);

/* The first argument of a search kernel, for a search that drops nonces with absent rows. */
adit_autolykos_params adit_table_params(const adit_table *table, const adit_batch *batch);

/* Writes the arguments that the resident rows are to a kernel, and returns how many. */
size_t adit_table_args(adit_arg args[ADIT_TABLE_PARTS], const adit_table *table);

#endif
