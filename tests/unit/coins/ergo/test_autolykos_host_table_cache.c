/* The next table in host memory: stored, copied, damaged, refused, and shared between cards. */
#include "table_rig.h"

#include <pthread.h>

#include "device/backend.h"

enum {
    BYTES = 32 * ROWS,
    CHUNK_ROWS = 32,
    AMPLE = 1 << 20
};

#define FAULT "run adit check" /* in every warning of damaged or wrong rows */

uint32_t adit_autolykos_rows(uint32_t height)
{
    return tiny_schedule(height);
}

static adit_host_copy *open_copy(void **state, uint64_t limit)
{
    device_or_skip(*(const adit_api *)*state); /* a later skip would leave the copy behind */
    adit_error err;
    adit_host_copy *copy = adit_host_copy_open(limit, &err);
    assert_ok(copy, &err);
    return copy;
}

static rig join(void **state, adit_host_copy *copy, uint64_t table_limit, const char *tune)
{
    const adit_search_options options = {.common = (adit_common *)copy, .tune = tune};
    rig r = open_rig_on(*(const adit_api *)*state, table_limit, &options);
    r.cache->room.separate_memory = true;
    return r;
}

/* Returns the rows that were copied. */
static uint64_t mine_block(rig *r, uint32_t height)
{
    turn_to(r, height);
    mine(r);
    return r->cache->takeover.copied;
}

static uint64_t taken(const rig *r)
{
    return adit_host_taken(r->cache->room.host);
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

static void host_memory_stays_within_its_limit(void **state)
{
    static const uint64_t limits[] = {0, 100, BYTES / 3};
    for (size_t i = 0; i < ADIT_COUNT(limits); i++) {
        adit_host_copy *copy = open_copy(state, limits[i]);
        rig r = join(state, copy, BYTES, NULL);
        mine_block(&r, HEIGHT);
        assert_int_equal(mine_block(&r, HEIGHT + 1) > 0, i == 2);
        assert_int_equal(taken(&r), limits[i] / (32 * CHUNK_ROWS) * 32 * CHUNK_ROWS);
        assert_int_equal(close_rig(&r, "a larger --host-memory would"), 1);
        adit_host_copy_close(copy);
    }
}

static void far_rows_make_do_with_the_host_memory_that_there_is(void **state)
{
    static const uint32_t far_rows[] = {0, 40};
    for (size_t i = 0; i < ADIT_COUNT(far_rows); i++) {
        adit_host_copy *copy = open_copy(state, UINT64_C(32) * far_rows[i]);
        rig r = join(state, copy, 32 * 900, NULL);
        mine_block(&r, HEIGHT);
        mine_block(&r, HEIGHT + 1);
        assert_int_equal(r.cache->room.layout.reach - r.cache->room.layout.resident, far_rows[i]);
        assert_int_equal(taken(&r), 32 * far_rows[i]);
        assert_int_equal(close_rig(&r, "more in host memory"), i);
        adit_host_copy_close(copy);
    }
}

static const adit_backend *real_backend;

static adit_buffer *create_but_not_on_host(adit_device *dev, uint64_t size,
                                           adit_placement placement, adit_error *err)
{
    if (placement == ADIT_ON_DEVICE)
        return real_backend->create_buffer(dev, size, placement, err);
    adit_error_set(err, ADIT_E_MEMORY, "no more can be pinned");
    return NULL;
}

static bool fail_to_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                           adit_error *err)
{
    (void)dev, (void)queue, (void)launch;
    return adit_fail(err, ADIT_E_DEVICE, "it has fallen off the bus");
}

/* Puts a copy of the device's back end in its place, for the test to alter. */
static void take_over(const rig *r, adit_backend *copy)
{
    real_backend = r->dev->info.backend;
    *copy = *real_backend;
    r->dev->info.backend = copy;
}

static void a_driver_may_refuse_host_memory(void **state)
{
    for (uint32_t room = 900; room <= ROWS; room += 100) {
        adit_backend backend;
        adit_host_copy *copy = open_copy(state, AMPLE);
        rig r = join(state, copy, UINT64_C(32) * room, NULL);
        take_over(&r, &backend);
        backend.create_buffer = create_but_not_on_host;
        mine_block(&r, HEIGHT);
        assert_int_equal(mine_block(&r, HEIGHT + 1) + taken(&r), 0);
        assert_int_equal(r.cache->room.layout.reach, r.cache->room.layout.resident);
        assert_int_equal(close_rig(&r, FAULT), 0);
        adit_host_copy_close(copy);
    }
}

static uint64_t free_bytes, granted_bytes;

static uint64_t report_free_bytes(adit_device *dev)
{
    (void)dev;
    return free_bytes;
}

