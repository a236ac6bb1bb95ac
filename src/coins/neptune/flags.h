/* Neptune's own flags, for adit_flag(). Their rows are in coin.c. */
#ifndef ADIT_COINS_NEPTUNE_FLAGS_H
#define ADIT_COINS_NEPTUNE_FLAGS_H

#include "base/value.h"

enum {
    ADIT_NEPTUNE_LISTEN,
    ADIT_NEPTUNE_LOGIN,
    ADIT_NEPTUNE_NODE_COOKIE,
    ADIT_NEPTUNE_NO_RESTAMP,
    ADIT_NEPTUNE_RESTAMP,
    ADIT_NEPTUNE_FLAGS
};

static inline bool adit_neptune_restamps(const adit_value *flags)
{
    const adit_value restamp = adit_flag(flags, ADIT_NEPTUNE_RESTAMP);
    return restamp.text ? restamp.number != 0
                        : adit_flag(flags, ADIT_NEPTUNE_NO_RESTAMP).number == 0;
}

#endif
