/* The pipeline, the self-test and a benchmark's run, on a toy algorithm with planted faults. */
#include "support.h"

#include <math.h>

#include "bench/run.h"
#include "os/clock.h"
#include "search/batch_size.h"
#include "search/claims.h"
#include "search/selftest.h"
#include "searching.h"

/* A nonce is a hit if it is a multiple of the difficulty, or lies in a burst of hits. */
enum {
    BURST_FIRST = 1 << 20,
    BURST_SIZE = 3000
};

enum {
    LEAST_BATCH = 20011,
    LONG_BATCH = 1 << 19 /* takes at least 10 ms, on any host */
};

static enum fault {
    NONE,
    SILENT,
    SHIFTED,
    REPEATS,
    OUT_OF_RANGE,
    RUNAWAY,
    HIDES_SKIPS
} fault;

static const adit_algorithm toy;

static adit_judgement judge(const adit_job *job, uint64_t nonce)
{
    const bool hit = job->difficulty < 1e18 &&
                     (nonce % (uint64_t)job->difficulty == 0 || nonce - BURST_FIRST < BURST_SIZE);
    return hit ? ADIT_SOLUTION : ADIT_WRONG;
}

static adit_job *sample_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    (void)height, (void)seed;
    adit_job *job = adit_job_create(&toy, 0, err);
    job->difficulty = floor(difficulty);
    return job;
}

static adit_job *check_job(uint64_t seed, double difficulty, adit_error *err)
{
    return sample_job(0, seed, difficulty, err);
}

static adit_searcher *open_toy(adit_device *dev, const adit_search_options *options,
                               adit_error *err)
{
    (void)options, (void)err;
    return (adit_searcher *)dev;
}

static void close_toy(adit_searcher *searcher)
{
    (void)searcher;
}

static const char *kernel_in_use(const adit_searcher *searcher)
{
    (void)searcher;
    return "toy";
}

static void claim(adit_claims *claims, uint32_t offset)
{
    if (claims->count++ < ADIT_MAX_CLAIMS)
        claims->offset[claims->count - 1] = offset;
}

static bool launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *buffer,
                   const adit_batch *batch, adit_error *err)
{
    if (batch->count == LONG_BATCH)
        adit_sleep(0.01);
    adit_claims claims = {.skipped = fault == HIDES_SKIPS};
    for (uint32_t i = batch->count; i-- > 0 && fault != SILENT;)
        if (judge(batch->job, batch->first + i + (fault == SHIFTED)) == ADIT_SOLUTION)
            claim(&claims, i);
    if (fault == REPEATS || fault == OUT_OF_RANGE)
        claim(&claims, fault == REPEATS ? claims.offset[0] : batch->count);
    if (fault == RUNAWAY)
        claims.count = batch->count + ADIT_MAX_CLAIMS;
    return adit_queue_write((adit_device *)searcher, queue, buffer, 0, &claims, sizeof claims, err);
}

static const adit_algorithm toy = {.name = "toy",
                                   .judge = judge,
                                   .check_job = check_job,
                                   .open = open_toy,
                                   .close = close_toy,
                                   .kernel_in_use = kernel_in_use,
                                   .launch = launch};

static adit_device *dev;
static adit_pipeline *pipeline;
static adit_error err;

static void reopen(enum fault planted)
{
    fault = planted;
    adit_pipeline_close(pipeline);
    assert_ok((pipeline = adit_pipeline_open(dev, &toy, &(adit_search_options){0}, &err)), &err);
}

static void two_batches_fly_and_come_back_in_order(void **state)
{
    (void)state;
    reopen(NONE);
    adit_job *job = sample_job(0, 0, 10, &err);
    for (uint64_t first = 0; first < 200; first += 100) {
        assert_true(adit_pipeline_room(pipeline, job) > 0);
        assert_ok(adit_pipeline_submit(pipeline, job, first, 100, &err), &err);
    }
    assert_int_equal(adit_pipeline_room(pipeline, job), 0);
    adit_job_release(job); /* the pipeline holds it */

    adit_result result;
    for (uint64_t first = 0; first < 200; first += 100) {
        assert_ok(adit_pipeline_collect(pipeline, &result, &err), &err);
        assert_int_equal(result.first, first);
        assert_int_equal(assert_exact(pipeline, &result), 10);
    }
    assert_ok(adit_pipeline_collect(pipeline, &result, &err), &err);
    assert_false(result.done);
}

static void a_burst_of_hits_overflows_even_the_pieces_and_none_is_lost(void **state)
{
    (void)state;
    reopen(NONE);
    adit_job *job = sample_job(0, 0, 50000, &err);
    assert_int_equal(assert_search_exact(pipeline, job, 1000001, 200000), BURST_SIZE + 3);
    adit_job_release(job);
}

static void the_selftest_catches_each_fault(void **state)
{
    (void)state;
    for (enum fault planted = NONE; planted <= HIDES_SKIPS; planted++) {
        reopen(planted);
        assert_int_equal(adit_selftest(pipeline, &toy, 1, ADIT_SELFTEST_SHORT, &err),
                         planted == NONE);
        if (planted != NONE)
            assert_int_equal(err.code, planted == RUNAWAY ? ADIT_E_DEVICE : ADIT_E_WRONG);
    }
}