static adit_buffer *create_no_large_table(adit_device *dev, uint64_t size, adit_placement placement,
                                          adit_error *err)
{
    if (size <= granted_bytes || size > UINT64_C(3) * BYTES)
        return real_backend->create_buffer(dev, size, placement, err);
    adit_error_set(err, ADIT_E_MEMORY, "less is free than was said");
    return NULL;
}

static void a_refusal_on_the_card_is_remembered(void **state)
{
    for (uint32_t room = 950; room <= 1450; room += 500) {
        adit_backend backend;
        adit_host_copy *copy = open_copy(state, 0);
        rig r = join(state, copy, 0, "strategy=drop");
        take_over(&r, &backend);
        backend.create_buffer = create_no_large_table;
        granted_bytes = UINT64_C(32) * room;
        mine_block(&r, HEIGHT);
        const uint64_t renewals = r.cache->readiness.cost_class;
        mine_block(&r, HEIGHT + 1);
        assert_int_equal(r.cache->readiness.cost_class, renewals);

        granted_bytes = UINT64_MAX;
        r.cache->room.ceiling_until = 0;
        mine_block(&r, HEIGHT + 2);
        assert_int_equal(r.cache->room.shelves[ADIT_NEAR].extent.places, 2 * ROWS);
        assert_int_equal(close_rig(&r, FAULT), 0);
        adit_host_copy_close(copy);
    }
}

static void a_display_takes_spare_places_before_the_table(void **state)
{
    static const struct {
        uint32_t mib, rows, places; /* the first two are free together */
    } cards[] = {{128, ROWS, ROWS}, {511, ROWS, ROWS}, {512, 1500, 1500}, {128, 970, 970}};
    for (size_t i = 0; i < ADIT_COUNT(cards); i++) {
        adit_backend backend;
        adit_host_copy *copy = open_copy(state, 0);
        rig r = join(state, copy, 0, "strategy=drop");
        take_over(&r, &backend);
        backend.free_memory = report_free_bytes;
        free_bytes = cards[i].mib * ADIT_MIB + UINT64_C(32) * cards[i].rows;
        r.cache->room.spares_display = true;
        adit_notice_display(&r.cache->notices, ADIT_MIB);
        turn_to(&r, HEIGHT);
        assert_int_equal(r.cache->room.shelves[ADIT_NEAR].extent.places, cards[i].places);
        assert_int_equal(close_rig(&r, "move its display"), cards[i].places < ROWS);
        adit_host_copy_close(copy);
    }
}

static void the_link_is_timed_within_the_budget(void **state)
{
    for (uint64_t limit = 0; limit <= 4 * ADIT_MIB; limit += 4 * ADIT_MIB) {
        adit_error err;
        double link = 0;
        adit_host_copy *copy = open_copy(state, limit);
        rig r = join(state, copy, BYTES, NULL);
        assert_ok(adit_link_measure(&link, &r.cache->builder, r.cache->room.host, &err), &err);
        assert_int_equal(link > 0, limit > 0);
        assert_int_equal(taken(&r), 0);
        mine_block(&r, HEIGHT);
        close_rig(&r, "");
        adit_host_copy_close(copy);
    }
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

static void a_failed_audit_builds_the_kept_rows_again(void **state)
{
    adit_error err;
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, UINT64_C(32) * 1400, NULL);
    mine_block(&r, HEIGHT);
    const adit_table *next = &r.cache->tables[!r.cache->current];
    adit_rows kept = next->kept[ADIT_NEAR];
    adit_buffer *part;
    const adit_build_params row = adit_table_take(next, &part, &kept, 1);
    adit_queue *queue = r.cache->builder.lane.queue;
    assert_ok(adit_queue_fill(r.dev, queue, part, UINT64_C(32) * row.place, 32, 0, &err) &&
                  adit_queue_finish(r.dev, queue, &err),
              &err);
    mine_block(&r, HEIGHT + 1);
    assert_int_equal(close_rig(&r, "its table has wrong rows"), 1);
    adit_host_copy_close(copy);
}

/* Memory that is only reserved stays free, like pinned memory that a container does not count. */
static void the_automatic_budget_does_not_creep_up(void **state)
{
    (void)state;
    adit_error err;
    adit_host_copy *copy = adit_host_copy_open(ADIT_HOST_MEMORY_AUTO, &err);
    assert_ok(copy, &err);
    adit_host_user *user = adit_host_join(copy, NULL, &err);
    const uint64_t first = adit_host_room(user);
    while (adit_host_reserve(user, 16 * ADIT_MIB) && adit_host_taken(user) < 2 * first)
        continue;
    assert_true(adit_host_taken(user) <= first + first / 4 + 256 * ADIT_MIB);
    adit_host_leave(user);
    adit_host_copy_close(copy);
}

