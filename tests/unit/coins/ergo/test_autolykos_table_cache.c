/* Tables from block to block: built ahead, abandoned, resized, and short of room. The schedule is
 * one of tiny tables. Mostly the CPU plays the card, since each of its steps ends at once. */
#include "table_rig.h"

#include <math.h>

uint32_t adit_autolykos_rows(uint32_t height)
{
    return tiny_schedule(height);
}

static rig open_rig(uint64_t table_limit, bool no_prebuild)
{
    return open_rig_on(ADIT_CPU, table_limit, &(adit_search_options){.no_prebuild = no_prebuild});
}

static rig open_card(void **state, uint64_t table_limit, const char *tune)
{
    return open_rig_on(*(const adit_api *)*state, table_limit,
                       &(adit_search_options){.tune = tune});
}

static void pretend_speed(const rig *r, double rows_per_second)
{
    r->cache->room.rows_per_second = rows_per_second;
    r->cache->room.next_timing = INFINITY;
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
    rig r = open_card(state, 0, NULL);
    assert_false(turn_to(&r, STEP - 2));
    for (uint32_t height = STEP - 1; height <= STEP + 1; height++) {
        mine(&r);
        assert_true(turn_to(&r, height));
    }
    mine(&r);
    assert_int_equal(close_rig(&r, "warning"), 0);
}

static void spare_places_are_taken_over_where_they_lie(void **state)
{
    rig r = open_card(state, 32 * (ROWS + 400), NULL);
    r.cache->room.separate_memory = false;
    turn_to(&r, HEIGHT);
    mine(&r);
    const adit_buffer *memory = r.cache->room.shelves[ADIT_NEAR].parts[0];
    for (uint32_t height = HEIGHT + 1; height <= HEIGHT + 3; height++) {
        assert_false(turn_to(&r, height));
        mine(&r);
        assert_int_equal(r.cache->takeover.rows, ROWS - 400);
        assert_ptr_equal(r.cache->room.shelves[ADIT_NEAR].parts[0], memory);
    }
    assert_int_equal(close_rig(&r, "has no room on the card"), 1);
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
    static const uint32_t rooms[] = {0, 2 * ROWS + 10, ROWS + 300, MORE_ROWS};
    for (uint64_t seed = 0; seed < ADIT_COUNT(rooms); seed++) {
        rig r = open_rig(UINT64_C(32) * rooms[seed], false);
        uint64_t random = seed;
        for (int turn = 0; turn < 25; turn++) {
            turn_to(&r, STEP - 2 + (uint32_t)(next_random(&random) % 4));
            for (uint64_t steps = next_random(&random) % 7; steps > 0; steps--)
                step(&r);
            if (step(&r).ready)
                assert_rows_right(&r);
        }
        assert_int_equal(close_rig(&r, "warning"), 0);
    }
}

static void with_room_for_one_table_each_block_waits(void **state)
{
    (void)state;
    rig r = open_rig(UINT64_C(32) * ROWS, false);
    for (uint32_t height = HEIGHT; height < HEIGHT + 3; height++) {
        assert_false(turn_to(&r, height));
        mine(&r);
    }
    assert_int_equal(close_rig(&r, "has no room on the card"), 1);
}

static void building_ahead_can_be_turned_off(void **state)
{
    (void)state;
    rig r = open_rig(0, true);
    turn_to(&r, HEIGHT);
    mine(&r);
    assert_false(turn_to(&r, HEIGHT + 1));
    assert_int_equal(close_rig(&r, "has no room on the card"), 0);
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
    assert_true(adit_layout_is_bare(&r.cache->room.layout));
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
        assert_int_equal(r.cache->room.shelves[ADIT_NEAR].extent.places, 0);
    }
    mine(&r);
    assert_int_equal(close_rig(&r, "would take 100 s"), 1);
}

static void only_the_rows_that_fit_must_be_built_in_time(void **state)
{
    rig r = open_card(state, 32 * LATE_ROWS / 2, NULL);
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
    assert_true(r.cache->room.rows_per_second == 1);
    r.cache->room.next_timing = adit_now();
    turn_to(&r, LATE_HEIGHT + 1);
    assert_true(r.cache->room.rows_per_second > 1 && r.cache->room.next_timing > adit_now());
    assert_int_equal(close_rig(&r, "would take 1000000 s"), 1);
}

