#include "bench/run.h"

#include <inttypes.h>
#include <math.h>

#include "os/clock.h"

#define WARM_UP_SECONDS 0.1
#define WARM_UP_BATCHES 10 /* enough for the launch size to settle */
#define LONGEST_SETTLING_SECONDS 120.0
#define IMPOSSIBLE 1e30 /* a difficulty at which nothing is found */

/* A run aims at this many claims, and at 10 a second if that is more. */
#define CLAIMS 64.0

/* Fewer claims than this many standard deviations below the mean come by chance less than once in
 * 10^7 runs. It takes 6^2 expected claims before the test can fail at all. */
#define DEVIATIONS 5.5
#define LEAST_EXPECTED_CLAIMS 40.0

/* If launches finish no hash for so long, those claims will never come. */
#define LONGEST_BARREN_SECONDS 5.0

static bool judge_claims(adit_run *run, adit_error *err)
{
    run->verified += adit_audit_claims(&run->audit, run->job, run->unjudged, run->unjudged_count);
    run->unjudged_count = 0;
    return run->audit.wrong == 0 ||
           adit_fail(err, ADIT_E_WRONG,
                     "it claims nonce %016" PRIx64 ", which the CPU finds to be no hit, so "
                     "its rate does not count; lower any overclock and run `adit check`",
                     run->audit.last_wrong);
}

static bool book(adit_run *run, const adit_result *result, adit_error *err)
{
    run->at = adit_now();
    if (result->job->height == run->job->height) /* a pool would find the others stale */
        run->hashes += result->hashes;
    run->batches++;
    if (result->hashes > 0)
        run->fruitful_at = run->at;
    if (run->diagnostic || result->job != run->job)
        return true;
    if (result->garbled)
        return adit_fail(err, ADIT_E_WRONG,
                         "it claims nonces that it was not given, so its rate does not count; "
                         "lower any overclock and run `adit check`");
    adit_audit_batch(&run->audit, result);
    for (size_t i = 0; i < result->claim_count; i++) {
        if (run->unjudged_count == ADIT_RUN_UNJUDGED && !judge_claims(run, err))
            return false;
        run->unjudged[run->unjudged_count++] = result->claims[i];
    }
    return run->block_seconds == 0 || judge_claims(run, err); /* before their job is gone */
}

static bool collect(adit_run *run, bool *moved, adit_error *err)
{
    adit_result result;
    if (!adit_pipeline_collect(run->pipeline, &result, err))
        return false;
    *moved = *moved || result.done;
    return !result.done || book(run, &result, err);
}

static bool follow_blocks(adit_run *run, adit_error *err)
{
    const double now = adit_now();
    if (run->blocks == run->blocks_due ||
        now < run->start_at + (double)run->blocks * run->block_seconds)
        return true;
    adit_job *next = run->make(run->height + ++run->blocks, 1, run->job->difficulty, err);
    adit_job_release(run->job);
    run->job = next;
    run->blocks_waiting++;
    run->waiting_since += now;
    return next != NULL;
}

static bool step(adit_run *run, bool *moved, adit_error *err)
{
    adit_readiness readiness;
    if (!follow_blocks(run, err) ||
        !adit_pipeline_prepare(run->pipeline, &readiness, run->job, err))
        return false;
    if (run->sharing && readiness.ready)
        adit_sharing_step(run->sharing, readiness.tuner, readiness.settling);
    run->settling = readiness.settling || (run->sharing && run->sharing->settling);
    if (readiness.ready && run->blocks_waiting > 0) {
        run->paused += (double)run->blocks_waiting * adit_now() - run->waiting_since;
        run->blocks_waiting = 0;
        run->waiting_since = 0;
    }
    const uint32_t room = readiness.ready ? adit_pipeline_room(run->pipeline, run->job) : 0;
    if (room > 0) {
        const uint32_t count = run->batch ? run->batch : room;
        if (!adit_pipeline_submit(run->pipeline, run->job, run->next_nonce, count, err))
            return false;
        run->next_nonce += count;
        *moved = true;
    }
    return collect(run, moved, err);
}

/* Until `seconds` have passed and each run has finished `batches` more. */
static bool advance(adit_run *runs, size_t count, double seconds, uint64_t batches, adit_error *err)
{
    const double deadline = adit_now() + seconds;
    for (size_t i = 0; i < count; i++)
        runs[i].batches = 0;
    for (bool done = false; !done;) {
        bool moved = false;
        done = true;
        for (size_t i = 0; i < count; i++) {
            if (!step(&runs[i], &moved, err))
                return false;
            done = done && runs[i].batches >= batches && runs[i].at >= deadline &&
                   runs[i].blocks_waiting == 0;
        }
        if (!moved)
            adit_sleep(ADIT_POLL_SECONDS);
    }
    return true;
}

