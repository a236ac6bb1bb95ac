/* One kernel, built six ways, each of which must give the host's answer.
 *
 * A group passes 125 complex numbers through its shared memory in eight stages of four barriers,
 * with an integer beside each. The integers must be exact. Each part of a number must be within
 * 0.001, or within 0.00001 of its group's largest part if that is more. Where it can, the driver
 * is handed source or PTX, so that the compiler under test is the rig's own.
 *
 * Each size comes with a plain barrier, and with one that also fences device memory. The
 * baseline has 25 threads. The thread-limited variants tell the compiler that a group fits in
 * one SIMD unit, which invites it to weaken the barriers. The wide ones, of 125 threads, span
 * several units, and so test the hardware's barrier. */
#include "check/barrier/barrier.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_GROUPS = 875,
    DEFAULT_RUNS = 3,
    GROUPS_A_LAUNCH = 2048, /* bounds the memory and the time that any count of groups takes */
};

extern const adit_image adit_image_fence_baseline, adit_image_barrier_baseline,
    adit_image_fence_limited, adit_image_barrier_limited, adit_image_fence_wide,
    adit_image_barrier_wide;

static const adit_barrier_variant variants[ADIT_BARRIER_VARIANTS] = {
    {"fence-baseline", &adit_image_fence_baseline, 25, 33},
    {"barrier-baseline", &adit_image_barrier_baseline, 25, 33},
    {"fence-thread-limited", &adit_image_fence_limited, 25, 32},
    {"barrier-thread-limited", &adit_image_barrier_limited, 25, 32},
    {"fence-wide", &adit_image_fence_wide, 125, 0},
    {"barrier-wide", &adit_image_barrier_wide, 125, 0},
};

/* Room for one launch. */
typedef struct workbench {
    adit_buffer *floats_out, *integers_out;
    float *floats;
    uint32_t *integers;
    adit_barrier_group *reference;
    uint32_t reference_first; /* the groups that it holds start here */
} workbench;

static bool run_launch(const adit_probe *probe, workbench *w, adit_kernel *kernel, uint32_t threads,
                       uint32_t first, uint32_t count, adit_error *err)
{
    adit_device *dev = probe->dev;
    const size_t size = sizeof(uint32_t) * ADIT_BARRIER_ELEMENTS * count;
    const adit_arg args[] = {ADIT_BUFFER(w->floats_out), ADIT_BUFFER(w->integers_out),
                             ADIT_VALUE(first)};
    const adit_launch launch = {kernel, (uint64_t)count * threads, threads, args, ADIT_COUNT(args)};

    /* All ones is a NAN, so a kernel that does not run fails. */
    return adit_queue_fill(dev, probe->queue, w->floats_out, 0, 2 * size, 0xff, err) &&
           adit_queue_fill(dev, probe->queue, w->integers_out, 0, size, 0xff, err) &&
           adit_queue_launch(dev, probe->queue, &launch, err) &&
           adit_probe_read(probe, w->floats, w->floats_out, 2 * size, err) &&
           adit_probe_read(probe, w->integers, w->integers_out, size, err);
}

static bool run_once(const adit_barrier_findings *f, workbench *w, adit_kernel *kernel,
                     uint32_t threads, adit_barrier_tally *tally, adit_error *err)
{
    for (uint32_t first = 0; first < f->groups; first += GROUPS_A_LAUNCH) {
        const uint32_t count = (uint32_t)adit_min(GROUPS_A_LAUNCH, f->groups - first);
        if (!run_launch(f->probe, w, kernel, threads, first, count, err))
            return false;
        if (w->reference_first != first)
            adit_barrier_reference(w->reference, first, count);
        w->reference_first = first;
        for (uint32_t i = 0; i < count; i++) {
            const size_t at = (size_t)i * ADIT_BARRIER_ELEMENTS;
            adit_barrier_compare(tally, &w->reference[i], first + i, w->floats + 2 * at,
                                 w->integers + at);
        }
    }
    return true;
}

static bool run_variant(const adit_barrier_findings *f, workbench *w, adit_barrier_outcome *o,
                        adit_error *err)
{
    adit_device *dev = f->probe->dev;
    const uint32_t threads = o->variant->threads;
    if (threads > f->probe->info->max_group_size)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "this device has no groups of %u threads",
                         threads);
    o->program = adit_program_load(dev, &(adit_code){.image = o->variant->image}, err);
    adit_kernel *kernel = o->program ? adit_program_kernel(dev, o->program, "exchange", err) : NULL;
    if (!kernel)
        return false;
    o->facts = adit_kernel_inspect(dev, kernel);

    for (uint32_t run = 0; run < f->runs; run++) {
        adit_barrier_tally tally = {0};
        const bool completed = run_once(f, w, kernel, threads, &tally, err);
        if (run == 0 || tally.wrong > o->worst.wrong)
            o->worst = tally;
        if (!completed)
            return false;
    }
    return true;
}

