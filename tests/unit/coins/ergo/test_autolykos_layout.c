#include "support.h"

#include <math.h>

#include "base/util.h"
#include "coins/ergo/search/layout.h"
#include "coins/ergo/search/params.h"

#define ROWS UINT32_C(250545015)
#define BYTES (UINT64_C(32) * ROWS)

static void a_card_that_allows_a_quarter_at_a_time_holds_the_whole_table(void **state)
{
    (void)state;
    for (uint64_t memory = BYTES; memory < 5 * BYTES; memory += BYTES / 37)
        assert_int_equal(adit_extent_within(ROWS, 32, (adit_table_room){memory, memory / 4}).places,
                         ROWS);
}

static void every_extent_keeps_within_its_room(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int i = 0; i < 3000; i++) {
        const uint32_t rows = (uint32_t)(next_random(&random) >> (33 + i % 30)) + 1;
        const adit_table_room room = {next_random(&random) % (UINT64_C(40) * rows),
                                      next_random(&random) % (UINT64_C(40) * rows)};
        const adit_extent extent = adit_extent_within(rows, 31 + i % 2, room);
        assert_true(extent.places <= rows);
        assert_true(adit_extent_bytes(&extent) <= room.bytes);
        assert_true(adit_extent_parts(&extent) <= ADIT_TABLE_PARTS);
        for (uint32_t part = 0; part < adit_extent_parts(&extent); part++)
            assert_true(adit_extent_part_bytes(&extent, part) <= room.largest_buffer);
    }
}

static void the_odds_are_binomial(void **state)
{
    (void)state;
    const adit_layout layout = {1000, 900, 1000, 32};
    const double none = pow(0.9, 33), one = 32 * 0.1 * pow(0.9, 32);
    assert_true(fabs(adit_layout_odds(&layout, 0).kept - none) < 1e-12);
    const adit_odds half = adit_layout_odds(&layout, ADIT_ALLOWANCE_ONE / 2);
    assert_true(fabs(half.kept - none - one / 2) < 1e-12 &&
                fabs(half.absent_rows - one / 2) < 1e-12);
    assert_true(fabs(adit_layout_odds(&layout, 32 * ADIT_ALLOWANCE_ONE).kept - 0.9) < 1e-12);

    assert_int_equal(adit_layout_allowance(&layout, one * 0.501), ADIT_ALLOWANCE_ONE / 2);
    assert_int_equal(adit_layout_allowance(&layout, 100), ADIT_MAX_FETCHED * ADIT_ALLOWANCE_ONE);
}

static void the_fewer_rows_fit_the_more_are_computed(void **state)
{
    (void)state;
    static const uint32_t resident[] = {950, 877, 826, 774};
    for (uint32_t i = 0; i < ADIT_COUNT(resident); i++)
        assert_int_equal(
            adit_layout_rows_to_compute(&(adit_layout){1000, resident[i], resident[i], 31}), i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_card_that_allows_a_quarter_at_a_time_holds_the_whole_table),
        cmocka_unit_test(every_extent_keeps_within_its_room),
        cmocka_unit_test(the_odds_are_binomial),
        cmocka_unit_test(the_fewer_rows_fit_the_more_are_computed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
