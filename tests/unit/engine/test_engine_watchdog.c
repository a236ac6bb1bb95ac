/* The engine on cards that fail. */
#include "fake_rig.h"

#include <string.h>

#include "engine/legacy.h"

#define TIMEOUT 0.8

static void start_mining(fake_rig *rig, size_t cards)
{
    rig->settings.watchdog_seconds = TIMEOUT;
    fake_rig_start(rig, cards);
    fake_rig_post(rig, 0, fake_job(0, 1, 1000));
}

static void await_share(fake_rig *rig, size_t card)
{
    const adit_tally *tally = &rig->now.devices[card].tally[0];
    fake_rig_turn(rig);
    const uint64_t verified = tally->verified;
    RUN_UNTIL(rig, tally->verified > verified && rig->now.devices[card].state == ADIT_MINING);
}

static void await_failure(fake_rig *rig, const char *part_of_message)
{
    RUN_UNTIL(rig, adit_engine_failure(rig->engine));
    const adit_error *failure = adit_engine_failure(rig->engine);
    assert_int_equal(adit_exit_status(failure->code), 3);
    if (!strstr(failure->message, part_of_message))
        fail_msg("%s", failure->message);
}

static void await_recovery(fake_rig *rig, size_t card, const char *logged_cause)
{
    RUN_UNTIL(rig, fake_rig_logged(rig, logged_cause) && rig->now.devices[card].restarts > 0 &&
                       rig->now.healthy);
    await_share(rig, card);
    assert_true(fake_rig_logged(rig, ": recovered"));
    assert_null(adit_engine_failure(rig->engine));
}

static void a_card_that_fails_its_self_test_never_mines(void **state)
{
    fake_rig *rig = *state;
    rig->cards[0].fails_self_test = true;
    start_mining(rig, 2);
    RUN_UNTIL(rig, rig->now.devices[0].state == ADIT_FAILED);
    await_share(rig, 1);
    assert_int_equal(rig->cards[0].nonces[0], 0);
    assert_false(rig->now.healthy);
    assert_true(fake_rig_logged(rig, "error: GPU 0: the fake first kernel computes wrongly"));
    assert_true(fake_rig_logged(rig, "GPU 0: dropped; the other devices go on"));
}

static void mining_ends_if_no_card_starts(void **state)
{
    fake_rig *rig = *state;
    rig->cards[0].absent = rig->cards[1].absent = true;
    start_mining(rig, 2);
    await_failure(rig, ": it has fallen off the bus (no device is left to mine)");
}

static void a_failed_launch_restarts_the_card(void **state)
{
    fake_rig *rig = *state;
    start_mining(rig, 1);
    await_share(rig, 0);
    const uint64_t hashes = rig->now.devices[0].tally[0].hashes;
    rig->cards[0].launches_to_fail = 1;
    await_recovery(rig, 0, "error: GPU 0: illegal address");
    assert_int_equal(rig->cards[0].opened, 2);
    assert_true(rig->now.devices[0].tally[0].hashes > hashes);
}

static void a_run_of_hardware_errors_restarts_the_card(void **state)
{
    fake_rig *rig = *state;
    rig->cards[0].claims_to_invent = 60;
    start_mining(rig, 1);
    await_recovery(rig, 0, "error: GPU 0: 10 hardware errors in a row");
}

static void a_card_that_finds_nothing_is_noticed(void **state)
{
    fake_rig *rig = *state;
    rig->settings.watchdog_exit = true;
    rig->cards[1].blind = true;
    start_mining(rig, 2);
    await_failure(rig, "GPU 1: found nothing where");
}

static void a_card_that_keeps_failing_is_dropped_after_ever_longer_waits(void **state)
{
    fake_rig *rig = *state;
    rig->cards[0].launches_to_fail = 1000;
    start_mining(rig, 1);
    await_failure(rig, "GPU 0: illegal address (no device is left to mine)");
    assert_int_equal(rig->cards[0].opened, 1 + ADIT_MAX_RESTARTS);
    assert_true(fake_rig_logged(rig, "restarting in 0.0133 s (try 1 of 5)"));
    assert_true(fake_rig_logged(rig, "restarting in 0.213 s (try 5 of 5)"));
}

