/* Two pipelines on a made-up card, whose rates the test knows and whose time it keeps. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "fake_card.h"
#include "folder.h"
#include "search/sharing.h"
#include "searching.h"

static struct {
    fake_card card;
    adit_device *dev;
    adit_pipeline *pipelines[2];
    adit_job *job;
    adit_tuner first_tuner;
    bool has_tuner, disturbed;
    adit_sharing sharing;

    unsigned spare;    /* the balance up to which the first coin loses nothing */
    bool second_idles; /* and so the first has all its rate */
    size_t coin;       /* that is being launched */
    double clocks[2], launch_seconds[2];
    uint32_t threads[2];
} rig;

static bool has_priorities = true;

static double rate_of(size_t coin)
{
    const double balance = rig.second_idles ? 0 : rig.sharing.balance;
    return coin == 0 ? 1e9 * pow(0.85, fmax(balance - rig.spare, 0)) : 5e7 * balance;
}

static bool mark(adit_device *dev, adit_queue *queue, adit_marker *marker, adit_error *err)
{
    (void)dev, (void)queue, (void)err;
    *(double *)marker = rig.clocks[rig.coin];
    return true;
}

static bool has_passed(adit_device *dev, adit_marker *marker, bool *passed, adit_error *err)
{
    (void)dev, (void)marker, (void)err;
    return *passed = true;
}

static bool launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                   const adit_batch *batch, adit_error *err)
{
    (void)searcher, (void)queue, (void)claims, (void)err;
    rig.threads[rig.coin] = batch->threads_per_unit;
    rig.clocks[rig.coin] += batch->count / rate_of(rig.coin);
    return true;
}

static void open_rig(const char *folder, unsigned spare, unsigned wanted)
{
    static adit_algorithm algorithm;
    algorithm = fake_algorithms[1];
    algorithm.launch = launch;
    assert_int_equal(setenv("XDG_CACHE_HOME", folder, 1), 0);

    adit_error err;
    adit_device_info info;
    rig = (__typeof__(rig)){.spare = spare, .job = fake_job(1, 0, UINT64_C(1) << 60)};
    fake_card_init(&rig.card, &info, 0);
    rig.card.backend.mark = mark;
    rig.card.backend.poll = has_passed;
    info.has_priorities = has_priorities;
    assert_ok((rig.dev = adit_device_open(&info, &err)), &err);
    const adit_search_options options = {0};
    for (size_t i = 0; i < 2; i++)
        assert_ok((rig.pipelines[i] = adit_pipeline_open(rig.dev, &algorithm, &options, &err)),
                  &err);
    rig.has_tuner = true;
    rig.launch_seconds[0] = rig.launch_seconds[1] = 0.008;
    rig.sharing =
        (adit_sharing){.first = rig.pipelines[0], .second = rig.pipelines[1], .wanted = wanted};
}

static void close_rig(void)
{
    for (size_t i = 0; i < 2; i++)
        adit_pipeline_close(rig.pipelines[i]);
    adit_job_release(rig.job);
    adit_device_close(rig.dev);
    fake_card_destroy(&rig.card);
}

/* The coin that is behind launches next. */
static void mine(double seconds)
{
    adit_error err;
    for (const double end = rig.clocks[0] + seconds; rig.clocks[0] < end;) {
        rig.coin = !rig.second_idles && rig.clocks[1] < rig.clocks[0];
        adit_pipeline *pipeline = rig.pipelines[rig.coin];
        adit_result result;
        if (adit_pipeline_room(pipeline, rig.job) == 0)
            assert_ok(adit_pipeline_collect(pipeline, &result, &err), &err);
        if (rig.second_idles)
            rig.clocks[1] = rig.clocks[0];
        else
            adit_sharing_step(&rig.sharing, rig.has_tuner ? &rig.first_tuner : NULL, rig.disturbed);
        const uint32_t count = (uint32_t)(rig.launch_seconds[rig.coin] * rate_of(rig.coin));
        assert_ok(adit_pipeline_submit(pipeline, rig.job, 0, count, &err), &err);
    }
}

