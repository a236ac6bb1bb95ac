/* The engine on cards that work. */
#include "fake_rig.h"

#include <math.h>
#include <stdlib.h>

#include <event2/event.h>

#include "log/limiter.h"
#include "source/demo.h"

static adit_job *job_over(uint64_t space, uint64_t difficulty, uint64_t first, uint64_t last)
{
    adit_job *job = fake_job(0, space, difficulty);
    job->first_nonce = first;
    job->last_nonce = last;
    return job;
}

static size_t solutions_of(adit_job *job)
{
    size_t count = 0;
    for (uint64_t nonce = job->first_nonce; nonce - 1 != job->last_nonce; nonce++)
        count += job->algorithm->judge(job, nonce) == ADIT_SOLUTION;
    adit_job_release(job);
    return count;
}

static int by_place(const void *a, const void *b)
{
    const fake_launch *x = a, *y = b;
    if (x->space != y->space)
        return x->space < y->space ? -1 : 1;
    return (x->first > y->first) - (x->first < y->first);
}

static void stop(fake_rig *rig)
{
    while (!adit_engine_stop(rig->engine))
        adit_sleep(0.002);
    adit_engine_snapshot(rig->engine, &rig->now);
}

/* Stops the rig, checks that no two launches overlapped, and returns their nonces in all. */
static uint64_t distinct_nonces(fake_rig *rig)
{
    stop(rig);
    size_t count = 0;
    for (size_t i = 0; i < FAKE_CARDS; i++)
        count += rig->cards[i].launch_count;
    fake_launch *all = test_calloc(count, sizeof *all), *next = all;
    for (size_t i = 0; i < FAKE_CARDS; i++)
        for (size_t j = 0; j < rig->cards[i].launch_count; j++)
            *next++ = rig->cards[i].launches[j];
    qsort(all, count, sizeof *all, by_place);

    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && all[i].space == all[i - 1].space)
            assert_true(all[i].first - all[i - 1].first >= all[i - 1].count);
        total += all[i].count;
    }
    test_free(all);
    return total;
}

static bool all_are(const fake_rig *rig, adit_device_state state)
{
    for (size_t i = 0; i < rig->now.device_count; i++)
        if (rig->now.devices[i].state != state)
            return false;
    return true;
}

static void several_cards_search_a_range_once_and_deliver_every_solution(void **state)
{
    fake_rig *rig = *state;
    const uint64_t first = UINT64_MAX - 99999;
    const size_t solutions = solutions_of(job_over(1, 100, first, UINT64_MAX));
    fake_rig_start(rig, FAKE_CARDS);
    RUN_UNTIL(rig, all_are(rig, ADIT_IDLE));
    assert_true(isnan(rig->now.coins[0].total.rate));

    fake_rig_post(rig, 0, job_over(1, 100, first, UINT64_MAX));
    const adit_tally *total = &rig->now.coins[0].total;
    RUN_UNTIL(rig, rig->sources[0].exhaustions > 0 && total->verified == solutions &&
                       total->hashes == 100000);
    assert_false(rig->now.coins[0].has_work);
    assert_int_equal(distinct_nonces(rig), 100000);
    assert_int_equal(total->shares[ADIT_ACCEPTED], solutions);
    assert_int_equal(total->hardware_errors, 0); /* though there were as many near misses */
    assert_int_equal(rig->sources[0].exhaustions, 1);
    assert_int_equal(fake_rig_logged(rig, "job j1 is exhausted"), 1);
    assert_false(rig->cards[0].leave_room);
}

static void returning_jobs_and_overlapping_prefixes_repeat_no_nonce(void **state)
{
    fake_rig *rig = *state;
    fake_rig_start(rig, 3);
    uint64_t random = 5;
    for (int i = 0; i < 200; i++) {
        const uint64_t size = 1U << (10 + next_random(&random) % 7);
        const uint64_t first = next_random(&random) % 65536 / size * size;
        const uint64_t space = next_random(&random) % 3;
        fake_rig_post(rig, 0, i % 9 ? job_over(space, 64, first, first + size - 1) : NULL);
        fake_rig_turn(rig);
    }
    for (uint64_t space = 0; space < 3; space++) {
        fake_rig_post(rig, 0, job_over(space, 64, 0, 65535));
        RUN_UNTIL(rig, !rig->now.coins[0].has_work);
    }
    assert_int_equal(distinct_nonces(rig), 3 * 65536);
}

