#include <math.h>

#include "engine/power_hold.h"
#include "support.h"

/* The watts after a minute, on a card that draws 30 at rest and 300 at work, whose reading is a
 * second old. */
static double settled_watts(double limit)
{
    double duty = 1, reading = 300;
    for (int second = 0; second < 60; second++) {
        const double watts = 30 + 270 * duty;
        duty = adit_next_duty(duty, reading, limit);
        reading = watts;
    }
    return reading;
}

static void the_power_settles_at_the_limit(void **state)
{
    (void)state;
    for (int limit = 60; limit < 300; limit += 40)
        assert_true(fabs(settled_watts(limit) - limit) < 1);
    assert_true(settled_watts(400) == 300);
}

static void a_card_always_works_a_little_and_never_on_a_guess(void **state)
{
    (void)state;
    assert_true(fabs(settled_watts(10) - (30 + 270 * ADIT_LEAST_DUTY)) < 1e-9);
    assert_true(adit_next_duty(0.4, NAN, 100) == 0.4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_power_settles_at_the_limit),
        cmocka_unit_test(a_card_always_works_a_little_and_never_on_a_guess),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
