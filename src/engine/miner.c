#include "engine/miner.h"

#include <inttypes.h>

#include "os/clock.h"
#include "os/random.h"
#include "search/selftest.h"

#define JUDGING_SECONDS 0.002 /* at a stretch, so that a flood of claims cannot hold up a job */
#define NOTABLE_WAIT_SECONDS 0.25
#define PROGRESS_SECONDS 5.0

static const char *label_of(const adit_miner *miner)
{
    return adit_shared_setup(miner->shared)->devices.at[miner->device].label;
}

static adit_log *log_of(const adit_miner *miner)
{
    return adit_shared_setup(miner->shared)->log;
}

bool adit_miner_open(adit_miner *miner, adit_device *dev, adit_error *err)
{
    const adit_engine_settings *settings = &adit_shared_setup(miner->shared)->cards[miner->device];
    if (settings->skips[miner->coin])
        return true;
    const adit_algorithm *algorithm = settings->coins[miner->coin];
    miner->pipeline = adit_pipeline_open(dev, algorithm, &settings->search[miner->coin], err);
    if (!miner->pipeline ||
        !adit_selftest(miner->pipeline, algorithm, adit_random(), ADIT_SELFTEST_SHORT, err))
        return false;
    adit_log_line(log_of(miner), ADIT_LOG_INFO, "%s: passed the %s self-test", label_of(miner),
                  algorithm->name);
    return true;
}

void adit_miner_close(adit_miner *miner)
{
    adit_pipeline_close(miner->pipeline);
    miner->pipeline = NULL;
}

static bool has_claims(const adit_miner *miner)
{
    return miner->judged < miner->result.claim_count;
}

bool adit_miner_drained(const adit_miner *miner)
{
    return !miner->pipeline || (!has_claims(miner) && adit_pipeline_pending(miner->pipeline) == 0);
}

/* Reports the errors that the audit has found since it had `before`. */
static void book_errors(adit_miner *miner, uint64_t before, const char *what)
{
    if (miner->audit.wrong == before)
        return;
    miner->report->hardware_errors += miner->audit.wrong - before;
    adit_log_limited(log_of(miner), &miner->error_lines, ADIT_LOG_WARNING,
                     "%s: hardware error (%" PRIu64 " so far): %s; if this goes on, lower the "
                     "overclock and run adit check",
                     label_of(miner), miner->report->hardware_errors, what);
}

static void book_batch(adit_miner *miner)
{
    const uint64_t wrong = miner->audit.wrong;
    miner->report->hashes += miner->result.hashes;
    miner->report->kernel = adit_pipeline_kernel(miner->pipeline);
    adit_audit_batch(&miner->audit, &miner->result);
    book_errors(miner, wrong, "a claim was repeated or out of range");
}

/* Returns false if the claim is a solution that has to wait for room. */
static bool settle_claim(adit_miner *miner)
{
    const adit_finding finding = {.solution = {.job = miner->result.job,
                                               .nonce = miner->result.claims[miner->judged],
                                               .finder = (unsigned)miner->device},
                                  .coin = miner->coin};
    if (!miner->confirmed) {
        const uint64_t wrong = miner->audit.wrong;
        miner->confirmed =
            adit_audit_claims(&miner->audit, finding.solution.job, &finding.solution.nonce, 1) > 0;
        book_errors(miner, wrong, "a claim failed the check on the CPU");
    }
    if (miner->confirmed && !adit_shared_hand_over(miner->shared, &finding))
        return false;
    miner->confirmed = false;
    miner->judged++;
    return true;
}

static bool check_record(const adit_miner *miner, adit_error *err)
{
    static const char advice[] = "lower the overclock and run adit check";
    if (miner->audit.wrong_in_a_row >= ADIT_MAX_ERROR_RUN)
        return adit_fail(err, ADIT_E_WRONG, "%" PRIu64 " hardware errors in a row; %s",
                         miner->audit.wrong_in_a_row, advice);
    if (miner->audit.drought >= ADIT_MAX_DROUGHT)
        return adit_fail(err, ADIT_E_WRONG, "found nothing where %.0f solutions were due; %s",
                         miner->audit.drought, advice);
    return true;
}

