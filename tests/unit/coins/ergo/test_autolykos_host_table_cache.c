/* The next table in host memory: stored and copied, over a fast bus or a riser. */
#include "host_rig.h"

uint32_t adit_autolykos_rows(uint32_t height)
{
    return tiny_schedule(height);
}

static void each_room_takes_the_rest_from_the_host(void **state)
{
    static const struct {
        uint32_t rows;
        const char *tune;
    } rooms[] = {{ROWS, NULL},
                 {1400, NULL},
                 {980, "strategy=drop"},
                 {850, "strategy=compute"},
                 {960, "strategy=fetch"},
                 {880, "strategy=pack-fetch"}};
    for (size_t i = 0; i < ADIT_COUNT(rooms); i++) {
        adit_host_copy *copy = open_copy(state, AMPLE);
        rig r = join(state, copy, UINT64_C(32) * rooms[i].rows, rooms[i].tune);
        assert_int_equal(mine_block(&r, HEIGHT), 0);
        const uint32_t resident = r.cache->room.layout.resident;
        for (uint32_t height = HEIGHT + 1; height <= HEIGHT + 2; height++) {
            assert_true(mine_block(&r, height) > 0);
            assert_int_equal(r.cache->takeover.rows, rooms[i].rows > ROWS ? 600 : resident);
        }
        assert_int_equal(close_rig(&r, "rows came damaged"), 0);
        adit_host_copy_close(copy);
    }
}

static void a_block_may_come_at_any_moment(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, 32 * 1200, NULL);
    turn_to(&r, HEIGHT);
    STEP_UNTIL(&r, !adit_bus_is_idle(&r.cache->bus)); /* while it stores */
    mine_block(&r, HEIGHT + 1);
    turn_to(&r, HEIGHT + 2);
    STEP_UNTIL(&r, r.cache->bus.rows_on_the_way > 0); /* while it copies */
    assert_int_equal(mine_block(&r, HEIGHT + 3), 0);

    assert_int_equal(mine_block(&r, HEIGHT + 9), 0); /* a jump, and a fall */
    assert_int_equal(mine_block(&r, HEIGHT + 8), 0);
    assert_true(mine_block(&r, HEIGHT + 9) > 0);

    uint64_t random = 1;
    for (int turn = 0; turn < 40; turn++) {
        turn_to(&r, STEP - 2 + (uint32_t)(turn + next_random(&random) % 4 / 3) % 4);
        for (uint64_t steps = next_random(&random) % 120; steps > 0; steps--) {
            step(&r);
            adit_sleep(0.0005);
        }
        if (step(&r).ready)
            assert_rows_right(&r);
    }
    assert_int_equal(close_rig(&r, FAULT), 0);
    adit_host_copy_close(copy);
}

/* The card is given new memory at the step, for the whole table or for part of it. */
static void the_copy_serves_across_a_step_in_n(void **state)
{
    for (uint32_t room = 1030; room <= MORE_ROWS; room += 20) {
        adit_host_copy *copy = open_copy(state, AMPLE);
        rig r = join(state, copy, UINT64_C(32) * room, "strategy=drop");
        mine_block(&r, STEP - 1);
        assert_true(mine_block(&r, STEP) > 0);
        assert_int_equal(r.cache->room.layout.resident, room);
        assert_int_equal(close_rig(&r, "wrong rows"), 0);
        adit_host_copy_close(copy);
    }
}

/* As beside a search that fetches far rows, whose launches fill the card for 60 ms. */
static void slices_that_wait_long_for_a_place_keep_a_useful_size(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, BYTES, NULL);
    adit_builder *builder = &r.cache->builder;
    builder->rows_per_second = 1e8;
    static const struct {
        double wait;
        uint64_t rows;
    } cases[] = {{0.06, 400000}, {0, 2000000}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_batch_size size = {0};
        for (int slice = 0; slice < 40; slice++) {
            const uint64_t rows = adit_builder_slice_rows(builder, &size, ADIT_SLICE_SECONDS);
            adit_batch_size_record(&size, (uint32_t)rows, cases[i].wait + (double)rows / 5e7);
        }
        assert_in_range(size.last, cases[i].rows - 256, cases[i].rows);
    }
    close_rig(&r, "");
    adit_host_copy_close(copy);
}

