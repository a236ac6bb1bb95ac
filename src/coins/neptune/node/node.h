/* Solo mining against a Neptune Cash node, through either of its ports or a relay. */
#ifndef ADIT_COINS_NEPTUNE_NODE_NODE_H
#define ADIT_COINS_NEPTUNE_NODE_NODE_H

#include "source/endpoint.h"

/* `endpoint` has passed adit_endpoint_check(), and is copied. The source keeps asking the node,
 * whatever it answers, until it is closed or finds that the node cannot pay the address. */
adit_source *adit_neptune_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                    adit_error *err);

#endif
