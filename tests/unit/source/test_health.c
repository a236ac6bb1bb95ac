/* The judgement of a source, a coin and a rig, on a clock that the test turns. */
#include <stdlib.h>
#include <string.h>

#include "engine/health.h"
#include "support.h"

typedef struct scene {
    adit_yield yield;
    adit_source_status status;
    adit_job job;
    bool resting;
} scene;

static scene pool(double timeout)
{
    return (scene){.yield = {.timeout = timeout, .block_time = 120},
                   .status = {.name = "pool:1", .connected = true, .active = true, .work = 1},
                   .job = {.height = 7, .difficulty = 4e9}};
}

static adit_cause after(scene *s, double seconds)
{
    const adit_job *job = s->status.connected ? &s->job : NULL;
    adit_yield_look(&s->yield, &(adit_look){0, &s->status, job, 1e8, !s->resting});
    adit_yield_look(&s->yield, &(adit_look){seconds, &s->status, job, 1e8, !s->resting});
    s->status.health = adit_judge_source(&s->yield, &s->status);
    return s->status.health.cause;
}

/* One letter a share: accepted, stale, rejected, unanswered. */
static void verdicts(scene *s, const char *letters, int times)
{
    static const char names[] = "asru";
    while (times-- > 0)
        for (const char *letter = letters; *letter; letter++)
            adit_yield_verdict(&s->yield, (adit_verdict)(strchr(names, *letter) - names), "why");
}

static void reconnect(scene *s)
{
    s->status.connected = false;
    s->status.failing = true;
    assert_int_equal(after(s, 0), ADIT_SOURCE_DOWN);
    s->status.connected = true;
    s->status.failing = false;
}

static void assert_says(const adit_health *health, const char *words)
{
    if (!strstr(health->words, words))
        fail_msg("expected \"%s\", got \"%s\"", words, health->words);
}

static void lost_shares_count_until_one_is_accepted(void **state)
{
    (void)state;
    static const char *const runs[] = {"rrrrr", "uuuuu", "ssssssssss", "russrss"};
    for (size_t i = 0; i < ADIT_COUNT(runs); i++) {
        scene s = pool(0);
        verdicts(&s, runs[i] + 1, 1);
        assert_int_equal(after(&s, 600), ADIT_HEALTHY);
        verdicts(&s, "a", 1);
        verdicts(&s, runs[i] + 1, 1);
        assert_int_equal(after(&s, 5), ADIT_HEALTHY);
        verdicts(&s, (char[]){*runs[i], 0}, 1);
        assert_int_equal(after(&s, 0), ADIT_SHARES_LOST);
        reconnect(&s);
        s.status.work++;
        assert_int_equal(after(&s, 0), ADIT_SHARES_LOST);
        verdicts(&s, runs[i], 100);
        verdicts(&s, "a", 1);
        assert_int_equal(after(&s, 60), ADIT_HEALTHY);
    }
}

/* As when a pool raises a low first difficulty, and voids all that is in flight. */
static void one_mishap_counts_only_once_the_next_share_is_overdue(void **state)
{
    (void)state;
    scene s = pool(0);
    verdicts(&s, "sru", 20);
    assert_int_equal(after(&s, 4), ADIT_HEALTHY);
    verdicts(&s, "u", 1);
    assert_int_equal(after(&s, 395), ADIT_HEALTHY); /* a share takes 40 s */
    scene losing = s;
    verdicts(&losing, "s", 1);
    assert_int_equal(after(&losing, 0), ADIT_SHARES_LOST);
    assert_int_equal(after(&s, 1), ADIT_SHARES_LOST);
}

static void a_hopeless_target_is_named_before_the_shares_that_it_cost(void **state)
{
    (void)state;
    scene s = pool(1);
    verdicts(&s, "s", 20);
    s.job.difficulty = 1e18;
    assert_int_equal(after(&s, 3), ADIT_TOO_HARD);
    verdicts(&s, "u", 1);
    assert_int_equal(after(&s, 60), ADIT_TOO_HARD);
}

static void an_accepted_share_now_and_then_is_not_enough(void **state)
{
    (void)state;
    scene s = pool(0);
    verdicts(&s, "aasaar", 1000);
    assert_int_equal(after(&s, 1), ADIT_HEALTHY);
    verdicts(&s, "rrra", 10);
    assert_int_equal(after(&s, 1), ADIT_SHARES_LOST);
    assert_says(&s.status.health, "pool:1 loses more shares than it accepts (why)");
    verdicts(&s, "a", 4);
    assert_int_equal(after(&s, 1), ADIT_HEALTHY);
}

static void work_grows_stale_though_it_is_sent_again(void **state)
{
    (void)state;
    scene s = pool(0);
    for (uint64_t turn = 0; turn < 31; turn++) {
        s.status.work = 1 + turn % 2;
        verdicts(&s, "a", 1);
        reconnect(&s);
        assert_int_equal(after(&s, 60), turn < 30 ? ADIT_HEALTHY : ADIT_STALE_WORK);
    }
    assert_says(&s.status.health, "no new work for 30 minutes");
    s.status.work = 3;
    assert_int_equal(after(&s, 1700), ADIT_HEALTHY);
    s.status.work = 4;
    assert_int_equal(after(&s, 40), ADIT_STALE_WORK);
    assert_says(&s.status.health, "at height 7 for 60 minutes");
    s.job.height++;
    assert_int_equal(after(&s, 1), ADIT_HEALTHY);
}

