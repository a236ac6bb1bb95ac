#include "cli/settings/pools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/settings/login_file.h"
#include "coins/endpoint.h"

static bool blame(const adit_pools *pools, const adit_pool *pool, adit_error *err)
{
    const adit_value *url = &pool->of[ADIT_OPT_URL];
    if (url->file)
        return adit_fail(err, err->code, "%s, the pool on line %u: %s", url->file, url->line,
                         err->message);
    if (pools->count > 1)
        return adit_fail(err, err->code, "-o number %td: %s", pool - pools->at + 1, err->message);
    return false;
}

static bool is_set(const adit_pool *pool, adit_option_id id)
{
    const char *twin = adit_option_at(id)->twin;
    return pool->of[id].text || (twin && pool->of[adit_option_named(twin, strlen(twin))].text);
}

static void fill(adit_pool *pool, const adit_value *from, adit_option_id id)
{
    if (!is_set(pool, id))
        pool->of[id] = from[id];
}

static bool is_login(adit_option_id id)
{
    return id == ADIT_OPT_USER || id == ADIT_OPT_PASS;
}

/* Pools named with -o replace the file's. Flags without an -o override each of the file's. */
static void gather(adit_pools *pools, const adit_values *flags, const adit_values *file)
{
    const adit_values *origin = flags->pool_count ? flags : file;
    pools->count = origin->pool_count;
    for (size_t i = 0; i < pools->count; i++) {
        for (adit_option_id id = 0; origin == file && id < ADIT_OPTIONS; id++)
            fill(&pools->at[i], flags->of, id);
        for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
            fill(&pools->at[i], origin->pools[i], id);
    }
}

static bool refuse_none(const adit_values *flags, adit_error *err)
{
    const char *password = flags->of[ADIT_OPT_PASS].text;
    adit_url url;
    if (password && adit_coins_parse_url(&url, password, err))
        return adit_fail(err, ADIT_E_INPUT,
                         "there is no pool: -p is the password here, and -o is the pool");
    return adit_fail(err, ADIT_E_INPUT,
                     "there is no pool: name one with -o stratum+tcp://HOST:PORT, or a node with "
                     "-o %s; `adit demo` needs neither",
                     adit_with_coins("{node: or -o }").text);
}

/* `-u A -o P -u B -o Q` would pay B at P and A at Q, which is not what it seems to say. */
static bool check_order(const adit_values *flags, size_t coin_count, adit_error *err)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        if (!flags->of[id].text || (!is_login(id) && id != ADIT_OPT_COIN))
            continue;
        const bool reversed = flags->pool_count > 0 && flags->pools[0][id].text;
        const bool ambiguous = coin_count > 1 && (id == ADIT_OPT_COIN || flags->pool_count == 0);
        if (reversed || ambiguous)
            return adit_value_fail(
                err, &flags->of[id], id,
                "could be meant for more than one pool; put each after the -o that it describes");
    }
    return true;
}

static bool choose_coin(adit_pool *pool, const adit_coin *const *coins, size_t count,
                        adit_error *err)
{
    const char *name = pool->of[ADIT_OPT_COIN].text;
    pool->coin = name         ? adit_coin_named(name)
                 : count == 1 ? coins[0]
                              : adit_coin_of_url(&pool->endpoint.url);
    if (!name && !pool->coin)
        return adit_fail(
            err, ADIT_E_INPUT, "with two algorithms, each pool must name its coin: add %s",
            adit_with_coins(pool->of[ADIT_OPT_URL].file ? "\"coin\": \"{coin:\" or \"}\""
                                                        : "--coin {coin: or --coin } after its -o")
                .text);
    for (size_t i = 0; i < count; i++)
        if (coins[i] == pool->coin)
            return true;
    return adit_fail(err, ADIT_E_INPUT,
                     "its coin is not one that the algorithm (-a) mines; a coin is %s",
                     adit_with_coins("{coin: or }").text);
}

