#include "cli/settings/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/settings/card_values.h"
#include "cli/settings/choices.h"
#include "cli/settings/config.h"
#include "os/textfile.h"

/* Reads "NAME" or "NAME+NAME". */
static bool read_names(const adit_coin *named[ADIT_MAX_COINS], const char *text, adit_error *err)
{
    char names[100];
    snprintf(names, sizeof names, "%s", text);
    char *second = strchr(names, '+');
    if (second)
        *second++ = '\0';
    char *const parts[ADIT_MAX_COINS] = {names, second};
    for (size_t i = 0; i < ADIT_MAX_COINS && parts[i]; i++) {
        adit_trim(parts[i]);
        named[i] = adit_choose_coin(parts[i], err);
        if (!named[i])
            return false;
    }
    if (named[0] == named[1])
        return adit_fail(err, ADIT_E_INPUT, "%s is named twice; for both coins say %s",
                         named[0]->algorithm->name, adit_with_coins("{dual algo:+}").text);
    return true;
}

/* Whatever the order, the coins come out in that of the list. */
static bool read_coins(adit_mining_plan *plan, const char *text, adit_error *err)
{
    const adit_coin *named[ADIT_MAX_COINS] = {NULL};
    if (!read_names(named, text, err))
        return false;
    for (const adit_coin *const *coin = adit_coins; *coin; coin++) {
        if (*coin == named[0] || *coin == named[1]) {
            plan->coins[plan->engine.coin_count] = *coin;
            plan->engine.coins[plan->engine.coin_count++] = (*coin)->algorithm;
        }
    }
    return true;
}

static bool choose_coins(adit_mining_plan *plan, adit_error *err)
{
    const adit_value *algo = &plan->of[ADIT_OPT_ALGO];
    if (!algo->text && !plan->demo)
        return adit_fail(err, ADIT_E_INPUT, "say what to mine: -a %s (\"algo\" in a file)",
                         adit_with_coins("{algo for Coin:, or -a }").text);
    if (read_coins(plan, algo->text ? algo->text : adit_coins[0]->algorithm->name, err))
        return true;
    if (algo->file)
        adit_error_set(err, err->code, "%s, line %u: %s", algo->file, algo->line, err->message);
    return false;
}

static bool choose_heat(adit_heat_limit *limit, const adit_value *of, adit_option_id pause,
                        adit_option_id resume, adit_error *err)
{
    *limit = (adit_heat_limit){.pause = of[pause].number, .resume = of[resume].number};
    if (adit_value_varies(&of[pause], pause))
        return true; /* each card's is judged in its turn */
    if (of[pause].text && !adit_value_is_on(&of[pause]))
        *limit = (adit_heat_limit){.pause = ADIT_HEAT_OFF};
    else if (of[pause].text && limit->resume >= limit->pause)
        return adit_value_fail(err, &of[resume], resume, "needs a --%s that is higher",
                               adit_option_at(pause)->name);
    return true;
}

/* What each card may have for itself. */
static bool choose_manner(adit_engine_settings *engine, const adit_mining_plan *plan,
                          const adit_value *of, adit_error *err)
{
    engine->balance = (unsigned)of[ADIT_OPT_BALANCE].number;
    engine->intensity = (unsigned)of[ADIT_OPT_INTENSITY].number;
    return adit_choose_search(engine->search, plan->coins, engine->coin_count, of, err) &&
           choose_heat(&engine->core_heat, of, ADIT_OPT_TEMP_LIMIT, ADIT_OPT_TEMP_RESUME, err) &&
           choose_heat(&engine->junction_heat, of, ADIT_OPT_JUNCTION_TEMP_LIMIT,
                       ADIT_OPT_JUNCTION_TEMP_RESUME, err) &&
           choose_heat(&engine->memory_heat, of, ADIT_OPT_MEM_TEMP_LIMIT, ADIT_OPT_MEM_TEMP_RESUME,
                       err);
}

static bool choose_engine(adit_mining_plan *plan, adit_error *err)
{
    const adit_value *of = plan->of;
    adit_engine_settings *engine = &plan->engine;
    engine->watchdog_seconds = of[ADIT_OPT_WATCHDOG_TIMEOUT].number;
    engine->watchdog_exit = adit_value_is_on(&of[ADIT_OPT_WATCHDOG]);
    return choose_coins(plan, err) && adit_check_work_height(of, err) &&
           choose_manner(engine, plan, of, err);
}

