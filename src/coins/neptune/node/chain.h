/* What a miner or a relay knows of a node's chain, and what to ask next to keep that current. */
#ifndef ADIT_COINS_NEPTUNE_NODE_CHAIN_H
#define ADIT_COINS_NEPTUNE_NODE_CHAIN_H

#include "coins/neptune/node/link.h"

/* A node cannot be asked for its tip's hash and header at once. So the header counts once the same
 * hash has been read before and after it. */
typedef enum adit_header_state {
    ADIT_HEADER_UNKNOWN,
    ADIT_HEADER_READ,
    ADIT_HEADER_KNOWN,
    ADIT_HEADER_WITHHELD, /* the node would not give it, until the next tip */
} adit_header_state;

/* It starts zeroed. */
typedef struct adit_neptune_chain {
    bool asked_network;
    adit_neptune_network network; /* zeroed if the node does not tell */
    uint64_t tips;                /* how many have been seen; 0 while `tip` is not known */
    adit_digest tip;
    adit_header_state header_state;
    adit_neptune_header header;
    adit_neptune_pow pow;
    unsigned header_failures;
    adit_neptune_topic last; /* the last that was answered well */
} adit_neptune_chain;

/* The network, the tip or its header. */
adit_neptune_topic adit_neptune_chain_next(const adit_neptune_chain *chain);

/* Takes the answer to that. */
void adit_neptune_chain_learn(adit_neptune_chain *chain, adit_neptune_topic topic,
                              const adit_neptune_answer *answer);

/* Whether there is nothing more to learn of this tip. */
bool adit_neptune_chain_settled(const adit_neptune_chain *chain);

bool adit_neptune_is_tip(const adit_neptune_chain *chain, adit_digest hash);

#endif