/* Whether a setting given for no pool in particular can mean anything to this one. */
static bool suits(const adit_pools *pools, const adit_pool *pool, adit_option_id id)
{
    switch (id) {
    case ADIT_OPT_USER:
        return pool->coin == pools->at[0].coin;
    case ADIT_OPT_PASS:
        return pool->endpoint.url.protocol == ADIT_URL_STRATUM;
    case ADIT_OPT_TLS_FINGERPRINT:
    case ADIT_OPT_TLS_CA:
        return pool->endpoint.url.tls;
    case ADIT_OPT_DIFFICULTY_MODE:
    case ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE:
    case ADIT_OPT_ALLOW_REDIRECT:
        return pool->endpoint.url.protocol == ADIT_URL_STRATUM;
    default:
        return !adit_option_owner(id) ||
               adit_endpoint_takes(&pool->endpoint, adit_option_owner(id), adit_option_at(id));
    }
}

/* A setting that suits no pool goes to them all, where it is refused rather than lost. */
static void apply_default(adit_pools *pools, const adit_value *defaults, adit_option_id id)
{
    bool any = id == ADIT_OPT_PASS;
    for (size_t i = 0; i < pools->count; i++)
        any = any || suits(pools, &pools->at[i], id);
    for (size_t i = 0; i < pools->count; i++)
        if (!any || suits(pools, &pools->at[i], id))
            fill(&pools->at[i], defaults, id);
}

static bool same_login(const adit_pool *a, const adit_pool *b)
{
    const char *first = a->of[ADIT_OPT_USER].text, *second = b->of[ADIT_OPT_USER].text;
    return first && second && strcmp(first, second) == 0;
}

/* Whether a password meant for one pool shows itself to nobody new by going to another. */
static bool keeps_secret(const adit_url *to, const adit_url *from)
{
    return to->protocol == ADIT_URL_STRATUM && from->protocol == ADIT_URL_STRATUM &&
           strcmp(to->host, from->host) == 0 && (to->tls || !from->tls);
}

/* What weakens a check, or suits one server, is never passed on. */
static bool may_inherit(const adit_pool *heir, const adit_pool *from, adit_option_id id)
{
    switch (id) {
    case ADIT_OPT_WORKER:
        return true;
    case ADIT_OPT_USER:
    case ADIT_OPT_POOL_TIMEOUT:
    case ADIT_OPT_POOL_RETURN:
        return heir->coin == from->coin;
    case ADIT_OPT_PASS:
        return same_login(heir, from) && keeps_secret(&heir->endpoint.url, &from->endpoint.url);
    case ADIT_OPT_NO_ADDRESS_CHECK:
        return heir->coin == from->coin && same_login(heir, from);
    default:
        return false;
    }
}

/* From the nearest pool before, or failing that, after. Logins come before what follows them. */
static void inherit(adit_pools *pools)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        for (size_t i = 0; i < pools->count; i++) {
            for (size_t step = 1; step < pools->count; step++) {
                const adit_pool *from = &pools->at[step <= i ? i - step : step];
                if (may_inherit(&pools->at[i], from, id))
                    fill(&pools->at[i], from->of, id);
            }
        }
    }
}

static bool read_url(adit_url *url, const adit_value *row)
{
    adit_error ignored;
    return adit_coins_parse_url(url, row[ADIT_OPT_URL].text, &ignored);
}

/* A file's top-level password is for the file's pools. An -o has it only as it would inherit it
 * from one of them, or if the file names none, and so can mean no other. */
static bool has_files_password(const adit_pool *pool, const adit_values *file)
{
    if (file->pool_count == 0 || pool->of[ADIT_OPT_URL].file)
        return true;
    for (size_t i = 0; i < file->pool_count; i++) {
        adit_url url;
        if (!file->pools[i][ADIT_OPT_PASS].text && read_url(&url, file->pools[i]) &&
            keeps_secret(&pool->endpoint.url, &url))
            return true;
    }
    return false;
}

