/* The host's side of the search: the entries of adit_autolykos2 that concern a device. */
#ifndef ADIT_COINS_ERGO_SEARCH_SEARCHER_H
#define ADIT_COINS_ERGO_SEARCH_SEARCHER_H

#include "coins/ergo/search/table_cache.h"

const char *adit_autolykos_kernel_name(const adit_device_info *info, size_t i);
adit_searcher *adit_autolykos_open(adit_device *dev, const adit_search_options *options,
                                   adit_error *err);
void adit_autolykos_close(adit_searcher *searcher);
const char *adit_autolykos_kernel_in_use(const adit_searcher *searcher);
bool adit_autolykos_prepare(adit_searcher *searcher, adit_readiness *readiness, const adit_job *job,
                            bool busy, adit_error *err);
bool adit_autolykos_choose(adit_searcher *searcher, adit_batch *batch, adit_error *err);
void adit_autolykos_finished(adit_searcher *searcher, const adit_batch *batch, uint32_t hashes,
                             double seconds);
adit_cadence adit_autolykos_cadence(const adit_searcher *searcher);
bool adit_autolykos_launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                           const adit_batch *batch, adit_error *err);
bool adit_autolykos_evaluates(const adit_searcher *searcher, const adit_job *job, uint64_t nonce);

/* For benchmarks: the very memory that the search reads, and another group size (0 for its own). */
adit_table_cache *adit_autolykos_table_cache(adit_searcher *searcher);
void adit_autolykos_set_group(adit_searcher *searcher, uint32_t group_size);

#endif
