#include "coins/list.h"

extern const adit_coin adit_ergo_coin, adit_neptune_coin;

#ifdef ADIT_EXTRA_COIN /* one from outside src/, which the build names */
extern const adit_coin ADIT_EXTRA_COIN;
#endif

const adit_coin *const adit_coins[] = {
    &adit_ergo_coin,
    &adit_neptune_coin,
#ifdef ADIT_EXTRA_COIN
    &ADIT_EXTRA_COIN,
#endif
    NULL,
};

_Static_assert(ADIT_COUNT(adit_coins) - 1 <= ADIT_MAX_LISTED_COINS, "raise ADIT_MAX_LISTED_COINS");