static void a_backup_is_not_stale_before_it_has_given_a_job(void **state)
{
    (void)state;
    for (uint64_t progress = 0; progress < 2; progress++) {
        scene s = pool(0);
        assert_int_equal(after(&s, 10), ADIT_HEALTHY);
        s.status.connected = false;
        s.yield.unheard = true;
        assert_int_equal(after(&s, 86400), ADIT_CONNECTING);
        s.status.connected = true;
        assert_int_equal(adit_judge_source(&s.yield, &s.status).cause, ADIT_CONNECTING);
        s.status.work += progress;
        s.job.height += progress;
        assert_int_equal(after(&s, 1), progress ? ADIT_HEALTHY : ADIT_STALE_WORK);
    }
}

static void a_hopeless_target_counts_only_while_the_rig_hashes(void **state)
{
    (void)state;
    scene s = pool(0);
    s.job.difficulty = 1e8 * 66 * 86400;
    s.resting = true;
    assert_int_equal(after(&s, 100), ADIT_HEALTHY);
    s.resting = false;
    assert_int_equal(after(&s, 14), ADIT_HEALTHY);
    reconnect(&s);
    assert_int_equal(after(&s, 1), ADIT_TOO_HARD);
    assert_says(&s.status.health, "a share would take this rig 66 days");
    s.job.difficulty = 1e8 * 3600;
    assert_int_equal(after(&s, 100), ADIT_HEALTHY);
}

static void solo_mining_is_healthy_without_a_block(void **state)
{
    (void)state;
    scene s = pool(0);
    s.status.solo = true;
    s.job.difficulty = 1e18;
    verdicts(&s, "su", 50);
    assert_int_equal(after(&s, 1000), ADIT_HEALTHY);
    verdicts(&s, "r", 3);
    assert_int_equal(after(&s, 0), ADIT_SHARES_LOST);
}

static void every_stall_counts_within_ten_time_outs(void **state)
{
    (void)state;
    scene stale = pool(1), hard = pool(1), slow = pool(1);
    hard.job.difficulty = 1e18;
    verdicts(&slow, "r", 2);
    assert_int_equal(after(&stale, 8), ADIT_HEALTHY);
    assert_int_equal(after(&stale, 1), ADIT_STALE_WORK);
    assert_int_equal(after(&hard, 3), ADIT_TOO_HARD);
    assert_int_equal(after(&slow, 8), ADIT_SHARES_LOST);
}

static void a_change_of_pool_is_no_cure_but_solo_mining_is(void **state)
{
    (void)state;
    adit_health arrears = {.cause = ADIT_HEALTHY};
    adit_source_status sources[2] = {
        {.connected = true, .active = true, .health = {ADIT_SHARES_LOST, "it refuses"}},
        {.connected = true}};
    assert_int_equal(adit_judge_coin(&arrears, sources, 2).cause, ADIT_SHARES_LOST);
    sources[0].active = false;
    sources[1].active = true;
    const adit_health health = adit_judge_coin(&arrears, sources, 2);
    assert_says(&health, "no share has been accepted since this: it refuses");
    sources[1].solo = true;
    assert_int_equal(adit_judge_coin(&arrears, sources, 2).cause, ADIT_HEALTHY);
}

static void the_rig_gives_its_gravest_cause(void **state)
{
    (void)state;
    adit_snapshot *rig = test_calloc(1, sizeof *rig);
    rig->coin_count = rig->device_count = 2;
    rig->devices[0].state = ADIT_BUILDING;
    rig->devices[1].state = ADIT_PAUSED;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_HEALTHY);
    rig->coins[0].health.cause = ADIT_CONNECTING;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_CONNECTING);
    rig->devices[1].sensor_lost = true;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_SENSOR_LOST);
    rig->devices[0].stalled_for = 15;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_DEVICE_STALLED);
    rig->devices[1].state = ADIT_RECOVERING;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_DEVICE_FAILED);
    rig->missing = (adit_missing_devices){1, {{"0a:00.0"}}};
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_DEVICE_MISSING);
    rig->coins[1].health.cause = ADIT_STALE_WORK;
    assert_int_equal(adit_judge_rig(rig).cause, ADIT_STALE_WORK);
    test_free(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_shares_count_until_one_is_accepted),
        cmocka_unit_test(one_mishap_counts_only_once_the_next_share_is_overdue),
        cmocka_unit_test(a_hopeless_target_is_named_before_the_shares_that_it_cost),
        cmocka_unit_test(an_accepted_share_now_and_then_is_not_enough),
        cmocka_unit_test(work_grows_stale_though_it_is_sent_again),
        cmocka_unit_test(a_backup_is_not_stale_before_it_has_given_a_job),
        cmocka_unit_test(a_hopeless_target_counts_only_while_the_rig_hashes),
        cmocka_unit_test(solo_mining_is_healthy_without_a_block),
        cmocka_unit_test(every_stall_counts_within_ten_time_outs),
        cmocka_unit_test(a_change_of_pool_is_no_cure_but_solo_mining_is),
        cmocka_unit_test(the_rig_gives_its_gravest_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
