/* Neptune Cash addresses, and the keys that people paste in their place. A `login` is an address,
 * perhaps followed by a dot and a worker's name. No message here quotes it. */
#ifndef ADIT_COINS_NEPTUNE_ADDRESS_H
#define ADIT_COINS_NEPTUNE_ADDRESS_H

#include "base/error.h"

/* Whether a spending or viewing key stands anywhere in `text`, even mistyped, cut short or without
 * its prefix. Such text must be neither shown nor sent. */
bool adit_neptune_holds_key(const char *text);

/* If `login` begins as an address does, sound or not, the letter of its network: m for the main
 * one, t testnet, z mock testnet, r regtest. Otherwise 0. */
char adit_neptune_address_network(const char *login);

/* The length of the address at the start of `login`. */
size_t adit_neptune_address_length(const char *login);

/* Checks that `login`, which may be NULL, is one that a node can pay. `unchecked` lets any run of
 * letters and digits pass for an address, so rule out a key first. Fails with ADIT_E_INPUT. */
bool adit_neptune_address_check(const char *login, bool unchecked, adit_error *err);

#endif
