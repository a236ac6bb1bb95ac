/* `adit relay`: serves rigs the JSON-RPC methods that mining needs, from a node's own port. The
 * node's cookie stays here. */
#ifndef ADIT_COINS_NEPTUNE_RELAY_RELAY_H
#define ADIT_COINS_NEPTUNE_RELAY_RELAY_H

#include "source/endpoint.h"

typedef struct adit_relay adit_relay;

typedef struct adit_relay_options {
    adit_endpoint node; /* a checked neptune:// one, whose strings outlive the relay */
    const char *listen; /* [HOST:]PORT */
    const char *login;  /* USER:PASSWORD, which rigs must give; NULL for none */
} adit_relay_options;

/* It serves from the loop until it is closed. SIGPIPE must be ignored. */
adit_relay *adit_relay_open(struct event_base *loop, adit_log *log,
                            const adit_relay_options *options, adit_error *err);

/* Whether a block is still on its way to the node. */
bool adit_relay_has_block(const adit_relay *relay);

/* Accepts NULL. */
void adit_relay_close(adit_relay *relay);

#endif
