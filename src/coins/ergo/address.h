/* Ergo wallet addresses within a pool login, such as "ADDRESS.rig0" or "solo:ADDRESS/me@mail". */
#ifndef ADIT_COINS_ERGO_ADDRESS_H
#define ADIT_COINS_ERGO_ADDRESS_H

#include "base/error.h"

typedef enum adit_ergo_login {
    ADIT_ERGO_ACCOUNT, /* nothing like a wallet's address: only the pool can judge it */
    ADIT_ERGO_MAINNET,
    ADIT_ERGO_TESTNET,
    ADIT_ERGO_MISTYPED,
} adit_ergo_login;

/* Fills `err` for ADIT_ERGO_MISTYPED alone, without quoting the login. */
adit_ergo_login adit_ergo_login_judge(const char *login, adit_error *err);

/* What follows a prefix such as "solo:" or "SOL:", or else all of `login`. */
const char *adit_login_past_prefix(const char *login);

/* Whether its prefix may name another coin, to which an exchanging pool is to pay. */
bool adit_login_names_other_coin(const char *login);

/* Whether two logins name one address or account, whatever prefix and worker's name they have. */
bool adit_ergo_same_wallet(const char *a, const char *b);

#endif
