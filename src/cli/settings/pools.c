#include "cli/settings/pools.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/settings/login_file.h"
#include "coins/ergo/address.h"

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

/* --restamp and --no-restamp are one setting. */
static bool is_set(const adit_pool *pool, adit_option_id id)
{
    if (id == ADIT_OPT_RESTAMP || id == ADIT_OPT_NO_RESTAMP)
        return pool->of[ADIT_OPT_RESTAMP].text || pool->of[ADIT_OPT_NO_RESTAMP].text;
    return pool->of[id].text != NULL;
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
    if (password && adit_url_parse(&url, password, err))
        return adit_fail(err, ADIT_E_INPUT,
                         "there is no pool: -p is the password here, and -o is the pool");
    return adit_fail(err, ADIT_E_INPUT,
                     "there is no pool: name one with -o stratum+tcp://HOST:PORT, or a node with "
                     "-o http://HOST:PORT (Ergo) or -o neptune://127.0.0.1:9799; `adit demo` needs "
                     "neither");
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

static bool choose_coin(adit_pool *pool, const adit_engine_settings *engine, adit_error *err)
{
    const adit_value *coin = &pool->of[ADIT_OPT_COIN];
    const char *name = coin->text;
    if (!name && engine->coin_count > 1 && pool->url.protocol == ADIT_URL_NEPTUNE)
        name = "neptune";
    if (!name)
        return engine->coin_count == 1 ||
               adit_fail(
                   err, ADIT_E_INPUT, "with two algorithms, each pool must name its coin: add %s",
                   pool->of[ADIT_OPT_URL].file ? "\"coin\": \"ergo\" or \"neptune\""
                                               : "--coin ergo or --coin neptune after its -o");
    for (pool->coin = 0; pool->coin < engine->coin_count; pool->coin++)
        if (engine->coins[pool->coin] == adit_algorithm_find(name))
            return true;
    return adit_fail(
        err, ADIT_E_INPUT,
        "its coin is not one that the algorithm (-a) mines; a coin is ergo or neptune");
}

static bool mines_neptune(const adit_pool *pool)
{
    return pool->endpoint.algorithm == adit_algorithm_find("neptune");
}

/* Whether a setting given for no pool in particular can mean anything to this one. */
static bool suits(const adit_pools *pools, const adit_pool *pool, adit_option_id id)
{
    switch (id) {
    case ADIT_OPT_USER:
        return pool->coin == pools->at[0].coin;
    case ADIT_OPT_PASS:
        return pool->url.protocol == ADIT_URL_STRATUM;
    case ADIT_OPT_TLS_FINGERPRINT:
    case ADIT_OPT_TLS_CA:
        return pool->url.tls;
    case ADIT_OPT_DIFFICULTY_MODE:
    case ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE:
    case ADIT_OPT_ALLOW_REDIRECT:
        return pool->url.protocol == ADIT_URL_STRATUM;
    case ADIT_OPT_NODE_COOKIE:
        return pool->url.protocol == ADIT_URL_NEPTUNE;
    case ADIT_OPT_NO_RESTAMP:
    case ADIT_OPT_RESTAMP:
        return mines_neptune(pool);
    default:
        return true;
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
        return same_login(heir, from) && keeps_secret(&heir->url, &from->url);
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
    return adit_url_parse(url, row[ADIT_OPT_URL].text, &ignored);
}

/* A file's top-level password is for the file's pools. An -o has it only as it would inherit it
 * from one of them, or if the file names none, and so can mean no other. */
static bool has_files_password(const adit_pool *pool, const adit_values *file)
{
    for (size_t i = 0; i < file->pool_count; i++) {
        adit_url url;
        if (!file->pools[i][ADIT_OPT_PASS].text && read_url(&url, file->pools[i]) &&
            keeps_secret(&pool->url, &url))
            return true;
    }
    return file->pool_count == 0 || pool->of[ADIT_OPT_URL].file;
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
        if (!coin && read_url(&url, file->pools[i]) && url.protocol == ADIT_URL_NEPTUNE)
            coin = "neptune";
        if (!coin)
            coin = file->of[ADIT_OPT_ALGO].text;
        if (!coin || adit_algorithm_find(coin) == pool->endpoint.algorithm) {
            fill(pool, file->pools[i], ADIT_OPT_USER);
            fill(pool, file->pools[i], ADIT_OPT_WORKER);
        }
    }
}

/* A node pays an address, and knows no workers. */
static bool compose_login(adit_pool *pool, const char *login, adit_error *err)
{
    const char *worker = pool->of[ADIT_OPT_WORKER].text;
    if (!worker || pool->url.protocol != ADIT_URL_STRATUM || strchr(login, '.'))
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

static bool restamps(const adit_pool *pool)
{
    if (pool->of[ADIT_OPT_RESTAMP].text)
        return adit_value_is_on(&pool->of[ADIT_OPT_RESTAMP]);
    return mines_neptune(pool) && !adit_value_is_on(&pool->of[ADIT_OPT_NO_RESTAMP]);
}

static bool login_is_a_pools(const adit_pools *pools, const char *login)
{
    for (const adit_pool *pool = pools->at; login && pool < pools->at + pools->count; pool++)
        if (pool->url.protocol == ADIT_URL_STRATUM && pool->login &&
            adit_ergo_same_wallet(pool->login, login))
            return true;
    return false;
}

static void set_endpoint(const adit_pools *pools, adit_pool *pool)
{
    const adit_value *of = pool->of;
    pool->endpoint = (adit_endpoint){
        .algorithm = pool->endpoint.algorithm,
        .url = of[ADIT_OPT_URL].text,
        .login = pool->login,
        .password = of[ADIT_OPT_PASS].text,
        .tls_fingerprint = of[ADIT_OPT_TLS_FINGERPRINT].text,
        .tls_ca = of[ADIT_OPT_TLS_CA].text,
        .difficulty_mode = (adit_difficulty_mode)of[ADIT_OPT_DIFFICULTY_MODE].number,
        .no_extranonce_subscribe = adit_value_is_on(&of[ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE]),
        .allow_redirect = adit_value_is_on(&of[ADIT_OPT_ALLOW_REDIRECT]),
        .no_address_check = adit_value_is_on(&of[ADIT_OPT_NO_ADDRESS_CHECK]),
        .restamp = restamps(pool),
        .testnet = adit_value_is_on(&of[ADIT_OPT_TESTNET]),
        .login_is_a_pools = login_is_a_pools(pools, pool->login),
        .node_cookie = of[ADIT_OPT_NODE_COOKIE].text,
        .timeout = of[ADIT_OPT_POOL_TIMEOUT].number,
        .return_after = of[ADIT_OPT_POOL_RETURN].number,
    };
}

/* Finds each pool's coin and kind, on which all else depends. */
static bool identify(adit_pools *pools, const adit_values *flags, const adit_values *file,
                     const adit_engine_settings *engine, adit_error *err)
{
    bool served[ADIT_MAX_COINS] = {false};
    for (adit_pool *pool = pools->at; pool < pools->at + pools->count; pool++) {
        if (!adit_url_parse(&pool->url, pool->of[ADIT_OPT_URL].text, err))
            return blame(pools, pool, err);
        if (pool->url.protocol != ADIT_URL_NEPTUNE) {
            fill(pool, flags->of, ADIT_OPT_COIN);
            fill(pool, file->of, ADIT_OPT_COIN);
        }
        if (!choose_coin(pool, engine, err))
            return blame(pools, pool, err);
        pool->endpoint.algorithm = engine->coins[pool->coin];
        served[pool->coin] = true;
    }
    for (size_t coin = 0; coin < engine->coin_count; coin++)
        if (!served[coin])
            return adit_fail(err, ADIT_E_INPUT,
                             "no pool serves %s: add -o URL --coin %s, or mine one algorithm",
                             engine->coins[coin]->name, engine->coins[coin]->name);
    return true;
}

bool adit_pools_resolve(adit_pools *pools, const adit_values *flags, const adit_values *file,
                        const adit_engine_settings *engine, adit_error *err)
{
    gather(pools, flags, file);
    if (pools->count == 0)
        return refuse_none(flags, err);
    if (!check_order(flags, engine->coin_count, err) || !identify(pools, flags, file, engine, err))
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

/* An endpoint cannot tell this flag from its absence. */
static bool check_no_restamp(const adit_pool *pool, adit_error *err)
{
    return mines_neptune(pool) || !adit_value_is_on(&pool->of[ADIT_OPT_NO_RESTAMP]) ||
           adit_fail(err, ADIT_E_INPUT,
                     "--no-restamp is for a Neptune node, which %s is not; put it after the -o "
                     "that it describes, or leave it out",
                     pool->url.name);
}

bool adit_pools_check(const adit_pools *pools, adit_error *err)
{
    for (size_t i = 0; i < pools->count; i++)
        if (!check_no_restamp(&pools->at[i], err) ||
            !adit_endpoint_check(&pools->at[i].endpoint, err))
            return blame(pools, &pools->at[i], err);
    return true;
}
