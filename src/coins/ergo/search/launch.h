/* Turns a batch, with the tuner's choice for it, into the launch of a search kernel. */
#ifndef ADIT_COINS_ERGO_SEARCH_LAUNCH_H
#define ADIT_COINS_ERGO_SEARCH_LAUNCH_H

#include "coins/ergo/search/room.h"

typedef struct adit_search_launch {
    adit_entry entry;
    bool multiplier;
    adit_table table; /* as the kernel sees it */
    adit_autolykos_params params;
    uint64_t threads;
    uint32_t group_size;
} adit_search_launch;

/* Whether the choice's strategy needs another layout than the table's. It can then be timed on the
 * table's memory, but not make real hashes. */
bool adit_choice_is_rehearsed(const adit_choice *choice, const adit_room *room,
                              const adit_table *table);

/* `group_size` is 0 for the choice's own. */
adit_search_launch adit_search_launch_for(const adit_batch *batch, const adit_room *room,
                                          const adit_table *table, uint32_t group_size);

/* Whether a launch with these parameters hashes the nonce to its end. */
bool adit_params_evaluate(const adit_autolykos_params *params, const adit_autolykos_work *work,
                          uint64_t nonce);

#endif
