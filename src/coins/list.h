/* The coins that this program was built with, and what depends on all of them. */
#ifndef ADIT_COINS_LIST_H
#define ADIT_COINS_LIST_H

#include "check/check.h"
#include "coins/coin.h"

enum {
    ADIT_MAX_LISTED_COINS = ADIT_CHECK_MAX_COINS,
    ADIT_MAX_COIN_OPTIONS = 64, /* of all coins together */
};

/* Up to a NULL. The first is the demo's, and the first two are those of `adit bench dual`. Of two
 * that share a device, the earlier should be the one that waits on memory. */
extern const adit_coin *const adit_coins[];

/* By the name of the algorithm or of the coin, in any case; NULL if there is none. */
const adit_coin *adit_coin_named(const char *name);

/* NULL unless the URL has a coin's own scheme. */
const adit_coin *adit_coin_of_url(const adit_url *url);

/* adit_url_parse(), with every coin's scheme. */
bool adit_coins_parse_url(adit_url *url, const char *text, adit_error *err);

/* Fills in `settings->coins`. */
void adit_coins_to_check(adit_check_settings *settings);

typedef struct adit_phrase {
    char text[400];
} adit_phrase;

/* Replaces each {WORD:SEPARATOR} in `text` with that word of every coin that has one, so that
 * "-a {algo: or -a }" names every algorithm. coins/words.c lists the words. */
adit_phrase adit_with_coins(const char *text);

#endif
