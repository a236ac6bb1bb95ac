/* Fills tables a slice at a time, so that a build can be watched, slowed or abandoned. */
#ifndef ADIT_COINS_ERGO_SEARCH_BUILDER_H
#define ADIT_COINS_ERGO_SEARCH_BUILDER_H

#include "coins/ergo/search/table.h"

typedef struct adit_builder adit_builder;

/* `kernel` is the device's "build", and outlives the builder. */
adit_builder *adit_builder_open(adit_device *dev, adit_kernel *kernel, adit_error *err);

/* Waits for its slices. Accepts NULL. */
void adit_builder_close(adit_builder *builder);

/* Books the slices that have finished to their tables, and adds their number to `steps`. */
bool adit_builder_collect(adit_builder *builder, uint64_t *steps, adit_error *err);

/* Whether all slices are collected. Only then may a table be released or begun again. */
bool adit_builder_is_idle(const adit_builder *builder);

/* Queues the table's next slice, if it needs one and there is room. A `gentle` slice takes few of
 * the device's places, and runs on the arithmetic that a search leaves idle. */
bool adit_builder_advance(adit_builder *builder, adit_table *table, bool gentle, adit_error *err);

/* Times rows on scratch memory, for about `seconds` a launch, and waits. */
bool adit_builder_measure(adit_builder *builder, double *rows_per_second, double seconds,
                          adit_error *err);

#endif