/* The loop stands still while the card finds more than the hand-over can hold. */
static void no_solution_is_lost_in_a_flood_and_the_log_stays_short(void **state)
{
    fake_rig *rig = *state;
    const double began = adit_now();
    fake_rig_start(rig, 1);
    fake_rig_post(rig, 0, job_over(1, 1, 1000, 10999));
    while (rig->cards[0].nonces[0] < 300)
        adit_sleep(0.001);
    adit_sleep(0.05);
    RUN_UNTIL(rig, rig->sources[0].exhaustions > 0);
    assert_int_equal(rig->sources[0].solutions_when_exhausted, 10000);

    bool seen[10000] = {false};
    for (size_t i = 0; i < 10000; i++) {
        assert_false(seen[rig->sources[0].nonces[i] - 1000]);
        seen[rig->sources[0].nonces[i] - 1000] = true;
    }
    for (uint64_t space = 2; space < 1000; space++)
        fake_rig_post(rig, 0, fake_job(0, space, 1000));
    const double allowed =
        ADIT_LIMITER_BURST + ADIT_LIMITER_LINES_PER_SECOND * (adit_now() - began);
    assert_in_range(fake_rig_logged(rig, "share accepted"), 1, (size_t)allowed + 1);
    assert_in_range(fake_rig_logged(rig, "new job"), 1, (size_t)allowed + 1);
}

static void verdicts_and_hardware_errors_are_counted_apart(void **state)
{
    fake_rig *rig = *state;
    fake_source *source = &rig->sources[0];
    const adit_tally *tally = &rig->now.devices[0].tally[0];
    rig->cards[0].claims_to_invent = 3;
    fake_rig_start(rig, 1);
    fake_rig_post(rig, 0, fake_job(0, 1, 2000));
    for (adit_verdict verdict = 0; verdict < ADIT_VERDICTS; verdict++) {
        source->verdict = verdict;
        source->reason = verdict == ADIT_REJECTED ? "low\033[2J\ndifficulty" : "";
        RUN_UNTIL(rig, tally->shares[verdict] >= 2);
    }
    stop(rig);

    assert_int_equal(tally->hardware_errors, 3);
    assert_int_equal(tally->verified, source->solution_count);
    assert_int_equal(tally->verified,
                     tally->shares[0] + tally->shares[1] + tally->shares[2] + tally->shares[3]);
    assert_float_equal(tally->pool_rate / tally->mean_rate,
                       2000.0 * (double)tally->shares[ADIT_ACCEPTED] / (double)tally->hashes, 1e-4);
    assert_int_equal(fake_rig_logged(rig, "new job j1: height 1, difficulty 2.000 k"), 1);
    assert_int_equal(fake_rig_logged(rig, "GPU 0: first launch of job j1 after "), 1);
    assert_int_equal(
        fake_rig_logged(rig, "GPU 0: share accepted (2 of 2), difficulty 2.000 k, 31 ms\n"), 1);
    assert_true(fake_rig_logged(rig, " ms: low?[2J?difficulty\n"));
    assert_int_equal(fake_rig_logged(rig, "GPU 0: hardware error"), 3);
}

static void a_block_is_never_called_a_share(void **state)
{
    fake_rig *rig = *state;
    fake_source *source = &rig->sources[0];
    fake_rig_start(rig, 1);
    source->finds_blocks = true;
    fake_rig_post(rig, 0, fake_job(0, 1, 2000));
    RUN_UNTIL(rig, rig->now.coins[0].total.shares[ADIT_ACCEPTED] > 0);
    source->verdict = ADIT_STALE;
    source->reason = "another was first";
    RUN_UNTIL(rig, rig->now.coins[0].total.shares[ADIT_STALE] > 0);
    assert_true(fake_rig_logged(rig, "GPU 0: block accepted (height 1, 31 ms)\n"));
    assert_true(fake_rig_logged(rig, "GPU 0: block stale: another was first (height 1, 31 ms)\n"));
    assert_int_equal(fake_rig_logged(rig, "share"), 0);
}

static void take_block(evutil_socket_t fd, short events, void *source)
{
    (void)fd, (void)events;
    ((fake_source *)source)->blocks_waiting = 0;
}

static void a_stop_keeps_the_loop_running_for_either_coins_block(void **state)
{
    fake_rig *rig = *state;
    rig->settings.coin_count = 2;
    fake_rig_start(rig, 1);
    rig->sources[1].blocks_waiting = 1;
    event_base_once(rig->loop, -1, EV_TIMEOUT, take_block, &rig->sources[1],
                    &(struct timeval){.tv_sec = 1});
    adit_engine_stop(rig->engine);
    assert_int_equal(rig->sources[1].blocks_waiting, 0);
    assert_int_equal(fake_rig_logged(rig, "1 found block is waiting for the node"), 1);
}

