/* Messages and help that name the coins, composed from the list. */
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "coins/list.h"

ADIT_PRINTF(2, 3) static void add(adit_phrase *to, const char *format, ...)
{
    const size_t used = strlen(to->text);
    va_list args;
    va_start(args, format);
    vsnprintf(to->text + used, sizeof to->text - used, format, args);
    va_end(args);
}

/* The word that `key` begins with, for the coin at `place` in the list; "" if it has none. */
static adit_phrase word_of(size_t place, const char *key)
{
    const adit_coin *coin = adit_coins[place];
    const char *algo = coin->algorithm->name, *name = coin->algorithm->coin;
    const char *scheme = coin->scheme ? coin->scheme->name : NULL;
    const bool two_names = strcasecmp(algo, name) != 0;
    const struct {
        const char *key, *word;
        bool goes_on;
        const char *more[3];
    } words[] = {
        {"algo:", algo, false, {0}},
        {"algo (Coin):", algo, two_names, {" (", name, ")"}},
        {"algo for Coin:", algo, two_names, {" for ", name, ""}},
        {"coin:", name, false, {0}}, /* in lower case */
        {"title:", coin->title, false, {0}},
        {"first algo:", place == 0 ? algo : NULL, false, {0}},
        {"dual algo:", place < 2 ? algo : NULL, false, {0}},
        {"second Coin:", place == 1 ? name : NULL, false, {0}},
        {"algo with height:", coin->height_sets ? algo : NULL, false, {0}},
        {"height sets:", coin->height_sets, false, {0}},
        {"scheme:", scheme, true, {"://127.0.0.1:PORT", "", ""}},
        {"node:", scheme ? coin->node_url : "http://HOST:PORT", !scheme, {" (", name, ")"}},
        {"verify:", coin->verify_usage, false, {0}},
    };
    adit_phrase word = {""};
    for (size_t i = 0; i < ADIT_COUNT(words); i++) {
        if (!words[i].word || strncmp(key, words[i].key, strlen(words[i].key)) != 0)
            continue;
        add(&word, "%s", words[i].word);
        if (words[i].goes_on)
            add(&word, "%s%s%s", words[i].more[0], words[i].more[1], words[i].more[2]);
    }
    for (char *c = word.text; *c && strncmp(key, "coin:", 5) == 0; c++)
        *c = (char)tolower((unsigned char)*c);
    return word;
}

adit_phrase adit_with_coins(const char *text)
{
    adit_phrase phrase = {""};
    for (const char *key; (key = strchr(text, '{')) != NULL;) {
        const char *separator = strchr(key, ':') + 1, *end = strchr(separator, '}');
        add(&phrase, "%.*s", (int)(key - text), text);
        int gap = 0;
        for (size_t place = 0; adit_coins[place]; place++) {
            const adit_phrase word = word_of(place, key + 1);
            if (!*word.text)
                continue;
            add(&phrase, "%.*s%s", gap, separator, word.text);
            gap = (int)(end - separator);
        }
        text = end + 1;
    }
    add(&phrase, "%s", text);
    return phrase;
}
