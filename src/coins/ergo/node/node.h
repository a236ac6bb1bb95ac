/* Solo mining against an Ergo node's HTTP API. */
#ifndef ADIT_COINS_ERGO_NODE_NODE_H
#define ADIT_COINS_ERGO_NODE_NODE_H

#include "source/endpoint.h"
#include "source/network_watch.h"

/* `endpoint` has passed adit_endpoint_check(), and is copied. The source keeps asking the node,
 * and gives up only on one that pays another, is on a test network unasked, or takes no blocks. */
adit_source *adit_ergo_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                 adit_error *err);

adit_network_watch_opener adit_ergo_watch_network;

#endif
