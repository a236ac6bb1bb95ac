#include "check/device_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/process.h"

/* A CPU gets longer: it may be compiling its own kernels on a busy machine. */
#define GPU_PATIENCE_SECONDS 120
#define CPU_PATIENCE_SECONDS 1200

const adit_check_kind adit_check_kinds[ADIT_CHECKS] = {
    {"hashes", adit_check_hashes,
     "go back to stock clocks and voltage and run this again; if the same kernels still fail, "
     "try another driver, or the other of -d cuda and -d opencl"},
    {"memory", adit_check_memory,
     "lower the memory clock, see to the cooling and run this again; the same addresses or bits "
     "at stock clocks mean a bad memory chip"},
    {"shared-memory", adit_check_shared_memory,
     "reseat or replace the riser, or lower the PCIe generation in the BIOS; then test the "
     "host's own memory with `adit check -d cpu`"},
    {"barrier", adit_check_barrier,
     "go back to stock clocks and run this again; if it fails in the same way, change the driver, "
     "and send its vendor what --artifacts DIR writes"},
    {"sparse", adit_check_sparse,
     "go back to stock clocks and run this again; if it still fails, try another release of "
     "cuSPARSELt before blaming the tensor cores"},
};

static adit_grade grade_of(adit_error_code code)
{
    return code == ADIT_E_WRONG         ? ADIT_FAIL
           : code == ADIT_E_UNAVAILABLE ? ADIT_SKIPPED
                                        : ADIT_ERROR;
}

static bool run_probe(adit_device_run *run, adit_probe *probe, size_t check, adit_error *err)
{
    if (!probe->json || !probe->detail)
        return adit_fail(err, ADIT_E_MEMORY, "the host is out of memory");
    if (!run->dev)
        run->dev = adit_device_open(&run->info, err);
    probe->dev = run->dev;
    probe->queue = probe->dev ? adit_queue_create(probe->dev, ADIT_PRIORITY_NORMAL, err) : NULL;
    if (!probe->queue)
        return adit_fail(err, ADIT_E_DEVICE, "%s", err->message);
    const bool passed = adit_check_kinds[check].run(probe, err);
    adit_queue_release(probe->dev, probe->queue);
    return passed;
}

static void finding_release(adit_check_result *finding)
{
    free(finding->detail);
    json_decref(finding->json);
}

static void merge(adit_check_result *kept, adit_check_result *fresh)
{
    const unsigned runs = kept->runs + 1, failures = kept->failures + (fresh->grade == ADIT_FAIL);
    if (kept->runs == 0 || fresh->grade > kept->grade ||
        (fresh->grade == ADIT_PASS && kept->grade == ADIT_PASS)) {
        finding_release(kept);
        *kept = *fresh;
    } else {
        finding_release(fresh);
    }
    kept->runs = runs;
    kept->failures = failures;
}

static void close_device(adit_device_run *run)
{
    adit_device_close(run->dev);
    run->dev = NULL;
}

/* `before` is what the earlier rounds found. */
static adit_check_result run_check(adit_device_run *run, size_t check,
                                   const adit_check_result *before)
{
    adit_check_result fresh = {0};
    size_t detail_size;
    adit_probe probe = {
        .settings = &run->settings,
        .info = &run->info,
        .seed = before->runs,
        .artifacts = *run->artifacts && before->failures == 0 ? run->artifacts : NULL,
        .progress = &run->progress,
        .json = json_object(),
        .detail = adit_text_stream_open(&fresh.detail, &detail_size),
    };
    adit_error err;
    const double start = adit_now();
    const bool passed = run_probe(run, &probe, check, &err);
    if (probe.detail)
        adit_text_stream_close(probe.detail, &fresh.detail, &detail_size);

    fresh.grade = passed ? ADIT_PASS : grade_of(err.code);
    fresh.seconds = adit_now() - start;
    fresh.json = probe.json;
    adit_text_clean(fresh.message, sizeof fresh.message, passed ? probe.summary : err.message);
    return fresh;
}

