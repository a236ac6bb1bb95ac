/* Tables from block to block: built ahead, abandoned, resized, and short of room. The schedule is
 * one of tiny tables. Mostly the CPU plays the card, since each of its steps ends at once. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "coins/ergo/flags.h"
#include "coins/ergo/search/notices.h"
#include "coins/ergo/search/schedule.h"
#include "coins/ergo/search/searcher.h"
#include "os/clock.h"
#include "searching.h"

enum {
    STEP = 40 * ADIT_AUTOLYKOS_STEP,
    HEIGHT = STEP - 100,
    ROWS = 1000,
    MORE_ROWS = 1050,
    LATE_HEIGHT = 2 * STEP,
    LATE_ROWS = 1000000
};

uint32_t adit_autolykos_rows(uint32_t height)
{
    if (height >= LATE_HEIGHT && height < LATE_HEIGHT + ADIT_AUTOLYKOS_STEP)
        return LATE_ROWS;
    return height < STEP ? ROWS : MORE_ROWS;
}

typedef struct rig {
    adit_device *dev;
    adit_pipeline *pipeline;
    adit_table_cache *cache;
    adit_log *log;
    FILE *said;
    adit_job *job;
} rig;

static rig open_rig_on(adit_api api, uint64_t table_limit, bool no_prebuild)
{
    adit_error err;
    adit_device_info info = device_or_skip(api);
    info.is_gpu = true;
    info.units = 1;
    rig r = {.dev = adit_device_open(&info, &err), .said = tmpfile()};
    assert_ok(r.dev, &err);
    assert_ok((r.log = adit_log_open(&(adit_log_options){.fd = fileno(r.said)}, &err)), &err);
    const adit_search_options options = {
        .log = r.log, .flags = ADIT_ERGO_LIMITED(table_limit), .no_prebuild = no_prebuild};
    assert_ok((r.pipeline = adit_pipeline_open(r.dev, &adit_autolykos2, &options, &err)), &err);
    r.cache = (adit_table_cache *)adit_autolykos_table_cache(adit_pipeline_searcher(r.pipeline));
    return r;
}

static rig open_rig(uint64_t table_limit, bool no_prebuild)
{
    return open_rig_on(ADIT_CPU, table_limit, no_prebuild);
}

static void pretend_speed(const rig *r, double rows_per_second)
{
    r->cache->rows_per_second = rows_per_second;
    r->cache->next_timing = INFINITY;
}

/* Closes the rig, and returns how often its log has `words`. */
static int close_rig(rig *r, const char *words)
{
    adit_pipeline_close(r->pipeline);
    adit_job_release(r->job);
    adit_device_close(r->dev);
    adit_log_close(r->log);
    rewind(r->said);
    int count = 0;
    for (char line[2048]; fgets(line, sizeof line, r->said);)
        count += strstr(line, words) != NULL;
    fclose(r->said);
    return count;
}

static adit_readiness step(const rig *r)
{
    adit_error err;
    adit_readiness readiness;
    assert_ok(adit_pipeline_prepare(r->pipeline, &readiness, r->job, &err), &err);
    const uint64_t held = adit_layout_bytes(&r->cache->tables[0].layout) +
                          adit_layout_bytes(&r->cache->tables[1].layout);
    assert_true(!r->cache->limit || held <= r->cache->limit);
    return readiness;
}

/* Hands over a new job, and returns whether it can be searched at once. */
static bool turn_to(rig *r, uint32_t height)
{
    static uint64_t seed;
    adit_error err;
    adit_job_release(r->job);
    assert_ok((r->job = adit_autolykos2.sample_job(height, ++seed, 2, &err)), &err);
    return step(r).ready;
}

/* Lets both builds end, then holds the search to the reference. */
static void mine(const rig *r)
{
    for (int i = 0; i < 20; i++)
        step(r);
    assert_true(step(r).ready);
    assert_true(assert_search_exact(r->pipeline, r->job, 0, 24) > 0);
}

static void the_next_table_is_built_ahead_across_a_step_in_n(void **state)
{
    (void)state;
    rig r = open_rig(0, false);
    assert_false(turn_to(&r, STEP - 2));
    mine(&r);
    for (uint32_t height = STEP - 1; height <= STEP + 1; height++) {
        assert_true(turn_to(&r, height));
        mine(&r);
    }
    assert_true(turn_to(&r, STEP + 1)); /* a new msg at the same height */
    assert_int_equal(close_rig(&r, "warning"), 0);
}

