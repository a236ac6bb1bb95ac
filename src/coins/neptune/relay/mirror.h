/* The relay's copy of what its node knows. It asks the node at its own pace, however many rigs
 * ask the relay, and passes on only the blocks whose work it has tested. */
#ifndef ADIT_COINS_NEPTUNE_RELAY_MIRROR_H
#define ADIT_COINS_NEPTUNE_RELAY_MIRROR_H

#include "coins/neptune/relay/message.h"

typedef struct adit_mirror adit_mirror;

/* `endpoint` is a checked neptune:// one, whose strings outlive the mirror. `changed` is called
 * from the loop whenever a request that had to wait may now have its answer. */
adit_mirror *adit_mirror_open(struct event_base *loop, adit_log *log, const adit_endpoint *endpoint,
                              void (*changed)(void *context), void *context, adit_error *err);

/* Saves a block that is still on its way. Accepts NULL. */
void adit_mirror_close(adit_mirror *mirror);

/* Whether a block is still on its way to the node. */
bool adit_mirror_has_block(const adit_mirror *mirror);

/* Returns false if the request must wait, and be put again. The answer is good until the loop's
 * next turn. */
bool adit_mirror_answer(adit_mirror *mirror, adit_relay_request *request,
                        adit_neptune_answer *answer);

#endif
