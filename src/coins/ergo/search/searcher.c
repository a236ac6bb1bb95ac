#include "coins/ergo/search/searcher.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "coins/ergo/search/launch.h"

/* At the end of such a launch, the arithmetic waits while the sweep goes round once more. */
#define FETCHING_LAUNCH_SECONDS 0.06

typedef struct autolykos_searcher {
    adit_programs programs;
    adit_table_cache cache;
    uint32_t group_size; /* 0 for the tuner's */
    uint32_t fetch_size; /* that the device was last told */

    /* Of the last launch. */
    adit_autolykos_params params;
    bool rehearsed;

    /* Over the last second or so, and the best that this has been since the tuner settled. */
    double hashes, seconds, best_rate;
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

adit_searcher *adit_autolykos_open(adit_device *dev, const adit_search_options *options,
                                   adit_error *err)
{
    autolykos_searcher *s = adit_alloc(sizeof *s, err);
    if (!s)
        return NULL;
    s->programs.dev = dev;
    if (choose_kernel(&s->programs.simd, adit_device_describe(dev), options->kernel, err) &&
        adit_table_cache_open(&s->cache, &s->programs, options, err))
        return (adit_searcher *)s;
    adit_autolykos_close((adit_searcher *)s);
    return NULL;
}

void adit_autolykos_close(adit_searcher *searcher)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    adit_table_cache_close(&s->cache);
    adit_programs_release(&s->programs);
    free(s);
}

const char *adit_autolykos_kernel_in_use(const adit_searcher *searcher)
{
    return adit_simd_name(((const autolykos_searcher *)searcher)->programs.simd);
}

adit_table_cache *adit_autolykos_table_cache(adit_searcher *searcher)
{
    return &((autolykos_searcher *)searcher)->cache;
}

void adit_autolykos_set_group(adit_searcher *searcher, uint32_t group_size)
{
    ((autolykos_searcher *)searcher)->group_size = group_size;
}

bool adit_autolykos_prepare(adit_searcher *searcher, adit_readiness *readiness, const adit_job *job,
                            bool busy, adit_error *err)
{
    return adit_table_cache_prepare(adit_autolykos_table_cache(searcher), readiness, job->work,
                                    busy, err);
}

static const adit_table *table_for(autolykos_searcher *s, const adit_batch *batch, adit_error *err)
{
    const adit_table *table = adit_table_cache_find(&s->cache, batch->job->work);
    if (!table)
        adit_error_set(err, ADIT_E_DEVICE, "a search was started before its table was ready");
    return table;
}

static adit_kernel *plan_launch(autolykos_searcher *s, adit_search_launch *launch,
                                const adit_batch *batch, adit_error *err)
{
    const adit_table *table = table_for(s, batch, err);
    if (!table)
        return NULL;
    *launch = adit_search_launch_for(batch, &s->cache.room, table, s->group_size);
    return adit_programs_kernel(&s->programs, launch->entry, launch->multiplier,
                                adit_table_is_split(&launch->table), err);
}

bool adit_autolykos_choose(adit_searcher *searcher, adit_batch *batch, adit_error *err)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    const adit_table *table = table_for(s, batch, err);
    if (!table)
        return false;
    batch->choice = adit_tuner_next(&s->cache.room.tuner);
    batch->rehearsal = adit_choice_is_rehearsed(&batch->choice, &s->cache.room, table);
    s->cache.launches++;

    const uint32_t fetch_size = adit_choice_number(&batch->choice, ADIT_KNOB_L2);
    if (fetch_size != s->fetch_size)
        adit_device_set_fetch_size(s->programs.dev, fetch_size);
    s->fetch_size = fetch_size;
    adit_search_launch launch;
    return plan_launch(s, &launch, batch, err) != NULL;
}

/* The held nonces have one buffer, and two sweeps at once would spoil each other's order. Other
 * launches over part of a table may have few enough threads to run side by side, but not while they
 * are timed: a lap would get credit for work done before it began. Launches are shorter then, since
 * the tuner has many to time. */
adit_cadence adit_autolykos_cadence(const adit_searcher *searcher)
{
    const adit_room *room = &((const autolykos_searcher *)searcher)->cache.room;
    const bool partial =
        !adit_layout_is_bare(&room->layout) && !adit_layout_is_whole(&room->layout);
    if (partial && room->tuner.searching)
        return (adit_cadence){.seconds = FETCHING_LAUNCH_SECONDS / 2, .one_by_one = true};
    const bool fetches =
        room->held && adit_strategy_fetches(room->tuner.best.choice.of[ADIT_KNOB_STRATEGY]);
    return (adit_cadence){.seconds = fetches ? FETCHING_LAUNCH_SECONDS : 0, .one_by_one = fetches};
}

/* A driver may page a table long after it has granted it. The next block is the time to look. */
static void watch_rate(autolykos_searcher *s, uint32_t hashes, double seconds)
{
    s->hashes += hashes;
    s->seconds += seconds;
    if (s->seconds < 1)
        return;
    const double rate = s->hashes / s->seconds;
    const bool halved = rate < s->best_rate / 2;
    s->cache.doubted |= halved && s->cache.room.separate_memory;
    s->best_rate = halved ? rate : fmax(s->best_rate, rate);
    s->hashes = s->seconds = 0;
}

void adit_autolykos_finished(adit_searcher *searcher, const adit_batch *batch, uint32_t hashes,
                             double seconds)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    adit_room *room = &s->cache.room;
    s->cache.launches--;
    if (adit_layout_is_bare(&room->layout))
        return;
    if (room->tuner.searching)
        s->hashes = s->seconds = s->best_rate = 0;
    else
        watch_rate(s, hashes, seconds);
    const double left = adit_room_time_left(room, batch->choice.of[ADIT_KNOB_STRATEGY]);
    adit_tuner_record(&room->tuner, &batch->choice, left * hashes, seconds);
}

bool adit_autolykos_launch(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                           const adit_batch *batch, adit_error *err)
{
    autolykos_searcher *s = (autolykos_searcher *)searcher;
    adit_search_launch plan;
    adit_kernel *kernel = plan_launch(s, &plan, batch, err);
    if (!kernel)
        return false;
    s->params = plan.params;
    s->rehearsed = batch->rehearsal;

    adit_arg args[4 + ADIT_TABLE_PARTS] = {ADIT_VALUE(plan.params), ADIT_BUFFER(claims)};
    size_t count = 2;
    if (plan.params.held > 0) {
        args[count++] = ADIT_BUFFER(plan.table.shelves[ADIT_FAR].parts[0]);
        args[count++] = ADIT_BUFFER(s->cache.room.held);
    }
    if (plan.entry == ADIT_ENTRY_TEXTURED)
        args[count++] = ADIT_BUFFER(plan.table.shelves[ADIT_NEAR].texture);
    else
        count += adit_table_args(args + count, &plan.table);
    const adit_launch launch = {kernel, plan.threads, plan.group_size, args, count};
    return adit_queue_launch(s->programs.dev, queue, &launch, err);
}

bool adit_autolykos_evaluates(const adit_searcher *searcher, const adit_job *job, uint64_t nonce)
{
    const autolykos_searcher *s = (const autolykos_searcher *)searcher;
    return !s->rehearsed && adit_params_evaluate(&s->params, job->work, nonce);
}
