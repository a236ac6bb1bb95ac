#include "search/selftest.h"

#include <inttypes.h>

#include "os/random.h"

/* One nonce in four is a hit, so a wrong hash changes the set of hits three times in eight. */
#define DIFFICULTY 4

static bool compare(adit_pipeline *pipeline, const adit_result *result, adit_error *err)
{
    const adit_job *job = result->job;
    const adit_algorithm *algorithm = job->algorithm;
    uint32_t evaluated = 0, missed = 0, invented = result->garbled;
    size_t next = 0;
    for (uint64_t nonce = result->first; nonce - result->first < result->count; nonce++) {
        const bool tried = !algorithm->evaluates ||
                           algorithm->evaluates(adit_pipeline_searcher(pipeline), job, nonce);
        const adit_judgement judgement = tried ? algorithm->judge(job, nonce) : ADIT_WRONG;
        const bool claimed = next < result->claim_count && result->claims[next] == nonce;
        next += claimed;
        evaluated += tried;
        missed += !claimed && judgement == ADIT_SOLUTION;
        invented += claimed && judgement == ADIT_WRONG;
    }
    if (missed == 0 && invented == 0 && evaluated == result->hashes)
        return true;
    return adit_fail(err, ADIT_E_WRONG,
                     "the %s %s kernel computes wrongly: it missed %" PRIu32
                     " hits, made up %" PRIu32 " and evaluated %" PRIu32 " nonces of %" PRIu32
                     "; lower any overclock or "
                     "change the driver, and run `adit check`",
                     adit_pipeline_kernel(pipeline), algorithm->name, missed, invented,
                     result->hashes, evaluated);
}

bool adit_selftest(adit_pipeline *pipeline, const adit_algorithm *algorithm, uint64_t seed,
                   uint32_t count, adit_error *err)
{
    adit_job *job = algorithm->check_job(seed, DIFFICULTY, err);
    if (!job)
        return false;
    /* The range carries from the nonce's low word into its high one. */
    const uint64_t first = ((adit_mix(seed) >> 1 | UINT32_MAX) + 1) - count / 2;
    adit_result result;
    const bool ok = adit_pipeline_search(pipeline, &result, job, first, count, err) &&
                    compare(pipeline, &result, err);
    adit_job_release(job);
    return ok;
}
