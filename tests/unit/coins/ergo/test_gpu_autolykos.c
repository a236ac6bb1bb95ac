/* Tables of full size on a real card. */
#include "support.h"

#include <string.h>

#include "base/hex.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/reference.h"
#include "coins/ergo/search/searcher.h"
#include "mainnet.h"
#include "os/clock.h"
#include "search/claims.h"
#include "searching.h"

#define GIB (UINT64_C(1) << 30)
#define HOST_MIB 1024

typedef struct card {
    adit_device *dev;
    adit_pipeline *pipeline;
} card;

static card open_card(void **state, uint64_t needed, uint64_t table_limit, uint64_t largest_buffer,
                      const char *tune)
{
    adit_error err;
    adit_device_info info = device_or_skip(*(const adit_api *)*state);
    if (!info.is_gpu || info.memory < needed + GIB)
        skip_because("no card with room for this table");
    info.largest_buffer = largest_buffer ? largest_buffer : info.largest_buffer;
    card c = {.dev = adit_device_open(&info, &err)};
    assert_ok(c.dev, &err);
    const adit_value flags[ADIT_ERGO_FLAGS] = {[ADIT_ERGO_TABLE_LIMIT].number =
                                                   (double)table_limit / ADIT_MIB,
                                               [ADIT_ERGO_HOST_MEMORY].number = HOST_MIB};
    const adit_search_options options = {.flags = flags, .tune = tune, .no_prebuild = !tune};
    assert_ok((c.pipeline = adit_pipeline_open(c.dev, &adit_autolykos2, &options, &err)), &err);
    return c;
}

static void close_card(card *c)
{
    adit_pipeline_close(c->pipeline);
    adit_device_close(c->dev);
}

static const adit_layout *layout_of(const card *c, const adit_job *job)
{
    return &adit_table_cache_find(adit_autolykos_table_cache(adit_pipeline_searcher(c->pipeline)),
                                  job->work)
                ->layout;
}

static void assert_finds(const card *c, const struct mainnet_block *block)
{
    adit_error err;
    uint8_t msg[32];
    assert_true(adit_hex_decode(msg, sizeof msg, block->msg));
    const adit_u256 target =
        adit_u256_divide(adit_autolykos_order(), adit_u256_from_u64(block->difficulty), NULL);
    adit_job *job = adit_autolykos_job(msg, block->height, target, &err);
    adit_result result;
    assert_ok(
        adit_pipeline_search(c->pipeline, &result, job, block->nonce - 7654321, 1 << 24, &err),
        &err);
    assert_int_equal(layout_of(c, job)->resident, block->rows);
    assert_int_equal(result.claim_count, 1);
    assert_int_equal(result.claims[0], block->nonce);
    adit_job_release(job);
}

static void finds_mainnet_nonces_on_both_sides_of_4_gib(void **state)
{
    card c = open_card(state, 7 * GIB, 0, 0, NULL);
    assert_finds(&c, &mainnet[1]);
    assert_finds(&c, &mainnet[3]);
    close_card(&c);
}

static void finds_a_mainnet_nonce_in_a_split_table(void **state)
{
    card c = open_card(state, 5 * GIB, 0, GIB, NULL);
    assert_finds(&c, &mainnet[2]);
    close_card(&c);
}

/* No block has had so large a table yet, so the work is made up. The range includes a nonce that
 * reads one of the table's last 20,000 rows, which the last slice of the build fills. */
static void assert_exact_past_8_gib(void **state, double room, const char *tune, uint32_t count)
{
    adit_error err;
    const uint32_t height = 2150400;
    const uint64_t bytes = UINT64_C(32) * adit_autolykos_rows(height);
    assert_true(bytes > 9 * GIB);
    card c = open_card(state, bytes, (uint64_t)((double)bytes * room), 0, tune);
    adit_job *job = adit_autolykos2.sample_job(height, 8, 2, &err);
    const adit_autolykos_work *work = job->work;

    uint64_t first = 0;
    for (bool found = false; !found; first += !found) {
        uint32_t indexes[ADIT_AUTOLYKOS_READS];
        adit_autolykos_indexes(indexes, work, first);
        for (size_t k = 0; k < ADIT_AUTOLYKOS_READS; k++)
            found = found || indexes[k] >= work->rows - 20000;
    }
    assert_true(assert_search_exact(c.pipeline, job, first, count) > 30);
    assert_int_equal(layout_of(&c, job)->row_size, tune ? 31 : 32);
    close_card(&c);
    adit_job_release(job);
}