static bool choose_card_coins(adit_engine_settings *engine, const adit_mining_plan *plan,
                              const adit_value *coins, adit_error *err)
{
    const adit_coin *named[ADIT_MAX_COINS] = {NULL};
    if (!coins->text)
        return true;
    if (!read_names(named, coins->text, err))
        return adit_value_fail(err, coins, ADIT_OPT_CARD_COINS, "cannot be read: %s", err->message);
    for (size_t i = 0; i < ADIT_MAX_COINS; i++) {
        if (named[i] && named[i] != plan->coins[0] && named[i] != plan->coins[1])
            return adit_value_fail(err, coins, ADIT_OPT_CARD_COINS, "names %s, which -a does not",
                                   named[i]->algorithm->name);
        engine->skips[i] = plan->coins[i] != named[0] && plan->coins[i] != named[1];
    }
    return true;
}

/* A table that is built ahead of time would be built at the offset for mining. */
bool adit_plan_card(adit_engine_settings *engine, const adit_mining_plan *plan,
                    const adit_card *card, adit_error *err)
{
    *engine = plan->engine;
    if (!choose_manner(engine, plan, card->of, err))
        return false;
    for (size_t i = 0; i < engine->coin_count; i++)
        engine->search[i].no_prebuild |= card->of[ADIT_OPT_BUILD_MEM_OFFSET].text != NULL;
    return choose_card_coins(engine, plan, &card->of[ADIT_OPT_CARD_COINS], err);
}

/* A coin's own protocol stays on this machine, and may carry a key to its node's wallet. */
static bool choose_proxy(adit_mining_plan *plan, adit_error *err)
{
    const adit_value *proxy = &plan->of[ADIT_OPT_PROXY];
    if (!proxy->text)
        return true;
    if (!adit_proxy_parse(&plan->proxy, proxy->text, err))
        return adit_value_fail(err, proxy, ADIT_OPT_PROXY, "%s", err->message);
    for (size_t i = 0; i < plan->pools.count; i++) {
        adit_url *url = &plan->pools.at[i].endpoint.url;
        url->proxy = url->own ? NULL : &plan->proxy;
    }
    return true;
}

static bool check_control(const adit_value *of, adit_error *err)
{
    const adit_value *control = &of[ADIT_OPT_API_CONTROL];
    return !adit_value_is_on(control) || (of[ADIT_OPT_API].text && of[ADIT_OPT_API_TOKEN].text) ||
           adit_value_fail(err, control, ADIT_OPT_API_CONTROL,
                           "needs --api, and --api-token or --api-token-file");
}

/* Of --api-token and --api-token-file, the flag wins over the key. */
static bool read_token(adit_mining_plan *plan, adit_error *err)
{
    adit_value *token = &plan->of[ADIT_OPT_API_TOKEN], *path = &plan->of[ADIT_OPT_API_TOKEN_FILE];
    if (token->text && path->text && token->file == path->file)
        return adit_value_fail(err, path, ADIT_OPT_API_TOKEN_FILE,
                               "cannot stand beside --api-token; give one of them");
    if (token->text && !token->file)
        *path = (adit_value){0};
    if (!path->text)
        return true;
    char *text = adit_textfile_read(path->text, ADIT_MAX_VALUE, err);
    if (!text)
        return false;
    adit_trim(text);
    const bool ok = adit_value_set(&plan->token, ADIT_OPT_API_TOKEN, text, err);
    free(text);
    *token = plan->token;
    return ok || adit_fail(err, err->code, "%s: %s", adit_textfile_name(path->text), err->message);
}

static bool fill_plan(adit_mining_plan *plan, const adit_values *flags, adit_error *err)
{
    const char *config = flags->of[ADIT_OPT_CONFIG].text;
    if (config && !adit_config_read(&plan->file, config, err))
        return false;
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        plan->of[id] = flags->of[id].text ? flags->of[id] : plan->file.of[id];
    return choose_engine(plan, err) && read_token(plan, err) && check_control(plan->of, err) &&
           (plan->demo || adit_pools_resolve(&plan->pools, flags, &plan->file, plan->coins,
                                             plan->engine.coin_count, err)) &&
           choose_proxy(plan, err);
}

adit_mining_plan *adit_plan_make(const adit_arguments *arguments, adit_error *err)
{
    adit_mining_plan *plan = adit_alloc(sizeof *plan, err);
    if (!plan)
        return NULL;
    plan->demo = arguments->command == ADIT_COMMAND_DEMO;
    if (fill_plan(plan, &arguments->values, err))
        return plan;
    adit_plan_release(plan);
    return NULL;
}

void adit_plan_release(adit_mining_plan *plan)
{
    if (!plan)
        return;
    adit_pools_release(&plan->pools);
    adit_values_release(&plan->file);
    free(plan->token.text);
    free(plan);
}
