#include "engine/miner.h"

#include <inttypes.h>
#include <math.h>

#include "os/clock.h"
#include "os/random.h"
#include "search/selftest.h"

#define JUDGING_SECONDS 0.002 /* at a stretch, so that a flood of claims cannot hold up a job */
#define NOTABLE_WAIT_SECONDS 0.25
#define PROGRESS_SECONDS 5.0

static const adit_algorithm *algorithm_of(const adit_lane *lane)
{
    return adit_board_setup(lane->board)->settings.coins[lane->coin];
}

static const char *label_of(const adit_lane *lane)
{
    return adit_board_setup(lane->board)->devices.at[lane->device].label;
}

static adit_log *log_of(const adit_lane *lane)
{
    return adit_board_setup(lane->board)->log;
}

bool adit_lane_open(adit_lane *lane, adit_device *dev, adit_error *err)
{
    const adit_algorithm *algorithm = algorithm_of(lane);
    const adit_search_options *options =
        &adit_board_setup(lane->board)->settings.search[lane->coin];
    lane->pipeline = adit_pipeline_open(dev, algorithm, options, err);
    if (!lane->pipeline ||
        !adit_selftest(lane->pipeline, algorithm, adit_random(), ADIT_SELFTEST_SHORT, err))
        return false;
    adit_log_line(log_of(lane), ADIT_LOG_INFO, "%s: passed the %s self-test", label_of(lane),
                  algorithm->name);
    return true;
}

void adit_lane_close(adit_lane *lane)
{
    adit_pipeline_close(lane->pipeline);
    lane->pipeline = NULL;
}

static bool has_claims(const adit_lane *lane)
{
    return lane->judged < lane->result.claim_count;
}

bool adit_lane_drained(const adit_lane *lane)
{
    return !has_claims(lane) && adit_pipeline_pending(lane->pipeline) == 0;
}

static void book_errors(adit_lane *lane, uint32_t count, const char *what)
{
    lane->report->hardware_errors += count;
    lane->error_run += count;
    adit_log_limited(log_of(lane), &lane->error_lines, ADIT_LOG_WARNING,
                     "%s: hardware error (%" PRIu64 " so far): %s; if this goes on, lower the "
                     "overclock and run adit check",
                     label_of(lane), lane->report->hardware_errors, what);
}

static void book_batch(adit_lane *lane)
{
    const adit_result *result = &lane->result;
    lane->report->hashes += result->hashes;
    lane->report->kernel = adit_pipeline_kernel(lane->pipeline);
    lane->drought += result->hashes / fmax(result->job->difficulty, 1);
    if (result->claim_count > 0)
        lane->drought = 0;
    if (result->garbled > 0)
        book_errors(lane, result->garbled, "a claim was repeated or out of range");
}

/* Returns false if the claim is a solution that has to wait for room. */
static bool settle_claim(adit_lane *lane)
{
    const adit_lane_finding finding = {
        .solution = {lane->result.job, lane->result.claims[lane->judged], (unsigned)lane->device},
        .coin = lane->coin};
    if (!lane->confirmed) {
        const adit_judgement judgement =
            algorithm_of(lane)->judge(finding.solution.job, finding.solution.nonce);
        if (judgement == ADIT_WRONG)
            book_errors(lane, 1, "a claim failed the check on the CPU");
        else
            lane->error_run = 0;
        lane->confirmed = judgement == ADIT_SOLUTION;
    }
    if (lane->confirmed && !adit_board_hand_over(lane->board, &finding))
        return false;
    lane->confirmed = false;
    lane->judged++;
    return true;
}

static bool check_record(const adit_lane *lane, adit_error *err)
{
    static const char advice[] = "lower the overclock and run adit check";
    if (lane->error_run >= ADIT_MAX_ERROR_RUN)
        return adit_fail(err, ADIT_E_WRONG, "%u hardware errors in a row; %s", lane->error_run,
                         advice);
    if (lane->drought >= ADIT_MAX_DROUGHT)
        return adit_fail(err, ADIT_E_WRONG, "found nothing where %.0f solutions were due; %s",
                         lane->drought, advice);
    return true;
}

