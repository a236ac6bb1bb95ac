/* A Neptune source's wins, from when they are found until they are deep in the chain. */
#ifndef ADIT_COINS_NEPTUNE_NODE_WINS_H
#define ADIT_COINS_NEPTUNE_NODE_WINS_H

#include "coins/neptune/node/chain.h"
#include "source/node.h"

enum {
    ADIT_NEPTUNE_TRANSFER_TIMEOUTS = 4 /* how many a template or a block may take */
};

/* It starts zeroed, but for the first three. The wins themselves wait in the node. */
typedef struct adit_neptune_wins {
    adit_node *node;
    adit_neptune_link *link;
    const adit_neptune_chain *chain;

    bool restamp_refused; /* the node has turned a restamped block down */

    adit_neptune_solved *solved; /* the oldest win, once it has had its turn */
    adit_solution solved_from;
    adit_digest taken_on; /* the parent of the last block that the node took */
    double taken_at;
    double node_away_at;          /* when it was last seen to be */
    adit_chain_sighting sighting; /* the one that is being asked for */
    double look_after;            /* a look-up that failed is not repeated at once */
    bool told_of_archive;
} adit_neptune_wins;

/* Sends, settles and follows whatever is due. It may use the chain's channel. */
void adit_neptune_wins_step(adit_neptune_wins *wins);

/* Before the node is finished: saves a block that is still undelivered. */
void adit_neptune_wins_finish(adit_neptune_wins *wins);

#endif
