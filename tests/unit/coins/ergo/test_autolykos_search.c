/* Every strategy on every kind of device gives exactly the reference's hits. */
#include "support.h"

#include <string.h>

#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/launch.h"
#include "coins/ergo/search/reference.h"
#include "coins/ergo/search/searcher.h"
#include "search/claims.h"
#include "searching.h"

enum {
    ROWS = 1021,
    BYTES = 32 * ROWS
};

typedef struct bench {
    adit_device *dev;
    adit_pipeline *pipeline;
    adit_job *job;
} bench;

static bench open_tuned(void **state, uint64_t table_limit, uint64_t largest_buffer,
                        const char *tune)
{
    adit_error err;
    adit_device_info info = device_or_skip(*(const adit_api *)*state);
    info.largest_buffer = largest_buffer ? largest_buffer : info.largest_buffer;
    bench b = {.dev = adit_device_open(&info, &err)};
    assert_ok(b.dev, &err);
    const adit_search_options options = {.flags = ADIT_ERGO_LIMITED(table_limit), .tune = tune};
    assert_ok((b.pipeline = adit_pipeline_open(b.dev, &adit_autolykos2, &options, &err)), &err);
    adit_autolykos_table_cache(adit_pipeline_searcher(b.pipeline))->room.separate_memory = true;
    assert_ok((b.job = adit_autolykos2.check_job(table_limit, 3, &err)), &err);
    ((adit_autolykos_work *)b.job->work)->rows = ROWS;
    assert_ok(adit_pipeline_await(b.pipeline, b.job, &err), &err);
    return b;
}

static bench open_bench(void **state, uint64_t table_limit, uint64_t largest_buffer)
{
    return open_tuned(state, table_limit, largest_buffer, NULL);
}

static void close_bench(bench *b)
{
    adit_pipeline_close(b->pipeline);
    adit_job_release(b->job);
    adit_device_close(b->dev);
}

static const adit_table *table_of(const bench *b)
{
    return adit_table_cache_find(adit_autolykos_table_cache(adit_pipeline_searcher(b->pipeline)),
                                 b->job->work);
}

static void whole_table(void **state)
{
    bench b = open_bench(state, 0, 0);
    assert_true(adit_layout_is_whole(&table_of(&b)->layout));
    assert_true(assert_search_exact(b.pipeline, b.job, UINT32_MAX - 70, 141) > 20);
    assert_search_exact(b.pipeline, b.job, UINT64_MAX - 2, 3);
    assert_search_exact(b.pipeline, b.job, 5, 1);
    close_bench(&b);
}

static void a_thin_launch_covers_the_range(void **state)
{
    bench b = open_bench(state, 0, 0);
    adit_pipeline_share(b.pipeline, 1);
    assert_true(assert_search_exact(b.pipeline, b.job, 0, 300) > 50);
    close_bench(&b);
}

static void no_table(void **state)
{
    bench b = open_bench(state, 1, 0);
    assert_true(adit_layout_is_bare(&table_of(&b)->layout));
    assert_true(assert_search_exact(b.pipeline, b.job, UINT32_MAX - 20, 45) > 5);
    close_bench(&b);
}

/* The target is set to a nonce's own hit, and then to one more. */
static void all_256_bits_are_compared(void **state)
{
    bench b = open_bench(state, 0, 0);
    adit_autolykos_work *work = b.job->work;
    work->target = adit_autolykos_hit(work, 77);
    assert_int_equal(assert_search_exact(b.pipeline, b.job, 77, 1), 0);
    adit_u256_add(&work->target, work->target, adit_u256_from_u64(1));
    assert_int_equal(assert_search_exact(b.pipeline, b.job, 77, 1), 1);
    close_bench(&b);
}

static void no_hit_is_lost_to_a_full_buffer(void **state)
{
    bench b = open_bench(state, 0, 0);
    adit_autolykos_work *work = b.job->work;
    work->target = adit_u256_from_double(0x1p256 * 0.9);
    assert_true(assert_search_exact(b.pipeline, b.job, 1000, 330) > ADIT_MAX_CLAIMS);
    close_bench(&b);
}

static void split_table(void **state)
{
    bench b = open_bench(state, 0, BYTES / 5);
    assert_int_equal(adit_extent_parts(&table_of(&b)->shelves[ADIT_NEAR].extent), 8);
    assert_true(assert_search_exact(b.pipeline, b.job, 0, 100) > 15);
    close_bench(&b);
}

/* A processor's driver has one kind of load and one form of BLAKE2b, and compiles each group size.
 */
static void every_form_of_the_whole_search(void **state)
{
    static const char *const forms[] = {"reads=single", "load=cs,group=64,l2=64",
                                        "load=plain,group=256,multiplier=on",
                                        "reads=single,load=cs,blake2b=compact",
                                        "reads=single,load=plain,blake2b=compact,multiplier=on"};
    const bool is_gpu = device_or_skip(*(const adit_api *)*state).is_gpu;
    for (size_t i = 0; i < (is_gpu ? ADIT_COUNT(forms) : 1); i++) {
        bench b = open_tuned(state, 0, 0, forms[i]);
        assert_true(assert_search_exact(b.pipeline, b.job, UINT32_MAX - 70, 301) > 50);
        close_bench(&b);
    }
}