static void a_rate_counts_only_with_its_claims_verified(void **state)
{
    (void)state;
    static const enum fault faults[] = {NONE, SILENT, SHIFTED, OUT_OF_RANGE};
    for (size_t i = 0; i < ADIT_COUNT(faults); i++) {
        reopen(faults[i]);
        adit_run run = {
            .pipeline = pipeline, .make = sample_job, .batch = 4096, .next_nonce = 2 * BURST_FIRST};
        const bool ok = adit_runs_measure(&run, 1, 0.02, &err);
        assert_true(faults[i] == NONE ? ok && run.verified >= 39 && adit_run_rate(&run) > 0
                                      : !ok && err.code == ADIT_E_WRONG);
    }
}

static void launches_settle_on_their_time(void **state)
{
    (void)state;
    const adit_device_info card = {.is_gpu = true, .units = 100};
    adit_batch_size batch_size = {0};
    uint32_t size = adit_batch_size_next(&batch_size, &card, 0.01);
    assert_int_equal(size, 25600);
    static const double rates[] = {1e9, 5e7, 1e3};
    static const uint32_t settled[] = {10000000, 500000, 25600};
    for (size_t i = 0; i < ADIT_COUNT(rates); i++) {
        for (int launches = 0; launches < 25; launches++) {
            adit_batch_size_record(&batch_size, size, size / rates[i]);
            assert_true(adit_batch_size_next(&batch_size, &card, 0.01) <= 4 * size);
            size = adit_batch_size_next(&batch_size, &card, 0.01);
        }
        assert_in_range(size, settled[i] * 0.99, settled[i] * 1.01);
    }
}

static void only_a_full_pipeline_of_long_launches_lets_its_caller_sleep_longer(void **state)
{
    (void)state;
    reopen(NONE);
    adit_job *job = sample_job(0, 0, 1e30, &err);
    adit_result result;
    assert_ok(adit_pipeline_search(pipeline, &result, job, 0, LONG_BATCH, &err), &err);
    static const uint32_t counts[] = {1, LONG_BATCH};
    for (size_t i = 0; i < ADIT_COUNT(counts); i++) {
        const uint32_t count = counts[i];
        assert_ok(adit_pipeline_submit(pipeline, job, 0, count, &err), &err);
        assert_true(adit_pipeline_slack(pipeline) == ADIT_POLL_SECONDS);
        assert_ok(adit_pipeline_submit(pipeline, job, 0, count, &err), &err);
        const double slack = adit_pipeline_slack(pipeline);
        assert_true(count == 1 ? slack == ADIT_POLL_SECONDS : slack > ADIT_POLL_SECONDS);
        assert_true(slack < 0.005);
        while (adit_pipeline_pending(pipeline) > 0)
            assert_ok(adit_pipeline_collect(pipeline, &result, &err), &err);
    }
    adit_job_release(job);
}

static void launches_that_share_without_priority_are_given_time_to_wait(void **state)
{
    (void)state;
    fault = NONE;
    for (int priorities = 0; priorities <= 1; priorities++) {
        adit_device_info info = *adit_device_describe(dev);
        info.has_priorities = priorities;
        info.is_gpu = true;
        info.units = 1;
        adit_device *card = adit_device_open(&info, &err);
        assert_ok(card, &err);
        adit_pipeline *own = adit_pipeline_open(card, &toy, &(adit_search_options){0}, &err);
        assert_ok(own, &err);
        adit_job *job = sample_job(0, 0, 1e30, &err);
        adit_result result;
        assert_ok(adit_pipeline_search(own, &result, job, 0, LONG_BATCH, &err), &err);

        const uint32_t alone = adit_pipeline_room(own, job);
        adit_pipeline_share(own, 128);
        const uint32_t sharing = adit_pipeline_room(own, job);
        assert_true(priorities ? sharing == alone : sharing > alone);
        adit_job_release(job);
        adit_pipeline_close(own);
        adit_device_close(card);
    }
}

static adit_cadence coarse(const adit_searcher *searcher)
{
    (void)searcher;
    return (adit_cadence){.least = LEAST_BATCH};
}

static void no_batch_is_smaller_than_the_search_can_use(void **state)
{
    (void)state;
    fault = NONE;
    adit_algorithm coarse_toy = toy;
    coarse_toy.cadence = coarse;
    adit_pipeline *own = adit_pipeline_open(dev, &coarse_toy, &(adit_search_options){0}, &err);
    assert_ok(own, &err);
    adit_job *job = sample_job(0, 0, 1e30, &err);
    for (int i = 0; i < 4; i++) {
        const uint32_t room = adit_pipeline_room(own, job);
        adit_result result;
        assert_true(room >= LEAST_BATCH);
        assert_ok(adit_pipeline_search(own, &result, job, 0, room, &err), &err);
    }
    adit_job_release(job);
    adit_pipeline_close(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_batches_fly_and_come_back_in_order),
        cmocka_unit_test(a_burst_of_hits_overflows_even_the_pieces_and_none_is_lost),
        cmocka_unit_test(the_selftest_catches_each_fault),
        cmocka_unit_test(a_rate_counts_only_with_its_claims_verified),
        cmocka_unit_test(launches_settle_on_their_time),
        cmocka_unit_test(only_a_full_pipeline_of_long_launches_lets_its_caller_sleep_longer),
        cmocka_unit_test(launches_that_share_without_priority_are_given_time_to_wait),
        cmocka_unit_test(no_batch_is_smaller_than_the_search_can_use),
    };
    const adit_device_info info = device_or_skip(ADIT_CPU);
    dev = adit_device_open(&info, &err);
    const int failed = dev ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    adit_pipeline_close(pipeline);
    adit_device_close(dev);
    return failed;
}
