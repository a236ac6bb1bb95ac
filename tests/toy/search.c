#include <inttypes.h>
#include <stdlib.h>

#include "search/cpu_claim.h"
#include "toy.h"

typedef struct toy_searcher {
    adit_device *dev;
    adit_program *program;
    adit_kernel *kernel;
    uint32_t chunk;
} toy_searcher;

uint64_t toy_hash(uint64_t seed, uint64_t nonce)
{
    const uint64_t x = (seed ^ nonce) * 0x9e3779b97f4a7c15;
    return (x ^ x >> 32) * 0xd6e8feb86659fd93;
}

static adit_judgement judge(const adit_job *job, uint64_t nonce)
{
    const toy_work *work = job->work;
    return toy_hash(work->seed, nonce) < work->target ? ADIT_SOLUTION : ADIT_WRONG;
}

static adit_job *sample_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    adit_job *job = adit_job_create(&toy_algorithm, sizeof(toy_work), err);
    if (!job)
        return NULL;
    *(toy_work *)job->work =
        (toy_work){seed, difficulty > 1 ? (uint64_t)(0x1p64 / difficulty) : UINT64_MAX};
    job->height = height;
    job->difficulty = difficulty;
    job->space = seed;
    return job;
}

static adit_job *check_job(uint64_t seed, double difficulty, adit_error *err)
{
    return sample_job(0, seed, difficulty, err);
}

static void search(void *const *args, uint64_t first, uint64_t count)
{
    const toy_work work = *(const toy_work *)args[0];
    const uint64_t first_nonce = *(const uint64_t *)args[1];
    for (uint64_t offset = first; offset < first + count; offset++)
        if (toy_hash(work.seed, first_nonce + offset) < work.target)
            adit_cpu_claim(args[2], (uint32_t)offset);
}

static const char *kernel_name(const adit_device_info *info, size_t i)
{
    return i == 0 && (!info || info->is_host) ? "plain" : NULL;
}

static const char *kernel_in_use(const adit_searcher *searcher)
{
    (void)searcher;
    return kernel_name(NULL, 0);
}

static void close_searcher(adit_searcher *searcher)
{
    toy_searcher *s = (toy_searcher *)searcher;
    if (s && s->program)
        adit_program_release(s->dev, s->program);
    free(s);
}

static adit_searcher *open_searcher(adit_device *dev, const adit_search_options *options,
                                    adit_error *err)
{
    static const adit_cpu_kernel kernels[] = {{"search", search}, {NULL, NULL}};
    const adit_value chunk = adit_flag(options->flags, TOY_CHUNK);
    toy_searcher *s = adit_alloc(sizeof *s, err);
    if (!s)
        return NULL;
    *s = (toy_searcher){.dev = dev, .chunk = chunk.text ? (uint32_t)chunk.number : 65536};
    adit_log_line(options->log, ADIT_LOG_INFO, "toy: %" PRIu32 " nonces at a time", s->chunk);
    if ((s->program = adit_program_load(dev, &(adit_code){.cpu = kernels}, err)) &&
        (s->kernel = adit_program_kernel(dev, s->program, "search", err)))
        return (adit_searcher *)s;
    close_searcher((adit_searcher *)s);
    return NULL;
}

static bool launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                   const adit_batch *batch, adit_error *err)
{
    const toy_searcher *s = (toy_searcher *)searcher;
    const toy_work *work = batch->job->work;
    const adit_arg args[] = {ADIT_VALUE(*work), ADIT_VALUE(batch->first), ADIT_BUFFER(claims)};
    const adit_launch all = {s->kernel, batch->count, s->chunk, args, ADIT_COUNT(args)};
    return adit_queue_launch(s->dev, queue, &all, err);
}

const adit_algorithm toy_algorithm = {
    .name = "toymix",
    .coin = "Toy",
    .default_height = 1,
    .judge = judge,
    .sample_job = sample_job,
    .check_job = check_job,
    .kernel_name = kernel_name,
    .open = open_searcher,
    .close = close_searcher,
    .kernel_in_use = kernel_in_use,
    .launch = launch,
};
