#include "report/earnings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double hour = 3600, day = 24 * 3600, year = 365.25 * 24 * 3600;

static double known(double positive)
{
    return positive > 0 ? positive : NAN;
}

static adit_income income_of(const adit_coin_snapshot *coin, adit_network_terms network,
                             double price)
{
    bool solo = false;
    for (const adit_source_status *source = coin->sources;
         source < coin->sources + coin->source_count; source++) {
        if (source->active && source->solo) {
            solo = true;
            network.difficulty = coin->difficulty;
            network.reward = source->reward > 0 ? source->reward : network.reward;
        }
    }
    const double coins_a_hash = known(network.reward) / known(network.difficulty);
    const double coins = coin->total.mean_rate * day * coins_a_hash;
    return (adit_income){.reckoned = true,
                         .coins_per_day = coins,
                         .accepted_coins_per_day = coin->total.pool_rate * day * coins_a_hash,
                         .seconds_to_block =
                             solo ? network.difficulty / known(coin->total.mean_rate) : NAN,
                         .revenue_per_day = coins * price};
}

/* One device without a power sensor leaves the rig's power unknown. */
static double watts_of(const adit_snapshot *snapshot)
{
    double watts = 0;
    for (size_t i = 0; i < snapshot->device_count; i++)
        watts += snapshot->devices[i].readings.watts;
    return watts;
}

void adit_meter_read(adit_meter *meter, const adit_snapshot *snapshot)
{
    const double watts = watts_of(snapshot), seconds = snapshot->uptime - meter->read_at;
    bool begun = false;
    for (size_t i = 0; i < snapshot->coin_count; i++)
        begun |= snapshot->coins[i].total.hashes > 0;
    meter->read_at = snapshot->uptime;
    if (begun && isfinite(watts)) {
        meter->joules += watts * seconds;
        meter->seconds += seconds;
    }
}

/* Revenue follows the mean rate, so cost follows the mean power. Two coins share the power, so then
 * there is no one efficiency. */
void adit_earnings_reckon(adit_snapshot *snapshot, const adit_market *market,
                          const adit_meter *meter)
{
    const double watts = watts_of(snapshot);
    const double mean_watts = meter->seconds > 0 ? meter->joules / meter->seconds : watts;
    double revenue = 0;
    for (size_t i = 0; i < snapshot->coin_count; i++) {
        adit_coin_snapshot *coin = &snapshot->coins[i];
        coin->income = income_of(coin, market->coins[i].network, market->coins[i].price);
        coin->income.unit = market->coins[i].unit;
        revenue += coin->income.revenue_per_day;
    }
    const double kwh = known(mean_watts) * 24 / 1000, cost = kwh * market->power_price;
    snapshot->outlay = (adit_outlay){
        .reckoned = true,
        .kwh_per_day = kwh,
        .hashes_per_joule =
            snapshot->coin_count == 1 ? snapshot->coins[0].total.rate / known(watts) : NAN,
        .cost_per_day = cost,
        .profit_per_day = revenue - cost};
}

static void put_known(json_t *object, const char *name, double value)
{
    if (isfinite(value))
        json_object_set_new(object, name, json_real(value));
}

json_t *adit_income_json(const adit_income *income)
{
    json_t *object = json_object();
    if (!income->reckoned)
        return object;
    if (income->unit)
        json_object_set_new(object, "unit", json_string(income->unit));
    put_known(object, "coins_per_day", income->coins_per_day);
    put_known(object, "accepted_coins_per_day", income->accepted_coins_per_day);
    put_known(object, "seconds_to_block", income->seconds_to_block);
    put_known(object, "revenue_per_day", income->revenue_per_day);
    return object;
}

json_t *adit_outlay_json(const adit_outlay *outlay)
{
    json_t *object = json_object();
    if (!outlay->reckoned)
        return object;
    put_known(object, "kwh_per_day", outlay->kwh_per_day);
    put_known(object, "hashes_per_joule", outlay->hashes_per_joule);
    put_known(object, "cost_per_day", outlay->cost_per_day);
    put_known(object, "profit_per_day", outlay->profit_per_day);
    return object;
}

typedef struct line {
    char text[300];
} line;

/* Adds "BEFORE 1.234 AFTER" to a list, if the figure is known. */
static void add(line *list, const char *before, double value, const char *after)
{
    const size_t used = strlen(list->text);
    if (isfinite(value))
        snprintf(list->text + used, sizeof list->text - used,
                 fabs(value) < 1000 ? "%s%s%.4g%s%s" : "%s%s%.0f%s%s", used ? ", " : "", before,
                 value, *after ? " " : "", after);
}

static void add_wait(line *list, double seconds)
{
    const char *const before = "a block every ";
    if (seconds >= 2 * year)
        add(list, before, seconds / year, "years");
    else if (seconds >= 2 * day)
        add(list, before, seconds / day, "days");
    else
        add(list, before, seconds >= hour ? seconds / hour : seconds,
            seconds >= hour ? "hours" : "s");
}

void adit_earnings_print(adit_log *log, const adit_snapshot *snapshot)
{
    const adit_outlay *outlay = &snapshot->outlay;
    if (!outlay->reckoned)
        return;
    for (size_t i = 0; i < snapshot->coin_count; i++) {
        const adit_income *income = &snapshot->coins[i].income;
        line list = {""};
        add(&list, "", income->coins_per_day, income->unit ? income->unit : "coins");
        add(&list, "", income->accepted_coins_per_day, "by accepted shares");
        add(&list, "worth ", income->revenue_per_day, "");
        add_wait(&list, income->seconds_to_block);
        if (*list.text)
            adit_log_line(log, ADIT_LOG_PLAIN, "Earnings a day, %s: %s",
                          snapshot->coins[i].algorithm, list.text);
    }
    line list = {""};
    add(&list, "", outlay->kwh_per_day, "kWh");
    add(&list, "cost ", outlay->cost_per_day, "");
    add(&list, "profit ", outlay->profit_per_day, "");
    if (*list.text)
        adit_log_line(log, ADIT_LOG_PLAIN, "Power a day: %s", list.text);
}
