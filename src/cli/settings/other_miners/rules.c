/* What each kind of rule does to a reading. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/settings/arguments.h"
#include "cli/settings/other_miners/reading.h"
#include "cli/settings/suggest.h"

static void note(adit_reading *r, const adit_foreign_flag *flag, const char *text)
{
    if (r->note_count < ADIT_FOREIGN_NOTES)
        r->notes[r->note_count++] = adit_reading_keep(r, "%s: %s", flag->shown, text);
}

static void hide(adit_reading *r, const adit_foreign_flag *flag)
{
    for (int at = flag->first + (flag->last > flag->first); at <= flag->last; at++)
        r->secret[at] = true;
}

bool adit_url_may_hide_secret(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *rest = strpbrk(scheme_end ? scheme_end + 3 : url, "/?");
    return strchr(url, '@') || (rest && rest[1]);
}

/* A flag without a value says yes. */
static bool read_yes(bool *yes, const adit_foreign_flag *flag, adit_error *err)
{
    *yes = !flag->value || adit_word_among(flag->value, "1 on true yes", true);
    return *yes || adit_word_among(flag->value, "0 off false no", true) ||
           adit_fail(err, ADIT_E_INPUT, "%s takes 1 or 0, on or off, true or false", flag->shown);
}

/* Coins */

/* `miner` may be NULL, for any. */
static bool calls_it(const adit_other_miner *miner, const adit_coin *coin, const char *name)
{
    for (const adit_foreign_name *n = coin->foreign_names; n && n->name; n++)
        if (strcasecmp(name, n->name) == 0 &&
            (!miner || !n->miners || adit_word_among(miner->name, n->miners, false)))
            return true;
    return false;
}

const adit_coin *adit_foreign_coin_named(const char *name)
{
    for (const adit_coin *const *coin = adit_coins; *name && *coin; coin++)
        if (calls_it(NULL, *coin, name))
            return *coin;
    return adit_coin_named(name);
}

static bool name_coin(adit_reading *r, size_t place, const char *name,
                      const adit_foreign_flag *flag, adit_error *err)
{
    const adit_coin *coin = adit_foreign_coin_named(name);
    if (!coin)
        return adit_fail(err, ADIT_E_INPUT, "%s asks for %s, which adit does not mine; it has %s",
                         flag->shown, adit_word_shown(name).text,
                         adit_with_coins("{algo (Coin): and }").text);
    if (place >= ADIT_MAX_COINS || (r->coins[place].coin && r->coins[place].coin != coin))
        return adit_fail(err, ADIT_E_INPUT, "%s asks for %s as well as another coin; leave one out",
                         flag->shown, adit_word_shown(name).text);
    r->coins[place].coin = coin;
    return true;
}

/* "A", "A+B", or one more of a flag that is given once for each coin. */
static bool apply_algo(adit_reading *r, const adit_rule *rule, const adit_foreign_flag *flag,
                       adit_error *err)
{
    if (rule->second_coin && adit_word_among(flag->value, "none off", true))
        return true;
    size_t place = rule->second_coin ? 1 : r->current + r->coins[r->current].has_algo;
    if (!rule->second_coin && place < ADIT_MAX_COINS)
        r->current = place;
    for (const char *rest = flag->value;; place++) {
        const size_t length = strcspn(rest, "+;,");
        const char *name = adit_reading_keep(r, "%.*s", (int)length, rest);
        if (!name_coin(r, place, name, flag, err))
            return false;
        r->coins[place].has_algo = true;
        r->strange_names |= !calls_it(r->miner, r->coins[place].coin, name);
        if (!rest[length])
            return true;
        rest += length + 1;
    }
}

/* Pools */

/* The coin that a flag is for. Rigel says so with [1] or [2] before the value. */
static size_t place_of(const adit_reading *r, const adit_rule *rule, const char **value)
{
    if (strncmp(*value, "[1]", 3) != 0 && strncmp(*value, "[2]", 3) != 0)
        return rule->second_coin ? 1 : r->current;
    *value += 3;
    return (size_t)((*value)[-2] - '1');
}

