/* What a coin's network asks and pays, learnt from a node that is not mined for. */
#ifndef ADIT_SOURCE_NETWORK_WATCH_H
#define ADIT_SOURCE_NETWORK_WATCH_H

#include "log/log.h"
#include "net/url.h"

struct event_base;

/* 0 where it is not known. */
typedef struct adit_network_terms {
    double difficulty; /* expected hashes a block */
    double reward;     /* the miner's, in coins */
} adit_network_terms;

/* Each watch's struct starts with this. It lives on the loop's thread. */
typedef struct adit_network_watch {
    adit_network_terms terms;
    void (*close)(struct adit_network_watch *watch);
} adit_network_watch;

/* The URL is copied. */
typedef adit_network_watch *adit_network_watch_opener(struct event_base *loop, adit_log *log,
                                                      const adit_url *node, adit_error *err);

#endif