/* It fails in the middle of a chunk, in memory that is the other card's. */
static void a_card_that_fails_leaves_no_half_built_chunk(void **state)
{
    adit_backend backend;
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig a = join(state, copy, BYTES, NULL), b = join(state, copy, BYTES, NULL);
    mine_block(&a, HEIGHT);
    turn_to(&a, HEIGHT + 5);
    turn_to(&b, HEIGHT + 5);
    STEP_UNTIL(&b, !adit_bus_is_idle(&b.cache->bus));
    take_over(&b, &backend);
    backend.launch = fail_to_launch;
    adit_error err;
    for (adit_readiness readiness; adit_pipeline_prepare(b.pipeline, &readiness, b.job, &err);)
        assert_true(readiness.settling);
    assert_int_equal(err.code, ADIT_E_DEVICE);
    close_rig(&b, "");

    mine(&a);
    assert_int_equal(a.cache->ahead.in_host, ROWS);
    assert_true(mine_block(&a, HEIGHT + 6) > 0);
    assert_int_equal(close_rig(&a, FAULT), 0);
    adit_host_copy_close(copy);
}

static void unified_memory_has_no_copy(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, 32 * 900, NULL);
    r.cache->room.separate_memory = false;
    mine_block(&r, HEIGHT);
    assert_int_equal(mine_block(&r, HEIGHT + 1) + taken(&r), 0);
    assert_int_equal(close_rig(&r, "--host-memory"), 0);
    adit_host_copy_close(copy);
}

static void a_small_rig_is_left_its_memory(void **state)
{
    (void)state;
    const uint64_t gib = 1024 * ADIT_MIB;
    assert_int_equal(adit_host_default_budget(3 * gib), 0);
    assert_int_equal(adit_host_default_budget(4 * gib), gib);
    assert_int_equal(adit_host_default_budget(30 * gib), 15 * gib);
}

/* Changes the first `bytes` of a row in every chunk. Two such changes leave the seal intact. */
static void spoil(const rig *r, size_t bytes)
{
    adit_host_user *host = r->cache->room.host;
    for (uint32_t row = 5; row < ROWS; row += CHUNK_ROWS) {
        uint8_t *at;
        adit_chunk *chunk = adit_host_borrow(host, &at, row, false);
        assert_non_null(chunk);
        for (size_t b = 0; b < bytes; b++)
            at[b] ^= 0x10;
        adit_host_return(host, chunk, 0);
    }
}

static void a_row_that_is_damaged_on_its_way_is_mended(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig r = join(state, copy, BYTES, NULL);
    mine_block(&r, HEIGHT);
    spoil(&r, 1);
    assert_true(mine_block(&r, HEIGHT + 1) > 0);
    assert_true(mine_block(&r, HEIGHT + 2) > 0);
    assert_int_equal(close_rig(&r, "rows came damaged"), 1);
    adit_host_copy_close(copy);
}

static void a_card_that_builds_wrongly_does_not_poison_another(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig bad = join(state, copy, BYTES, NULL), good = join(state, copy, BYTES, NULL);
    mine_block(&bad, HEIGHT);
    spoil(&bad, 2);
    mine_block(&good, HEIGHT);
    turn_to(&good, HEIGHT + 1);
    STEP_UNTIL(&good, good.cache->readiness.ready);
    assert_rows_right(&good);
    assert_int_equal(good.cache->takeover.copied, 0);

    mine_block(&bad, HEIGHT + 1);
    assert_true(bad.cache->ahead.in_host < ROWS / 2); /* it is barred, but may still read */
    mine(&good);
    assert_true(mine_block(&bad, HEIGHT + 2) > 0);

    char words[96];
    snprintf(words, sizeof words, "%s has put wrong rows", adit_device_describe(bad.dev)->label);
    assert_int_equal(close_rig(&good, words), 1);
    assert_int_equal(close_rig(&bad, FAULT), 0);
    adit_host_copy_close(copy);
}

static void mine_together(rig *a, rig *b, uint32_t height)
{
    turn_to(a, height);
    turn_to(b, height);
    STEP_UNTIL(a, !step(b).settling && !a->cache->readiness.settling &&
                      a->cache->ahead.in_host == ROWS && b->cache->ahead.in_host == ROWS);
    mine(a);
    mine(b);
}