static void apply_file(adit_pools *pools, const adit_values *file)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (id != ADIT_OPT_PASS)
            apply_default(pools, file->of, id);
    for (adit_pool *pool = pools->at; pool < pools->at + pools->count; pool++)
        if (suits(pools, pool, ADIT_OPT_PASS) && has_files_password(pool, file))
            fill(pool, file->of, ADIT_OPT_PASS);
}

/* Trying another pool with -o keeps the wallet of the file's pools, but not their password. */
static void keep_wallet(adit_pool *pool, const adit_values *file)
{
    for (size_t i = 0; i < file->pool_count; i++) {
        const char *coin = file->pools[i][ADIT_OPT_COIN].text;
        adit_url url;
        if (!coin && read_url(&url, file->pools[i]) && url.own)
            coin = adit_coin_of_url(&url)->algorithm->name;
        if (!coin)
            coin = file->of[ADIT_OPT_ALGO].text;
        if (!coin || adit_coin_named(coin) == pool->coin) {
            fill(pool, file->pools[i], ADIT_OPT_USER);
            fill(pool, file->pools[i], ADIT_OPT_WORKER);
        }
    }
}

/* The dots of an e-mail address are its own, and it ends in letters. */
static bool names_a_worker(const char *login)
{
    const char *at = strchr(login, '@'), *dot = strrchr(login, '.');
    if (!at || !dot)
        return dot != NULL;
    const bool slashed = strchr(login, '/') != NULL; /* WALLET.rig0/name@example.org */
    return slashed || (dot > at && dot != strchr(at, '.') && strpbrk(dot, "0123456789_"));
}

/* A node pays an address, and knows no workers. */
static bool compose_login(adit_pool *pool, const char *login, adit_error *err)
{
    const char *worker = pool->of[ADIT_OPT_WORKER].text;
    if (!worker || pool->endpoint.url.protocol != ADIT_URL_STRATUM || names_a_worker(login))
        worker = "";
    const size_t size = strlen(login) + strlen(worker) + 2;
    pool->login = adit_alloc(size, err);
    if (pool->login)
        snprintf(pool->login, size, "%s%s%s", login, *worker ? "." : "", worker);
    return pool->login != NULL;
}

/* Reads each file once, since it may be a pipe. */
static bool set_logins(adit_pools *pools, adit_error *err)
{
    for (size_t i = 0; i < pools->count; i++) {
        const char *user = pools->at[i].of[ADIT_OPT_USER].text;
        if (!user || pools->at[i].login)
            continue;
        char *from_file = user[0] == '@' ? adit_login_file_read(user + 1, err) : NULL;
        bool ok = from_file || user[0] != '@';
        for (size_t j = i; ok && j < pools->count; j++)
            if (same_login(&pools->at[i], &pools->at[j]))
                ok = compose_login(&pools->at[j], from_file ? from_file : user, err);
        free(from_file);
        if (!ok)
            return blame(pools, &pools->at[i], err);
    }
    return true;
}

static bool login_is_a_pools(const adit_pools *pools, const char *login)
{
    for (const adit_pool *pool = pools->at; login && pool < pools->at + pools->count; pool++)
        if (pool->endpoint.url.protocol == ADIT_URL_STRATUM && pool->login &&
            pool->coin->same_wallet && pool->coin->same_wallet(pool->login, login))
            return true;
    return false;
}

