/* The tables where memory is limited or refused, on the card or in the host. */
#include "host_rig.h"

uint32_t adit_autolykos_rows(uint32_t height)
{
    return tiny_schedule(height);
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

static void a_driver_may_refuse_host_memory(void **state)
{
    for (uint32_t room = 900; room <= ROWS; room += 100) {
        adit_backend backend;
        adit_host_copy *copy = open_copy(state, AMPLE);
        rig r = join(state, copy, UINT64_C(32) * room, NULL);
        real_backend = take_over(&r, &backend);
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
        real_backend = take_over(&r, &backend);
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
        real_backend = take_over(&r, &backend);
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

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_rig_is_left_its_memory),
        ON_CARDS(host_memory_stays_within_its_limit),
        ON_CARDS(far_rows_make_do_with_the_host_memory_that_there_is),
        ON_CARDS(a_driver_may_refuse_host_memory),
        cmocka_unit_test(the_automatic_budget_does_not_creep_up),
        ON(opencl, a_refusal_on_the_card_is_remembered),
        ON(opencl, a_display_takes_spare_places_before_the_table),
        ON_CARDS(the_link_is_timed_within_the_budget),
        ON_CARDS(unified_memory_has_no_copy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
