/* Neptune's kernels on a real card, over ranges that fill it. The reference cannot search so many
 * guesses, so it judges each claim, and the kernels must agree on the whole set. */
#include "support.h"

#include "coins/neptune/search/neptune.h"
#include "searching.h"

enum {
    GUESSES = 20000003,
    DIFFICULTY = 200000,
    FEWEST_HITS = 50, /* of about 100 */
    MOST_HITS = 200
};

typedef struct hits {
    size_t count;
    uint64_t nonce[MOST_HITS];
} hits;

static void search_and_compare(hits *agreed, adit_pipeline *pipeline, const adit_job *job)
{
    adit_error err;
    adit_result result;
    assert_ok(adit_pipeline_search(pipeline, &result, job, UINT32_MAX - GUESSES / 2, GUESSES, &err),
              &err);
    assert_int_equal(result.garbled, 0);
    assert_in_range(result.claim_count, FEWEST_HITS, MOST_HITS);
    if (agreed->count == 0) {
        for (; agreed->count < result.claim_count; agreed->count++) {
            assert_int_equal(adit_neptune.judge(job, result.claims[agreed->count]), ADIT_SOLUTION);
            agreed->nonce[agreed->count] = result.claims[agreed->count];
        }
    }
    assert_int_equal(result.claim_count, agreed->count);
    assert_memory_equal(result.claims, agreed->nonce, agreed->count * sizeof *agreed->nonce);
}

static void compare_kernels(hits *agreed, adit_api api, const adit_job *job)
{
    adit_error err;
    const adit_device_info info = device_or_skip(api);
    adit_device *dev = adit_device_open(&info, &err);
    assert_ok(dev, &err);
    adit_search_options options = {0};
    for (size_t i = 0; (options.kernel = adit_neptune.kernel_name(&info, i)); i++) {
        adit_pipeline *pipeline = adit_pipeline_open(dev, &adit_neptune, &options, &err);
        assert_ok(pipeline, &err);
        search_and_compare(agreed, pipeline, job);
        adit_pipeline_share(pipeline, 256);
        search_and_compare(agreed, pipeline, job);
        adit_pipeline_close(pipeline);
    }
    adit_device_close(dev);
}

static void kernels_agree_over_millions_of_guesses(void **state)
{
    const adit_api api = *(const adit_api *)*state;
    if (!device_or_skip(api).is_gpu)
        skip_because("no card");
    for (size_t stamps = 1; stamps <= ADIT_NEPTUNE_MAX_STAMPS;
         stamps += ADIT_NEPTUNE_MAX_STAMPS - 1) {
        adit_error err;
        adit_job *job = adit_neptune_sample_job(1, 1, DIFFICULTY, stamps, &err);
        hits agreed = {0};
        compare_kernels(&agreed, api, job);
        adit_job_release(job);
    }
}

int main(void)
{
    static const adit_api opencl = ADIT_OPENCL, cuda = ADIT_CUDA;
    const struct CMUnitTest tests[] = {
        ON(cuda, kernels_agree_over_millions_of_guesses),
        ON(opencl, kernels_agree_over_millions_of_guesses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