static void set_endpoint(const adit_pools *pools, adit_pool *pool)
{
    const adit_value *of = pool->of;
    pool->endpoint = (adit_endpoint){
        .protocols = &pool->coin->protocols,
        .flags = adit_flags_of(pool->coin, of),
        .url = pool->endpoint.url,
        .login = pool->login,
        .password = of[ADIT_OPT_PASS].text,
        .tls_fingerprint = of[ADIT_OPT_TLS_FINGERPRINT].text,
        .tls_ca = of[ADIT_OPT_TLS_CA].text,
        .difficulty_mode = (adit_difficulty_mode)of[ADIT_OPT_DIFFICULTY_MODE].number,
        .no_extranonce_subscribe = adit_value_is_on(&of[ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE]),
        .allow_redirect = adit_value_is_on(&of[ADIT_OPT_ALLOW_REDIRECT]),
        .no_address_check = adit_value_is_on(&of[ADIT_OPT_NO_ADDRESS_CHECK]),
        .testnet = adit_value_is_on(&of[ADIT_OPT_TESTNET]),
        .login_is_a_pools = login_is_a_pools(pools, pool->login),
        .timeout = of[ADIT_OPT_POOL_TIMEOUT].number,
        .return_after = of[ADIT_OPT_POOL_RETURN].number,
    };
}

/* Finds a pool's coin and kind, on which all else depends. */
static bool identify(adit_pool *pool, const adit_values *flags, const adit_values *file,
                     const adit_coin *const *coins, size_t coin_count, adit_error *err)
{
    if (!adit_coins_parse_url(&pool->endpoint.url, pool->of[ADIT_OPT_URL].text, err))
        return false;
    if (!pool->endpoint.url.own) {
        fill(pool, flags->of, ADIT_OPT_COIN);
        fill(pool, file->of, ADIT_OPT_COIN);
    }
    if (!choose_coin(pool, coins, coin_count, err))
        return false;
    pool->endpoint.protocols = &pool->coin->protocols;
    return true;
}

static bool check_served(const adit_pools *pools, const adit_coin *coin, adit_error *err)
{
    for (size_t i = 0; i < pools->count; i++)
        if (pools->at[i].coin == coin)
            return true;
    return adit_fail(err, ADIT_E_INPUT,
                     "no pool serves %s: add -o URL --coin %s, or mine one algorithm",
                     coin->algorithm->name, coin->algorithm->name);
}

bool adit_pools_resolve(adit_pools *pools, const adit_values *flags, const adit_values *file,
                        const adit_coin *const *coins, size_t coin_count, adit_error *err)
{
    gather(pools, flags, file);
    if (pools->count == 0)
        return refuse_none(flags, err);
    if (!check_order(flags, coin_count, err))
        return false;
    for (size_t i = 0; i < pools->count; i++)
        if (!identify(&pools->at[i], flags, file, coins, coin_count, err))
            return blame(pools, &pools->at[i], err);
    for (size_t i = 0; i < coin_count; i++)
        if (!check_served(pools, coins[i], err))
            return false;

    /* All that the flags say, outright or by inheritance, comes before the file's defaults. */
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        apply_default(pools, flags->of, id);
    if (flags->pool_count)
        inherit(pools);
    apply_file(pools, file);
    for (size_t i = 0; flags->pool_count && i < pools->count; i++)
        keep_wallet(&pools->at[i], file);
    inherit(pools);

    if (!set_logins(pools, err))
        return false;
    for (size_t i = 0; i < pools->count; i++)
        set_endpoint(pools, &pools->at[i]);
    return true;
}

void adit_pools_release(adit_pools *pools)
{
    for (size_t i = 0; i < pools->count; i++)
        free(pools->at[i].login);
    pools->count = 0;
}

static bool check_pool(const adit_pool *pool, adit_error *err)
{
    for (const adit_coin *const *owner = adit_coins; *owner; owner++)
        if (!adit_endpoint_check_flags(&pool->endpoint, *owner, adit_flags_of(*owner, pool->of),
                                       err))
            return false;
    return adit_endpoint_check(&pool->endpoint, pool->coin, err);
}

bool adit_pools_check(const adit_pools *pools, adit_error *err)
{
    for (size_t i = 0; i < pools->count; i++)
        if (!check_pool(&pools->at[i], err))
            return blame(pools, &pools->at[i], err);
    return true;
}