/* Its table goes on growing, which must not count as progress. */
static void a_hung_card_is_named_and_restarted_once_it_lets_go(void **state)
{
    fake_rig *rig = *state;
    start_mining(rig, 2);
    await_share(rig, 1);
    rig->cards[1].hung = true;
    RUN_UNTIL(rig, rig->now.devices[1].state == ADIT_RECOVERING);
    assert_false(rig->now.healthy);
    await_share(rig, 0);
    rig->cards[1].hung = false;
    await_recovery(rig, 1, "error: GPU 1: hung: no progress for 0.8 s");
}

static void mining_ends_if_the_last_card_stays_hung(void **state)
{
    fake_rig *rig = *state;
    start_mining(rig, 1);
    await_share(rig, 0);
    rig->cards[0].hung = true;
    await_failure(rig, "GPU 0: stuck inside its driver");
}

static void a_slow_table_is_no_hang_but_a_stalled_one_is(void **state)
{
    fake_rig *rig = *state;
    rig->settings.watchdog_exit = true;
    rig->cards[0].table_held = rig->cards[1].table_held = rig->cards[1].table_hung = true;
    start_mining(rig, 2);
    await_failure(rig, "GPU 1: hung");
}

static void a_coin_without_work_is_no_hang(void **state)
{
    fake_rig *rig = *state;
    rig->settings.coin_count = 2;
    rig->settings.watchdog_exit = true;
    start_mining(rig, 1);
    await_share(rig, 0);
    fake_rig_run(rig, 1.5 * TIMEOUT);
    assert_null(adit_engine_failure(rig->engine));
}

/* These drive the watchdog's clock by hand, over a shared state without threads. */

static adit_watchdog *watch_shared_state(fake_rig *rig)
{
    adit_error err;
    rig->settings.watchdog_seconds = 60;
    rig->devices.count = 2;
    adit_watchdog *dog = test_calloc(1, sizeof *dog);
    dog->shared =
        adit_shared_create(&(adit_setup){.settings = rig->settings, .devices = rig->devices}, &err);
    return dog;
}

/* The first card is as the test says, and the second works. */
static void pass(adit_watchdog *dog, int seconds, uint64_t tests_passed)
{
    adit_error err;
    for (int i = 0; i < seconds; i++) {
        adit_orders orders = {0};
        adit_device_report report = {.tests_passed = tests_passed,
                                     .miners[0].beats = dog->watches[1].beats[0] + 1};
        adit_shared_exchange(dog->shared, &orders, 0, &report);
        report.tests_passed = 1;
        adit_shared_exchange(dog->shared, &orders, 1, &report);
        assert_true(adit_watchdog_check(dog, 1, &err));
    }
}

static void a_card_that_never_starts_is_dropped_and_tried_again_later(void **state)
{
    adit_watchdog *dog = watch_shared_state(*state);
    pass(dog, 600, 0);
    assert_int_equal(adit_watchdog_state(dog, 0, ADIT_STARTING), ADIT_STARTING);
    pass(dog, 1, 0);
    assert_int_equal(adit_watchdog_state(dog, 0, ADIT_STARTING), ADIT_FAILED);
    assert_true(adit_watchdog_moving(dog, 15));

    adit_shared_release_device(dog->shared, 0);
    pass(dog, 599, 0);
    assert_int_equal(dog->watches[0].restarts, 0);
    pass(dog, 1, 0);
    assert_int_equal(dog->watches[0].restarts, 1);
    pass(dog, 1, 1);
    assert_int_equal(adit_watchdog_state(dog, 0, ADIT_MINING), ADIT_MINING);
    adit_shared_abandon(dog->shared);
    test_free(dog);
}

static void a_stall_stops_the_pings_before_it_counts_as_a_hang(void **state)
{
    adit_watchdog *dog = watch_shared_state(*state);
    adit_error err;
    pass(dog, 2, 1);
    assert_true(adit_watchdog_check(dog, 14, &err));
    assert_true(adit_watchdog_moving(dog, 15) && adit_watchdog_stall(dog, 0) == 0);
    assert_true(adit_watchdog_check(dog, 1, &err));
    assert_false(adit_watchdog_moving(dog, 15) || adit_watchdog_stall(dog, 0) == 0);
    assert_int_equal(adit_watchdog_state(dog, 0, ADIT_MINING), ADIT_MINING);
    pass(dog, 1, 1);
    assert_true(adit_watchdog_moving(dog, 15) && adit_watchdog_stall(dog, 0) == 0);
    adit_shared_abandon(dog->shared);
    test_free(dog);
}

