/* One height's rows on a device. */
#ifndef ADIT_COINS_ERGO_SEARCH_TABLE_H
#define ADIT_COINS_ERGO_SEARCH_TABLE_H

#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/layout.h"
#include "coins/ergo/search/params.h"
#include "device/device.h"

/* All zero is a table for no height, which holds no memory. */
typedef struct adit_table {
    adit_layout layout;
    uint32_t height;
    uint32_t queued, built; /* rows, from the first */
    adit_buffer *parts[ADIT_TABLE_PARTS];
} adit_table;

/* Gives an empty table the memory for `layout`. On failure it is still empty. */
bool adit_table_allocate(adit_device *dev, adit_table *table, const adit_layout *layout,
                         adit_error *err);

/* Empties it. No launch may still use it. */
void adit_table_release(adit_device *dev, adit_table *table);

/* Whether its rows, built or not, are those of this height and N. */
bool adit_table_is_for(const adit_table *table, uint32_t height, uint32_t rows);

/* A table in several buffers needs kernels built with this option. */
#define ADIT_SPLIT_OPTION "-DSPLIT"
bool adit_table_is_split(const adit_table *table);

/* The first argument of a search kernel. */
adit_autolykos_params adit_table_params(const adit_table *table, const adit_batch *batch);

/* Writes the arguments that the table is to a kernel, and returns how many. */
size_t adit_table_args(adit_arg args[ADIT_TABLE_PARTS], const adit_table *table);

#endif
