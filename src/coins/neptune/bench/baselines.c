#include "coins/neptune/bench/baselines.h"

#include <string.h>

#include "coins/neptune/bench/whole.h"
#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "coins/neptune/search/work.h"
#include "search/cpu_claim.h"

extern const adit_image adit_image_bench_neptune_baselines;

enum {
    CPU_GUESSES_AT_A_TIME = 16
};

/* The pipeline hands `options` to open(), which finds the rest behind them. */
typedef struct baseline_searcher {
    adit_search_options options;
    adit_device *dev;
    adit_kernel *kernel;
    adit_buffer *plan, *earlier_plan;
    const adit_job *planned;   /* held */
    adit_whole_plan host_plan; /* a queue that fails may go on reading it */
} baseline_searcher;

static void plan_whole(adit_whole_plan *plan, const adit_neptune_work *work)
{
    const uint64_t one = adit_field_to_montgomery(1);
    *plan = (adit_whole_plan){.limit = work->plan.stamp[0].limit};
    memcpy(plan->round, adit_tip5_round_constants, sizeof plan->round);
    for (size_t step = 0; step < WHOLE_SPONGE_STEPS - 1; step++)
        adit_tip5_load(plan->input[step], work->pow.word + step * TIP5_RATE, TIP5_RATE);
    plan->input[WHOLE_SPONGE_STEPS - 1][0] = one;

    const adit_neptune_paths *paths = &work->stamps[0].paths;
    const adit_digest *const siblings[PLAN_CLIMB_STEPS] = {
        &paths->pow[0],    &paths->pow[1],    &paths->pow[2], NULL,
        &paths->header[0], &paths->header[1], NULL,           &paths->kernel[0]};
    for (size_t step = 0; step < PLAN_CLIMB_STEPS; step++) {
        uint64_t *input = plan->input[WHOLE_SPONGE_STEPS + step];
        if (!siblings[step]) { /* the digest is hashed alone, with its padding */
            input[TIP5_DIGEST] = one;
            continue;
        }
        adit_tip5_load(input + (step == PLAN_RIGHT_STEP ? 0 : TIP5_DIGEST), siblings[step]->word,
                       TIP5_DIGEST);
        for (size_t i = TIP5_RATE; i < TIP5_LANES; i++)
            input[i] = one;
    }
}

static uint64_t last_word_of(const adit_whole_plan *plan, uint64_t counter)
{
    uint64_t state[TIP5_LANES] = {0};
    for (size_t step = 0; step < WHOLE_STEPS; step++) {
        uint64_t next[TIP5_LANES];
        memcpy(next, plan->input[step], sizeof next);
        if (step < WHOLE_SPONGE_STEPS)
            memcpy(next + TIP5_RATE, state + TIP5_RATE, (TIP5_LANES - TIP5_RATE) * sizeof *state);
        else
            memcpy(next + (step == WHOLE_RIGHT_STEP ? TIP5_DIGEST : 0), state, sizeof(adit_digest));
        if (step == WHOLE_COUNTER_STEP)
            next[PLAN_COUNTER_LANE] = adit_field_seventh_root(counter);
        adit_tip5_permute(next);
        memcpy(state, next, sizeof state);
    }
    return adit_field_from_montgomery(state[TIP5_DIGEST - 1]);
}

/* The CPU's forms of neptune_baselines.cl, without vector instructions. */
static void whole_hash_on_cpu(void *const *args, uint64_t first, uint64_t count)
{
    const adit_whole_plan *plan = args[1];
    for (uint64_t i = first; i < first + count; i++) {
        if (last_word_of(plan, *(const uint64_t *)args[2] + i) <= plan->limit)
            adit_cpu_claim(args[0], (uint32_t)i);
    }
}

