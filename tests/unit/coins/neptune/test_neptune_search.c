/* Every Neptune kernel of every kind of device, held to the reference's exact set of hits. */
#include "support.h"

#include <string.h>

#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "coins/neptune/search/work.h"
#include "os/clock.h"
#include "search/selftest.h"
#include "searching.h"

#define P ADIT_FIELD_P

static adit_device *open_device(void **state)
{
    adit_error err;
    const adit_device_info info = device_or_skip(*(const adit_api *)*state);
    adit_device *dev = adit_device_open(&info, &err);
    assert_ok(dev, &err);
    return dev;
}

static void with_each_kernel(void **state, void (*check)(adit_pipeline *))
{
    adit_device *dev = open_device(state);
    adit_search_options options = {0};
    size_t i = 0;
    for (; (options.kernel = adit_neptune.kernel_name(adit_device_describe(dev), i)); i++) {
        adit_error err;
        adit_pipeline *pipeline = adit_pipeline_open(dev, &adit_neptune, &options, &err);
        assert_ok(pipeline, &err);
        assert_string_equal(adit_pipeline_kernel(pipeline), options.kernel);
        print_message("kernel %s\n", options.kernel);
        check(pipeline);
        adit_pipeline_close(pipeline);
    }
    assert_true(i > 0);
    adit_device_close(dev);
}

static adit_job *made_up(uint64_t seed, double difficulty, size_t stamps)
{
    adit_error err;
    adit_job *job = adit_neptune_sample_job(1, seed, difficulty, stamps, &err);
    assert_ok(job, &err);
    return job;
}

static void check_ranges(adit_pipeline *pipeline)
{
    static const struct {
        size_t stamps;
        uint64_t first;
        uint32_t count, threads_per_unit;
    } ranges[] = {
        {1, 0, 300, 0},
        {1, UINT32_MAX - 20, 45, 0},
        {1, P - 20, 45, 0},
        {1, UINT64_MAX - 32, 33, 0},
        {2, 1, 99, 0},
        {3, UINT64_MAX - 400, 401, 0},
        {ADIT_NEPTUNE_MAX_STAMPS, 1000005, 100, 0},
        {1, 77, 600, 1},
        {5, 78, 700, 1},
    };
    for (size_t i = 0; i < ADIT_COUNT(ranges); i++) {
        adit_job *job = made_up(i, 3, ranges[i].stamps);
        adit_pipeline_share(pipeline, ranges[i].threads_per_unit);
        assert_true(assert_search_exact(pipeline, job, ranges[i].first, ranges[i].count) > 0);
        adit_job_release(job);
    }
}

/* Every guess wins, so a nonce from outside the range would show, as would one left out. */
static void check_bounds(adit_pipeline *pipeline)
{
    adit_job *job = made_up(1, 1, 7);
    for (uint32_t count = 1; count < 10; count += 4)
        assert_int_equal(assert_search_exact(pipeline, job, 12, count), count);
    assert_int_equal(assert_search_exact(pipeline, job, 3, 300), 300);
    adit_job_release(job);
}

static void check_own_thresholds(adit_pipeline *pipeline)
{
    adit_error err;
    adit_job *sample = made_up(2, 1, 2);
    adit_neptune_work *work = sample->work;
    work->stamps[0].threshold = (adit_digest){0};
    adit_job *job = adit_neptune_job(&work->pow, work->stamps, 2, 1, &err);
    assert_int_equal(assert_search_exact(pipeline, job, 0, 40), 20);
    adit_job_release(job);
    adit_job_release(sample);
}

static void check_jobs_in_flight(adit_pipeline *pipeline)
{
    enum {
        JOBS = 9
    };
    adit_error err;
    for (uint64_t submitted = 0, collected = 0; collected < JOBS;) {
        if (submitted < JOBS && adit_pipeline_pending(pipeline) < 2) {
            adit_job *job = made_up(submitted, 2, 1 + submitted % 3);
            assert_ok(adit_pipeline_await(pipeline, job, &err) &&
                          adit_pipeline_submit(pipeline, job, submitted++, 24, &err),
                      &err);
            adit_job_release(job);
            continue;
        }
        adit_result result;
        assert_ok(adit_pipeline_collect(pipeline, &result, &err), &err);
        if (result.done)
            collected += assert_exact(pipeline, &result) > 0;
        else
            adit_sleep(ADIT_POLL_SECONDS);
    }
}

static void check_searches(adit_pipeline *pipeline)
{
    check_bounds(pipeline);
    check_own_thresholds(pipeline);
    check_jobs_in_flight(pipeline);
    check_ranges(pipeline);
}

static void finds_exactly_the_hits(void **state)
{
    with_each_kernel(state, check_searches);
}

/* A word below 2^32 - 1 has a second form, itself plus p, and that is the one that a kernel's sums
 * come to. The rest sit at the ends of the carry chains. */
static uint64_t edge_word(uint64_t *seed)
{
    static const uint64_t edges[] = {
        0,
        1,
        2,
        0xfffffffe,
        0xffffffff,
        UINT64_C(1) << 32,
        P - 1,
        P - 2,
        P - 0xffffffff,
        UINT64_C(1) << 63,
        UINT64_C(1) << 48,
        P / 2,
    };
    const uint64_t random = next_random(seed);
    return random % 3 ? edges[random / 3 % ADIT_COUNT(edges)] : random >> 32;
}