static void failures_far_apart_never_add_up(void **state)
{
    adit_watchdog *dog = watch_shared_state(*state);
    for (uint64_t turn = 1; turn <= 3 * ADIT_MAX_RESTARTS; turn++) {
        pass(dog, 700, turn);
        adit_shared_fail(dog->shared, 0, &(adit_error){ADIT_E_DEVICE, "a hiccup"});
        adit_shared_release_device(dog->shared, 0);
        pass(dog, 3, turn);
        assert_int_equal(adit_watchdog_state(dog, 0, ADIT_STARTING), ADIT_RECOVERING);
        assert_int_equal(dog->watches[0].restarts, turn);
    }
    adit_shared_abandon(dog->shared);
    test_free(dog);
}

static void a_dropped_card_that_relapses_is_tried_ever_more_rarely(void **state)
{
    static const int waits[] = {1, 2, 4, 8, 16, 600, 1200, 2400, 4800, 9600, 9600};
    adit_watchdog *dog = watch_shared_state(*state);
    for (uint64_t turn = 1; turn <= ADIT_COUNT(waits); turn++) {
        pass(dog, 30, turn);
        adit_shared_fail(dog->shared, 0, &(adit_error){ADIT_E_DEVICE, "illegal address"});
        adit_shared_release_device(dog->shared, 0);
        pass(dog, waits[turn - 1], turn);
        assert_int_equal(dog->watches[0].restarts, turn - 1);
        pass(dog, 2, turn);
        assert_int_equal(dog->watches[0].restarts, turn);
    }
    adit_shared_abandon(dog->shared);
    test_free(dog);
}

static void the_first_card_to_fail_takes_the_blame_for_a_spoiled_driver(void **state)
{
    fake_rig *rig = *state;
    rig->settings.can_restart = true;
    adit_watchdog *dog = watch_shared_state(rig);
    pass(dog, 2, 1);
    adit_shared_fail(dog->shared, 1, &(adit_error){ADIT_E_DEVICE, "illegal address"});
    adit_sleep(0.001);
    adit_shared_fail(dog->shared, 0, &(adit_error){ADIT_E_DEVICE, "illegal address"});
    pass(dog, 100, 1);
    assert_true(dog->spoiled && dog->restart_in < 0 && adit_watchdog_moving(dog, 15));
    assert_true(dog->watches[0].strikes == 0 && dog->watches[1].strikes == 1);
    assert_int_equal(adit_watchdog_state(dog, 0, ADIT_STARTING), ADIT_RECOVERING);
    adit_shared_abandon(dog->shared);
    test_free(dog);
}

static void a_card_that_a_restart_loses_stays_missing(void **state)
{
    fake_rig *rig = *state;
    adit_legacy *legacies = test_calloc(2, sizeof *legacies);
    for (size_t turn = 0; turn < 2; turn++) {
        fake_rig_start(rig, 2 - turn);
        adit_engine_bequeath(rig->engine, &legacies[turn]);
        while (!adit_engine_stop(rig->engine))
            adit_sleep(0.002);
        adit_engine_close(rig->engine);
        rig->engine = NULL;
        rig->settings.legacy = &legacies[turn];
    }
    adit_legacy_note_missing(&legacies[1], &rig->devices);
    assert_int_equal(rig->devices.missing.count, 1);
    assert_string_equal(rig->devices.missing.names[0].text, "GPU 1");
    test_free(legacies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_first_card_to_fail_takes_the_blame_for_a_spoiled_driver),
        RIG_TEST(a_card_that_a_restart_loses_stays_missing),
        RIG_TEST(a_card_that_fails_its_self_test_never_mines),
        RIG_TEST(mining_ends_if_no_card_starts),
        RIG_TEST(a_failed_launch_restarts_the_card),
        RIG_TEST(a_run_of_hardware_errors_restarts_the_card),
        RIG_TEST(a_card_that_finds_nothing_is_noticed),
        RIG_TEST(a_card_that_keeps_failing_is_dropped_after_ever_longer_waits),
        RIG_TEST(a_hung_card_is_named_and_restarted_once_it_lets_go),
        RIG_TEST(mining_ends_if_the_last_card_stays_hung),
        RIG_TEST(a_slow_table_is_no_hang_but_a_stalled_one_is),
        RIG_TEST(a_coin_without_work_is_no_hang),
        RIG_TEST(a_card_that_never_starts_is_dropped_and_tried_again_later),
        RIG_TEST(a_stall_stops_the_pings_before_it_counts_as_a_hang),
        RIG_TEST(failures_far_apart_never_add_up),
        RIG_TEST(a_dropped_card_that_relapses_is_tried_ever_more_rarely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
