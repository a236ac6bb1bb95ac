/* A coin for the tests, and the shortest example of one. A nonce wins if it mixes with the job's
 * seed to a number below the target. Only the CPU searches it. */
#ifndef TOY_TOY_H
#define TOY_TOY_H

#include "coins/coin.h"

enum {
    TOY_CHUNK,
    TOY_SEED,
    TOY_FLAGS
};

typedef struct toy_work {
    uint64_t seed, target;
} toy_work;

extern const adit_coin toy_coin;
extern const adit_algorithm toy_algorithm;

uint64_t toy_hash(uint64_t seed, uint64_t nonce);
adit_source_opener toy_node_open;

#endif
