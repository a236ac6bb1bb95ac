/* What can be said of a pool, a node or a login without connecting. It takes every coin to say it,
 * since one's address or key may be given in place of another's. Checks fail with ADIT_E_INPUT. */
#ifndef ADIT_COINS_ENDPOINT_H
#define ADIT_COINS_ENDPOINT_H

#include "coins/list.h"

/* The URL's fit with the coin and with the shared settings, TLS, and the login. */
bool adit_endpoint_check(const adit_endpoint *endpoint, const adit_coin *coin, adit_error *err);

/* The part of that which does not look at the login. */
bool adit_endpoint_check_connection(const adit_endpoint *endpoint, const adit_coin *coin,
                                    adit_error *err);

/* Whether one of the options of `owner` can mean anything to this pool or node. */
bool adit_endpoint_takes(const adit_endpoint *endpoint, const adit_coin *owner,
                         const adit_option *option);

/* Refuses those of the owner's `flags` that cannot. */
bool adit_endpoint_check_flags(const adit_endpoint *endpoint, const adit_coin *owner,
                               const adit_value *flags, adit_error *err);

/* Refuses a key or a seed phrase, in words that follow the text's name: "holds a ...". */
bool adit_check_no_secret(const char *text, adit_error *err);

/* The coin, other than the endpoint's, to which `login` seems to belong; or NULL. */
const adit_coin *adit_other_coins_address(const char *login, const adit_endpoint *endpoint);

/* Whether `text` begins as an address of a coin with `long_addresses` does. */
bool adit_is_long_address(const char *text);

/* A login as it may be shown: a long address shortened, anything like a key withheld. */
char *adit_login_shown(char *text, size_t size, const char *login);

#endif
