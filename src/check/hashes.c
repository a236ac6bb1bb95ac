/* Every mining kernel, twice: on a few nonces, all of which the CPU hashes too, and then flat out,
 * with every claim rehashed. The first finds a wrong kernel, the second a card that errs when hot.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check/probe.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/layout.h"
#include "os/clock.h"
#include "search/selftest.h"

#define LOAD_SECONDS 0.25 /* for each kernel */
#define SOAK_LOAD_SECONDS 2.0
#define LAUNCH_SECONDS 0.05 /* a launch that is shorter grows */
#define MOST_NONCES (UINT32_C(1) << 30)

enum {
    COMPARED = 2 * ADIT_SELFTEST_SHORT,
    CLAIMS_A_LAUNCH = 32,
};

typedef struct hashes_test {
    adit_probe *probe;
    json_t *kernels;
    uint64_t verified;
    unsigned count, failures;
    adit_error first_failure;
} hashes_test;

typedef struct tally {
    uint64_t hashes, right, wrong;
    double expected; /* claims */
} tally;

static void count_claims(tally *t, const adit_result *result)
{
    t->hashes += result->hashes;
    t->expected += result->hashes / result->job->difficulty;
    t->wrong += result->garbled;
    for (size_t i = 0; i < result->claim_count; i++) {
        const bool wrong =
            result->job->algorithm->judge(result->job, result->claims[i]) == ADIT_WRONG;
        t->wrong += wrong;
        t->right += !wrong;
    }
}

static bool run_flat_out(const adit_probe *probe, tally *t, adit_pipeline *pipeline,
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
        if (ok)
            count_claims(t, &result);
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

/* Claims are a Poisson count: a right kernel falls 7 deviations short once in 10^12 runs. */
static bool judge(const tally *t, adit_error *err)
{
    if (t->wrong > 0)
        return adit_fail(err, ADIT_E_WRONG,
                         "under load, %" PRIu64 " of its %" PRIu64 " claims were wrong", t->wrong,
                         t->wrong + t->right);
    return (double)t->right >= t->expected - 7 * sqrt(t->expected) ||
           adit_fail(err, ADIT_E_WRONG, "under load it found %" PRIu64 " hits of about %.0f",
                     t->right, t->expected);
}

/* A wrong kernel does not stop the others: which of them fail is a clue. */
static bool run_kernel(hashes_test *h, adit_device *dev, const adit_algorithm *algorithm,
                       const adit_search_options *options, const char *table, adit_error *err)
{
    tally t = {0};
    ++*h->probe->progress;
    adit_pipeline *pipeline = adit_pipeline_open(dev, algorithm, options, err);
    const bool ok = pipeline && adit_selftest(pipeline, algorithm, h->probe->seed, COMPARED, err) &&
                    run_flat_out(h->probe, &t, pipeline, algorithm, err) && judge(&t, err);
    adit_pipeline_close(pipeline);

    const bool wrong = !ok && err->code == ADIT_E_WRONG;
    json_array_append_new(
        h->kernels, json_pack("{s:s, s:s, s:s, s:s, s:I, s:I}", "algorithm", algorithm->name,
                              "kernel", options->kernel, "table", table, "result",
                              ok      ? "pass"
                              : wrong ? "fail"
                                      : "error",
                              "hashes", (json_int_t)t.hashes, "verified", (json_int_t)t.right));
    h->count++;
    h->verified += t.right;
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

/* Finds a limit on the table that makes Autolykos search in the given way. A packed table is cut
 * until its kernel has rows to compute as well. */
static bool find_limit(uint64_t *limit, const adit_device_info *info, adit_strategy strategy)
{
    const uint64_t whole = UINT64_C(32) * ADIT_AUTOLYKOS_CHECK_ROWS;
    for (uint64_t share = 256; share > 0; share--) {
        *limit = whole * share / 256;
        const adit_table_room room = {*limit, info->largest_buffer, info->api != ADIT_CPU};
        const adit_layout layout = adit_layout_plan(ADIT_AUTOLYKOS_CHECK_ROWS, room);
        if (layout.strategy == strategy &&
            (strategy != ADIT_STRATEGY_PACKED || layout.max_missing > 0))
            return true;
    }
    return false;
}

/* Autolykos has a kernel for each answer to how much of its table fits, and on CUDA one more for
 * sharing the card. */
static bool run_autolykos(hashes_test *h, adit_device *dev, const char *kernel, bool split,
                          adit_error *err)
{
    static const struct {
        adit_strategy strategy;
        const char *table[2];
    } ways[] = {
        {ADIT_STRATEGY_WHOLE, {"whole", "whole and split"}},
        {ADIT_STRATEGY_SIFT, {"partial", "partial and split"}},
        {ADIT_STRATEGY_PACKED, {"packed", "packed and split"}},
        {ADIT_STRATEGY_BARE, {"none", NULL}},
    };
    for (size_t i = 0; i < ADIT_COUNT(ways); i++) {
        adit_search_options options = {.kernel = kernel};
        if (ways[i].table[split] &&
            find_limit(&options.table_limit, adit_device_describe(dev), ways[i].strategy) &&
            !run_kernel(h, dev, &adit_autolykos2, &options, ways[i].table[split], err))
            return false;
    }
    const adit_search_options shared = {.kernel = kernel, .leave_room = true};
    return adit_device_describe(dev)->api != ADIT_CUDA ||
           run_kernel(h, dev, &adit_autolykos2, &shared, "whole, for two coins", err);
}

/* Where a driver bounds the size of a buffer, a real table lies in several, and other kernels read
 * it. The small table of a check gets there on the same device opened with a lower bound. */
static bool run_autolykos_split(hashes_test *h, const char *kernel, adit_error *err)
{
    adit_device_info info = *h->probe->info;
    if (!info.is_gpu || info.largest_buffer >= info.memory)
        return true;
    info.largest_buffer = UINT64_C(32) * ADIT_AUTOLYKOS_CHECK_ROWS * 2 / 3;
    adit_device *dev = adit_device_open(&info, err);
    const bool ok = dev && run_autolykos(h, dev, kernel, true, err);
    adit_device_close(dev);
    return ok;
}

static bool run_algorithm(hashes_test *h, const adit_algorithm *algorithm, adit_error *err)
{
    adit_device *dev = h->probe->dev;
    const char *kernel;
    for (size_t i = 0; (kernel = algorithm->kernel_name(h->probe->info, i)); i++) {
        const adit_search_options options = {.kernel = kernel};
        const bool ok =
            algorithm == &adit_autolykos2
                ? run_autolykos(h, dev, kernel, false, err) && run_autolykos_split(h, kernel, err)
                : run_kernel(h, dev, algorithm, &options, "none", err);
        if (!ok)
            return false;
    }
    return true;
}

bool adit_check_hashes(adit_probe *probe, adit_error *err)
{
    hashes_test h = {.probe = probe, .kernels = json_array()};
    bool completed = true;
    for (size_t i = 0; completed && adit_algorithm_at(i); i++)
        completed = run_algorithm(&h, adit_algorithm_at(i), err);
    json_object_set_new(probe->json, "kernels", h.kernels);
    if (h.failures > 0)
        return adit_fail(err, ADIT_E_WRONG, "%u of %u kernels are wrong; %s", h.failures, h.count,
                         h.first_failure.message);
    return completed &&
           adit_probe_pass(probe, "%u kernels; %d nonces each, and %" PRIu64 " claims under load",
                           h.count, COMPARED, h.verified);
}