static void the_builders_speed_sizes_the_first_slice_ahead(void **state)
{
    adit_error err;
    adit_host_copy *copy = open_copy(state, 0);
    rig r = join(state, copy, BYTES, NULL);
    mine_block(&r, HEIGHT);
    r.cache->builder.rows_per_second = 1e8;
    adit_rows left = {0, ROWS};
    assert_ok(adit_builder_advance(&r.cache->builder, &left, &r.cache->tables[r.cache->current],
                                   ADIT_PACE_GENTLE, ADIT_SLICE_SECONDS, &err),
              &err);
    assert_int_equal(adit_rows_count(left), 0);
    close_rig(&r, "");
    adit_host_copy_close(copy);
}

/* The builder is nine times as fast as the link, which can so bring back a tenth of the rows. */
static void a_riser_stores_little_and_in_short_slices(void **state)
{
    adit_error err;
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, BYTES, NULL);
    adit_table_cache *cache = r.cache;
    cache->room.link = 4000;
    turn_to(&r, HEIGHT);
    STEP_UNTIL(&r, cache->readiness.ready);
    for (adit_readiness readiness = {.settling = true}; readiness.settling; adit_sleep(0.0002)) {
        cache->builder.rows_per_second = 9 * cache->room.link;
        assert_ok(adit_pipeline_prepare(r.pipeline, &readiness, r.job, &err), &err);
        assert_true(
            adit_lane_pending(&cache->bus.lanes[0]) + adit_lane_pending(&cache->bus.lanes[1]) <= 1);
        assert_true(cache->bus.store_size.last <= 8);
    }
    assert_in_range(taken(&r), BYTES / 10, BYTES / 6);
    assert_true(mine_block(&r, HEIGHT + 1) > 0);
    assert_int_equal(close_rig(&r, FAULT), 0);
    adit_host_copy_close(copy);
}

static void a_riser_is_tuned_for_itself_and_pays_for_far_rows(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, UINT64_C(32) * 940, NULL);
    adit_room *room = &r.cache->room;
    const adit_layout *far = &room->layouts.of[ADIT_STRATEGY_FETCH];
    room->link = 1;
    turn_to(&r, HEIGHT);
    assert_non_null(strstr(room->tuner.tuning.situation, "riser"));
    room->link = (far->reach - far->resident) / 30.0;
    assert_float_equal(adit_room_time_left(room, ADIT_STRATEGY_FETCH), 0.75, 1e-6);
    assert_true(adit_room_time_left(room, ADIT_STRATEGY_DROP) == 1);
    room->link = 1e9;
    assert_true(adit_room_time_left(room, ADIT_STRATEGY_FETCH) == 1);
    close_rig(&r, "");
    adit_host_copy_close(copy);
}

static void new_memory_during_tuning_has_places_for_far_rows(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, UINT64_C(32) * 940, NULL);
    adit_room *room = &r.cache->room;
    room->options.retune = r.tunes = true;
    turn_to(&r, HEIGHT);
    STEP_UNTIL(&r, r.cache->readiness.ready);
    room->tuner.best.choice.of[ADIT_KNOB_STRATEGY] = ADIT_STRATEGY_DROP;
    adit_room_close(room);
    turn_to(&r, HEIGHT + 1);
    assert_true(room->tuner.searching && room->shelves[ADIT_FAR].extent.places > 0 && room->held);
    close_rig(&r, "");
    adit_host_copy_close(copy);
}

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        ON_CARDS(each_room_takes_the_rest_from_the_host),
        ON_CARDS(a_block_may_come_at_any_moment),
        ON_CARDS(the_copy_serves_across_a_step_in_n),
        ON(opencl, slices_that_wait_long_for_a_place_keep_a_useful_size),
        ON(opencl, the_builders_speed_sizes_the_first_slice_ahead),
        ON(opencl, a_riser_stores_little_and_in_short_slices),
        ON(opencl, a_riser_is_tuned_for_itself_and_pays_for_far_rows),
        ON(opencl, new_memory_during_tuning_has_places_for_far_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
