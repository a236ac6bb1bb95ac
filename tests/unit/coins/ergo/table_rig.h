/* A device that mines tiny tables from block to block, for the tests of the table cache. */
#ifndef ADIT_TESTS_TABLE_RIG_H
#define ADIT_TESTS_TABLE_RIG_H

#include "support.h"

#include <stdio.h>
#include <string.h>

#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/reference.h"
#include "coins/ergo/search/searcher.h"
#include "os/clock.h"
#include "searching.h"

enum {
    STEP = 40 * ADIT_AUTOLYKOS_STEP,
    HEIGHT = STEP - 1000,
    ROWS = 1000,
    MORE_ROWS = 1050,
    LATE_HEIGHT = 2 * STEP,
    LATE_ROWS = 1000000
};

/* For adit_autolykos_rows(), which each test program defines. */
static inline uint32_t tiny_schedule(uint32_t height)
{
    if (height >= LATE_HEIGHT && height < LATE_HEIGHT + ADIT_AUTOLYKOS_STEP)
        return LATE_ROWS;
    return height < STEP ? ROWS : MORE_ROWS;
}

typedef struct rig {
    adit_device *dev;
    adit_pipeline *pipeline;
    adit_table_cache *cache;
    adit_log *log;
    FILE *said;
    adit_job *job;
    bool tunes; /* otherwise the tuner stays with its start */
} rig;

/* Any device passes for a GPU, with memory that it shares with the host. */
static inline rig open_rig_on(adit_api api, uint64_t table_limit, const adit_search_options *given)
{
    static unsigned opened;
    adit_error err;
    adit_device_info info = device_or_skip(api);
    info.is_gpu = true;
    info.units = 1;
    snprintf(info.label, sizeof info.label, "card %u", ++opened);
    rig r = {.dev = adit_device_open(&info, &err), .said = tmpfile()};
    assert_ok(r.dev, &err);
    assert_ok((r.log = adit_log_open(&(adit_log_options){.fd = fileno(r.said)}, &err)), &err);
    adit_search_options options = *given;
    options.log = r.log;
    options.flags = ADIT_ERGO_LIMITED(table_limit);
    assert_ok((r.pipeline = adit_pipeline_open(r.dev, &adit_autolykos2, &options, &err)), &err);
    r.cache = adit_autolykos_table_cache(adit_pipeline_searcher(r.pipeline));
    r.cache->room.separate_memory = false;
    return r;
}

/* Closes the rig, and returns how often its log has `words`. */
static inline int close_rig(rig *r, const char *words)
{
    adit_pipeline_close(r->pipeline);
    adit_job_release(r->job);
    adit_device_close(r->dev);
    adit_log_close(r->log);
    rewind(r->said);
    int count = 0;
    for (char line[2048]; fgets(line, sizeof line, r->said);)
        count += strstr(line, words) != NULL;
    fclose(r->said);
    return count;
}

/* The bus is always taken for a fast one, whatever the load on this machine. */
static inline adit_readiness step(const rig *r)
{
    adit_error err;
    adit_readiness readiness;
    adit_room *room = &r->cache->room;
    r->cache->bus.rows_per_second = 1e12;
    r->cache->builder.rows_per_second = 0;
    assert_ok(adit_pipeline_prepare(r->pipeline, &readiness, r->job, &err), &err);
    room->tuner.searching &= r->tunes;
    assert_true(!room->limit || adit_extent_bytes(&room->shelves[ADIT_NEAR].extent) <= room->limit);
    return readiness;
}

/* Hands over a new job, and returns whether it can be searched at once. */
static inline bool turn_to(rig *r, uint32_t height)
{
    static uint64_t seed;
    adit_error err;
    adit_job_release(r->job);
    assert_ok((r->job = adit_autolykos2.sample_job(height, ++seed, 2, &err)), &err);
    return step(r).ready;
}

#define STEP_UNTIL(r, condition)                                                                   \
    for (const double deadline = adit_now() + 120; step(r), !(condition); adit_sleep(0.0002))      \
    assert_true(adit_now() < deadline)

/* Holds every row that the job's table has, on the card or in the host, to the reference. */
static inline void assert_rows_right(const rig *r)
{
    adit_error err;
    const adit_table *table = adit_table_cache_find(r->cache, r->job->work);
    adit_queue *queue = adit_queue_create(r->dev, ADIT_PRIORITY_NORMAL, &err);
    for (adit_site site = 0; site < ADIT_SITES; site++) {
        for (adit_rows left = adit_table_rows(table, site); adit_rows_count(left) > 0;) {
            adit_buffer *part;
            const adit_build_params run = adit_table_take(table, &part, &left, MORE_ROWS);
            uint8_t kept[32 * MORE_ROWS], row[ADIT_AUTOLYKOS_ROW_SIZE];
            assert_ok(adit_queue_read(r->dev, queue, kept, part, (uint64_t)run.place * run.row_size,
                                      (size_t)run.count * run.row_size, &err) &&
                          adit_queue_finish(r->dev, queue, &err),
                      &err);
            for (uint32_t i = 0; i < run.count; i++) {
                adit_autolykos_row(row, table->height, run.first + i);
                for (size_t b = 0; b < run.row_size; b++)
                    assert_int_equal(kept[i * run.row_size + b], b < sizeof row ? row[30 - b] : 0);
            }
        }
    }
    adit_queue_release(r->dev, queue);
}

/* Lets all building end, then holds the rows and the search to the reference. */
static inline void mine(const rig *r)
{
    STEP_UNTIL(r, !r->cache->readiness.settling);
    assert_rows_right(r);
    size_t hits = 0;
    for (uint64_t first = 0; hits == 0; first += 24)
        hits = assert_search_exact(r->pipeline, r->job, first, 24);
}

#endif
