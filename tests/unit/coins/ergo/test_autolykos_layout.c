#include "support.h"

#include "base/util.h"
#include "coins/ergo/search/layout.h"
#include "coins/ergo/search/params.h"

#define ROWS UINT32_C(250545015)
#define BYTES (UINT64_C(32) * ROWS)

static adit_layout plan(uint64_t bytes, uint64_t largest_buffer)
{
    return adit_layout_plan(ROWS, (adit_table_room){bytes, largest_buffer, true});
}

static void the_shortfall_decides_the_strategy(void **state)
{
    (void)state;
    assert_int_equal(plan(BYTES, BYTES).strategy, ADIT_STRATEGY_WHOLE);
    assert_int_equal(plan(BYTES - 1, BYTES).strategy, ADIT_STRATEGY_SIFT);
    assert_int_equal(plan(BYTES / 100 * 97, BYTES).strategy, ADIT_STRATEGY_SIFT);
    assert_int_equal(plan(BYTES / 100 * 93, BYTES).strategy, ADIT_STRATEGY_PACKED);
    assert_int_equal(plan(BYTES / 100 * 93, BYTES).max_missing, 0);
    assert_true(plan(BYTES / 100 * 75, BYTES).max_missing > 0);
    assert_int_equal(plan(BYTES / 100, BYTES).strategy, ADIT_STRATEGY_BARE);
    assert_int_equal(plan(0, BYTES).strategy, ADIT_STRATEGY_BARE);
    assert_int_equal(adit_layout_plan(ROWS, (adit_table_room){BYTES - 1, BYTES, false}).resident,
                     0);
}

static void a_card_that_allows_a_quarter_at_a_time_holds_the_whole_table(void **state)
{
    (void)state;
    for (uint64_t memory = BYTES; memory < 5 * BYTES; memory += BYTES / 37)
        assert_int_equal(plan(memory, memory / 4).strategy, ADIT_STRATEGY_WHOLE);
}

static void more_room_is_never_slower(void **state)
{
    (void)state;
    double rate = 0;
    for (uint64_t bytes = 0; bytes <= BYTES; bytes += BYTES / 480) {
        assert_true(plan(bytes, BYTES).rate >= rate);
        rate = plan(bytes, BYTES).rate;
    }
    assert_true(rate > 0.9 && rate <= 1);
}

static void every_plan_keeps_within_its_room(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int i = 0; i < 3000; i++) {
        const uint32_t rows = (uint32_t)(next_random(&random) >> (33 + i % 30)) + 1;
        const adit_table_room room = {next_random(&random) % (UINT64_C(40) * rows),
                                      next_random(&random) % (UINT64_C(40) * rows), true};
        const adit_layout layout = adit_layout_plan(rows, room);
        assert_true(layout.resident <= rows);
        assert_true(adit_layout_bytes(&layout) <= room.bytes);
        assert_true(adit_layout_parts(&layout) <= ADIT_TABLE_PARTS);
        for (uint32_t part = 0; part < adit_layout_parts(&layout); part++)
            assert_true(adit_layout_part_bytes(&layout, part) <= room.largest_buffer);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shortfall_decides_the_strategy),
        cmocka_unit_test(a_card_that_allows_a_quarter_at_a_time_holds_the_whole_table),
        cmocka_unit_test(more_room_is_never_slower),
        cmocka_unit_test(every_plan_keeps_within_its_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
