/* Cost and revenue cover the same time. */
#include "support.h"

#include <math.h>

#include "report/earnings.h"

static void pass(adit_meter *meter, adit_snapshot *rig, double seconds, double watts)
{
    rig->uptime += seconds;
    rig->devices[0].readings.watts = watts;
    adit_meter_read(meter, rig);
}

static void assert_near(double value, double expected)
{
    assert_true(fabs(value - expected) < 1e-9);
}

static void a_rig_that_stops_still_pays_for_the_power_that_it_took(void **state)
{
    (void)state;
    static adit_snapshot rig = {.coin_count = 1, .device_count = 1};
    const adit_market market = {
        .power_price = 0.5, .coins = {{.price = 2, .network = {.difficulty = 86400, .reward = 1}}}};
    adit_meter meter = {0};
    pass(&meter, &rig, 50, 30); /* before mining began */
    rig.coins[0].total = (adit_tally){.hashes = 900, .rate = 10, .mean_rate = 10};
    pass(&meter, &rig, 90, 200);
    adit_earnings_reckon(&rig, &market, &meter);
    assert_near(rig.outlay.profit_per_day, 20 - 2.4);

    pass(&meter, &rig, 5, NAN);
    rig.coins[0].total = (adit_tally){.hashes = 900, .rate = 1, .mean_rate = 9};
    pass(&meter, &rig, 10, 20);
    adit_earnings_reckon(&rig, &market, &meter);
    assert_near(rig.outlay.kwh_per_day, 182 * 0.024);
    assert_near(rig.outlay.profit_per_day, 18 - 182 * 0.012);
    assert_near(rig.outlay.hashes_per_joule, 1.0 / 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rig_that_stops_still_pays_for_the_power_that_it_took),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
