#include "coins/ergo/search/searcher.h"

#include <stdlib.h>
#include <string.h>

#include "coins/ergo/flags.h"
#include "coins/ergo/search/cpu.h"
#include "coins/ergo/search/reference.h"

extern const adit_image adit_image_autolykos_build, adit_image_autolykos_search,
    adit_image_autolykos_compact, adit_image_autolykos_sift, adit_image_autolykos_sift_packed,
    adit_image_autolykos_bare;

/* A sifting group needs many rounds to fill its queue, so its launches have few, long threads. */
enum {
    SIFT_THREADS_PER_UNIT = 1024
};

static const struct {
    const adit_image *image;
    const char *kernel;
    uint32_t group, cpu_chunk;
} strategies[] = {
    [ADIT_STRATEGY_BARE] = {&adit_image_autolykos_bare, "bare", 32, ADIT_CPU_BARE_CHUNK},
    [ADIT_STRATEGY_WHOLE] = {&adit_image_autolykos_search, "search", ADIT_SEARCH_GROUP,
                             ADIT_CPU_SEARCH_CHUNK},
    [ADIT_STRATEGY_SIFT] = {&adit_image_autolykos_sift, "sift", ADIT_SIFT_GROUP, 0},
    [ADIT_STRATEGY_PACKED] = {&adit_image_autolykos_sift_packed, "sift", ADIT_SIFT_GROUP, 0},
};

typedef struct loaded {
    adit_program *program;
    adit_kernel *kernel;
} loaded;

typedef struct autolykos_searcher {
    adit_device *dev;
    adit_simd simd; /* portable on anything but the CPU */
    loaded build;
    loaded search[ADIT_COUNT(strategies)][2]; /* whole or split; each loaded when first needed */
    bool leave_room;
    adit_table_cache cache;
    uint32_t group_size; /* 0 for the strategy's own */
} autolykos_searcher;

const char *adit_autolykos_kernel_name(const adit_device_info *info, size_t i)
{
    if (!info || info->is_host)
        return adit_simd_at(i, !info);
    return i == 0 ? adit_simd_name(ADIT_SIMD_PORTABLE) : NULL;
}

static bool choose_kernel(adit_simd *simd, const adit_device_info *info, const char *name,
                          adit_error *err)
{
    *simd = ADIT_SIMD_PORTABLE;
    if (info->is_host ? adit_simd_find(simd, name)
                      : !name || strcmp(name, adit_simd_name(*simd)) == 0)
        return true;
    return adit_fail(err, ADIT_E_INPUT,
                     "it cannot run the autolykos2 kernel \"%s\"; leave out --kernel, or choose "
                     "other devices with -d",
                     name);
}

static bool load(autolykos_searcher *s, loaded *to, const adit_image *image, const char *kernel,
                 const char *options, adit_error *err)
{
    const adit_code code = {image, options, adit_autolykos_cpu_kernels(s->simd)};
    return (to->program || (to->program = adit_program_load(s->dev, &code, err))) &&
           (to->kernel || (to->kernel = adit_program_kernel(s->dev, to->program, kernel, err)));
}

adit_searcher *adit_autolykos_open(adit_device *dev, const adit_search_options *options,
                                   adit_error *err)
{
    autolykos_searcher *s = adit_alloc(sizeof *s, err);
    if (!s)
        return NULL;
    s->dev = dev;
    s->cache = (adit_table_cache){
        .dev = dev,
        .limit = (uint64_t)(adit_flag(options->flags, ADIT_ERGO_TABLE_LIMIT).number * ADIT_MIB),
        .no_prebuild =
            options->no_prebuild || adit_flag(options->flags, ADIT_ERGO_NO_PREBUILD).number,
        .notices = {.log = options->log, .label = adit_device_describe(dev)->label},
    };
    s->leave_room = options->leave_room;
    if (choose_kernel(&s->simd, adit_device_describe(dev), options->kernel, err) &&
        load(s, &s->build, &adit_image_autolykos_build, "build", NULL, err) &&
        (s->cache.builder = adit_builder_open(dev, s->build.kernel, err)))
        return (adit_searcher *)s;
    adit_autolykos_close((adit_searcher *)s);
    return NULL;
}