/* Two real tables, one at each end of the shelf. */
static void beside_another_coin_rows_come_through_a_texture(void **state)
{
    adit_error err;
    const adit_device_info info = device_or_skip(*(const adit_api *)*state);
    bench b = {.dev = adit_device_open(&info, &err)};
    assert_ok(b.dev, &err);
    const adit_search_options options = {
        .flags = ADIT_ERGO_LIMITED(UINT64_C(5) << 29), .leave_room = true, .retune = true};
    assert_ok((b.pipeline = adit_pipeline_open(b.dev, &adit_autolykos2, &options, &err)), &err);
    const adit_table_cache *cache = adit_autolykos_table_cache(adit_pipeline_searcher(b.pipeline));
    for (uint64_t i = 0; i < 2; i++) {
        adit_job_release(b.job);
        assert_ok((b.job = adit_autolykos2.sample_job(500000 + i, i, 3, &err)), &err);
        assert_ok(adit_pipeline_await(b.pipeline, b.job, &err), &err);
        assert_int_equal(adit_table_origin(table_of(&b), ADIT_NEAR) > 0, i == 0);

        const adit_batch batch = {
            .job = b.job, .count = 1, .choice = cache->room.tuner.tuning.start};
        assert_int_equal(adit_search_launch_for(&batch, &cache->room, table_of(&b), 0).entry,
                         ADIT_ENTRY_TEXTURED);
        assert_true(assert_search_exact(b.pipeline, b.job, UINT32_MAX - 70, 301) > 50);
    }
    close_bench(&b);
}

static bench open_partial(void **state, unsigned percent, uint64_t largest_buffer, const char *tune)
{
    const uint64_t limit = (uint64_t)BYTES * percent / 100;
    bench b = open_tuned(state, limit, largest_buffer, tune);
    const adit_table *table = table_of(&b);
    const bool packs = strstr(tune, "pack") || strstr(tune, "compute");
    assert_int_equal(table->layout.row_size, packs ? 31 : 32);
    assert_int_equal(table->layout.reach, strstr(tune, "fetch") ? ROWS : table->layout.resident);
    assert_int_equal(adit_table_is_split(table), largest_buffer > 0);
    assert_true(adit_extent_bytes(&table->shelves[ADIT_NEAR].extent) <= limit);
    adit_pipeline_share(b.pipeline, 1); /* few groups, so that their queues wrap round */
    return b;
}

static void assert_partial(void **state, unsigned percent, uint64_t largest_buffer,
                           const char *tune, uint32_t count)
{
    bench b = open_partial(state, percent, largest_buffer, tune);
    assert_true(assert_search_exact(b.pipeline, b.job, UINT32_MAX - 100, count) > 5);
    assert_search_exact(b.pipeline, b.job, 7, 1);
    close_bench(&b);
}

static void nonces_that_need_an_absent_row_are_dropped(void **state)
{
    assert_partial(state, 99, 0, "strategy=drop", 700);
}

static void packed_rows(void **state)
{
    assert_partial(state, 93, 0, "strategy=pack,multiplier=off", 300);
}

static void absent_rows_are_computed(void **state)
{
    assert_partial(state, 75, 0, "strategy=compute", 2000);
}

static void a_partial_table_splits_too(void **state)
{
    assert_partial(state, 80, BYTES / 4, "strategy=compute", 1500);
}

static void absent_rows_are_fetched(void **state)
{
    assert_partial(state, 97, 0, "strategy=fetch,fetched=300", 700);
}

/* The first run has more survivors than its threads can hold; the second, many far rows a nonce. */
static void packed_rows_go_with_fetching(void **state)
{
    assert_partial(state, 94, 0, "strategy=pack-fetch,fetched=1000", 2500);
    assert_partial(state, 65, 0, "strategy=pack-fetch,fetched=1000,multiplier=off", 1000);
}

static void a_table_with_far_rows_splits_too(void **state)
{
    assert_partial(state, 88, BYTES / 3, "strategy=pack-fetch,fetched=600", 700);
}

static void a_fetching_search_loses_no_hit_to_a_full_buffer(void **state)
{
    bench b = open_partial(state, 97, 0, "strategy=fetch,fetched=1000");
    ((adit_autolykos_work *)b.job->work)->target = adit_u256_from_double(0x1p256 * 0.9);
    assert_true(assert_search_exact(b.pipeline, b.job, 1000, 500) > ADIT_MAX_CLAIMS);
    close_bench(&b);
}

#define ON_CARDS(test) ON(opencl, test), ON(cuda, test)
#define EVERYWHERE(test) ON(cpu, test), ON_CARDS(test)

int main(void)
{
    static const adit_api cpu = ADIT_CPU, opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        EVERYWHERE(whole_table),
        EVERYWHERE(no_table),
        EVERYWHERE(all_256_bits_are_compared),
        EVERYWHERE(no_hit_is_lost_to_a_full_buffer),
        ON_CARDS(a_thin_launch_covers_the_range),
        ON_CARDS(nonces_that_need_an_absent_row_are_dropped),
        ON_CARDS(packed_rows),
        ON_CARDS(absent_rows_are_computed),
        ON_CARDS(every_form_of_the_whole_search),
        ON(cuda, beside_another_coin_rows_come_through_a_texture),
        ON_CARDS(absent_rows_are_fetched),
        ON_CARDS(packed_rows_go_with_fetching),
        ON_CARDS(a_fetching_search_loses_no_hit_to_a_full_buffer),
        ON(opencl, a_table_with_far_rows_splits_too),
        ON(opencl, split_table),
        ON(opencl, a_partial_table_splits_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
