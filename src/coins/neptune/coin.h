/* Neptune Cash, and those of its parts that have a file of their own. */
#ifndef ADIT_COINS_NEPTUNE_COIN_H
#define ADIT_COINS_NEPTUNE_COIN_H

#include "coins/coin.h"

extern const adit_coin adit_neptune_coin;

bool adit_neptune_relay(const adit_call *call, adit_error *err);
bool adit_neptune_submit(const adit_call *call, adit_error *err);
bool adit_bench_neptune(const adit_trial *trial, adit_error *err);

#endif
