/* Logins that nobody owns: a guide's own word for the wallet, or a variable never filled in. A pool
 * takes them for an account's name, and accepts shares for ever. */
#ifndef ADIT_COINS_PLACEHOLDER_H
#define ADIT_COINS_PLACEHOLDER_H

/* If `login`, which has lost any prefix such as "solo:", is one, why it is refused, in words that
 * follow "the login". Otherwise NULL. */
const char *adit_placeholder_refusal(const char *login);

#endif
