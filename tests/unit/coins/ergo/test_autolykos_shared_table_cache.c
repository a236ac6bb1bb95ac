/* The host's copy of the next table: shared between cards, and trusted by none. */
#include "host_rig.h"

#include <pthread.h>

uint32_t adit_autolykos_rows(uint32_t height)
{
    return tiny_schedule(height);
}

static bool fail_to_launch(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                           adit_error *err)
{
    (void)dev, (void)queue, (void)launch;
    return adit_fail(err, ADIT_E_DEVICE, "it has fallen off the bus");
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

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        ON(opencl, a_failed_audit_builds_the_kept_rows_again),
        ON_CARDS(a_card_that_fails_leaves_no_half_built_chunk),
        ON_CARDS(a_row_that_is_damaged_on_its_way_is_mended),
        ON_CARDS(a_card_that_builds_wrongly_does_not_poison_another),
        ON_CARDS(two_cards_share_one_copy_and_its_building),
        ON(opencl, two_threads_share_one_copy),
        ON_CARDS(a_card_outlives_the_one_that_shared_its_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