/* The limit stands in for the driver's figure of what is free. */
static void part_of_a_table_moves_only_to_more_room(void **state)
{
    static const struct {
        uint32_t room, resident;
    } blocks[] = {{970, 970}, {950, 970}, {971, 970}, {990, 990}, {993, 990}, {ROWS, ROWS}};
    rig r = open_card(state, 0, "strategy=drop");
    for (uint32_t i = 0; i < ADIT_COUNT(blocks); i++) {
        adit_error err;
        r.cache->room.limit = UINT64_C(32) * blocks[i].room;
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
    const adit_layout bare = {.rows = ROWS};
    adit_notice_layout(&r.cache->notices, r.cache->height, &bare, (adit_table_room){0}, 0);
    assert_int_equal(close_rig(&r, "0 MiB is free"), 1);
}

static void paging_shows_in_the_read_rates(void **state)
{
    (void)state;
    double rates[ADIT_REGIONS];
    for (size_t i = 0; i < ADIT_REGIONS; i++)
        rates[i] = 5.6e9;
    rates[0] = 40e9; /* from the cache */
    assert_int_equal(adit_paged_regions(rates, 45e6), 0);
    rates[30] = rates[31] = 0.8e9; /* half of each is across the bus */
    assert_int_equal(adit_paged_regions(rates, 45e6), 2);
    for (size_t i = 0; i < ADIT_REGIONS; i++)
        rates[i] = 0.25e9;
    assert_int_equal(adit_paged_regions(rates, 45e6), ADIT_REGIONS);
}

static uint32_t places_on_the_card;

static bool time_paged_regions(double rates[ADIT_REGIONS], adit_builder *builder,
                               const adit_shelf *shelf, adit_error *err)
{
    (void)builder, (void)err;
    for (uint32_t i = 0; i < ADIT_REGIONS; i++)
        rates[i] = (i + 1) * shelf->extent.places / ADIT_REGIONS <= places_on_the_card ? 1e12 : 1;
    return true;
}

static rig open_paging_card(void **state, uint32_t places)
{
    rig r = open_card(state, 0, "strategy=drop");
    places_on_the_card = places;
    r.cache->room.time_regions = time_paged_regions;
    r.cache->room.separate_memory = true;
    pretend_speed(&r, 1e6);
    turn_to(&r, HEIGHT);
    mine(&r);
    return r;
}

static void a_paged_table_is_shrunk(void **state)
{
    rig r = open_paging_card(state, 1500);
    const adit_extent *extent = &r.cache->room.shelves[ADIT_NEAR].extent;
    assert_in_range(extent->places, 1400, 1500);

    places_on_the_card = 990; /* another program has started, and the rate has halved */
    r.cache->doubted = true;
    turn_to(&r, HEIGHT + 1);
    mine(&r);
    assert_in_range(extent->places, 950, 990);
    assert_true(close_rig(&r, "reads as slowly as host memory") >= 2);
}

static void a_card_that_is_slow_anyway_keeps_its_table(void **state)
{
    rig r = open_paging_card(state, 0);
    assert_true(adit_layout_is_whole(&r.cache->room.layout));
    assert_int_equal(close_rig(&r, "less memory was no faster"), 1);
}

static void every_region_is_timed(void **state)
{
    adit_error err;
    double rates[ADIT_REGIONS];
    rig r = open_card(state, 0, NULL);
    turn_to(&r, HEIGHT);
    mine(&r);
    assert_ok(adit_time_regions(rates, &r.cache->builder, &r.cache->room.shelves[ADIT_NEAR], &err),
              &err);
    for (size_t i = 0; i < ADIT_REGIONS; i++)
        assert_true(rates[i] > 0 && isfinite(rates[i]));
    assert_int_equal(close_rig(&r, "warning"), 0);
}

/* The test does the timing, and makes plain dropping the winner, which needs another layout. */
static void the_search_is_exact_while_it_is_tuned(void **state)
{
    const adit_search_options options = {.tune = "threads=512,load=nc,l2=32", .retune = true};
    rig r = open_rig_on(*(const adit_api *)*state, 32 * ROWS * 94 / 100, &options);
    adit_tuner *tuner = &r.cache->room.tuner;
    r.cache->room.separate_memory = r.tunes = true;
    turn_to(&r, HEIGHT);
    assert_true(r.cache->room.layout.row_size == 31 && r.cache->room.layout.reach == ROWS);

    uint32_t tried = 0;
    size_t hits = 0;
    for (uint64_t first = 0; tuner->searching; first += 32) {
        const adit_choice choice = adit_tuner_next(tuner);
        const adit_strategy strategy = choice.of[ADIT_KNOB_STRATEGY];
        tried |= ADIT_VALUE_SET(strategy);
        assert_true(adit_autolykos2.cadence(adit_pipeline_searcher(r.pipeline)).one_by_one);
        hits += assert_search_exact(r.pipeline, r.job, first, 32);
        for (const size_t laps = tuner->lap_count; tuner->searching && tuner->lap_count == laps;) {
            const adit_choice due = adit_tuner_next(tuner);
            tuner->spent = tuner->work = 0;
            tuner->seconds = 0;
            adit_tuner_record(tuner, &due,
                              due.of[ADIT_KNOB_STRATEGY] == ADIT_STRATEGY_DROP ? 2e12 : 1e12, 1);
        }
    }
    assert_int_equal(tried, 0x3f & ~ADIT_VALUE_SET(ADIT_STRATEGY_WHOLE));
    assert_true(hits > 0);
    mine(&r);
    assert_true(r.cache->room.layout.row_size == 32 && r.cache->room.layout.reach == 940);
    assert_false(adit_autolykos2.cadence(adit_pipeline_searcher(r.pipeline)).one_by_one);
    assert_int_equal(close_rig(&r, "with threads=512,strategy=drop"), 1);
}

int main(void)
{
    static const adit_api cpu = ADIT_CPU, opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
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
        cmocka_unit_test(paging_shows_in_the_read_rates),
        ON(cpu, spare_places_are_taken_over_where_they_lie),
        ON(opencl, spare_places_are_taken_over_where_they_lie),
        ON(cuda, spare_places_are_taken_over_where_they_lie),
        ON(opencl, a_paged_table_is_shrunk),
        ON(opencl, a_card_that_is_slow_anyway_keeps_its_table),
        ON(opencl, every_region_is_timed),
        ON(cuda, every_region_is_timed),
        ON(opencl, the_search_is_exact_while_it_is_tuned),
        ON(cuda, the_search_is_exact_while_it_is_tuned),
        ON(opencl, part_of_a_table_moves_only_to_more_room),
        ON(cuda, part_of_a_table_moves_only_to_more_room),
        ON(opencl, only_the_rows_that_fit_must_be_built_in_time),
        ON(opencl, a_card_builds_ahead_while_it_searches),
        ON(cuda, a_card_builds_ahead_while_it_searches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
