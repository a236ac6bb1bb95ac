/* What mining.set_difficulty means. Some pools send the network's target in each job and expect it
 * to be multiplied by the difficulty. The others send the share's target, and announce a difficulty
 * that is already part of it. The two look alike on the wire. */
#ifndef ADIT_COINS_ERGO_POOL_TARGET_H
#define ADIT_COINS_ERGO_POOL_TARGET_H

#include "base/u256.h"
#include "source/endpoint.h"

/* The target that a share must meet, given the job's and a finite `difficulty` above zero. Fails
 * only under ADIT_DIFFICULTY_MULTIPLY, if the product is not from 1 to 2^256 - 1. */
bool adit_ergo_share_target(adit_u256 *share, adit_u256 target, double difficulty,
                            adit_difficulty_mode mode, adit_error *err);

/* Whether the target can only be the main network's own. */
bool adit_ergo_is_block_target(adit_u256 target);

#endif
