/* From words to flags, and from each flag to its rules. */
#include "cli/settings/other_miners/reading.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "cli/settings/suggest.h"

enum {
    MOST_RULES = 4 /* for one flag */
};

typedef struct rules {
    size_t count;
    adit_rule at[MOST_RULES];
    const adit_foreign_switch *of_coin; /* in place of a rule */
} rules;

char *adit_reading_keep(adit_reading *reading, const char *format, ...)
{
    char *text = reading->strings + reading->used;
    const size_t room = sizeof reading->strings - reading->used;
    va_list args;
    va_start(args, format);
    const size_t length = (size_t)vsnprintf(text, room, format, args);
    va_end(args);
    if (length + 1 < room) {
        reading->used += length + 1;
        return text;
    }
    reading->full = true;
    *text = '\0';
    return &reading->strings[sizeof reading->strings - 1];
}

bool adit_word_among(const char *word, const char *words, bool any_case)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strlen(word) == length && (any_case ? strncasecmp : strncmp)(word, words, length) == 0)
            return true;
    }
    return false;
}

/* A negative offset is not one. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && isalpha((unsigned char)word[1 + (word[1] == '-')]);
}

/* adit's own flags, in full, may stand in any miner's line. */
static adit_rule own_rule(adit_option_id id)
{
    const adit_option *option = adit_option_at(id);
    const adit_rule_kind kind = id == ADIT_OPT_ALGO     ? ADIT_RULE_ALGO
                                : id == ADIT_OPT_COIN   ? ADIT_RULE_COIN
                                : id == ADIT_OPT_URL    ? ADIT_RULE_POOL
                                : id == ADIT_OPT_USER   ? ADIT_RULE_LOGIN
                                : id == ADIT_OPT_PASS   ? ADIT_RULE_PASSWORD
                                : id == ADIT_OPT_WORKER ? ADIT_RULE_WORKER
                                                        : ADIT_RULE_SET;
    return (adit_rule){.kind = kind,
                       .to = option->name,
                       .takes = option->value ? ADIT_TAKES_VALUE : ADIT_TAKES_NOTHING};
}

static const adit_foreign_switch *find_switch(const adit_other_miner *miner, const char *name)
{
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        for (const adit_foreign_switch *s = (*coin)->foreign_switches; s && s->miner; s++)
            if (strcmp(s->miner, miner->name) == 0 && strcmp(s->flag, name) == 0)
                return s;
    return NULL;
}

static rules find_rules(const adit_other_miner *miner, const char *word)
{
    rules found = {0};
    const bool two_dashes = word[1] == '-';
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "=") - 1 - two_dashes,
             word + 1 + two_dashes);
    if (!two_dashes && name[1] && !miner->one_dash)
        return found;
    for (const adit_rule *rule = miner->rules; rule->flags; rule++) {
        if (adit_word_among(name, rule->flags, miner->any_case)) {
            ADIT_ASSERT(found.count < MOST_RULES);
            found.at[found.count++] = *rule;
        }
    }
    if (found.count || !two_dashes)
        return found;

    const adit_option_id id = adit_option_named(name, strlen(name));
    found.of_coin = find_switch(miner, name);
    if (found.of_coin)
        found.at[found.count++] = (adit_rule){.kind = ADIT_RULE_NOTE, .takes = ADIT_TAKES_EITHER};
    else if (id != ADIT_OPTIONS && adit_option_serves(id, ADIT_COMMAND_MINE))
        found.at[found.count++] = own_rule(id);
    return found;
}

/* A password may begin with a dash, but an empty shell variable must not make a flag one. */
static bool is_value(const adit_reading *r, const adit_rule *rule, const char *word)
{
    return !is_flag(word) || (rule->kind == ADIT_RULE_PASSWORD && word[1] != '-' &&
                              find_rules(r->miner, word).count == 0);
}

static bool is_list(const adit_other_miner *miner, const adit_rule *rule)
{
    return miner->spaced_lists && (rule->unit || rule->kind == ADIT_RULE_NOTE ||
                                   (rule->kind == ADIT_RULE_POOL && miner->pool_lists));
}