/* Gives this round's result; a check that has been skipped once is not tried again. */
static adit_grade step(adit_device_run *run, size_t check)
{
    pthread_mutex_lock(&run->lock);
    const adit_check_result before = run->findings[check];
    const bool due = !run->abandoned && (before.runs == 0 || before.grade != ADIT_SKIPPED);
    pthread_mutex_unlock(&run->lock);
    if (!due)
        return ADIT_SKIPPED;

    adit_check_result fresh = run_check(run, check, &before);
    const adit_grade grade = fresh.grade;
    pthread_mutex_lock(&run->lock);
    if (run->abandoned)
        finding_release(&fresh);
    else
        merge(&run->findings[check], &fresh);
    pthread_mutex_unlock(&run->lock);

    run->progress++;
    run->failures += grade == ADIT_FAIL;
    if (grade >= ADIT_ERROR) /* the device may be of no more use as it is */
        close_device(run);
    return grade;
}

static bool is_over(const adit_device_run *run, double end)
{
    return (run->settings.stop && *run->settings.stop) || (run->rounds && adit_now() >= end);
}

static void cool_down(adit_device_run *run, double end)
{
    while (run->hot && adit_now() < end && !is_over(run, end)) {
        run->progress++;
        adit_sleep(ADIT_DEVICE_RUN_NAP_SECONDS);
    }
}

/* A wrong answer is counted and the rounds go on; an error ends them. */
static bool run_round(adit_device_run *run, double end)
{
    bool ran = false, broke = false;
    for (unsigned check = 0; check < ADIT_CHECKS; check++) {
        if (!(run->chosen >> check & 1))
            continue;
        cool_down(run, end);
        if (is_over(run, end))
            return false;
        run->current = check;
        const adit_grade grade = step(run, check);
        ran |= grade != ADIT_SKIPPED;
        broke |= grade == ADIT_ERROR;
    }
    run->rounds++;
    return ran && !broke;
}

static void *run_rounds(void *argument)
{
    adit_device_run *run = argument;
    const double end = adit_now() + run->settings.duration;
    while (run_round(run, end))
        continue;
    close_device(run);
    run->done = true;
    return NULL;
}

void adit_device_run_start(adit_device_run *run)
{
    pthread_mutex_init(&run->lock, NULL);
    const int status = adit_thread_start(&run->thread, run_rounds, run);
    if (status == 0)
        return;
    adit_check_result refusal = {.grade = ADIT_ERROR};
    snprintf(refusal.message, sizeof refusal.message,
             "cannot start a thread: %s; raise `ulimit -u`", strerror(status));
    merge(&run->findings[__builtin_ctz(run->chosen)], &refusal);
    run->ended = true;
}

static void abandon(adit_device_run *run)
{
    adit_check_result hang = {.grade = ADIT_ERROR, .seconds = run->silence};
    snprintf(hang.message, sizeof hang.message,
             "the device has hung for %.0f s; go back to stock clocks, look for the driver's "
             "complaints in `dmesg`, and restart the machine",
             run->silence);
    pthread_mutex_lock(&run->lock);
    run->abandoned = true;
    merge(&run->findings[run->current], &hang);
    pthread_mutex_unlock(&run->lock);
    pthread_detach(run->thread);
}

/* Silence is counted in calls, not by the clock, so that a suspended process is no hang. */
bool adit_device_run_has_ended(adit_device_run *run)
{
    if (run->ended)
        return true;
    const double usual = run->info.is_gpu ? GPU_PATIENCE_SECONDS : CPU_PATIENCE_SECONDS;
    const unsigned progress = run->progress;
    run->silence = progress == run->progress_seen ? run->silence + ADIT_DEVICE_RUN_NAP_SECONDS : 0;
    run->progress_seen = progress;
    if (run->done)
        pthread_join(run->thread, NULL);
    else if (run->silence > (run->settings.patience > 0 ? run->settings.patience : usual))
        abandon(run);
    else
        return false;
    run->ended = true;
    return true;
}

bool adit_device_run_release(adit_device_run *run)
{
    if (run->abandoned)
        return false;
    for (size_t i = 0; i < ADIT_CHECKS; i++)
        finding_release(&run->findings[i]);
    pthread_mutex_destroy(&run->lock);
    return true;
}
