/* `adit submit`: sends a block that a miner or a relay saved. */
#ifndef ADIT_COINS_NEPTUNE_NODE_RESEND_H
#define ADIT_COINS_NEPTUNE_NODE_RESEND_H

#include "source/endpoint.h"

/* Runs `loop` until the node has answered. Fails with ADIT_E_WRONG if it refuses the block. The
 * file stays, whatever the answer. */
bool adit_neptune_resend(struct event_base *loop, const adit_endpoint *node, const char *path,
                         adit_error *err);

#endif
