#include "cli/commands/outfit.h"

#include <stdlib.h>

#include "os/clock.h"

#define APPLY_SECONDS 20.0
#define RESTORE_SECONDS 3.0

/* A coin whose cards are missing may have them back after a restart. */
static bool check_coins_served(const adit_outfit *outfit, const adit_mining_plan *plan,
                               adit_error *err)
{
    for (size_t coin = 0; coin < plan->engine.coin_count; coin++) {
        bool served = false;
        for (size_t i = 0; i < outfit->count; i++)
            served = served || !outfit->engine[i].skips[coin];
        if (!served)
            return adit_value_fail(err, &plan->of[ADIT_OPT_CARD_COINS], ADIT_OPT_CARD_COINS,
                                   "leaves no card for %s; give it one, or take it out of -a",
                                   plan->engine.coins[coin]->name);
    }
    return true;
}

bool adit_outfit_plan(adit_outfit *outfit, const adit_mining_plan *plan,
                      const adit_device_list *devices, adit_log *log, adit_error *err)
{
    outfit->cards = adit_cards_deal(plan->of, devices, log, err);
    if (!outfit->cards)
        return false;
    outfit->count = devices->count;
    for (size_t i = 0; i < outfit->count; i++)
        if (!adit_plan_card(&outfit->engine[i], plan, &outfit->cards[i], err))
            return adit_fail(err, err->code, "%s: %s", devices->at[i].label, err->message);
    return devices->missing.count > 0 || check_coins_served(outfit, plan, err);
}

/* One value for every card is not meant for a CPU that mines beside them. */
void adit_outfit_apply(adit_outfit *outfit, const adit_device_list *devices, adit_log *log)
{
    for (size_t i = 0; i < outfit->count; i++) {
        const adit_wishes wishes = adit_card_wishes(&outfit->cards[i]);
        if (!devices->at[i].is_host || outfit->count == 1)
            outfit->engine[i].controls = adit_controls_start(&devices->at[i], &wishes, log);
    }
    const double deadline = adit_now() + APPLY_SECONDS;
    for (size_t i = 0; i < outfit->count; i++)
        adit_controls_await(outfit->engine[i].controls, deadline);
}

bool adit_outfit_restore(adit_outfit *outfit)
{
    for (size_t i = 0; i < outfit->count; i++)
        adit_controls_stop(outfit->engine[i].controls);
    const double deadline = adit_now() + RESTORE_SECONDS;
    bool ended = true;
    for (size_t i = 0; i < outfit->count; i++)
        ended &= adit_controls_await(outfit->engine[i].controls, deadline);
    return ended;
}

void adit_outfit_release(adit_outfit *outfit)
{
    for (size_t i = 0; i < outfit->count; i++)
        adit_controls_free(outfit->engine[i].controls);
    free(outfit->cards);
}
