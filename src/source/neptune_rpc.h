/* What a Neptune node's JSON-RPC replies mean. Nothing here touches the network. */
#ifndef ADIT_SOURCE_NEPTUNE_RPC_H
#define ADIT_SOURCE_NEPTUNE_RPC_H

#include "source/http.h"
#include "source/neptune_link.h"

/* The member of an error's `data` in which `adit relay` says why it cannot answer for now. */
#define ADIT_RELAY_TROUBLE "RelayTrouble"

const char *adit_neptune_rpc_method(adit_neptune_topic topic);

/* The caller releases the answer's template. */
void adit_neptune_rpc_read(adit_neptune_answer *answer, adit_neptune_topic topic,
                           const adit_http_reply *reply);

#endif