static void a_card_that_stands_still_delays_no_other(void **state)
{
    fake_rig *rig = *state;
    rig->cards[1].stuck_opening = true;
    fake_rig_start(rig, 3);
    fake_rig_post(rig, 0, fake_job(0, 1, 1000));
    RUN_UNTIL(rig, rig->cards[0].nonces[0] > 0);
    rig->cards[0].hung = true;
    fake_rig_post(rig, 0, job_over(2, 100, 0, 19999));
    RUN_UNTIL(rig, rig->sources[0].exhaustions == 1);
    assert_int_equal(rig->now.devices[1].state, ADIT_STARTING);

    /* Stopping leaves both behind. */
    assert_false(adit_engine_stop(rig->engine));
}

static void without_work_the_cards_rest(void **state)
{
    fake_rig *rig = *state;
    fake_rig_start(rig, 2);
    fake_rig_post(rig, 0, fake_job(0, 1, 1000));
    RUN_UNTIL(rig, all_are(rig, ADIT_MINING));
    assert_true(rig->now.healthy);

    fake_rig_post(rig, 0, NULL);
    rig->sources[0].disconnected = true;
    RUN_UNTIL(rig, all_are(rig, ADIT_IDLE));
    const uint64_t nonces = rig->cards[0].nonces[0];
    fake_rig_run(rig, 0.1);
    assert_int_equal(rig->cards[0].nonces[0], nonces);
    assert_false(rig->now.healthy);
}

static void a_wait_for_a_table_shows_its_progress(void **state)
{
    fake_rig *rig = *state;
    rig->cards[0].table_held = true;
    fake_rig_start(rig, 1);
    fake_rig_post(rig, 0, fake_job(0, 1, 1000));
    RUN_UNTIL(rig, fake_rig_logged(rig, "GPU 0: building the table for height 1, 50%") &&
                       all_are(rig, ADIT_BUILDING));
    assert_float_equal(rig->now.devices[0].progress, 0.5, 0);
    assert_int_equal(rig->cards[0].nonces[0], 0);
    rig->cards[0].table_held = false;
    RUN_UNTIL(rig, fake_rig_logged(rig, "GPU 0: table for height 1 ready in "));
}

/* Load can only slow a card down, so an upper bound holds on any machine. */
static void intensity_bounds_the_work_done(void **state)
{
    fake_rig *rig = *state;
    rig->settings.intensity = 20;
    fake_rig_start(rig, 1);
    const double began = adit_now();
    fake_rig_post(rig, 0, fake_job(0, 1, 1000));
    RUN_UNTIL(rig, rig->cards[0].nonces[0] > 30000);
    assert_true(30000 / rig->cards[0].rate < 0.4 * (adit_now() - began));
}

/* Runs until the card has had a further launch of the second coin with that many threads. */
static void await_second_coin(fake_rig *rig, const fake_card *card, unsigned threads_per_unit)
{
    RUN_UNTIL(rig, card->threads_per_unit[1] == threads_per_unit);
    const uint64_t nonces = card->nonces[1];
    RUN_UNTIL(rig, card->nonces[1] > nonces && card->threads_per_unit[1] == threads_per_unit);
}

static void two_coins_share_a_gpu_only_while_both_have_work(void **state)
{
    fake_rig *rig = *state;
    fake_card *gpu = &rig->cards[0], *cpu = &rig->cards[1];
    rig->devices.at[1].is_gpu = false;
    rig->settings.coin_count = 2;
    rig->settings.balance = 3;
    fake_rig_start(rig, 2);
    fake_rig_post(rig, 1, fake_job(1, 2, 500));
    await_second_coin(rig, gpu, 0);

    fake_rig_post(rig, 0, fake_job(0, 1, 500));
    await_second_coin(rig, gpu, 3 * 32);
    RUN_UNTIL(rig, cpu->nonces[0] > 0 && rig->sources[0].solution_count > 0 &&
                       rig->sources[1].solution_count > 0);
    await_second_coin(rig, cpu, 0);
    /* The card has no priorities, so the first coin is held to the rest. */
    assert_int_equal(gpu->threads_per_unit[0], (16 - 3) * 32);
    assert_true(gpu->leave_room);

    fake_rig_post(rig, 1, NULL);
    RUN_UNTIL(rig, gpu->threads_per_unit[0] == 0);
    fake_rig_post(rig, 1, fake_job(1, 3, 500));
    await_second_coin(rig, gpu, 3 * 32);

    fake_rig_post(rig, 0, NULL);
    await_second_coin(rig, gpu, 0);

    distinct_nonces(rig);
    for (size_t coin = 0; coin < 2; coin++)
        assert_int_equal(rig->now.coins[coin].total.shares[ADIT_ACCEPTED],
                         rig->sources[coin].solution_count);
    assert_true(fake_rig_logged(rig, "second share accepted"));
}

