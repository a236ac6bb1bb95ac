/* The relay's side of JSON-RPC: a rig's request, and the answer to it. Nothing here touches the
 * network. */
#ifndef ADIT_COINS_NEPTUNE_RELAY_MESSAGE_H
#define ADIT_COINS_NEPTUNE_RELAY_MESSAGE_H

#include "coins/neptune/node/link.h"

struct evbuffer;

typedef struct adit_relay_request {
    char id[64]; /* as JSON */
    adit_neptune_topic topic;
    uint64_t height;
    char address[ADIT_NEPTUNE_MAX_ADDRESS + 1]; /* printable, but not yet checked */

    /* A submission. The rig had only a summary of the block, so it names the proposal. */
    adit_digest proposal;
    adit_neptune_header header;
    adit_neptune_pow pow;

    /* Not of the message: when it came, and the block's hash once its work has been tested. */
    double since;
    bool tested;
    adit_digest hash;
} adit_relay_request;

/* Fills a zeroed request, or writes the error that answers it into `refusal`. */
bool adit_relay_read(adit_relay_request *request, const char *body, size_t length,
                     struct evbuffer *refusal);

/* Returns the HTTP status. A refused submission is one with too little work. */
int adit_relay_write(struct evbuffer *reply, const adit_relay_request *request,
                     const adit_neptune_answer *answer);

#endif