static adit_foreign_flag read_flag(adit_reading *r, const adit_rule *rule, int at, int count,
                                   const char *const *words)
{
    const char *word = words[at], *equals = strchr(word, '=');
    adit_foreign_flag flag = {.first = at, .last = at};
    flag.shown = adit_reading_keep(r, "%.*s", (int)strcspn(word, "="), word);
    flag.name = flag.shown + strspn(flag.shown, "-");
    char *value = equals ? adit_reading_keep(r, "%s", equals + 1) : NULL;
    while (rule->takes != ADIT_TAKES_NOTHING && (!value || is_list(r->miner, rule)) &&
           flag.last + 1 < count && is_value(r, rule, words[flag.last + 1]))
        value = adit_reading_keep(r, "%s%s%s", value ? value : "", value ? "," : "",
                                  words[++flag.last]);
    for (char *c = value; c && is_list(r->miner, rule) && (c = strchr(c, ' '));)
        *c = ',';
    flag.value = value;
    return flag;
}

/* Makes `*list` adit's own: "true" or "false" for each entry. */
static adit_rule rule_of_switch(adit_reading *r, const adit_foreign_switch *s, const char **list)
{
    char own[ADIT_MAX_DEVICES * sizeof "false," + 1] = "";
    for (const char *rest = s->value ? *list : NULL; rest;) {
        const size_t length = strcspn(rest, ",");
        const bool on = strlen(s->value) == length && strncasecmp(rest, s->value, length) == 0;
        snprintf(own + strlen(own), sizeof own - strlen(own), "%s%s", *own ? "," : "",
                 on ? "true" : "false");
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    *list = adit_reading_keep(r, "%s", own);
    if (strstr(own, "true"))
        return (adit_rule){.flags = s->flag, .kind = ADIT_RULE_SET, .to = s->option};
    return (adit_rule){.kind = ADIT_RULE_NOTE, .text = s->otherwise};
}

static bool apply_all(adit_reading *r, rules *found, adit_foreign_flag flag, adit_error *err)
{
    if (!flag.value && found->at[0].takes == ADIT_TAKES_VALUE)
        return adit_fail(err, ADIT_E_INPUT, "%s needs a value", flag.shown);
    if (found->of_coin)
        found->at[0] = rule_of_switch(r, found->of_coin, &flag.value);
    for (size_t i = 0; i < found->count; i++) {
        /* Where another rule sets the value, this one only turns the option on. */
        adit_foreign_flag given = flag;
        if (found->count > 1 && found->at[i].kind == ADIT_RULE_ENABLE)
            given.value = NULL;
        if (!adit_reading_apply(r, &found->at[i], &given, err))
            return false;
    }
    return true;
}

/* Names a stray word by its place alone, since it may be the rest of a password. */
static bool refuse_unknown(const char *word, int at, adit_error *err)
{
    if (!is_flag(word))
        return adit_fail(err, ADIT_E_INPUT, "argument %d is neither a flag nor a flag's value", at);
    const int dashes = 1 + (word[1] == '-');
    char name[64];
    snprintf(name, sizeof name, "%.*s", dashes == 1 ? 1 : (int)strcspn(word + 2, "="),
             word + dashes);
    return adit_fail(err, ADIT_E_INPUT,
                     "argument %d, %.*s%s%s, is a flag that adit cannot translate; leave it out, "
                     "or see `adit --help` for adit's own",
                     at, dashes, word, adit_word_shown(name).text,
                     dashes == 1 && word[2] ? "..." : "");
}

bool adit_reading_read(adit_reading *reading, int first, int count, const char *const *words,
                       adit_error *err)
{
    bool ok = true;
    for (int at = first; at < count; at++) {
        rules found = is_flag(words[at]) ? find_rules(reading->miner, words[at]) : (rules){0};
        if (found.count == 0) {
            reading->unknown_at = at;
            return ok && refuse_unknown(words[at], at, err);
        }
        const adit_foreign_flag flag = read_flag(reading, &found.at[0], at, count, words);
        adit_error later;
        ok = apply_all(reading, &found, flag, ok ? err : &later) && ok;
        at = flag.last;
    }
    return ok;
}
