#include "coins/placeholder.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "coins/list.h"

/* How much a word says for a placeholder. "account" may be somebody's name; "ACCOUNT" and
 * "your_account" are not. */
enum {
    FILLER = 1,
    NOUN = 2,
    ORDER = 4,
    TELLTALE = NOUN | ORDER
};

/* A word comes before any that it begins with. */
static const struct {
    const char *text;
    unsigned weight;
} words[] = {
    {"wallet", TELLTALE},    {"address", TELLTALE},
    {"changeme", TELLTALE},  {"placeholder", TELLTALE},
    {"undefined", TELLTALE}, {"null", TELLTALE},
    {"xxxx", TELLTALE},      {"wal", NOUN},
    {"addr", NOUN},          {"account", NOUN},
    {"login", NOUN},         {"user", NOUN},
    {"name", NOUN},          {"email", NOUN},
    {"todo", NOUN},          {"your", ORDER},
    {"here", ORDER},         {"insert", ORDER},
    {"enter", ORDER},        {"paste", ORDER},
    {"put", ORDER},          {"replace", ORDER},
    {"my", FILLER},          {"the", FILLER},
    {"with", FILLER},        {"goes", FILLER},
    {"or", FILLER},          {"id", FILLER},
    {"btc", FILLER},         {"eth", FILLER},
    {"sol", FILLER},         {"coin", FILLER},
    {"pool", FILLER},        {"mining", FILLER},
    {"payout", FILLER},      {"public", FILLER},
    {"receiving", FILLER},   {"example", FILLER},
    {"0x", FILLER},          {"x", FILLER},
    {"_", FILLER},           {"-", FILLER},
    {" ", FILLER},
};

static bool begins_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool begins_with_any(const char *text, const char *const *starts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (begins_with(text, starts[i]))
            return true;
    return false;
}

/* The length of the word or coin's name that `text` begins with, or 0. Adds to `weight`. */
static size_t weigh_word(unsigned *weight, const char *text)
{
    for (size_t i = 0; i < ADIT_COUNT(words); i++) {
        if (begins_with(text, words[i].text)) {
            *weight |= words[i].weight;
            return strlen(words[i].text);
        }
    }
    for (const adit_coin *const *coin = adit_coins; *coin; coin++) {
        const char *const names[] = {(*coin)->algorithm->coin, (*coin)->short_name};
        for (size_t i = 0; i < ADIT_COUNT(names); i++)
            if (names[i] && begins_with(text, names[i]))
                return strlen(names[i]);
    }
    return 0;
}

/* Whether all before the worker's name is made of those words, and says enough. */
static bool is_guides_word(const char *login)
{
    const char *end = login + strcspn(login, "./+:");
    const bool capitals = login + strcspn(login, "abcdefghijklmnopqrstuvwxyz") >= end;
    if (!capitals && login[strcspn(login, "@/")] == '@')
        return false; /* wallet.smith@mail.example */
    while (capitals && end > login && isdigit((unsigned char)end[-1]))
        end--;
    unsigned weight = capitals ? ORDER : 0;
    while (login < end) {
        const size_t length = weigh_word(&weight, login);
        if (length == 0)
            return false;
        login += length;
    }
    return (weight & TELLTALE) == TELLTALE;
}

const char *adit_placeholder_refusal(const char *login)
{
    static const char *const openings[] = {"\"", "'", "`", "\u201c", "\u2018", "<", "[",
                                           "{",  "(", "$", "%",      ".",      "=", ":"};
    static const char *const gaps[] = {"..", "\u2026", "**"};
    const char *past_word = login;
    while (isalnum((unsigned char)*past_word))
        past_word++;
    if (begins_with_any(past_word + strspn(past_word, " "), gaps, ADIT_COUNT(gaps)))
        return "is the shortened form of an address, as wallets and pools display it; copy the "
               "whole address";
    if (!*login || begins_with_any(login, openings, ADIT_COUNT(openings)))
        return "begins like a quoted address, a placeholder or a variable that was not filled in; "
               "give the bare address";
    return is_guides_word(login) ? "is a placeholder from an example, and would pay nobody; put "
                                   "your own address in its place"
                                 : NULL;
}
