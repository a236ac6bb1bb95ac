#include "source/placeholder.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"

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
    {"ergo", FILLER},        {"erg", FILLER},
    {"neptune", FILLER},     {"btc", FILLER},
    {"eth", FILLER},         {"sol", FILLER},
    {"coin", FILLER},        {"pool", FILLER},
    {"mining", FILLER},      {"payout", FILLER},
    {"public", FILLER},      {"receiving", FILLER},
    {"example", FILLER},     {"0x", FILLER},
    {"x", FILLER},           {"_", FILLER},
    {"-", FILLER},           {" ", FILLER},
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
        size_t i = 0;
        while (i < ADIT_COUNT(words) && !begins_with(login, words[i].text))
            i++;
        if (i == ADIT_COUNT(words))
            return false;
        weight |= words[i].weight;
        login += strlen(words[i].text);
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
