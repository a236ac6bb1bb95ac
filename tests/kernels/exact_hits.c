/* Holds every kernel of both coins, on the devices named, to the reference's exact set of hits.
 *
 *     exact_hits DEVICES [CASE...]
 *
 * DEVICES is as for adit's -d. Without a CASE, all but the tiny ones run; those are for Oclgrind,
 * which takes a tenth of a second for a row. Exits 0, 1, or 77 if there is no such device. */
#include <stdio.h>
#include <string.h>

#include "device/discovery.h"

#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/searcher.h"
#include "search/claims.h"

#include "coins/neptune/search/neptune.h"
#include "search/selftest.h"
#include "tip5_edges.h"

enum {
    ROWS = 509,
    TINY_ROWS = 37,
    TINY_BYTES = 32 * TINY_ROWS,
    LAST_HEIGHT_STEP = 4198400, /* N is then just below 2^31 */
    SKIPPED = 77
};

typedef adit_job *job_maker(uint64_t seed, double difficulty, adit_error *err);

static adit_job *with_rows(adit_job *job, uint32_t rows)
{
    if (job)
        ((adit_autolykos_work *)job->work)->rows = rows;
    return job;
}

static adit_job *small_table(uint64_t seed, double difficulty, adit_error *err)
{
    return with_rows(adit_autolykos2.check_job(seed, difficulty, err), ROWS);
}

static adit_job *tiny_table(uint64_t seed, double difficulty, adit_error *err)
{
    return with_rows(adit_autolykos2.check_job(seed, difficulty, err), TINY_ROWS);
}

static adit_job *largest_table(uint64_t seed, double difficulty, adit_error *err)
{
    return adit_autolykos2.sample_job(LAST_HEIGHT_STEP, seed, difficulty, err);
}

static adit_job *one_stamp(uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(1, seed, difficulty, 1, err);
}

static adit_job *three_stamps(uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(1, seed, difficulty, 3, err);
}

static adit_job *most_stamps(uint64_t seed, double difficulty, adit_error *err)
{
    return adit_neptune_sample_job(1, seed, difficulty, ADIT_NEPTUNE_MAX_STAMPS, err);
}

typedef struct test_case {
    const char *name;
    const adit_algorithm *algorithm;
    job_maker *make_job;
    uint64_t table_limit;
    uint32_t largest_buffer;
    uint32_t nonces;  /* no multiple of any vector, batch or group */
    const char *tune; /* the strategy for part of a table */
    bool leave_room;
} test_case;

static const test_case cases[] = {
    {"table", &adit_autolykos2, small_table, 0, 0, 531, NULL, false},
    {"two-coins", &adit_autolykos2, small_table, 0, 0, 531, NULL, true},
    {"no-table", &adit_autolykos2, largest_table, 1, 0, 45, NULL, false},
    {"one-stamp", &adit_neptune, one_stamp, .nonces = 333},
    {"three-stamps", &adit_neptune, three_stamps, .nonces = 401},
    {"most-stamps", &adit_neptune, most_stamps, .nonces = 611},

    {"tiny-table", &adit_autolykos2, tiny_table, 0, 0, 37, NULL, false},
    {"tiny-split", &adit_autolykos2, tiny_table, 0, sizeof(adit_claims), 37, NULL, false},
    {"tiny-sift", &adit_autolykos2, tiny_table, TINY_BYTES - 1, 0, 141, "strategy=drop", false},
    {"tiny-packed", &adit_autolykos2, tiny_table, TINY_BYTES * 4 / 5, 0, 37, "strategy=compute",
     false},
    {"tiny-fetch", &adit_autolykos2, tiny_table, TINY_BYTES - 1, 0, 141, "strategy=fetch", false},
    {"tiny-no-table", &adit_autolykos2, tiny_table, 1, 0, 1, NULL, false},
    {"tiny-one-stamp", &adit_neptune, one_stamp, .nonces = 3},
    {"tiny-three-stamps", &adit_neptune, three_stamps, .nonces = 4},
};

static bool check_strategy(adit_pipeline *pipeline, const test_case *c, adit_error *err)
{
    if (c->algorithm != &adit_autolykos2)
        return true;
    const adit_table_cache *cache = adit_autolykos_table_cache(adit_pipeline_searcher(pipeline));
    const adit_table *table = &cache->tables[cache->current];
    const adit_choice_text choice =
        adit_tuner_describe(&cache->room.tuner, &cache->room.tuner.best.choice);
    const bool as_meant = c->table_limit == 1 ? adit_layout_is_bare(&table->layout)
                          : c->tune           ? strstr(choice.text, c->tune) != NULL
                                              : adit_layout_is_whole(&table->layout);
    return (as_meant && adit_table_is_split(table) == (c->largest_buffer > 0)) ||
           adit_fail(err, ADIT_E_WRONG, "the case ran other kernels than it is meant to (%s)",
                     choice.text);
}

static bool search(adit_device_info info, const char *kernel, const test_case *c, adit_error *err)
{
    if (c->largest_buffer)
        info.largest_buffer = c->largest_buffer;
    adit_algorithm algorithm = *c->algorithm;
    algorithm.check_job = c->make_job;
    const adit_search_options options = {.kernel = kernel,
                                         .flags = ADIT_ERGO_LIMITED(c->table_limit),
                                         .no_prebuild = true,
                                         .tune = c->tune,
                                         .leave_room = c->leave_room};

    adit_device *dev = adit_device_open(&info, err);
    adit_pipeline *pipeline = dev ? adit_pipeline_open(dev, c->algorithm, &options, err) : NULL;
    if (pipeline && c->tune)
        adit_autolykos_table_cache(adit_pipeline_searcher(pipeline))->room.separate_memory = true;
    const bool ok = pipeline && adit_selftest(pipeline, &algorithm, 1, c->nonces, err) &&
                    check_strategy(pipeline, c, err);
    adit_pipeline_close(pipeline);
    adit_device_close(dev);
    return ok;
}

static bool report(const adit_device_info *info, const char *kernel, const char *name, bool ok,
                   const adit_error *err)
{
    printf("%s, %s, %s: %s\n", info->label, kernel, name, ok ? "exact" : err->message);
    return ok;
}

static bool is_wanted(const char *name, char *const *names)
{
    if (!*names)
        return strncmp(name, "tiny", 4) != 0;
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool run_cases(const adit_device_info *info, char *const *names)
{
    bool ok = true;
    adit_error err;
    const char *kernel;
    for (const test_case *c = cases; c < cases + ADIT_COUNT(cases); c++)
        for (size_t i = 0;
             is_wanted(c->name, names) && (kernel = c->algorithm->kernel_name(info, i)); i++)
            ok &= report(info, kernel, c->name, search(*info, kernel, c, &err), &err);

    if (info->is_host && is_wanted("edges", names))
        for (size_t i = 1; (kernel = adit_neptune.kernel_name(info, i)); i++)
            ok &= report(info, kernel, "edges", check_tip5_edges(kernel, &err), &err);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: exact_hits DEVICES [CASE...]\n", stderr);
        return 2;
    }
    static adit_rig rig;
    static adit_device_list chosen;
    adit_error err;
    adit_rig_discover(&rig);
    if (!adit_rig_select(&chosen, &rig, argv[1], 0, &err)) {
        printf("skipped: %s\n", err.message);
        return err.code == ADIT_E_UNAVAILABLE ? SKIPPED : 2;
    }
    bool ok = true;
    for (size_t i = 0; i < chosen.count; i++)
        ok &= run_cases(&chosen.at[i], argv + 2);
    return ok ? 0 : 1;
}
