#include "searching.h"

#include "support.h"

#include "device/discovery.h"

#include <string.h>

void assert_ok(bool ok, const adit_error *err)
{
    if (!ok)
        fail_msg("%s", err->message);
}

adit_device_info device_or_skip(adit_api api)
{
    static const char *const names[] = {"cuda", "opencl", "cpu"};
    static adit_rig rig;
    if (rig.devices.count == 0)
        adit_rig_discover(&rig);
    for (size_t i = 0; i < rig.devices.count; i++)
        if (strcmp(adit_api_name(&rig.devices.at[i]), names[api]) == 0)
            return rig.devices.at[i];
    skip_because(api == ADIT_CUDA ? "no CUDA card" : "no OpenCL device");
    return (adit_device_info){0};
}

size_t assert_exact(adit_pipeline *pipeline, const adit_result *result)
{
    const adit_algorithm *algorithm = result->job->algorithm;
    size_t hits = 0, evaluated = 0;
    for (uint32_t i = 0; i < result->count; i++) {
        const uint64_t nonce = result->first + i;
        if (algorithm->evaluates &&
            !algorithm->evaluates(adit_pipeline_searcher(pipeline), result->job, nonce))
            continue;
        evaluated++;
        if (algorithm->judge(result->job, nonce) != ADIT_SOLUTION)
            continue;
        assert_true(hits < result->claim_count);
        assert_int_equal(result->claims[hits++], nonce);
    }
    assert_int_equal(result->claim_count, hits);
    assert_int_equal(result->hashes, evaluated);
    assert_int_equal(result->garbled, 0);
    return hits;
}

size_t assert_search_exact(adit_pipeline *pipeline, const adit_job *job, uint64_t first,
                           uint32_t count)
{
    adit_error err;
    adit_result result;
    assert_ok(adit_pipeline_search(pipeline, &result, job, first, count, &err), &err);
    return assert_exact(pipeline, &result);
}
