/* Computes rows, a slice at a time. */
#ifndef ADIT_COINS_ERGO_SEARCH_BUILDER_H
#define ADIT_COINS_ERGO_SEARCH_BUILDER_H

#include "coins/ergo/search/lane.h"
#include "coins/ergo/search/programs.h"
#include "coins/ergo/search/table.h"
#include "search/batch_size.h"
#include "search/tuner.h"

#define ADIT_SLICE_SECONDS 0.04

/* How many of the device's places a slice takes. */
typedef enum adit_pace {
    ADIT_PACE_FULL,
    ADIT_PACE_THIN,   /* so that the kernels of a copy need not wait */
    ADIT_PACE_GENTLE, /* few: it runs on the arithmetic that a search leaves idle */
    ADIT_PACES
} adit_pace;

/* Starts zeroed, and is to be closed even if opening fails. */
typedef struct adit_builder {
    adit_programs *programs;
    adit_lane lane;
    adit_batch_size sizes[ADIT_PACES];
    adit_tuner tuner;       /* times the slices of full pace; started by the builder's owner */
    double rows_per_second; /* of late, at full or thin pace; 0 if unknown */
} adit_builder;

/* `programs` outlives the builder. */
bool adit_builder_open(adit_builder *builder, adit_programs *programs, adit_error *err);

/* Waits for its slices. */
void adit_builder_close(adit_builder *builder);

/* Adds the number of slices that have finished to `steps`. */
bool adit_builder_collect(adit_builder *builder, uint64_t *steps, adit_error *err);

/* Whether all slices are collected. Only then may a table be released or begun again. */
bool adit_builder_is_idle(const adit_builder *builder);

/* The rows for a slice of about `seconds`, after those that `size` has recorded. */
uint64_t adit_builder_slice_rows(const adit_builder *builder, const adit_batch_size *size,
                                 double seconds);

/* If there is room, queues a slice of about `seconds`, and takes its rows off the front of `rows`.
 * They lie on one of the table's shelves. */
bool adit_builder_advance(adit_builder *builder, adit_rows *rows, const adit_table *table,
                          adit_pace pace, double seconds, adit_error *err);

/* Builds sealed rows into the start of `buffer`, on another queue. Two at once are gentle. */
bool adit_builder_seal(adit_builder *builder, adit_queue *queue, adit_buffer *buffer,
                       uint32_t height, adit_rows rows, adit_error *err);

/* Times rows on scratch memory, for about `seconds` a launch, and waits. */
bool adit_builder_measure(adit_builder *builder, double *rows_per_second, double seconds,
                          adit_error *err);

#endif