bool adit_lane_harvest(adit_lane *lane, bool *moved, adit_error *err)
{
    const double deadline = adit_now() + JUDGING_SECONDS;
    do {
        if (has_claims(lane)) {
            lane->report->beats++; /* a wait for room is not the device's fault */
            if (!settle_claim(lane))
                return true;
        } else {
            lane->judged = 0;
            if (!adit_pipeline_collect(lane->pipeline, &lane->result, err))
                return false;
            if (!lane->result.done)
                return true;
            lane->report->beats++;
            book_batch(lane);
        }
        *moved = true;
        if (!check_record(lane, err))
            return false;
    } while (adit_now() < deadline);
    return true;
}

/* Tells of a wait for a table, unless it is too short to matter. */
static void show_wait(adit_lane *lane, const adit_job *job)
{
    const double now = adit_now();
    if (lane->readiness.ready) {
        if (lane->progress_shown_at > 0)
            adit_log_limited(log_of(lane), &lane->table_lines, ADIT_LOG_INFO,
                             "%s: table for height %" PRIu64 " ready in %.2f s", label_of(lane),
                             job->height, now - lane->waiting_since);
        lane->waiting_since = lane->progress_shown_at = 0;
    } else if (lane->waiting_since == 0) {
        lane->waiting_since = now;
    } else if (lane->progress_shown_at > 0 ? now - lane->progress_shown_at >= PROGRESS_SECONDS
                                           : now - lane->waiting_since >= NOTABLE_WAIT_SECONDS) {
        lane->progress_shown_at = now;
        adit_log_limited(log_of(lane), &lane->table_lines, ADIT_LOG_INFO,
                         "%s: building the table for height %" PRIu64 ", %.0f%%", label_of(lane),
                         job->height, 100 * lane->readiness.progress);
    }
}

/* Word of exhaustion follows the job's last solutions, since a source may answer it by
 * reconnecting. */
static void tell_exhaustion(adit_lane *lane, const adit_posting *work)
{
    const adit_lane_finding finding = {
        .solution.job = work->job, .coin = lane->coin, .exhausted = true};
    if (lane->exhaustion_told != work->serial && adit_lane_drained(lane) &&
        adit_board_hand_over(lane->board, &finding))
        lane->exhaustion_told = work->serial;
}

bool adit_lane_prepare(adit_lane *lane, adit_device_state *state, const adit_posting *work,
                       adit_error *err)
{
    *state = ADIT_IDLE;
    if (!work->job) {
        lane->waiting_since = lane->progress_shown_at = 0;
        return true;
    }

    const adit_readiness before = lane->readiness;
    if (!adit_pipeline_prepare(lane->pipeline, &lane->readiness, work->job, err))
        return false;
    lane->report->table_seconds += lane->readiness.table_seconds - before.table_seconds;
    show_wait(lane, work->job);

    if (!lane->readiness.ready) {
        /* Only here is table work progress: a build in the background must not hide a hung search.
         */
        lane->report->beats += lane->readiness.steps != before.steps;
        *state = ADIT_BUILDING;
    } else if (lane->exhausted == work->serial) {
        tell_exhaustion(lane, work);
    } else {
        *state = ADIT_MINING;
    }
    return true;
}

static void note_first_launch(adit_lane *lane, const adit_posting *work)
{
    const double now = adit_now();
    lane->launched = work->serial;
    if (lane->report->began == 0)
        lane->report->began = now;
    adit_log_line(log_of(lane), ADIT_LOG_DEBUG, "%s: first launch of job %s after %.1f ms",
                  label_of(lane), work->job->name, 1e3 * (now - work->time));
}

bool adit_lane_feed(adit_lane *lane, bool *moved, const adit_posting *work, adit_error *err)
{
    const uint32_t room = adit_pipeline_room(lane->pipeline, work->job);
    if (room == 0)
        return true;
    *moved = true;

    uint64_t first;
    const uint32_t count = adit_board_take_nonces(lane->board, &first, lane->coin, work->job, room);
    if (count == 0) {
        lane->exhausted = work->serial;
        return true;
    }
    if (lane->launched != work->serial)
        note_first_launch(lane, work);
    return adit_pipeline_submit(lane->pipeline, work->job, first, count, err);
}