/* Here a slice ends in its own time, and its few threads each fill several rows. */
static void a_card_builds_ahead_while_it_searches(void **state)
{
    rig r = open_rig_on(*(const adit_api *)*state, 0, false);
    assert_false(turn_to(&r, STEP - 2));
    for (uint32_t height = STEP - 1; height <= STEP + 1; height++) {
        assert_true(assert_search_exact(r.pipeline, r.job, 0, 24) > 0);
        const adit_autolykos_work next = {.height = height, .rows = adit_autolykos_rows(height)};
        for (const double deadline = adit_now() + 60; !adit_table_cache_find(r.cache, &next);
             step(&r)) {
            assert_true(adit_now() < deadline);
            adit_sleep(ADIT_POLL_SECONDS);
        }
        assert_true(turn_to(&r, height));
    }
    assert_true(assert_search_exact(r.pipeline, r.job, 0, 24) > 0);
    assert_int_equal(close_rig(&r, "warning"), 0);
}

static void the_height_may_jump_and_fall(void **state)
{
    (void)state;
    rig r = open_rig(0, false);
    static const uint32_t heights[] = {HEIGHT, HEIGHT + 7, STEP + 3, 0, UINT32_MAX, HEIGHT};
    for (size_t i = 0; i < ADIT_COUNT(heights); i++) {
        assert_false(turn_to(&r, heights[i]));
        mine(&r);
    }
    assert_false(turn_to(&r, HEIGHT - 1));
    while (!step(&r).ready)
        continue;
    assert_true(turn_to(&r, HEIGHT)); /* the table that was left is still there */
    mine(&r);
    assert_int_equal(close_rig(&r, "warning"), 0);
}

static void a_build_shows_progress_and_can_be_abandoned(void **state)
{
    (void)state;
    rig r = open_rig(0, false);
    turn_to(&r, HEIGHT);
    const adit_readiness partway = step(&r);
    assert_false(partway.ready);
    assert_true(partway.progress > 0 && partway.progress < 1 && partway.steps > 0);
    assert_false(turn_to(&r, HEIGHT + 5));
    mine(&r);
    assert_true(step(&r).table_seconds > 0);
    assert_int_equal(close_rig(&r, "the table has 1000 rows"), 1);
}

static void random_heights_at_random_moments_stay_exact(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 2; seed++) {
        rig r = open_rig(seed == 1 ? 0 : 32 * (2 * ROWS + 10), false);
        uint64_t random = seed;
        for (int turn = 0; turn < 25; turn++) {
            turn_to(&r, STEP - 2 + (uint32_t)(next_random(&random) % 4));
            for (uint64_t steps = next_random(&random) % 7; steps > 0; steps--)
                step(&r);
            if (step(&r).ready)
                assert_search_exact(r.pipeline, r.job, 0, 6);
        }
        assert_int_equal(close_rig(&r, "warning"), 0);
    }
}

static void with_room_for_one_table_each_block_waits(void **state)
{
    (void)state;
    rig r = open_rig(32 * (2 * ROWS - 1), false);
    for (uint32_t height = HEIGHT; height < HEIGHT + 3; height++) {
        assert_false(turn_to(&r, height));
        mine(&r);
    }
    assert_int_equal(close_rig(&r, "a second table needs"), 1);
}

static void building_ahead_can_be_turned_off(void **state)
{
    (void)state;
    rig r = open_rig(0, true);
    turn_to(&r, HEIGHT);
    mine(&r);
    assert_false(turn_to(&r, HEIGHT + 1));
    assert_int_equal(close_rig(&r, "a second table needs"), 0);
}

static void a_table_stays_while_a_launch_may_read_it(void **state)
{
    (void)state;
    adit_error err;
    rig r = open_rig(0, true);
    turn_to(&r, HEIGHT);
    mine(&r);
    const adit_job *old = adit_job_hold(r.job);
    assert_ok(adit_pipeline_submit(r.pipeline, old, 100, 8, &err), &err);
    turn_to(&r, HEIGHT + 1);
    for (int i = 0; i < 20; i++)
        assert_false(step(&r).ready);
    assert_non_null(adit_table_cache_find(r.cache, old->work));

    adit_result result;
    assert_ok(adit_pipeline_collect(r.pipeline, &result, &err), &err);
    assert_ptr_equal(result.job, old);
    assert_exact(r.pipeline, &result);
    mine(&r);
    adit_job_release(old);
    assert_int_equal(close_rig(&r, "warning"), 0);
}

static void outgrowing_the_card_is_foretold_daily_and_survived(void **state)
{
    (void)state;
    rig r = open_rig(32 * (ROWS + 10), false);
    static const uint32_t heights[] = {STEP - 20 * 720, STEP - 20 * 720 + 1, STEP - 1, STEP};
    for (size_t i = 0; i < ADIT_COUNT(heights); i++) {
        turn_to(&r, heights[i]);
        mine(&r);
    }
    assert_int_equal(r.cache->tables[r.cache->current].layout.strategy, ADIT_STRATEGY_BARE);
    assert_int_equal(close_rig(&r, "the table grows to"), 2);
}

