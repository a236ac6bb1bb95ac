/* Every mining kernel, twice: on a few nonces, all of which the CPU hashes too, and then flat out,
 * with every claim rehashed. The first finds a wrong kernel, the second a card that errs when hot.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check/probe.h"
#include "os/clock.h"
#include "search/audit.h"
#include "search/selftest.h"
#include "search/sharing.h"

#define LOAD_SECONDS 0.25 /* for each kernel */
#define SOAK_LOAD_SECONDS 2.0
#define LAUNCH_SECONDS 0.05 /* a launch that is shorter grows */
#define MOST_NONCES (UINT32_C(1) << 30)

enum {
    COMPARED = 2 * ADIT_SELFTEST_SHORT,
    CLAIMS_A_LAUNCH = 32,
};

struct adit_hashes_test {
    adit_probe *probe;
    json_t *kernels;
    uint64_t verified;
    unsigned count, failures;
    adit_error first_failure;
};

static bool run_flat_out(const adit_probe *probe, adit_audit *audit, adit_pipeline *pipeline,
                         const adit_algorithm *algorithm, adit_error *err)
{
    const double duration = probe->settings->duration;
    const double end = adit_now() + fmax(LOAD_SECONDS, fmin(SOAK_LOAD_SECONDS, duration / 30));
    uint32_t count = 8 * CLAIMS_A_LAUNCH;
    uint64_t first = 0;
    do {
        adit_result result;
        adit_job *job = algorithm->check_job(probe->seed, (double)count / CLAIMS_A_LAUNCH, err);
        const bool ok = job && adit_pipeline_search(pipeline, &result, job, first, count, err);
        if (ok) {
            adit_audit_batch(audit, &result);
            adit_audit_claims(audit, job, result.claims, result.claim_count);
        }
        adit_job_release(job);
        if (!ok)
            return false;
        ++*probe->progress;
        first += count;
        if (result.seconds < LAUNCH_SECONDS && count < MOST_NONCES)
            count *= result.seconds < LAUNCH_SECONDS / 8 && count <= MOST_NONCES / 8 ? 8 : 2;
    } while (adit_now() < end);
    return true;
}

/* A right kernel falls 7 deviations short once in 10^12 runs. */
static bool judge(const adit_audit *audit, adit_error *err)
{
    if (audit->wrong > 0)
        return adit_fail(err, ADIT_E_WRONG,
                         "under load, %" PRIu64 " of its %" PRIu64 " claims were wrong",
                         audit->wrong, audit->wrong + audit->solutions);
    return !adit_audit_falls_short(audit, 7) ||
           adit_fail(err, ADIT_E_WRONG, "under load it found %" PRIu64 " hits of about %.0f",
                     audit->solutions, audit->expected);
}

bool adit_hashes_run(adit_hashes_test *h, adit_device *dev, const adit_algorithm *algorithm,
                     const adit_search_options *options, const char *table, adit_error *err)
{
    adit_audit audit = {0};
    ++*h->probe->progress;
    adit_pipeline *pipeline = adit_pipeline_open(dev, algorithm, options, err);
    if (pipeline && options->leave_room)
        adit_share_as_first(pipeline, ADIT_USUAL_BALANCE);
    const bool ok = pipeline && adit_selftest(pipeline, algorithm, h->probe->seed, COMPARED, err) &&
                    run_flat_out(h->probe, &audit, pipeline, algorithm, err) && judge(&audit, err);
    adit_pipeline_close(pipeline);

    const bool wrong = !ok && err->code == ADIT_E_WRONG;
    json_array_append_new(h->kernels,
                          json_pack("{s:s, s:s, s:s, s:s, s:I, s:I}", "algorithm", algorithm->name,
                                    "kernel", options->kernel, "table", table, "result",
                                    ok      ? "pass"
                                    : wrong ? "fail"
                                            : "error",
                                    "hashes", (json_int_t)audit.hashes, "verified",
                                    (json_int_t)audit.solutions));
    h->count++;
    h->verified += audit.solutions;
    if (ok)
        return true;
    if (wrong) /* the self-test ends by advising this very check */
        err->message[strcspn(err->message, ";")] = '\0';
    adit_error_set(err, wrong ? ADIT_E_WRONG : ADIT_E_DEVICE, "%s, kernel %s, table %s: %s",
                   algorithm->name, options->kernel, table, err->message);
    if (wrong && h->failures++ == 0)
        h->first_failure = *err;
    return wrong;
}

static bool run_coin(adit_hashes_test *h, const adit_check_coin *coin, adit_error *err)
{
    adit_device *dev = h->probe->dev;
    const char *kernel;
    for (size_t i = 0; (kernel = coin->algorithm->kernel_name(h->probe->info, i)); i++) {
        const adit_search_options options = {.kernel = kernel};
        if (!(coin->check_kernel ? coin->check_kernel(h, dev, kernel, err)
                                 : adit_hashes_run(h, dev, coin->algorithm, &options, "none", err)))
            return false;
    }
    return true;
}

bool adit_check_hashes(adit_probe *probe, adit_error *err)
{
    adit_hashes_test h = {.probe = probe, .kernels = json_array()};
    bool completed = true;
    for (const adit_check_coin *coin = probe->settings->coins; completed && coin->algorithm; coin++)
        completed = run_coin(&h, coin, err);
    json_object_set_new(probe->json, "kernels", h.kernels);
    if (h.failures > 0)
        return adit_fail(err, ADIT_E_WRONG, "%u of %u kernels are wrong; %s", h.failures, h.count,
                         h.first_failure.message);
    return completed &&
           adit_probe_pass(probe, "%u kernels; %d nonces each, and %" PRIu64 " claims under load",
                           h.count, COMPARED, h.verified);
}