static bool add_part(adit_foreign_coin *coin, const adit_rule *rule, const char *text,
                     const adit_foreign_flag *flag, adit_error *err)
{
    size_t *count = &coin->count[rule->kind];
    const size_t at = rule->kind == ADIT_RULE_POOL && rule->pool ? rule->pool - 1 : *count;
    if (at == ADIT_MAX_ENDPOINTS)
        return adit_fail(err, ADIT_E_INPUT, "%s is given for more than the limit of %d pools",
                         flag->shown, ADIT_MAX_ENDPOINTS);
    if (coin->parts[rule->kind][at].text)
        return adit_fail(err, ADIT_E_INPUT, "%s is given twice", flag->shown);
    coin->parts[rule->kind][at] = (adit_pool_part){
        text, rule->pool ? rule->pool : coin->count[ADIT_RULE_POOL], rule->pool > 0};
    *count = adit_max(*count, at + 1);
    return true;
}

static bool apply_part(adit_reading *r, const adit_rule *rule, const adit_foreign_flag *flag,
                       adit_error *err)
{
    const char *rest = flag->value ? flag->value : "on";
    adit_foreign_coin *coin = &r->coins[place_of(r, rule, &rest)];
    if (rule->kind == ADIT_RULE_PASSWORD ||
        (rule->kind == ADIT_RULE_POOL && adit_url_may_hide_secret(rest)))
        hide(r, flag);

    /* A password's commas may be its own, which shows only once the pools are counted. */
    const char *separators = r->miner->pool_lists && rule->kind != ADIT_RULE_PASSWORD ? "," : "";
    while (true) {
        const size_t length = strcspn(rest, separators);
        adit_foreign_flag one = *flag;
        one.value = adit_reading_keep(r, "%.*s", (int)length, rest);
        bool yes = true;
        if ((rule->kind == ADIT_RULE_TLS && !read_yes(&yes, &one, err)) ||
            !add_part(coin, rule, yes ? one.value : "", flag, err))
            return false;
        if (!rest[length])
            return true;
        rest += length + 1;
    }
}

/* Settings */

static adit_conversion convert(adit_label *to, adit_reading *r, const adit_rule *rule,
                               adit_option_id id, const char *entry)
{
    const bool leaves = !*entry || (r->miner->leave && strcmp(entry, r->miner->leave) == 0);
    if (id == ADIT_OPT_DEVICES && r->miner->maker && *entry && !entry[strspn(entry, "0123456789")])
        return rule->unit(to, adit_reading_keep(r, "%s:%s", r->miner->maker, entry));
    if (id == ADIT_OPT_DEVICES)
        return *entry ? rule->unit(to, entry) : ADIT_ENTRY_WRONG;
    /* A heat limit of 0 is "off" even where 0 leaves a card's clocks alone. */
    const bool turns_off = rule->unit == adit_unit_limit && *entry == '0';
    return leaves && !turns_off ? ADIT_ENTRY_LEFT : rule->unit(to, entry);
}

/* Sets nothing if every card is left alone. */
static bool set_each(adit_reading *r, const adit_rule *rule, adit_option_id id,
                     const adit_foreign_flag *flag, adit_error *err)
{
    char list[ADIT_MAX_DEVICES * (sizeof(adit_label) + 1)] = "";
    size_t seen[ADIT_ENTRY_WRONG + 1] = {0}, count = 0;
    for (const char *rest = flag->value; rest; count++) {
        const size_t length = strcspn(rest, ",");
        char *entry = adit_reading_keep(r, "%.*s", (int)length, rest);
        adit_trim(entry);
        adit_label to;
        const adit_conversion result = convert(&to, r, rule, id, entry);
        if (result == ADIT_ENTRY_WRONG || count == ADIT_MAX_DEVICES)
            return adit_fail(err, ADIT_E_INPUT, "entry %zu of %s is not one that %s takes",
                             count + 1, flag->shown, r->miner->name);
        if (id == ADIT_OPT_INTENSITY && result == ADIT_ENTRY_TAKEN && !r->named &&
            !adit_check_intensity(entry, err))
            return false;
        seen[result]++;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", count ? "," : "",
                 result == ADIT_ENTRY_TAKEN ? to.text : "-");
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    if (seen[ADIT_ENTRY_NEEDLESS])
        note(r, flag, rule->text);
    const char *before = id == ADIT_OPT_DEVICES ? r->values[id] : NULL;
    if (seen[ADIT_ENTRY_TAKEN])
        r->values[id] =
            adit_reading_keep(r, "%s%s%s", before ? before : "", before ? "," : "", list);
    return true;
}

