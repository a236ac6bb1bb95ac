/* The blocks that a node has taken from us, each followed until it is deep in the chain or has lost
 * its place there. This part keeps the list and tells the owner; a coin's source asks the node. */
#ifndef ADIT_SOURCE_FOUND_BLOCKS_H
#define ADIT_SOURCE_FOUND_BLOCKS_H

#include "source/source.h"

enum {
    ADIT_BLOCK_DEPTH = 6, /* blocks on top of ours that confirm it */
    ADIT_MAX_FOLLOWED = 64
};

typedef struct adit_found_block {
    uint64_t height;
    char id[81];    /* in hex; "" while it is not known */
    uint64_t nonce; /* for a coin whose blocks are recognised by it */
    double reward;  /* in coins; 0 if it is not known */

    /* The list's own. */
    double since;
    uint64_t seen_at_tip;
    bool doubted;
} adit_found_block;

/* It starts zeroed, but for the first three. */
typedef struct adit_found_blocks {
    adit_log *log;
    const char *node, *unit; /* "127.0.0.1:9053", "ERG" */
    adit_found_block followed[ADIT_MAX_FOLLOWED];
    size_t count;
    uint64_t tips; /* the source adds one whenever the node's tip changes */
    uint64_t totals[ADIT_BLOCK_FATES];
} adit_found_blocks;

/* Announces a block, and starts to follow it. */
void adit_found_add(adit_found_blocks *blocks, const adit_found_block *block);

/* The next block whose height should be looked up in the node's best chain, or NULL. The pointer
 * is good until the next call that changes the list. */
adit_found_block *adit_found_due(adit_found_blocks *blocks);

/* What the best chain has at a height. */
typedef struct adit_chain_sighting {
    uint64_t height;
    const char *id; /* of the block there; NULL if the chain is not that long */
    uint64_t tip_height;
    uint64_t tips; /* the list's count when the question was asked */
} adit_chain_sighting;

/* Judges every followed block of that height. One whose id is still "" is not the one there. */
void adit_found_see(adit_found_blocks *blocks, const adit_chain_sighting *sighting);

/* Stops following the blocks of a height that the node will not look up. */
void adit_found_drop(adit_found_blocks *blocks, uint64_t height);

#endif