bool adit_runs_advance(adit_run *runs, size_t count, double seconds, adit_error *err)
{
    for (size_t i = 0; i < count; i++) {
        runs[i].span_hashes = runs[i].hashes;
        runs[i].span_at = runs[i].at;
    }
    return advance(runs, count, seconds, 1, err);
}

double adit_run_span_rate(const adit_run *run)
{
    return (run->hashes - run->span_hashes) / (run->at - run->span_at);
}

double adit_run_rate(const adit_run *run)
{
    return (run->hashes - run->start_hashes) / (run->at - run->start_at);
}

static bool turn_to(adit_run *run, double difficulty, adit_error *err)
{
    adit_job_release(run->job);
    run->job = run->make(run->height, 1, difficulty, err);
    return run->job && adit_pipeline_await(run->pipeline, run->job, err);
}

static bool warm_up(adit_run *runs, size_t count, adit_error *err)
{
    const double deadline = adit_now() + LONGEST_SETTLING_SECONDS;
    for (size_t i = 0; i < count; i++) {
        do {
            if (!advance(runs, count, 0, 1, err))
                return false;
        } while (runs[i].settling && adit_now() < deadline);
    }
    return advance(runs, count, 0, runs[0].batch ? 1 : WARM_UP_BATCHES, err) &&
           adit_runs_advance(runs, count, WARM_UP_SECONDS, err);
}

bool adit_runs_begin(adit_run *runs, size_t count, double seconds, adit_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (!turn_to(&runs[i], IMPOSSIBLE, err))
            return false;
    if (!warm_up(runs, count, err))
        return false;

    for (adit_run *run = runs; run < runs + count; run++) {
        const double difficulty = adit_run_span_rate(run) * seconds / fmax(CLAIMS, 10 * seconds);
        if (!run->diagnostic && !turn_to(run, fmax(difficulty, 4), err))
            return false;
    }
    if (!advance(runs, count, 0, 1, err))
        return false;
    for (adit_run *run = runs; run < runs + count; run++) {
        run->start_hashes = run->hashes;
        run->start_at = run->at;
        if (run->block_seconds > 0)
            run->blocks_due = (uint64_t)fmax(round(seconds / run->block_seconds), 1);
    }
    return true;
}

static bool needs_more(const adit_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!runs[i].diagnostic && runs[i].audit.expected < LEAST_EXPECTED_CLAIMS)
            return true;
    return false;
}

/* The last batches have the device to themselves, so they count for their claims alone. */
static bool drain(adit_run *run, adit_error *err)
{
    const double hashes = run->hashes, at = run->at;
    while (adit_pipeline_pending(run->pipeline) > 0) {
        bool moved = false;
        if (!collect(run, &moved, err))
            return false;
        if (!moved)
            adit_sleep(ADIT_POLL_SECONDS);
    }
    run->hashes = hashes;
    run->at = at;
    return true;
}

static bool check_fruitful(const adit_run *runs, size_t count, adit_error *err)
{
    for (size_t i = 0; i < count; i++)
        if (runs[i].at - runs[i].fruitful_at > LONGEST_BARREN_SECONDS)
            return adit_fail(err, ADIT_E_INPUT,
                             "it drops nearly every nonce, so it has no rate to measure; give it "
                             "more memory, or leave out --tune");
    return true;
}

bool adit_runs_confirm(adit_run *runs, size_t count, adit_error *err)
{
    while (needs_more(runs, count))
        if (!advance(runs, count, 0, 1, err) || !check_fruitful(runs, count, err))
            return false;
    for (adit_run *run = runs; run < runs + count; run++) {
        if (!drain(run, err) || !judge_claims(run, err))
            return false;
        if (adit_audit_falls_short(&run->audit, DEVIATIONS))
            return adit_fail(err, ADIT_E_WRONG,
                             "it found %" PRIu64 " hits where about %.0f were due, so its rate "
                             "does not count; lower any overclock and run `adit check`",
                             run->verified, run->audit.expected);
    }
    return true;
}

void adit_runs_end(adit_run *runs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        adit_job_release(runs[i].job);
        runs[i].job = NULL;
    }
}

bool adit_runs_measure(adit_run *runs, size_t count, double seconds, adit_error *err)
{
    const bool ok = adit_runs_begin(runs, count, seconds, err) &&
                    adit_runs_advance(runs, count, seconds, err) &&
                    adit_runs_confirm(runs, count, err);
    adit_runs_end(runs, count);
    return ok;
}