static void the_second_coin_mines_beside_a_table_only_with_priorities(void **state)
{
    fake_rig *rig = *state;
    fake_card *without = &rig->cards[0], *with = &rig->cards[1], *cpu = &rig->cards[2];
    rig->devices.at[1].has_priorities = true;
    rig->devices.at[2].is_gpu = false;
    rig->settings.coin_count = 2;
    rig->settings.balance = 3;
    rig->settings.watchdog_seconds = 1;
    without->table_held = with->table_held = cpu->table_held = true;
    fake_rig_start(rig, 3);
    fake_rig_post(rig, 0, fake_job(0, 1, 500));
    fake_rig_post(rig, 1, fake_job(1, 2, 500));
    await_second_coin(rig, with, 0);
    const double end = adit_now() + 1.5;
    RUN_UNTIL(rig, adit_now() > end);
    assert_int_equal(without->nonces[1], 0);
    assert_int_equal(cpu->nonces[1], 0);
    assert_int_equal(rig->now.devices[0].state, ADIT_BUILDING);
    assert_int_equal(without->opened, 1); /* the watchdog took the wait for no stall */

    without->table_held = cpu->table_held = false;
    await_second_coin(rig, without, 3 * 32);
    await_second_coin(rig, cpu, 0);
}

static void two_coins_take_turns_on_a_processor(void **state)
{
    fake_rig *rig = *state;
    const fake_card *cpu = &rig->cards[0];
    rig->devices.at[0].is_gpu = false;
    rig->cards[0].stuck_opening = true;
    rig->settings.coin_count = 2;
    fake_rig_start(rig, 1);
    fake_rig_post(rig, 0, fake_job(0, 1, 20));
    fake_rig_post(rig, 1, fake_job(1, 2, 20));
    rig->cards[0].stuck_opening = false;
    RUN_UNTIL(rig, cpu->nonces[0] > 10000);
    stop(rig);
    for (size_t i = 1; i < cpu->launch_count; i++)
        assert_int_not_equal(cpu->launches[i].space, cpu->launches[i - 1].space);
}

static void give_up(fake_rig *rig, size_t coin, const char *why)
{
    adit_error err;
    adit_error_set(&err, ADIT_E_PROTOCOL, "%s", why);
    rig->sources[coin].listener.fatal(rig->sources[coin].listener.context, &err);
}

static void one_coins_fatal_error_leaves_the_other_mining(void **state)
{
    fake_rig *rig = *state;
    rig->settings.coin_count = 2;
    fake_rig_start(rig, 1);
    fake_rig_post(rig, 0, fake_job(0, 1, 500));
    fake_rig_post(rig, 1, fake_job(1, 2, 500));
    give_up(rig, 1, "a fork");
    RUN_UNTIL(rig, fake_rig_logged(rig, "second has stopped, and first goes on: a fork"));
    const size_t solutions = rig->sources[0].solution_count;
    RUN_UNTIL(rig, rig->sources[0].solution_count > solutions);
    assert_null(adit_engine_failure(rig->engine));
    assert_false(rig->now.coins[1].has_work);
    assert_false(rig->now.healthy);

    give_up(rig, 0, "a ban");
    RUN_UNTIL(rig, adit_engine_failure(rig->engine));
    assert_string_equal(adit_engine_failure(rig->engine)->message, "a ban");
}

static void the_demo_feeds_the_engine(void **state)
{
    fake_rig *rig = *state;
    adit_error err;
    fake_rig_open(rig, 1);
    const adit_source_host host = adit_engine_host(rig->engine, 0);
    adit_engine_attach(rig->engine, 0, adit_demo_open(&host, &fake_algorithms[0], 0, &err));
    RUN_UNTIL(rig, rig->now.coins[0].total.shares[ADIT_ACCEPTED] > 0);
    assert_int_equal(rig->now.coins[0].height, fake_algorithms[0].default_height);
    assert_true(rig->now.healthy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(several_cards_search_a_range_once_and_deliver_every_solution),
        RIG_TEST(returning_jobs_and_overlapping_prefixes_repeat_no_nonce),
        RIG_TEST(no_solution_is_lost_in_a_flood_and_the_log_stays_short),
        RIG_TEST(verdicts_and_hardware_errors_are_counted_apart),
        RIG_TEST(a_block_is_never_called_a_share),
        RIG_TEST(a_stop_keeps_the_loop_running_for_either_coins_block),
        RIG_TEST(a_card_that_stands_still_delays_no_other),
        RIG_TEST(without_work_the_cards_rest),
        RIG_TEST(a_wait_for_a_table_shows_its_progress),
        RIG_TEST(intensity_bounds_the_work_done),
        RIG_TEST(two_coins_share_a_gpu_only_while_both_have_work),
        RIG_TEST(the_second_coin_mines_beside_a_table_only_with_priorities),
        RIG_TEST(two_coins_take_turns_on_a_processor),
        RIG_TEST(one_coins_fatal_error_leaves_the_other_mining),
        RIG_TEST(the_demo_feeds_the_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