static void exact_hits_past_8_gib(void **state)
{
    assert_exact_past_8_gib(state, 1, NULL, 1000);
}

static void exact_hits_past_8_gib_with_packed_rows(void **state)
{
    assert_exact_past_8_gib(state, 0.92, "strategy=pack", 2000);
}

static void exact_hits_past_8_gib_with_far_rows(void **state)
{
    assert_exact_past_8_gib(state, 0.88, "strategy=pack-fetch", 2000);
}

/* The hits of a range that fills the card, so that the sweep makes several turns. */
static size_t search_widely(const card *c, const adit_job *job, uint64_t hits[ADIT_MAX_CLAIMS])
{
    adit_error err;
    adit_result result;
    assert_ok(adit_pipeline_search(c->pipeline, &result, job, 0, 1 << 24, &err), &err);
    assert_in_range(result.claim_count, 1, ADIT_MAX_CLAIMS);
    memcpy(hits, result.claims, result.claim_count * sizeof *hits);
    return result.claim_count;
}

static void a_full_launch_with_far_rows_has_the_whole_tables_hits(void **state)
{
    adit_error err;
    uint64_t all[ADIT_MAX_CLAIMS], some[ADIT_MAX_CLAIMS];
    card c = open_card(state, 2 * GIB, 0, 0, NULL);
    adit_job *job = adit_autolykos2.sample_job(1, 1, 1 << 17, &err); /* 2 GiB */
    const size_t count = search_widely(&c, job, all);
    close_card(&c);

    c = open_card(state, 2 * GIB, 2 * GIB / 100 * 85, 0, "strategy=pack-fetch,fetched=600");
    const size_t found = search_widely(&c, job, some);
    size_t due = 0;
    for (size_t i = 0; i < count; i++) {
        if (adit_autolykos2.evaluates(adit_pipeline_searcher(c.pipeline), job, all[i])) {
            assert_true(due < found);
            assert_int_equal(some[due++], all[i]);
        }
    }
    assert_int_equal(found, due);
    close_card(&c);
    adit_job_release(job);
}

/* Part of the block's table is built ahead on the card, part in the host, and part at the block. */
static void finds_a_mainnet_nonce_after_a_takeover(void **state)
{
    adit_error err;
    const struct mainnet_block *block = &mainnet[2];
    card c = open_card(state, 7 * GIB, UINT64_C(40) * block->rows, 0, "strategy=whole");
    adit_table_cache *cache = adit_autolykos_table_cache(adit_pipeline_searcher(c.pipeline));
    adit_job *before = adit_autolykos2.sample_job(block->height - 1, 1, 1e30, &err);
    for (adit_readiness readiness = {.settling = true}; readiness.settling; adit_sleep(0.001)) {
        assert_ok(adit_pipeline_prepare(c.pipeline, &readiness, before, &err), &err);
        cache->room.tuner.searching = false;
    }
    assert_true(adit_host_taken(cache->room.host) <= HOST_MIB * ADIT_MIB);
    assert_finds(&c, block);
    assert_true(cache->takeover.rows < block->rows);
    assert_true(cache->takeover.copied > 0 || !cache->room.separate_memory);
    adit_job_release(before);
    close_card(&c);
}

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        ON(cuda, finds_mainnet_nonces_on_both_sides_of_4_gib),
        ON(cuda, exact_hits_past_8_gib),
        ON(cuda, exact_hits_past_8_gib_with_packed_rows),
        ON(opencl, finds_a_mainnet_nonce_in_a_split_table),
        ON(cuda, exact_hits_past_8_gib_with_far_rows),
        ON(cuda, a_full_launch_with_far_rows_has_the_whole_tables_hits),
        ON(cuda, finds_a_mainnet_nonce_after_a_takeover),
        ON(opencl, a_full_launch_with_far_rows_has_the_whole_tables_hits),
        ON(opencl, finds_a_mainnet_nonce_after_a_takeover),
        ON(opencl, exact_hits_past_8_gib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
