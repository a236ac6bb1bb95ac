/* What the tuner is offered beside a second coin, on made-up NVIDIA cards. */
#include "support.h"

#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/launch.h"
#include "fake_card.h"
#include "searching.h"

enum {
    ROWS = 1 << 20
};

static struct {
    fake_card card;
    adit_room room;
} rig;

static adit_device_facts inspect(adit_device *dev)
{
    (void)dev;
    return (adit_device_facts){.takes_ptx = true};
}

static void open_card(bool through_cuda)
{
    adit_error err;
    adit_device_info info;
    fake_card_init(&rig.card, &info, 0);
    rig.card.backend.inspect_device = inspect;
    info.capability = through_cuda ? 86 : 0;
    info.has_priorities = through_cuda;
    info.max_group_size = 1024;
    rig.room = (adit_room){.dev = adit_device_open(&info, &err)};
    assert_ok(rig.room.dev, &err);
}

static void close_card(void)
{
    adit_device_close(rig.room.dev);
    fake_card_destroy(&rig.card);
}

static void without_the_texture_additions_go_to_the_multiplier(void **state)
{
    (void)state;
    adit_error err;
    open_card(true);
    const adit_table table = {.layout = {ROWS, ROWS, ROWS, 32},
                              .shelves[ADIT_NEAR].extent = {ROWS, 32, 20}};
    rig.room.layouts.of[ADIT_STRATEGY_WHOLE] = table.layout;
    const adit_tuning tuning = adit_search_tuning(rig.room.dev, &rig.room.layouts, true, true);
    const adit_batch batch = {
        .job = adit_autolykos2.check_job(1, 3, &err), .count = 1, .choice = tuning.start};
    assert_ok(batch.job, &err);

    const adit_search_launch launch = adit_search_launch_for(&batch, &rig.room, &table, 0);
    assert_int_equal(launch.entry, ADIT_ENTRY_COMPACT);
    assert_true(launch.multiplier);
    assert_int_equal(tuning.offered[ADIT_KNOB_MULTIPLIER], 0);
    adit_job_release(batch.job);
    close_card();
}

static void threads_are_not_timed_where_the_balance_sets_them(void **state)
{
    (void)state;
    for (int through_cuda = 0; through_cuda < 2; through_cuda++) {
        open_card(through_cuda);
        adit_layouts *layouts = &rig.room.layouts;
        layouts->of[ADIT_STRATEGY_DROP] = (adit_layout){ROWS, ROWS - 1000, ROWS - 1000, 32};
        const adit_tuning alone = adit_search_tuning(rig.room.dev, layouts, false, true);
        const adit_tuning beside = adit_search_tuning(rig.room.dev, layouts, true, true);
        assert_int_equal(__builtin_popcount(alone.offered[ADIT_KNOB_THREADS]), 3);
        assert_int_equal(__builtin_popcount(beside.offered[ADIT_KNOB_THREADS]),
                         through_cuda ? 2 : 0);
        assert_int_equal(adit_choice_number(&beside.start, ADIT_KNOB_THREADS), 768);
        close_card();
    }
}

static void reads_are_not_timed_where_the_kernel_has_one_way(void **state)
{
    (void)state;
    for (int through_cuda = 0; through_cuda < 2; through_cuda++) {
        open_card(through_cuda);
        rig.room.layouts.of[ADIT_STRATEGY_WHOLE] = (adit_layout){ROWS, ROWS, ROWS, 32};
        const adit_tuning tuning = adit_search_tuning(rig.room.dev, &rig.room.layouts, true, true);
        assert_int_equal(tuning.offered[ADIT_KNOB_LOAD] != 0, through_cuda);
        assert_int_equal(tuning.offered[ADIT_KNOB_READS] != 0, through_cuda);
        close_card();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_the_texture_additions_go_to_the_multiplier),
        cmocka_unit_test(threads_are_not_timed_where_the_balance_sets_them),
        cmocka_unit_test(reads_are_not_timed_where_the_kernel_has_one_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
