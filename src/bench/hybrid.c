/* `adit bench ALGO --hybrid`: what the CPU and the cards cost each other. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "bench/measure.h"
#include "os/process.h"

typedef struct member {
    const adit_trial *trial;
    const adit_algorithm *algorithm;
    adit_pipeline *pipeline;
    double alone, together;
    uint64_t verified;

    /* Of one phase. */
    atomic_size_t *warming, *measuring; /* members that have yet to finish each */
    double *rate;
    pthread_t thread;
    bool ok;
    adit_error err;
} member;

static const adit_device_info *info_of(const member *m)
{
    return adit_device_describe(m->trial->dev);
}

/* Marks this member as through a stage, and keeps its device loaded until all are. */
static bool wait_for_all(adit_run *run, atomic_size_t *remaining, bool ok, adit_error *err)
{
    atomic_fetch_sub(remaining, 1);
    while (ok && atomic_load(remaining) > 0)
        ok = adit_runs_advance(run, 1, 0, err);
    return ok;
}

static void *measure_member(void *argument)
{
    member *m = argument;
    const double seconds = adit_trial_seconds(m->trial);
    adit_run run = {.pipeline = m->pipeline,
                    .make = m->algorithm->sample_job,
                    .height = adit_trial_height(m->trial, m->algorithm)};
    bool ok = wait_for_all(&run, m->warming, adit_runs_begin(&run, 1, seconds, &m->err), &m->err) &&
              adit_runs_advance(&run, 1, seconds, &m->err);
    *m->rate = adit_run_span_rate(&run);
    m->ok = wait_for_all(&run, m->measuring, ok, &m->err) && adit_runs_confirm(&run, 1, &m->err);
    m->verified = run.verified;
    adit_runs_end(&run, 1);
    return NULL;
}

static bool run_phase(member *members, size_t count, bool with_cpu, bool with_cards,
                      adit_error *err)
{
    member *chosen[ADIT_MAX_DEVICES];
    size_t wanted = 0, started = 0;
    for (member *m = members; m < members + count; m++)
        if (info_of(m)->is_host ? with_cpu : with_cards)
            chosen[wanted++] = m;

    atomic_size_t warming = wanted, measuring = wanted;
    bool ok = true;
    while (ok && started < wanted) {
        member *m = chosen[started];
        m->warming = &warming;
        m->measuring = &measuring;
        m->rate = with_cpu && with_cards ? &m->together : &m->alone;
        const int failure = adit_thread_start(&m->thread, measure_member, m);
        ok = !failure ||
             adit_fail(err, ADIT_E_SYSTEM, "cannot start a thread: %s", strerror(failure));
        started += ok;
    }
    atomic_fetch_sub(&warming, wanted - started);
    atomic_fetch_sub(&measuring, wanted - started);
    for (size_t i = 0; i < started; i++) {
        const member *m = chosen[i];
        pthread_join(m->thread, NULL);
        if (!m->ok)
            ok = adit_fail(err, m->err.code, "%s: %s", info_of(m)->label, m->err.message);
    }
    return ok;
}

static void say_row(const adit_trial *trial, const char *name, double alone, double together)
{
    adit_trial_say(trial, "%-20s %12s %12s %7.2f%%", name, adit_si(alone, "H/s").text,
                   adit_si(together, "H/s").text, 100 * (1 - together / alone));
}

static void report(const member *members, size_t count)
{
    double alone = 0, together = 0;
    adit_trial_say(members->trial, "%-20s %12s %12s %8s", "", "alone", "together", "loss");
    for (const member *m = members; m < members + count; m++) {
        json_t *json = m->trial->json;
        adit_json_set_number(json, "hashes_per_second", m->together);
        adit_json_set_number(json, "alone_hashes_per_second", m->alone);
        adit_json_set_number(json, "loss", 1 - m->together / m->alone);
        json_object_set_new(json, "verified", json_integer((json_int_t)m->verified));
        say_row(m->trial, info_of(m)->label, m->alone, m->together);
        alone += m->alone;
        together += m->together;
    }
    say_row(members->trial, "Total", alone, together);
}

static bool open_member(member *m, adit_error *err)
{
    /* --kernel names one device's kernel; the others take their best. */
    adit_bench_settings settings = *m->trial->settings;
    settings.search.kernel =
        adit_algorithm_kernel(m->algorithm, info_of(m), settings.search.kernel);
    const adit_trial trial = {&settings, m->trial->dev, m->trial->json};

    adit_trial_say(&trial, "%s: %s", info_of(m)->label, info_of(m)->name);
    const adit_bench_steps *steps = &settings.coins[0].steps;
    m->pipeline = adit_trial_pipeline(&trial, m->algorithm, err);
    return (m->pipeline && (!steps->warm_up || steps->warm_up(&trial, m->pipeline, err))) ||
           adit_fail(err, err->code, "%s: %s", info_of(m)->label, err->message);
}

bool adit_bench_hybrid(const adit_trial *trials, size_t count, adit_error *err)
{
    member *members = adit_alloc(count * sizeof *members, err);
    if (!members)
        return false;
    size_t processors = 0;
    for (size_t i = 0; i < count; i++) {
        members[i] =
            (member){.trial = &trials[i], .algorithm = trials->settings->coins[0].algorithm};
        processors += info_of(&members[i])->is_host;
    }
    bool ok = (processors > 0 && processors < count) ||
              adit_fail(err, ADIT_E_UNAVAILABLE,
                        "--hybrid needs the CPU and another device; see `adit devices`, and name "
                        "both with -d");
    for (size_t i = 0; ok && i < count; i++)
        ok = open_member(&members[i], err);
    ok = ok && run_phase(members, count, true, false, err) &&
         run_phase(members, count, false, true, err) && run_phase(members, count, true, true, err);
    if (ok)
        report(members, count);
    for (size_t i = 0; i < count; i++)
        adit_pipeline_close(members[i].pipeline);
    free(members);
    return ok;
}
