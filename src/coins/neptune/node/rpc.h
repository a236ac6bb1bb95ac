/* What a Neptune node's JSON-RPC replies mean. Nothing here touches the network. */
#ifndef ADIT_COINS_NEPTUNE_NODE_RPC_H
#define ADIT_COINS_NEPTUNE_NODE_RPC_H

#include "coins/neptune/node/link.h"
#include "net/http.h"

/* The member of an error's `data` in which `adit relay` says why it cannot answer for now. */
#define ADIT_RELAY_TROUBLE "RelayTrouble"

const char *adit_neptune_rpc_method(adit_neptune_topic topic);

/* The caller releases the answer's template. */
void adit_neptune_rpc_read(adit_neptune_answer *answer, adit_neptune_topic topic,
                           const adit_http_reply *reply);

#endif
