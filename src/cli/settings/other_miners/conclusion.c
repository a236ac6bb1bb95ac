/* From a finished reading to adit's own flags. */
#include <string.h>
#include <strings.h>

#include "cli/settings/card_values.h"
#include "cli/settings/other_miners/reading.h"

typedef const char *pool_row[ADIT_POOL_PARTS];

static void add(adit_reading *r, adit_option_id id, const char *value)
{
    if (value && r->setting_count == ADIT_COUNT(r->settings))
        r->full = true;
    else if (value)
        r->settings[r->setting_count++] = (adit_setting){id, value};
}

/* One password with as many entries as there are pools is a list. */
static void split_passwords(adit_reading *r, adit_foreign_coin *coin)
{
    adit_pool_part *passwords = coin->parts[ADIT_RULE_PASSWORD];
    if (!r->miner->pool_lists || coin->count[ADIT_RULE_PASSWORD] != 1)
        return;
    const char *rest = passwords[0].text;
    size_t entries = 1;
    for (const char *c = rest; (c = strchr(c, ',')); c++)
        entries++;
    if (entries != coin->count[ADIT_RULE_POOL])
        return;
    coin->count[ADIT_RULE_PASSWORD] = entries;
    for (size_t i = 0; i < entries; i++) {
        const size_t length = strcspn(rest, ",");
        passwords[i].text = adit_reading_keep(r, "%.*s", (int)length, rest);
        rest += length + 1;
    }
}

/* As many as there are pools go to them in order. One that stands before or after them all is for
 * all, unless the pools have logins of their own. Any other is for the pool before it. */
static bool share_out(pool_row *rows, const adit_foreign_coin *coin, adit_rule_kind kind,
                      adit_error *err)
{
    static const char *const names[] = {"pool",     "login", "rig's name",
                                        "password", "port",  "TLS flag"};
    const size_t pools = coin->count[ADIT_RULE_POOL], count = coin->count[kind];
    for (size_t i = 0; i < count; i++) {
        const adit_pool_part *part = &coin->parts[kind][i];
        const bool outside =
            part->pool == 0 || (part->pool == pools && coin->count[ADIT_RULE_LOGIN] <= 1);
        if (count == 1 && outside && !part->numbered && pools > 0) {
            for (size_t pool = 0; pool < pools; pool++)
                rows[pool][kind] = part->text;
            return true;
        }
        const size_t pool = count == pools && !part->numbered ? i + 1 : part->pool;
        if (pool == 0 || !rows[pool - 1][ADIT_RULE_POOL] || rows[pool - 1][kind])
            return adit_fail(err, ADIT_E_INPUT,
                             "it is not clear which pool each %s is for; give one, or one for "
                             "each pool",
                             names[kind]);
        rows[pool - 1][kind] = part->text;
    }
    return true;
}

/* A flag may ask for TLS that the URL does not, but never takes it away. */
static bool add_url(adit_reading *r, const pool_row row, adit_error *err)
{
    const char *url = row[ADIT_RULE_POOL], *scheme_end = strstr(url, "://");
    const bool tls = row[ADIT_RULE_TLS] && *row[ADIT_RULE_TLS];
    if (row[ADIT_RULE_PORT])
        url = adit_reading_keep(r, "%s:%s", url, row[ADIT_RULE_PORT]);
    adit_url parsed;
    if (!adit_coins_parse_url(&parsed, url, err))
        return false;
    if (parsed.protocol == ADIT_URL_STRATUM && (tls || !scheme_end))
        url = adit_reading_keep(r, "stratum+%s://%s", tls ? "ssl" : "tcp", parsed.name);
    else if (tls && !parsed.tls)
        return adit_fail(err, ADIT_E_INPUT, "TLS is asked for, and the URL of the node %s has none",
                         parsed.name);
    add(r, ADIT_OPT_URL, url);
    return true;
}

static bool add_pools(adit_reading *r, adit_foreign_coin *coin, bool dual, adit_error *err)
{
    pool_row rows[ADIT_MAX_ENDPOINTS] = {{NULL}};
    for (size_t i = 0; i < coin->count[ADIT_RULE_POOL]; i++)
        rows[i][ADIT_RULE_POOL] = coin->parts[ADIT_RULE_POOL][i].text;
    split_passwords(r, coin);
    for (adit_rule_kind kind = ADIT_RULE_LOGIN; kind < ADIT_POOL_PARTS; kind++)
        if (!share_out(rows, coin, kind, err))
            return false;

    for (size_t i = 0; i < coin->count[ADIT_RULE_POOL]; i++) {
        if (!rows[i][ADIT_RULE_POOL])
            continue;
        if (!add_url(r, rows[i], err))
            return false;
        add(r, ADIT_OPT_COIN, dual ? coin->coin->algorithm->name : NULL);
        if (i == 0 || rows[i][ADIT_RULE_LOGIN] != rows[i - 1][ADIT_RULE_LOGIN])
            add(r, ADIT_OPT_USER, rows[i][ADIT_RULE_LOGIN]); /* one for all is inherited */
        add(r, ADIT_OPT_WORKER, rows[i][ADIT_RULE_WORKER]);
        add(r, ADIT_OPT_PASS, rows[i][ADIT_RULE_PASSWORD]);
        for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
            add(r, id, coin->own[i][id]);
    }
    return true;
}

