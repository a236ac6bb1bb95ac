/* Dresses a kernel up as an algorithm, so that it is timed exactly as the real search is. */
#include "coins/ergo/bench/bench.h"
#include "coins/ergo/search/autolykos.h"

#include <string.h>

/* The pipeline hands `options` to open(), which finds the rest behind them. */
typedef struct dressed {
    adit_search_options options;
    const adit_stand_in *stand_in;
    adit_device *dev;
    adit_kernel *kernel;
} dressed;

static adit_searcher *open_dressed(adit_device *dev, const adit_search_options *options,
                                   adit_error *err)
{
    (void)dev, (void)err;
    return (adit_searcher *)options;
}

static void close_dressed(adit_searcher *searcher)
{
    (void)searcher;
}

static bool launch_dressed(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                           const adit_batch *batch, adit_error *err)
{
    const dressed *d = (const dressed *)searcher;
    const adit_stand_in *stand_in = d->stand_in;
    const adit_autolykos_params params = adit_table_params(stand_in->table, batch);
    adit_arg args[ADIT_MAX_ARGS] = {ADIT_VALUE(params), ADIT_BUFFER(claims)};
    size_t count = stand_in->table_arg_count;
    if (stand_in->table_args)
        memcpy(args + 2, stand_in->table_args, count * sizeof *args);
    else
        count = adit_table_args(args + 2, stand_in->table);
    const adit_launch launch = {d->kernel, batch->count, stand_in->group_size, args, 2 + count};
    return adit_queue_launch(d->dev, queue, &launch, err);
}

bool adit_stand_in_measure(adit_rate *rate, const adit_trial *trial, const adit_stand_in *stand_in,
                           double seconds, adit_error *err)
{
    static const adit_algorithm algorithm = {
        .open = open_dressed, .close = close_dressed, .launch = launch_dressed};
    adit_code code = stand_in->code;
    code.options = adit_table_is_split(stand_in->table) ? ADIT_SPLIT_OPTION : NULL;
    adit_program *program = adit_program_load(trial->dev, &code, err);
    const dressed d = {
        .stand_in = stand_in,
        .dev = trial->dev,
        .kernel = program ? adit_program_kernel(trial->dev, program, stand_in->kernel, err) : NULL};
    adit_run run = {
        .pipeline = d.kernel ? adit_pipeline_open(trial->dev, &algorithm, &d.options, err) : NULL,
        .make = adit_autolykos2.sample_job,
        .height = stand_in->table->height,
        .diagnostic = stand_in->diagnostic};

    const bool ok = run.pipeline && adit_runs_measure(&run, 1, seconds, err);
    *rate = (adit_rate){adit_run_rate(&run), run.verified};
    adit_pipeline_close(run.pipeline);
    adit_program_release(trial->dev, program);
    return ok;
}