bool adit_miner_harvest(adit_miner *miner, bool *moved, adit_error *err)
{
    if (!miner->pipeline)
        return true;
    const double deadline = adit_now() + JUDGING_SECONDS;
    do {
        if (has_claims(miner)) {
            miner->report->beats++; /* a wait for room is not the device's fault */
            if (!settle_claim(miner))
                return true;
        } else {
            miner->judged = 0;
            if (!adit_pipeline_collect(miner->pipeline, &miner->result, err))
                return false;
            if (!miner->result.done)
                return true;
            miner->report->beats++;
            book_batch(miner);
        }
        *moved = true;
        if (!check_record(miner, err))
            return false;
    } while (adit_now() < deadline);
    return true;
}

/* Tells of a wait for a table, unless it is too short to matter. */
static void show_wait(adit_miner *miner, const adit_job *job)
{
    const double now = adit_now();
    if (miner->readiness.ready) {
        if (miner->progress_shown_at > 0)
            adit_log_limited(log_of(miner), &miner->table_lines, ADIT_LOG_INFO,
                             "%s: table for height %" PRIu64 " ready in %.2f s", label_of(miner),
                             job->height, now - miner->waiting_since);
        miner->waiting_since = miner->progress_shown_at = 0;
    } else if (miner->waiting_since == 0) {
        miner->waiting_since = now;
    } else if (miner->progress_shown_at > 0 ? now - miner->progress_shown_at >= PROGRESS_SECONDS
                                            : now - miner->waiting_since >= NOTABLE_WAIT_SECONDS) {
        miner->progress_shown_at = now;
        adit_log_limited(log_of(miner), &miner->table_lines, ADIT_LOG_INFO,
                         "%s: building the table for height %" PRIu64 ", %.0f%%", label_of(miner),
                         job->height, 100 * miner->readiness.progress);
    }
}

/* Word of exhaustion follows the job's last solutions, since a source may answer it by
 * reconnecting. */
static void tell_exhaustion(adit_miner *miner, const adit_posting *work)
{
    const adit_finding finding = {
        .solution.job = work->job, .coin = miner->coin, .exhausted = true};
    if (miner->exhaustion_told != work->serial && adit_miner_drained(miner) &&
        adit_shared_hand_over(miner->shared, &finding))
        miner->exhaustion_told = work->serial;
}

bool adit_miner_prepare(adit_miner *miner, adit_device_state *state, const adit_posting *work,
                        adit_error *err)
{
    *state = ADIT_IDLE;
    if (!work->job) {
        miner->waiting_since = miner->progress_shown_at = 0;
        return true;
    }

    const adit_readiness before = miner->readiness;
    if (!adit_pipeline_prepare(miner->pipeline, &miner->readiness, work->job, err))
        return false;
    miner->report->outgrown_at = miner->readiness.outgrown_at;
    miner->report->table_seconds += miner->readiness.table_seconds - before.table_seconds;
    show_wait(miner, work->job);

    if (!miner->readiness.ready) {
        /* Table work counts only here: a build in the background must not hide a hung search. */
        miner->report->beats += miner->readiness.steps != before.steps;
        *state = ADIT_BUILDING;
    } else if (miner->exhausted == work->serial) {
        tell_exhaustion(miner, work);
    } else {
        *state = ADIT_MINING;
    }
    return true;
}

static void note_first_launch(adit_miner *miner, const adit_posting *work)
{
    const double now = adit_now();
    miner->launched = work->serial;
    if (miner->report->began == 0)
        miner->report->began = now;
    adit_log_line(log_of(miner), ADIT_LOG_DEBUG, "%s: first launch of job %s after %.1f ms",
                  label_of(miner), work->job->name, 1e3 * (now - work->time));
}

bool adit_miner_feed(adit_miner *miner, bool *moved, const adit_posting *work, adit_error *err)
{
    const uint32_t room = adit_pipeline_room(miner->pipeline, work->job);
    if (room == 0)
        return true;
    *moved = true;

    uint64_t first;
    const uint32_t count =
        adit_shared_take_nonces(miner->shared, &first, miner->coin, work->job, room);
    if (count == 0) {
        miner->exhausted = work->serial;
        return true;
    }
    if (miner->launched != work->serial)
        note_first_launch(miner, work);
    return adit_pipeline_submit(miner->pipeline, work->job, first, count, err);
}