/* A mismatch outranks an error, whichever came first. */
static bool judge(adit_probe *probe, const adit_barrier_findings *f, adit_error *err)
{
    const adit_barrier_outcome *failed = NULL, *broken = NULL;
    unsigned failures = 0;
    for (size_t i = ADIT_BARRIER_VARIANTS; i-- > 0;) {
        const adit_barrier_outcome *o = &f->outcomes[i];
        failures += o->worst.wrong > 0;
        failed = o->worst.wrong > 0 ? o : failed;
        broken = o->error.code != ADIT_E_NONE ? o : broken;
    }
    if (failed)
        return adit_fail(
            err, ADIT_E_WRONG, "%u of %d variants are wrong; %s in %" PRIu64 " elements%s",
            failures, ADIT_BARRIER_VARIANTS, failed->variant->name, failed->worst.wrong,
            failed->worst.wrong_integers
                ? ""
                : ", but only in its floats, which points at arithmetic, not barriers");
    if (broken) /* a driver that is too old for the code is no fault of the card */
        return adit_fail(
            err, broken->error.code == ADIT_E_UNAVAILABLE ? ADIT_E_UNAVAILABLE : ADIT_E_DEVICE,
            "%s: %s", broken->variant->name, broken->error.message);
    return adit_probe_pass(probe, "%d variants; groups %u, runs %u", ADIT_BARRIER_VARIANTS,
                           f->groups, f->runs);
}

static bool run_all(adit_probe *probe, adit_barrier_findings *f, workbench *w, adit_error *err)
{
    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++) {
        adit_error why;
        f->outcomes[i].variant = &variants[i];
        if (!run_variant(f, w, &f->outcomes[i], &why))
            f->outcomes[i].error = why;
    }
    json_object_update_new(probe->json, adit_barrier_json(f));

    /* The long report is for whoever asked for this check, or has a fault to pass on. */
    const bool passed = judge(probe, f, err);
    if (!passed || probe->settings->only || probe->artifacts)
        adit_barrier_print(probe->detail, f);

    adit_error why;
    if (!probe->artifacts || adit_barrier_dump(f, &why))
        return passed;
    return passed ? adit_fail(err, why.code, "%s", why.message)
                  : adit_fail(err, err->code, "%s; and %s", err->message, why.message);
}

bool adit_check_barrier(adit_probe *probe, adit_error *err)
{
    if (probe->info->is_host)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the CPU's kernels have no barriers");
    if (probe->info->capability > 0 && probe->info->capability < 75) /* as in embed.cmake */
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "its PTX is for sm_75 and later; check this card with -d opencl");
    adit_device *dev = probe->dev;
    const adit_check_settings *settings = probe->settings;
    adit_barrier_findings f = {.probe = probe,
                               .groups = settings->groups ? settings->groups : DEFAULT_GROUPS,
                               .runs = settings->runs ? settings->runs : DEFAULT_RUNS};
    const size_t groups = adit_min(f.groups, GROUPS_A_LAUNCH);
    const size_t size = sizeof(uint32_t) * ADIT_BARRIER_ELEMENTS * groups;

    workbench w = {.reference_first = UINT32_MAX};
    w.floats_out = adit_buffer_create(dev, 2 * size, ADIT_ON_DEVICE, err);
    w.integers_out = w.floats_out ? adit_buffer_create(dev, size, ADIT_ON_DEVICE, err) : NULL;
    w.floats = w.integers_out ? adit_alloc(2 * size, err) : NULL;
    w.integers = w.floats ? adit_alloc(size, err) : NULL;
    w.reference = w.integers ? adit_alloc(groups * sizeof *w.reference, err) : NULL;
    const bool ok = w.reference && run_all(probe, &f, &w, err);

    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++)
        adit_program_release(dev, f.outcomes[i].program);
    adit_buffer_release(dev, w.floats_out);
    adit_buffer_release(dev, w.integers_out);
    free(w.floats);
    free(w.integers);
    free(w.reference);
    return ok;
}
