/* The barrier check's reference and comparison. */
#include "support.h"

#include <math.h>

#include "base/util.h"
#include "check/barrier/reference.h"

enum {
    N = ADIT_BARRIER_ELEMENTS,
    GROUPS = 875,
};

static void the_reference_gives_the_known_values(void **state)
{
    (void)state;
    static const struct {
        unsigned g, n;
        adit_barrier_element value;
    } known[] = {
        {0, 0, {-27.249052, -8.928840, 0xc6fb65ec}},
        {0, 1, {-4.492079, 51.003139, 0x31e31f13}},
        {0, 124, {-44.105319, 5.699249, 0x0c9c28b6}},
        {1, 0, {-35.877722, -9.756133, 0x921afda8}},
        {437, 62, {-34.514220, -15.650512, 0x673fc6a6}},
        {874, 124, {-40.737634, -16.768046, 0x59f8b7d0}},
    };
    static adit_barrier_group groups[GROUPS];
    adit_barrier_reference(groups, 0, GROUPS);
    for (size_t i = 0; i < ADIT_COUNT(known); i++) {
        const adit_barrier_element actual = groups[known[i].g].at[known[i].n];
        assert_true(fabs(actual.re - known[i].value.re) < 1e-4);
        assert_true(fabs(actual.im - known[i].value.im) < 1e-4);
        assert_int_equal(actual.exact, known[i].value.exact);
    }
    uint32_t xored = 0, sum = 0;
    for (size_t i = 0; i < GROUPS * N; i++) {
        xored ^= groups[i / N].at[i % N].exact;
        sum += groups[i / N].at[i % N].exact;
    }
    assert_int_equal(xored, 0xcd24158b);
    assert_int_equal(sum, 0x07674a09);
}

static void the_tolerance_grows_with_the_values(void **state)
{
    (void)state;
    adit_barrier_group group;
    adit_barrier_reference(&group, 0, 1);
    assert_true(group.tolerance >= 0.001 && group.tolerance < 0.002);
    adit_barrier_reference(&group, 16000, 1);
    assert_true(group.tolerance > 0.005 && group.tolerance < 0.05);
}

static void an_element_counts_once_and_nan_is_wrong(void **state)
{
    (void)state;
    adit_barrier_group group;
    float floats[2 * N];
    uint32_t integers[N];
    adit_barrier_reference(&group, 2, 1);
    for (size_t n = 0; n < N; n++) {
        floats[2 * n] = (float)group.at[n].re;
        floats[2 * n + 1] = (float)group.at[n].im;
        integers[n] = group.at[n].exact;
    }
    floats[2 * 3] += 0.0008F;
    adit_barrier_tally tally = {0};
    adit_barrier_compare(&tally, &group, 2, floats, integers);
    assert_int_equal(tally.wrong, 0);
    assert_true(fabs(tally.largest_error - 0.0008) < 1e-5);

    floats[2 * 7 + 1] -= (float)(1.1 * group.tolerance);
    floats[2 * 9] = NAN;
    floats[2 * 11] = floats[2 * 11 + 1] = 0;
    integers[11]++;
    integers[124] ^= 1U << 31;
    tally = (adit_barrier_tally){0};
    adit_barrier_compare(&tally, &group, 2, floats, integers);
    assert_int_equal(tally.wrong, 4);
    assert_int_equal(tally.wrong_floats, 3);
    assert_int_equal(tally.wrong_integers, 2);
    assert_int_equal(tally.first_position, 2 * N + 7);
    assert_true(isnan(tally.largest_error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_gives_the_known_values),
        cmocka_unit_test(the_tolerance_grows_with_the_values),
        cmocka_unit_test(an_element_counts_once_and_nan_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
