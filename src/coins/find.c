/* Looking things up in the list of coins. */
#include <strings.h>

#include "coins/list.h"

const adit_coin *adit_coin_named(const char *name)
{
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        if (strcasecmp(name, (*coin)->algorithm->name) == 0 ||
            strcasecmp(name, (*coin)->algorithm->coin) == 0)
            return *coin;
    return NULL;
}

const adit_coin *adit_coin_of_url(const adit_url *url)
{
    for (const adit_coin *const *coin = adit_coins; url->own && *coin; coin++)
        if ((*coin)->scheme == url->own)
            return *coin;
    return NULL;
}

bool adit_coins_parse_url(adit_url *url, const char *text, adit_error *err)
{
    const adit_url_scheme *schemes[ADIT_MAX_LISTED_COINS + 1] = {NULL}, **next = schemes;
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        if ((*coin)->scheme)
            *next++ = (*coin)->scheme;
    return adit_url_parse(url, text, schemes, err);
}

void adit_coins_to_check(adit_check_settings *settings)
{
    for (size_t i = 0; adit_coins[i]; i++)
        settings->coins[i] =
            (adit_check_coin){adit_coins[i]->algorithm, adit_coins[i]->check_kernel};
}
