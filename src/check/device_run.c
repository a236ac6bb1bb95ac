#include "check/device_run.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/clock.h"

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

static bool run_probe(adit_exam *exam, adit_probe *probe, size_t check, adit_error *err)
{
    if (!probe->json || !probe->detail)
        return adit_fail(err, ADIT_E_MEMORY, "the host is out of memory");
    if (!exam->dev)
        exam->dev = adit_device_open(&exam->info, err);
    probe->dev = exam->dev;
    probe->queue = probe->dev ? adit_queue_create(probe->dev, ADIT_PRIORITY_NORMAL, err) : NULL;
    if (!probe->queue)
        return adit_fail(err, ADIT_E_DEVICE, "%s", err->message);
    const bool passed = adit_check_kinds[check].run(probe, err);
    adit_queue_release(probe->dev, probe->queue);
    return passed;
}

static void finding_release(adit_finding *finding)
{
    free(finding->detail);
    json_decref(finding->json);
}

static void merge(adit_finding *kept, adit_finding *fresh)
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

static void close_device(adit_exam *exam)
{
    adit_device_close(exam->dev);
    exam->dev = NULL;
}

/* `before` is what the earlier rounds found. */
static adit_finding run_check(adit_exam *exam, size_t check, const adit_finding *before)
{
    adit_finding fresh = {0};
    size_t detail_size;
    adit_probe probe = {
        .settings = &exam->settings,
        .info = &exam->info,
        .seed = before->runs,
        .artifacts = *exam->artifacts && before->failures == 0 ? exam->artifacts : NULL,
        .progress = &exam->progress,
        .json = json_object(),
        .detail = open_memstream(&fresh.detail, &detail_size),
    };
    adit_error err;
    const double start = adit_now();
    const bool passed = run_probe(exam, &probe, check, &err);
    if (probe.detail)
        fclose(probe.detail);

    fresh.grade = passed ? ADIT_PASS : grade_of(err.code);
    fresh.seconds = adit_now() - start;
    fresh.json = probe.json;
    adit_text_clean(fresh.message, sizeof fresh.message, passed ? probe.summary : err.message);
    return fresh;
}

/* Gives the result of this run; a check that has been skipped once is not tried again. */
static adit_grade step(adit_exam *exam, size_t check)
{
    pthread_mutex_lock(&exam->lock);
    const adit_finding before = exam->findings[check];
    const bool due = !exam->abandoned && (before.runs == 0 || before.grade != ADIT_SKIPPED);
    pthread_mutex_unlock(&exam->lock);
    if (!due)
        return ADIT_SKIPPED;

    adit_finding fresh = run_check(exam, check, &before);
    const adit_grade grade = fresh.grade;
    pthread_mutex_lock(&exam->lock);
    if (exam->abandoned)
        finding_release(&fresh);
    else
        merge(&exam->findings[check], &fresh);
    pthread_mutex_unlock(&exam->lock);

    exam->progress++;
    exam->failures += grade == ADIT_FAIL;
    if (grade >= ADIT_ERROR) /* the device may be of no more use as it is */
        close_device(exam);
    return grade;
}

static bool is_over(const adit_exam *exam, double end)
{
    return (exam->settings.stop && *exam->settings.stop) || (exam->rounds && adit_now() >= end);
}

static void cool_down(adit_exam *exam, double end)
{
    while (exam->hot && adit_now() < end && !is_over(exam, end)) {
        exam->progress++;
        adit_sleep(ADIT_EXAM_NAP_SECONDS);
    }
}

/* A wrong answer is counted and the rounds go on; an error ends them. */
static bool run_round(adit_exam *exam, double end)
{
    bool ran = false, broke = false;
    for (unsigned check = 0; check < ADIT_CHECKS; check++) {
        if (!(exam->chosen >> check & 1))
            continue;
        cool_down(exam, end);
        if (is_over(exam, end))
            return false;
        exam->current = check;
        const adit_grade grade = step(exam, check);
        ran |= grade != ADIT_SKIPPED;
        broke |= grade == ADIT_ERROR;
    }
    exam->rounds++;
    return ran && !broke;
}

static void *run_rounds(void *argument)
{
    adit_exam *exam = argument;
    const double end = adit_now() + exam->settings.duration;
    while (run_round(exam, end))
        continue;
    close_device(exam);
    exam->done = true;
    return NULL;
}

void adit_exam_start(adit_exam *exam)
{
    pthread_mutex_init(&exam->lock, NULL);
    const int status = pthread_create(&exam->thread, NULL, run_rounds, exam);
    if (status == 0)
        return;
    adit_finding refusal = {.grade = ADIT_ERROR};
    snprintf(refusal.message, sizeof refusal.message,
             "cannot start a thread: %s; raise `ulimit -u`", strerror(status));
    merge(&exam->findings[__builtin_ctz(exam->chosen)], &refusal);
    exam->ended = true;
}

static void abandon(adit_exam *exam)
{
    adit_finding hang = {.grade = ADIT_ERROR, .seconds = exam->silence};
    snprintf(hang.message, sizeof hang.message,
             "the device has hung for %.0f s; go back to stock clocks, look for the driver's "
             "complaints in `dmesg`, and restart the machine",
             exam->silence);
    pthread_mutex_lock(&exam->lock);
    exam->abandoned = true;
    merge(&exam->findings[exam->current], &hang);
    pthread_mutex_unlock(&exam->lock);
    pthread_detach(exam->thread);
}

/* Silence is counted in calls, not by the clock, so that a suspended process is no hang. */
bool adit_exam_has_ended(adit_exam *exam)
{
    if (exam->ended)
        return true;
    const double usual = exam->info.is_gpu ? GPU_PATIENCE_SECONDS : CPU_PATIENCE_SECONDS;
    const unsigned progress = exam->progress;
    exam->silence = progress == exam->progress_seen ? exam->silence + ADIT_EXAM_NAP_SECONDS : 0;
    exam->progress_seen = progress;
    if (exam->done)
        pthread_join(exam->thread, NULL);
    else if (exam->silence > (exam->settings.patience > 0 ? exam->settings.patience : usual))
        abandon(exam);
    else
        return false;
    exam->ended = true;
    return true;
}

bool adit_exam_release(adit_exam *exam)
{
    if (exam->abandoned)
        return false;
    for (size_t i = 0; i < ADIT_CHECKS; i++)
        finding_release(&exam->findings[i]);
    pthread_mutex_destroy(&exam->lock);
    return true;
}
