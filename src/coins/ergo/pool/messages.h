/* The jobs and shares of Ergo's pools, in any dialect. */
#ifndef ADIT_COINS_ERGO_POOL_MESSAGES_H
#define ADIT_COINS_ERGO_POOL_MESSAGES_H

#include "source/stratum/message.h"

extern const adit_pool_messages adit_ergo_pool_messages;

#endif