static void assert_settled_on(unsigned balance)
{
    assert_false(rig.sharing.settling);
    assert_int_equal(rig.sharing.balance, balance);
    assert_int_equal(rig.threads[0], has_priorities ? 0 : 512 - 32 * balance);
    assert_int_equal(rig.threads[1], 32 * balance);
}

static void the_second_coin_gets_what_the_first_can_spare(void **state)
{
    static const unsigned spares[] = {2, 4, 5, 8, 12};
    for (size_t i = 0; i < 2 * ADIT_COUNT(spares); i++) {
        has_priorities = i % 2;
        open_rig(*state, spares[i / 2], 0);
        rig.launch_seconds[0] = has_priorities ? 0.008 : 0.03;
        rig.first_tuner.options.retune = true;
        mine(9);
        assert_settled_on(spares[i / 2]);
        close_rig();
    }
}

static void a_balance_is_remembered_until_the_first_coin_changes(void **state)
{
    open_rig(*state, 8, 0);
    mine(9);
    close_rig();

    open_rig(*state, 5, 0);
    mine(0.05);
    assert_settled_on(8);
    snprintf(rig.first_tuner.tuning.situation, sizeof rig.first_tuner.tuning.situation, "larger");
    mine(9);
    assert_settled_on(5);
    rig.spare = 3;
    rig.first_tuner.best.choice.of[4] = 1;
    mine(9);
    assert_settled_on(3);
    close_rig();
}

static void the_first_coin_is_tuned_first(void **state)
{
    open_rig(*state, 8, 0);
    rig.first_tuner.searching = true;
    mine(9);
    assert_true(rig.sharing.settling);
    assert_int_equal(rig.threads[1], 32 * ADIT_USUAL_BALANCE);
    rig.first_tuner.searching = false;
    mine(9);
    assert_settled_on(8);
    close_rig();
}

static void the_owners_balance_holds(void **state)
{
    open_rig(*state, 4, 7);
    mine(9);
    assert_settled_on(7);
    close_rig();
}

/* The tuner's limit goes by the real clock, so the test spends it. */
static void launches_too_short_to_time_leave_nothing_to_remember(void **state)
{
    open_rig(*state, 2, 0);
    rig.launch_seconds[1] = 0.0005;
    mine(9);
    assert_true(rig.sharing.settling);
    rig.sharing.tuner.spent = 9;
    mine(0.2);
    assert_settled_on(ADIT_USUAL_BALANCE);
    close_rig();

    open_rig(*state, 8, 0);
    mine(9);
    assert_settled_on(8);
    close_rig();
}

static void an_untimed_search_keeps_the_usual_balance(void **state)
{
    for (int has_tuner = 0; has_tuner < 2; has_tuner++) {
        open_rig(*state, 12, 0);
        rig.first_tuner.tuning.untimed = true;
        rig.has_tuner = has_tuner;
        mine(9);
        assert_settled_on(ADIT_USUAL_BALANCE);
        close_rig();
    }
}

/* The first coin's rate is not its own while it works ahead, nor a shared one while it is alone. */
static void only_time_that_both_spend_mining_counts(void **state)
{
    open_rig(*state, 6, 0);
    mine(0.45);
    assert_int_equal(rig.sharing.balance, ADIT_USUAL_BALANCE - 1);
    const size_t laps = rig.sharing.tuner.lap_count;
    rig.disturbed = true;
    mine(2);
    assert_int_equal(rig.sharing.balance, ADIT_USUAL_BALANCE);

    rig.disturbed = false;
    for (int i = 0; i < 20; i++) {
        rig.second_idles = true;
        mine(0.5);
        rig.second_idles = false;
        mine(0.03);
    }
    assert_int_equal(rig.sharing.tuner.lap_count, laps);
    mine(9);
    assert_settled_on(6);
    close_rig();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(the_second_coin_gets_what_the_first_can_spare),
        IN_A_FOLDER(a_balance_is_remembered_until_the_first_coin_changes),
        IN_A_FOLDER(the_first_coin_is_tuned_first),
        IN_A_FOLDER(the_owners_balance_holds),
        IN_A_FOLDER(launches_too_short_to_time_leave_nothing_to_remember),
        IN_A_FOLDER(an_untimed_search_keeps_the_usual_balance),
        IN_A_FOLDER(only_time_that_both_spend_mining_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
