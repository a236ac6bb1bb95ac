/* Ergo, and those of its parts that have a file of their own beside coin.c. */
#ifndef ADIT_COINS_ERGO_COIN_H
#define ADIT_COINS_ERGO_COIN_H

#include "coins/coin.h"

extern const adit_coin adit_ergo_coin;

json_t *adit_ergo_verify(const adit_call *call, adit_error *err);
adit_kernel_check adit_ergo_check_kernel;

#endif