static bool apply_set(adit_reading *r, const adit_rule *rule, const adit_foreign_flag *flag,
                      adit_error *err)
{
    const adit_option_id id = adit_option_named(rule->to, strlen(rule->to));
    const char *value = rule->takes == ADIT_TAKES_NOTHING && !flag->value ? "true" : flag->value;
    if (!value || id == ADIT_OPT_AS)
        return true;
    if (rule->unit)
        return set_each(r, rule, id, flag, err);
    if (adit_option_at(id)->secret || (id == ADIT_OPT_PROXY && strchr(value, '@')))
        hide(r, flag);
    if (id == ADIT_OPT_PROXY && !strstr(value, "://"))
        value = adit_reading_keep(r, "socks5://%s", value);

    /* To adit, port 0 is any port. */
    r->off[id] |= id == ADIT_OPT_API && rule->flags && strcmp(value, "0") == 0;
    adit_foreign_coin *coin = &r->coins[r->current];
    const size_t pools = coin->count[ADIT_RULE_POOL];
    if (!rule->flags && adit_option_is_per_pool(id) && pools > 0)
        coin->own[pools - 1][id] = value;
    else
        r->values[id] = value;
    return true;
}

static bool apply_enable(adit_reading *r, const adit_rule *rule, const adit_foreign_flag *flag,
                         adit_error *err)
{
    const adit_option_id id = adit_option_named(rule->to, strlen(rule->to));
    bool yes;
    if (!read_yes(&yes, flag, err))
        return false;
    r->off[id] = yes != (rule->kind == ADIT_RULE_ENABLE);
    r->presets[id] = rule->text;
    return true;
}

bool adit_reading_apply(adit_reading *reading, const adit_rule *rule, const adit_foreign_flag *flag,
                        adit_error *err)
{
    const char *value = flag->value;
    switch (rule->kind) {
    case ADIT_RULE_ALGO:
        return apply_algo(reading, rule, flag, err);
    case ADIT_RULE_COIN: {
        const size_t place = place_of(reading, rule, &value);
        return name_coin(reading, place, value, flag, err);
    }
    case ADIT_RULE_SET:
        return apply_set(reading, rule, flag, err);
    case ADIT_RULE_ENABLE:
    case ADIT_RULE_DISABLE:
        return apply_enable(reading, rule, flag, err);
    case ADIT_RULE_API_HOST:
        reading->api_host = value;
        return true;
    case ADIT_RULE_SENSOR:
        reading->sensor = value;
        return adit_word_among(value, "edge junction memory", true) ||
               adit_fail(err, ADIT_E_INPUT, "%s takes edge, junction or memory", flag->shown);
    case ADIT_RULE_NOTE:
        note(reading, flag, rule->text);
        return true;
    case ADIT_RULE_REFUSE:
        return adit_fail(err, ADIT_E_INPUT, "%s is refused: %s", flag->shown, rule->text);
    case ADIT_RULE_LIST:
        reading->command = ADIT_COMMAND_DEVICES;
        return true;
    case ADIT_RULE_BENCHMARK:
        reading->command = ADIT_COMMAND_BENCH;
        return !value || name_coin(reading, 0, value, flag, err);
    default:
        return apply_part(reading, rule, flag, err);
    }
}
