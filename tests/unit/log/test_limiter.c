#include "support.h"

#include "log/limiter.h"

static void a_burst_is_followed_by_a_steady_rate(void **state)
{
    (void)state;
    adit_limiter limiter = {0};
    unsigned admitted = 0;
    for (unsigned i = 0; i < 50; i++)
        admitted += adit_limiter_admits(&limiter, 20, 3, 100);
    assert_int_equal(admitted, 20);
    assert_int_equal(limiter.withheld, 30);
    assert_false(adit_limiter_admits(&limiter, 20, 3, 102));
    assert_true(adit_limiter_admits(&limiter, 20, 3, 103));
    assert_false(adit_limiter_admits(&limiter, 20, 3, 103));
}

static void a_lasting_trouble_is_repeated_rarely(void **state)
{
    (void)state;
    const adit_error down = {ADIT_E_SYSTEM, "down"}, slow = {ADIT_E_SYSTEM, "slow"};
    adit_complaint last = {0};
    assert_true(adit_complaint_is_due(&last, &down, 3, 1));
    assert_false(adit_complaint_is_due(&last, &down, 3, 300));
    assert_true(adit_complaint_is_due(&last, &down, 3, 301));
    assert_false(adit_complaint_is_due(&last, &slow, 3, 303));
    assert_true(adit_complaint_is_due(&last, &slow, 3, 304));
    last.at = 0;
    assert_true(adit_complaint_is_due(&last, &slow, 3, 304));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_followed_by_a_steady_rate),
        cmocka_unit_test(a_lasting_trouble_is_repeated_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