static void two_cards_share_one_copy_and_its_building(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig a = join(state, copy, BYTES, NULL), b = join(state, copy, BYTES, NULL);
    turn_to(&a, HEIGHT);
    STEP_UNTIL(&a, !adit_bus_is_idle(&a.cache->bus));
    turn_to(&b, HEIGHT);
    STEP_UNTIL(&b, !adit_bus_is_idle(&b.cache->bus));
    mine_together(&a, &b, HEIGHT);
    assert_true(a.cache->bus.store_size.items > 0 && b.cache->bus.store_size.items > 0);
    for (uint32_t height = HEIGHT + 1; height <= HEIGHT + 2; height++) {
        mine_together(&a, &b, height);
        assert_true(a.cache->takeover.copied > 0 && b.cache->takeover.copied > 0);
        assert_in_range(taken(&a), BYTES, BYTES + 4 * 32 * CHUNK_ROWS);
    }
    assert_int_equal(close_rig(&a, FAULT) + close_rig(&b, FAULT), 0);
    adit_host_copy_close(copy);
}

static void *settle(void *card)
{
    const rig *r = card;
    STEP_UNTIL(r, !r->cache->readiness.settling);
    return NULL;
}

static void two_threads_share_one_copy(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig a = join(state, copy, BYTES, NULL), b = join(state, copy, BYTES, NULL);
    mine_together(&a, &b, HEIGHT);
    mine_together(&a, &b, HEIGHT + 1); /* now every kernel is compiled */
    uint64_t copied = 0;
    for (uint32_t height = HEIGHT + 2; height < HEIGHT + 8; height++) {
        pthread_t thread;
        turn_to(&a, height);
        turn_to(&b, height);
        assert_int_equal(pthread_create(&thread, NULL, settle, &b), 0);
        settle(&a);
        pthread_join(thread, NULL);
        assert_rows_right(&a);
        assert_rows_right(&b);
        copied += adit_min(a.cache->takeover.copied, b.cache->takeover.copied);
    }
    assert_true(copied > 0);
    assert_int_equal(close_rig(&a, FAULT) + close_rig(&b, FAULT), 0);
    adit_host_copy_close(copy);
}

/* A device that fails is closed, or hangs and takes no more steps. */
static void a_card_outlives_the_one_that_shared_its_copy(void **state)
{
    adit_host_copy *copy = open_copy(state, AMPLE);
    rig a = join(state, copy, BYTES, NULL), b = join(state, copy, BYTES, NULL);
    mine_block(&b, HEIGHT); /* all the chunks are its own */
    mine_block(&a, HEIGHT);
    turn_to(&a, HEIGHT + 1);
    STEP_UNTIL(&a, a.cache->takeover.copied > 0);
    for (uint64_t steps = 0; !adit_bus_is_idle(&a.cache->bus); adit_sleep(0.001))
        assert_true(adit_bus_collect(&a.cache->bus, &steps, &(adit_error){0}));
    assert_true(a.cache->takeover.left > 0);
    close_rig(&b, "");
    assert_int_equal(taken(&a), 0);
    mine(&a);
    assert_true(mine_block(&a, HEIGHT + 2) > 0);

    rig hung = join(state, copy, BYTES, NULL);
    turn_to(&hung, HEIGHT + 7);
    STEP_UNTIL(&hung, !adit_bus_is_idle(&hung.cache->bus));
    mine_block(&a, HEIGHT + 7);
    assert_true(mine_block(&a, HEIGHT + 8) > 0);
    close_rig(&hung, "");
    assert_int_equal(close_rig(&a, FAULT), 0);
    adit_host_copy_close(copy);
}

#define ON_CARDS(test) ON(opencl, test), ON(cuda, test)

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_rig_is_left_its_memory),
        ON_CARDS(each_room_takes_the_rest_from_the_host),
        ON_CARDS(a_block_may_come_at_any_moment),
        ON_CARDS(the_copy_serves_across_a_step_in_n),
        ON_CARDS(host_memory_stays_within_its_limit),
        ON_CARDS(far_rows_make_do_with_the_host_memory_that_there_is),
        ON_CARDS(a_driver_may_refuse_host_memory),
        cmocka_unit_test(the_automatic_budget_does_not_creep_up),
        ON(opencl, a_refusal_on_the_card_is_remembered),
        ON(opencl, a_display_takes_spare_places_before_the_table),
        ON_CARDS(the_link_is_timed_within_the_budget),
        ON(opencl, a_riser_stores_little_and_in_short_slices),
        ON(opencl, a_riser_is_tuned_for_itself_and_pays_for_far_rows),
        ON(opencl, new_memory_during_tuning_has_places_for_far_rows),
        ON(opencl, a_failed_audit_builds_the_kept_rows_again),
        ON_CARDS(a_card_that_fails_leaves_no_half_built_chunk),
        ON_CARDS(unified_memory_has_no_copy),
        ON_CARDS(a_row_that_is_damaged_on_its_way_is_mended),
        ON_CARDS(a_card_that_builds_wrongly_does_not_poison_another),
        ON_CARDS(two_cards_share_one_copy_and_its_building),
        ON(opencl, two_threads_share_one_copy),
        ON_CARDS(a_card_outlives_the_one_that_shared_its_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
