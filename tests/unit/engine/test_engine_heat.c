/* The guard against heat, on made-up readings. The rig only lends its log and a card's name. */
#include "fake_rig.h"

#include <math.h>

#include "engine/heat.h"

static adit_heat_guard guard_for(fake_rig *rig, adit_heat_limit core, adit_heat_limit junction)
{
    adit_heat_guard guard = {.log = rig->log, .info = rig->devices.at, .asked = {core, junction}};
    adit_heat_set_limits(&guard, (adit_temperatures){{98, 108, 103}});
    return guard;
}

static adit_heat_verdict judge(adit_heat_guard *guard, double core, double junction, double memory)
{
    return adit_heat_judge(guard, (adit_temperatures){{core, junction, memory}});
}

static void each_part_alone_pauses_a_card_until_it_is_ten_degrees_cooler(void **state)
{
    adit_heat_guard guard = guard_for(*state, (adit_heat_limit){0}, (adit_heat_limit){0});
    assert_false(judge(&guard, 97, 107, 102).hot);
    assert_true(judge(&guard, 70, 108, 80).hot);
    assert_true(judge(&guard, 70, 99, 80).hot);
    assert_false(judge(&guard, 97, 98, 102).hot);
    assert_true(judge(&guard, 98, 98, 80).hot);
    assert_true(judge(&guard, 88, 98, 103).hot);
    assert_false(judge(&guard, 88, 98, 93).hot);
    assert_int_equal(
        fake_rig_logged(*state, "GPU 0: heat limits: core 98 °C, junction 108 °C, memory 103 °C\n"),
        1);
    assert_int_equal(fake_rig_logged(*state, "junction at 108 °C; paused until it is down to 98"),
                     1);
}

static void the_owner_may_set_another_limit_or_none(void **state)
{
    adit_heat_guard guard =
        guard_for(*state, (adit_heat_limit){101, 60}, (adit_heat_limit){ADIT_HEAT_OFF, 0});
    const adit_heat_verdict verdict = judge(&guard, 100, 140, 80);
    assert_false(verdict.hot);
    assert_true(verdict.limits.of[0] == 101 && isnan(verdict.limits.of[1]));
    assert_true(verdict.limits.of[2] == 103);
    assert_true(judge(&guard, 101, 140, 80).hot);
    assert_true(judge(&guard, 61, 140, 80).hot);
    assert_false(judge(&guard, 60, 140, 80).hot);
}

static void a_resume_temperature_alone_must_be_below_the_cards_limit(void **state)
{
    const adit_heat_guard guard =
        guard_for(*state, (adit_heat_limit){.resume = 70}, (adit_heat_limit){.resume = 108});
    assert_true(guard.limits[0].pause == 98 && guard.limits[0].resume == 70);
    assert_true(guard.limits[1].pause == 108 && guard.limits[1].resume == 98);
}

static void a_sensor_is_missed_only_if_it_was_there(void **state)
{
    adit_heat_guard guard = guard_for(*state, (adit_heat_limit){0}, (adit_heat_limit){0});
    assert_true(isnan(judge(&guard, 99, NAN, NAN).limits.of[ADIT_PART_MEMORY]));
    assert_int_equal(fake_rig_logged(*state, "heat limits: core 98 °C\n"), 1);
    assert_int_equal(fake_rig_logged(*state, "cannot be read"), 0);
    for (int i = 0; i < 3; i++) {
        const adit_heat_verdict verdict = judge(&guard, NAN, NAN, NAN);
        assert_true(verdict.hot && verdict.blind);
    }
    assert_int_equal(fake_rig_logged(*state, "cannot be read, so the pause goes on"), 1);
    assert_false(judge(&guard, 99, NAN, NAN).blind);
}

static void a_card_without_sensors_is_pointed_out(void **state)
{
    fake_rig *rig = *state;
    fake_rig_start(rig, 1);
    RUN_UNTIL(rig, fake_rig_logged(rig, "GPU 0: neither NVML nor hwmon gives its temperatures"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_part_alone_pauses_a_card_until_it_is_ten_degrees_cooler),
        RIG_TEST(the_owner_may_set_another_limit_or_none),
        RIG_TEST(a_resume_temperature_alone_must_be_below_the_cards_limit),
        RIG_TEST(a_sensor_is_missed_only_if_it_was_there),
        RIG_TEST(a_card_without_sensors_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
