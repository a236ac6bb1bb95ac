/* --power-price, --coin-price and --network-node: what earnings are reckoned from. */
#ifndef ADIT_CLI_COMMANDS_PRICES_H
#define ADIT_CLI_COMMANDS_PRICES_H

#include "cli/settings/plan.h"
#include "report/earnings.h"

/* Starts all zero. */
typedef struct adit_prices {
    adit_market market;
    adit_meter meter;                      /* for its owner to read */
    adit_network_watch_opener *open_watch; /* NULL without --network-node */
    size_t watched;                        /* that node's coin */
    bool lacks_node;                       /* for a price to be of use; until the owner is told */
    adit_url node;
    adit_proxy proxy; /* the node's, once a reload has set it */
    adit_network_watch *watch;
} adit_prices;

/* Connects to nothing. `plan` must outlive the prices. */
bool adit_prices_read(adit_prices *prices, const adit_mining_plan *plan, adit_error *err);

bool adit_prices_start(adit_prices *prices, struct event_base *loop, adit_log *log,
                       adit_error *err);
void adit_prices_stop(adit_prices *prices);

/* Reaches the node afresh, through `proxy`, which is copied and may be NULL. */
void adit_prices_reroute(adit_prices *prices, const adit_proxy *proxy, struct event_base *loop,
                         adit_log *log);

/* Adds the earnings to a snapshot. */
void adit_prices_apply(const adit_prices *prices, adit_snapshot *snapshot);

#endif