void adit_autolykos_close(adit_searcher *searcher)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    adit_table_cache_close(&s->cache);
    adit_program_release(s->dev, s->build.program);
    for (size_t i = 0; i < ADIT_COUNT(strategies); i++)
        for (size_t split = 0; split < 2; split++)
            adit_program_release(s->dev, s->search[i][split].program);
    free(s);
}

const char *adit_autolykos_kernel_in_use(const adit_searcher *searcher)
{
    return adit_simd_name(((const autolykos_searcher *)searcher)->simd);
}

const adit_table_cache *adit_autolykos_table_cache(const adit_searcher *searcher)
{
    return &((const autolykos_searcher *)searcher)->cache;
}

void adit_autolykos_set_group(adit_searcher *searcher, uint32_t group_size)
{
    ((autolykos_searcher *)searcher)->group_size = group_size;
}

static loaded *search_for(autolykos_searcher *s, const adit_table *table)
{
    return &s->search[table->layout.strategy][adit_table_is_split(table)];
}

static const adit_image *image_for(const autolykos_searcher *s, adit_strategy strategy)
{
    const bool compact = strategy == ADIT_STRATEGY_WHOLE && s->leave_room &&
                         adit_device_describe(s->dev)->capability > 0;
    return compact ? &adit_image_autolykos_compact : strategies[strategy].image;
}

bool adit_autolykos_prepare(adit_searcher *searcher, adit_readiness *readiness, const adit_job *job,
                            bool busy, adit_error *err)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    if (!adit_table_cache_prepare(&s->cache, readiness, job->work, busy, err))
        return false;
    if (!readiness->ready)
        return true;
    const adit_table *table = adit_table_cache_find(&s->cache, job->work);
    const adit_strategy strategy = table->layout.strategy;
    return load(s, search_for(s, table), image_for(s, strategy), strategies[strategy].kernel,
                adit_table_is_split(table) ? ADIT_SPLIT_OPTION : NULL, err);
}

static uint64_t threads_for(const adit_device_info *info, const adit_layout *layout,
                            const adit_batch *batch)
{
    const uint64_t per_unit = batch->threads_per_unit     ? batch->threads_per_unit
                              : adit_layout_sifts(layout) ? SIFT_THREADS_PER_UNIT
                                                          : 0;
    return per_unit && !info->is_host ? adit_min(batch->count, per_unit * info->units)
                                      : batch->count;
}

bool adit_autolykos_launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                           const adit_batch *batch, adit_error *err)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    const adit_table *table = adit_table_cache_find(&s->cache, batch->job->work);
    if (!table)
        return adit_fail(err, ADIT_E_DEVICE, "a search was started before its table was ready");

    const adit_device_info *info = adit_device_describe(s->dev);
    const adit_strategy strategy = table->layout.strategy;
    const adit_autolykos_params params = adit_table_params(table, batch);
    adit_arg args[2 + ADIT_TABLE_PARTS] = {ADIT_VALUE(params), ADIT_BUFFER(claims)};
    const adit_launch launch = {
        .kernel = search_for(s, table)->kernel,
        .threads = threads_for(info, &table->layout, batch),
        .group_size = s->group_size   ? s->group_size
                      : info->is_host ? strategies[strategy].cpu_chunk
                                      : strategies[strategy].group,
        .args = args,
        .arg_count = 2 + adit_table_args(args + 2, table),
    };
    return adit_queue_launch(s->dev, queue, &launch, err);
}

bool adit_autolykos_evaluates(const adit_searcher *searcher, const adit_job *job, uint64_t nonce)
{
    const adit_layout *layout =
        &adit_table_cache_find(adit_autolykos_table_cache(searcher), job->work)->layout;
    if (layout->strategy == ADIT_STRATEGY_BARE || layout->resident == layout->rows)
        return true;
    uint32_t indexes[ADIT_AUTOLYKOS_READS], missing = 0;
    adit_autolykos_indexes(indexes, job->work, nonce);
    for (size_t k = 1; k < ADIT_AUTOLYKOS_READS; k++)
        missing += indexes[k] >= layout->resident;
    return indexes[0] < layout->resident && missing <= layout->max_missing;
}