/* Sets `constants` so that the linear layer takes `boxed` to `wanted`. */
static void steer(uint64_t constants[TIP5_LANES], uint64_t boxed[TIP5_LANES],
                  const uint64_t wanted[TIP5_LANES])
{
    const uint64_t none[TIP5_LANES] = {0};
    adit_tip5_mix(boxed, none);
    for (size_t i = 0; i < TIP5_LANES; i++)
        constants[i] = adit_field_subtract(wanted[i], boxed[i]);
}

static void steer_words(uint64_t constants[TIP5_LANES], const uint64_t *words, size_t first_lane,
                        size_t count, const uint64_t wanted[TIP5_LANES])
{
    uint64_t boxed[TIP5_LANES] = {0};
    for (size_t i = 0; i < count; i++)
        boxed[first_lane + i] = adit_tip5_sbox(first_lane + i, words[i]);
    steer(constants, boxed, wanted);
}

/* Rewrites a plan so that, for this counter, round r of every step ends in after[r]. */
static void steer_plan(adit_plan *plan, uint64_t counter, uint64_t after[TIP5_ROUNDS][TIP5_LANES])
{
    for (size_t r = 1; r < TIP5_ROUNDS; r++)
        steer_words(plan->round[r - 1], after[r - 1], 0, TIP5_LANES, after[r]);

    const uint64_t *out = after[TIP5_ROUNDS - 1];
    uint64_t boxed[TIP5_LANES] = {[PLAN_COUNTER_LANE] = counter};
    steer(plan->leaf_entry[0], boxed, after[0]);
    steer_words(plan->leaf_entry[1], out + TIP5_RATE, TIP5_RATE, TIP5_LANES - TIP5_RATE, after[0]);
    for (size_t s = 0; s < PLAN_STAMP_STEPS; s++)
        steer_words(plan->stamp[0].entry[s], out, s == PLAN_RIGHT_STEP ? TIP5_DIGEST : 0,
                    TIP5_DIGEST, after[0]);
    for (size_t s = 0; s < PLAN_BLOCK_STEPS; s++)
        steer_words(plan->block_entry[s], out, 0, TIP5_DIGEST, after[0]);
}

static size_t claims_under(adit_pipeline *pipeline, adit_job *job, uint64_t nonce, uint64_t limit)
{
    adit_error err;
    adit_result result;
    ((adit_neptune_work *)job->work)->plan.stamp[0].limit = limit;
    assert_ok(adit_pipeline_search(pipeline, &result, job, nonce, 1, &err), &err);
    return result.claim_count;
}

/* Random work meets such a word once in 2^32. A claim at one limit and none just below it pins
 * down all 64 bits of the kernel's result, which depends on every word before it. */
static void check_edge_words(adit_pipeline *pipeline)
{
    static const uint64_t counters[] = {0, 1, P - 1, P, P + 1, UINT64_MAX, 0x123456789abcdef};
    adit_job *job = made_up(3, 1, 1);
    for (uint64_t trial = 0, seed = 1; trial < 70; trial++) {
        uint64_t after[TIP5_ROUNDS][TIP5_LANES];
        for (size_t r = 0; r < TIP5_ROUNDS; r++) {
            for (size_t i = 0; i < TIP5_LANES; i++)
                after[r][i] = edge_word(&seed);
        }
        uint64_t *last = &after[TIP5_ROUNDS - 1][TIP5_DIGEST - 1];
        if (trial % 2)
            *last = adit_field_to_montgomery(*last);
        const uint64_t value = adit_field_from_montgomery(*last);

        const uint64_t counter = counters[trial % ADIT_COUNT(counters)];
        steer_plan(&((adit_neptune_work *)job->work)->plan, counter, after);
        assert_int_equal(claims_under(pipeline, job, counter, value), 1);
        if (value > 0)
            assert_int_equal(claims_under(pipeline, job, counter, value - 1), 0);
    }
    adit_job_release(job);
}

static void survives_words_at_and_above_p(void **state)
{
    with_each_kernel(state, check_edge_words);
}

static void picks_a_kernel_that_passes_the_self_test(void **state)
{
    adit_error err;
    adit_device *dev = open_device(state);
    adit_pipeline *pipeline =
        adit_pipeline_open(dev, &adit_neptune, &(adit_search_options){0}, &err);
    assert_ok(pipeline, &err);
    assert_non_null(adit_algorithm_kernel(&adit_neptune, adit_device_describe(dev),
                                          adit_pipeline_kernel(pipeline)));
    assert_ok(adit_selftest(pipeline, &adit_neptune, 5, ADIT_SELFTEST_SHORT, &err), &err);
    adit_pipeline_close(pipeline);
    adit_device_close(dev);
}

static void refuses_a_kernel_that_the_device_lacks(void **state)
{
    adit_error err;
    adit_device *dev = open_device(state);
    assert_null(adit_neptune.open(dev, &(adit_search_options){.kernel = "int8"}, &err));
    assert_int_equal(err.code, ADIT_E_INPUT);
    assert_non_null(strstr(err.message, "int8; it has: portable"));
    adit_device_close(dev);
}

int main(void)
{
    static const adit_api cpu = ADIT_CPU, opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        ON(cpu, finds_exactly_the_hits),
        ON(cpu, survives_words_at_and_above_p),
        ON(cpu, picks_a_kernel_that_passes_the_self_test),
        ON(cpu, refuses_a_kernel_that_the_device_lacks),
        ON(opencl, finds_exactly_the_hits),
        ON(opencl, survives_words_at_and_above_p),
        ON(opencl, picks_a_kernel_that_passes_the_self_test),
        ON(opencl, refuses_a_kernel_that_the_device_lacks),
        ON(cuda, finds_exactly_the_hits),
        ON(cuda, survives_words_at_and_above_p),
        ON(cuda, picks_a_kernel_that_passes_the_self_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