static void move(adit_reading *r, adit_option_id from, adit_option_id to)
{
    if (r->values[from])
        r->values[to] = r->values[from];
    r->values[from] = NULL;
}

/* Clocks and lists were written for the cards that the miner saw, and must reach no others. */
static void keep_to_maker(adit_reading *r)
{
    if (r->values[ADIT_OPT_DEVICES] || r->values[ADIT_OPT_CONFIG])
        return;
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (r->values[id] && adit_option_is_per_card(id) &&
            (adit_card_is_control(id) || strstr(r->values[id], adit_card_separator(id))))
            r->values[ADIT_OPT_DEVICES] = r->miner->maker;
}

/* Settles what several flags have a say in. */
static void settle(adit_reading *r)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        r->values[id] = r->off[id] ? NULL : r->values[id] ? r->values[id] : r->presets[id];
    const char **api = &r->values[ADIT_OPT_API];
    if (*api && r->api_host)
        *api = adit_reading_keep(r, "%s:%s", r->api_host, *api);
    if (r->sensor && strcasecmp(r->sensor, "edge") != 0) {
        const bool memory = strcasecmp(r->sensor, "memory") == 0;
        move(r, ADIT_OPT_TEMP_LIMIT,
             memory ? ADIT_OPT_MEM_TEMP_LIMIT : ADIT_OPT_JUNCTION_TEMP_LIMIT);
        move(r, ADIT_OPT_TEMP_RESUME,
             memory ? ADIT_OPT_MEM_TEMP_RESUME : ADIT_OPT_JUNCTION_TEMP_RESUME);
    }
}

/* The coin of a miner that has but one. */
static const adit_coin *unspoken_coin(const adit_other_miner *miner)
{
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        for (const adit_foreign_name *n = (*coin)->foreign_names; n && n->name; n++)
            if (!*n->name && adit_word_among(miner->name, n->miners, false))
                return *coin;
    return NULL;
}

static bool has_parts(const adit_foreign_coin *coin)
{
    for (adit_rule_kind kind = 0; kind < ADIT_POOL_PARTS; kind++)
        if (coin->count[kind])
            return true;
    return false;
}

static bool add_algo(adit_reading *r, adit_error *err)
{
    const adit_coin *first = r->coins[0].coin, *second = r->coins[1].coin;
    if (!first && r->values[ADIT_OPT_CONFIG] && !second && !has_parts(&r->coins[1]))
        return true;
    if (!first)
        return adit_fail(err, ADIT_E_INPUT, "say what to mine: --algo %s",
                         adit_with_coins("{algo for Coin:, or --algo }").text);
    if (!second && has_parts(&r->coins[1]))
        return adit_fail(err, ADIT_E_INPUT,
                         "it has a pool or login for a second coin, but names none; for a "
                         "fallback, give the first pool's flags again");
    if (r->command == ADIT_COMMAND_MINE)
        add(r, ADIT_OPT_ALGO,
            adit_reading_keep(r, "%s%s%s", first->algorithm->name, second ? "+" : "",
                              second ? second->algorithm->name : ""));
    return true;
}

static bool add_all(adit_reading *r, adit_error *err)
{
    const bool mines = r->command == ADIT_COMMAND_MINE;
    if (r->command != ADIT_COMMAND_DEVICES && !add_algo(r, err))
        return false;
    if (mines && !r->coins[0].count[ADIT_RULE_POOL] && !r->values[ADIT_OPT_CONFIG])
        return adit_fail(err, ADIT_E_INPUT, "there is no pool; name one with --url HOST:PORT");
    if (!mines && r->values[ADIT_OPT_DRY_RUN])
        return adit_fail(err, ADIT_E_INPUT, "it means `adit %s`, which has no --dry-run",
                         adit_command_at(r->command)->name);
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (adit_option_serves(id, r->command))
            add(r, id, r->values[id]);
    for (size_t i = 0; mines && i < ADIT_MAX_COINS; i++)
        if (!add_pools(r, &r->coins[i], r->coins[1].coin != NULL, err))
            return false;
    return true;
}

bool adit_reading_conclude(adit_reading *reading, adit_error *err)
{
    if (!reading->coins[0].coin)
        reading->coins[0].coin = unspoken_coin(reading->miner);
    settle(reading);
    keep_to_maker(reading);
    const bool ok = add_all(reading, err);
    if (reading->full)
        return adit_fail(err, ADIT_E_INPUT, "its lists are too long to translate");
    return ok;
}