static void powers_only_on_cpu(void *const *args, uint64_t first, uint64_t count)
{
    const adit_whole_plan *plan = args[1];
    uint64_t chains[FLOOR_CHAINS];
    for (size_t i = 0; i < FLOOR_CHAINS; i++)
        chains[i] = plan->round[0][i] + first;
    for (uint64_t turn = 0; turn < count * (FLOOR_POWERS / FLOOR_CHAINS); turn++) {
        for (size_t i = 0; i < FLOOR_CHAINS; i++)
            chains[i] = adit_tip5_sbox(TIP5_LOOKUP_LANES, chains[i]);
    }
    __asm__ volatile("" : : "r"(chains) : "memory"); /* keeps the work */
}

static adit_searcher *open_baseline(adit_device *dev, const adit_search_options *options,
                                    adit_error *err)
{
    (void)dev, (void)err;
    return (adit_searcher *)options;
}

static void close_baseline(adit_searcher *searcher)
{
    (void)searcher;
}

/* A run has two jobs, and launches for the first may still be reading its plan. */
static bool plan_job(baseline_searcher *s, adit_queue *queue, const adit_job *job, adit_error *err)
{
    adit_job_release(s->planned);
    s->planned = adit_job_hold(job);
    adit_buffer *unused = s->earlier_plan;
    s->earlier_plan = s->plan;
    s->plan = unused;

    plan_whole(&s->host_plan, job->work);
    return adit_queue_write(s->dev, queue, s->plan, 0, &s->host_plan, sizeof s->host_plan, err) &&
           adit_queue_finish(s->dev, queue, err);
}

static bool launch_baseline(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                            const adit_batch *batch, adit_error *err)
{
    baseline_searcher *s = (baseline_searcher *)searcher;
    if (batch->job != s->planned && !plan_job(s, queue, batch->job, err))
        return false;
    const bool is_cpu = adit_device_describe(s->dev)->is_host;
    const adit_arg args[] = {ADIT_BUFFER(claims), ADIT_BUFFER(s->plan), ADIT_VALUE(batch->first),
                             ADIT_VALUE(batch->count)};
    const adit_launch launch = {s->kernel, batch->count,
                                is_cpu ? CPU_GUESSES_AT_A_TIME : PLAN_GROUP, args,
                                ADIT_COUNT(args)};
    return adit_queue_launch(s->dev, queue, &launch, err);
}

bool adit_neptune_baseline_measure(adit_rate *rate, const adit_trial *trial,
                                   adit_neptune_baseline baseline, double seconds, adit_error *err)
{
    static const adit_algorithm algorithm = {
        .open = open_baseline, .close = close_baseline, .launch = launch_baseline};
    static const adit_cpu_kernel kernels[] = {
        [ADIT_WHOLE_HASH] = {"whole_hash", whole_hash_on_cpu},
        [ADIT_POWERS_ONLY] = {"powers_only", powers_only_on_cpu},
        {NULL, NULL}};
    const adit_code code = {.image = &adit_image_bench_neptune_baselines, .cpu = kernels};

    baseline_searcher s = {.dev = trial->dev};
    adit_run run = {.make = adit_neptune.sample_job,
                    .height = adit_trial_height(trial, &adit_neptune),
                    .diagnostic = baseline == ADIT_POWERS_ONLY};
    adit_program *program = adit_program_load(s.dev, &code, err);
    const bool ok =
        program && (s.kernel = adit_program_kernel(s.dev, program, kernels[baseline].name, err)) &&
        (s.plan = adit_buffer_create(s.dev, sizeof(adit_whole_plan), ADIT_ON_DEVICE, err)) &&
        (s.earlier_plan =
             adit_buffer_create(s.dev, sizeof(adit_whole_plan), ADIT_ON_DEVICE, err)) &&
        (run.pipeline = adit_pipeline_open(s.dev, &algorithm, &s.options, err)) &&
        adit_runs_measure(&run, 1, seconds, err);
    *rate = (adit_rate){adit_run_rate(&run), run.verified};
    adit_pipeline_close(run.pipeline);
    adit_job_release(s.planned);
    adit_buffer_release(s.dev, s.plan);
    adit_buffer_release(s.dev, s.earlier_plan);
    adit_program_release(s.dev, program);
    return ok;
}