static void a_lack_of_room_is_explained_once(void **state)
{
    (void)state;
    rig r = open_rig(100, false);
    assert_true(turn_to(&r, HEIGHT));
    assert_true(turn_to(&r, HEIGHT + 1));
    mine(&r);
    assert_int_equal(close_rig(&r, "needs 1 MiB and 0 MiB is allowed: searching without"), 1);
}

static void a_device_that_falls_behind_gives_up_both_tables(void **state)
{
    (void)state;
    rig r = open_rig(0, false);
    turn_to(&r, HEIGHT);
    mine(&r);
    pretend_speed(&r, LATE_ROWS / 100.0);
    static const uint32_t heights[] = {0, 1, 0, 2, 1, 0};
    for (size_t i = 0; i < ADIT_COUNT(heights); i++) {
        assert_true(turn_to(&r, LATE_HEIGHT + heights[i]));
        assert_int_equal(r.cache->tables[!r.cache->current].layout.rows, 0);
    }
    mine(&r);
    assert_int_equal(close_rig(&r, "would take 100 s"), 1);
}

static void only_the_rows_that_fit_must_be_built_in_time(void **state)
{
    rig r = open_rig_on(*(const adit_api *)*state, 32 * LATE_ROWS / 2, false);
    pretend_speed(&r, LATE_ROWS / 60.0);
    assert_false(turn_to(&r, LATE_HEIGHT));
    assert_int_equal(close_rig(&r, "keeping 51.6% of the rows"), 1);
}

static void a_device_that_seemed_slow_is_timed_again(void **state)
{
    (void)state;
    rig r = open_rig(100, false);
    pretend_speed(&r, 1);
    turn_to(&r, LATE_HEIGHT);
    assert_true(r.cache->rows_per_second == 1);
    r.cache->next_timing = adit_now();
    turn_to(&r, LATE_HEIGHT + 1);
    assert_true(r.cache->rows_per_second > 1 && r.cache->next_timing > adit_now());
    assert_int_equal(close_rig(&r, "would take 1000000 s"), 1);
}

/* The limit stands in for the driver's figure of what is free. */
static void part_of_a_table_moves_only_to_more_room(void **state)
{
    static const struct {
        uint32_t room, resident;
    } blocks[] = {{970, 970}, {950, 970}, {971, 970}, {990, 990}, {999, 990}, {ROWS, ROWS}};
    rig r = open_rig_on(*(const adit_api *)*state, 0, true);
    for (uint32_t i = 0; i < ADIT_COUNT(blocks); i++) {
        adit_error err;
        r.cache->limit = UINT64_C(32) * blocks[i].room;
        adit_job_release(r.job);
        assert_ok((r.job = adit_autolykos2.sample_job(HEIGHT + i, i, 2, &err)), &err);
        assert_true(assert_search_exact(r.pipeline, r.job, 0, 48) > 0);
        assert_int_equal(r.cache->tables[r.cache->current].layout.resident, blocks[i].resident);
    }
    assert_int_equal(close_rig(&r, "the table has 1000 rows"), 1);
}

static void a_full_card_is_not_blamed_on_a_limit(void **state)
{
    (void)state;
    rig r = open_rig(0, false);
    turn_to(&r, HEIGHT);
    const adit_layout bare = adit_layout_plan(ROWS, (adit_table_room){0});
    adit_notice_layout(&r.cache->notices, r.cache->height, &bare, (adit_table_room){0}, 0);
    assert_int_equal(close_rig(&r, "0 MiB is free"), 1);
}

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_next_table_is_built_ahead_across_a_step_in_n),
        cmocka_unit_test(the_height_may_jump_and_fall),
        cmocka_unit_test(a_build_shows_progress_and_can_be_abandoned),
        cmocka_unit_test(random_heights_at_random_moments_stay_exact),
        cmocka_unit_test(with_room_for_one_table_each_block_waits),
        cmocka_unit_test(building_ahead_can_be_turned_off),
        cmocka_unit_test(a_table_stays_while_a_launch_may_read_it),
        cmocka_unit_test(outgrowing_the_card_is_foretold_daily_and_survived),
        cmocka_unit_test(a_lack_of_room_is_explained_once),
        cmocka_unit_test(a_device_that_falls_behind_gives_up_both_tables),
        cmocka_unit_test(a_device_that_seemed_slow_is_timed_again),
        cmocka_unit_test(a_full_card_is_not_blamed_on_a_limit),
        ON(opencl, part_of_a_table_moves_only_to_more_room),
        ON(cuda, part_of_a_table_moves_only_to_more_room),
        ON(opencl, only_the_rows_that_fit_must_be_built_in_time),
        ON(opencl, a_card_builds_ahead_while_it_searches),
        ON(cuda, a_card_builds_ahead_while_it_searches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
