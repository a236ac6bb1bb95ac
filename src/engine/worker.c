#include "engine/worker.h"

#include <math.h>
#include <string.h>

#include "engine/intensity.h"
#include "engine/miner.h"
#include "os/clock.h"
#include "search/sharing.h"

#define IDLE_SECONDS 0.05
#define BUILD_GRACE_SECONDS 0.25 /* after a sign of table work, until the memory offset goes up */
#define LAST_BATCHES_SECONDS 0.2 /* on stopping, for the batches in flight */

typedef struct worker {
    adit_shared_state *shared;
    const adit_engine_settings *settings;
    adit_device_info info;
    size_t index;
    adit_orders orders;
    adit_device_report report;
    adit_intensity intensity;
    adit_device *dev;
    adit_miner miners[ADIT_MAX_COINS];
    adit_sharing sharing;
    size_t turn;                      /* the coin that last had a processor */
    uint64_t heights[ADIT_MAX_COINS]; /* of the jobs last prepared */
    double built_at;                  /* the last sign of table work */
    bool building;                    /* a table was unfinished at the last step */
} worker;

static void exchange(worker *w)
{
    adit_shared_exchange(w->shared, &w->orders, w->index, &w->report);
}

static bool wanted(const worker *w)
{
    return w->orders.enabled && !w->orders.stopping;
}

static bool drained(const worker *w)
{
    for (size_t i = 0; i < w->settings->coin_count; i++)
        if (!adit_miner_drained(&w->miners[i]))
            return false;
    return true;
}

static bool has_work(const worker *w)
{
    for (size_t i = 0; i < w->settings->coin_count; i++)
        if (w->orders.work[i].job)
            return true;
    return false;
}

static bool harvest(worker *w, bool *moved, adit_error *err)
{
    for (size_t i = 0; i < w->settings->coin_count; i++)
        if (!adit_miner_harvest(&w->miners[i], moved, err))
            return false;
    return true;
}

/* A miner that has been asked for nothing, and owes nothing, is not stalled. */
static void excuse(adit_miner *miner)
{
    miner->report->beats += adit_miner_drained(miner);
}

/* Two coins that are both ready run at once on a GPU. A processor has nothing spare for the second,
 * so there they take turns, batch by batch. */
static bool feed_both(worker *w, bool *moved, adit_error *err)
{
    const adit_posting *work = w->orders.work;
    if (w->info.is_gpu) {
        const adit_readiness *first = &w->miners[0].readiness;
        adit_sharing_step(&w->sharing, first->tuner, first->settling || w->intensity.percent < 100);
        return adit_miner_feed(&w->miners[0], moved, &work[0], err) &&
               adit_miner_feed(&w->miners[1], moved, &work[1], err);
    }
    if (!drained(w))
        return true;
    w->turn = 1 - w->turn;
    return adit_miner_feed(&w->miners[w->turn], moved, &work[w->turn], err);
}

/* A table needs all of a device's arithmetic, and its kernels would wait behind the other coin's.
 * So where no priority puts them first, that coin waits. */
static bool feed_one(worker *w, size_t coin, bool *moved, adit_error *err)
{
    if (w->building && !w->info.has_priorities) {
        excuse(&w->miners[coin]);
        return true;
    }
    adit_pipeline_share(w->miners[coin].pipeline, 0);
    return adit_miner_feed(&w->miners[coin], moved, &w->orders.work[coin], err);
}

/* The memory offset has to be down before the first step of a table, so any new height counts.
 * It stays down through a rest or a stall in the middle of one. */
static bool prepare(worker *w, size_t coin, adit_device_state *state, adit_error *err)
{
    adit_miner *miner = &w->miners[coin];
    const adit_posting *work = &w->orders.work[coin];
    if (work->job) {
        const double now = adit_now();
        if (w->building || work->job->height != w->heights[coin])
            w->built_at = now;
        w->heights[coin] = work->job->height;
        adit_controls_building(w->settings->controls, now - w->built_at < BUILD_GRACE_SECONDS);
    }
    const uint64_t steps = miner->readiness.steps;
    if (!adit_miner_prepare(miner, state, work, err))
        return false;
    if (*state == ADIT_BUILDING || miner->readiness.steps != steps)
        w->built_at = adit_now();
    return true;
}

static bool advance(worker *w, bool *moved, adit_error *err)
{
    bool ready[ADIT_MAX_COINS] = {false, false}, building = false;
    for (size_t i = 0; i < w->settings->coin_count; i++) {
        adit_device_state state;
        if (!prepare(w, i, &state, err))
            return false;
        ready[i] = state == ADIT_MINING;
        if (state == ADIT_BUILDING) {
            building = true;
            w->report.progress = w->miners[i].readiness.progress;
        } else if (state == ADIT_IDLE) {
            excuse(&w->miners[i]);
        }
    }
    w->building = building;
    w->report.state = building ? ADIT_BUILDING : ready[0] || ready[1] ? ADIT_MINING : ADIT_IDLE;
    if (ready[0] && ready[1])
        return feed_both(w, moved, err);
    return !(ready[0] || ready[1]) || feed_one(w, ready[1], moved, err);
}

static bool must_rest(worker *w)
{
    w->intensity.percent = (unsigned)fmin(w->settings->intensity, 100 * w->orders.duty);
    if (has_work(w) && !w->orders.paused)
        return !adit_intensity_allows(&w->intensity, adit_now(), drained(w));
    w->intensity.spell_from = 0;
    return w->orders.paused;
}

static void rest(worker *w)
{
    if (w->orders.paused)
        w->report.state = ADIT_PAUSED;
    for (size_t i = 0; i < w->settings->coin_count; i++)
        excuse(&w->miners[i]);
}

/* How long to sleep when there was nothing to do. */
static double pause_seconds(const worker *w)
{
    if (drained(w) && (w->orders.paused || !has_work(w)))
        return IDLE_SECONDS;
    double slack = IDLE_SECONDS;
    for (size_t i = 0; i < w->settings->coin_count; i++)
        if (w->orders.work[i].job || !adit_miner_drained(&w->miners[i]))
            slack = fmin(slack, adit_pipeline_slack(w->miners[i].pipeline));
    return fmax(slack, fmin(w->intensity.rest_until - adit_now(), IDLE_SECONDS));
}

static bool finish_last_batches(worker *w, adit_error *err)
{
    const double deadline = adit_now() + LAST_BATCHES_SECONDS;
    while (!drained(w) && adit_now() < deadline) {
        bool moved = false;
        if (!harvest(w, &moved, err))
            return false;
        if (!moved)
            adit_sleep(ADIT_POLL_SECONDS);
    }
    return true;
}

static bool mine(worker *w, adit_error *err)
{
    for (;;) {
        bool moved = false;
        if (!harvest(w, &moved, err))
            return false;
        exchange(w);
        if (!wanted(w))
            return finish_last_batches(w, err);

        if (must_rest(w))
            rest(w);
        else if (!advance(w, &moved, err))
            return false;
        if (!moved)
            adit_shared_await(w->shared, &w->orders, pause_seconds(w));
    }
}

static bool open_and_mine(worker *w, adit_error *err)
{
    w->dev = adit_device_open(&w->info, err);
    if (!w->dev)
        return false;
    for (size_t i = 0; i < w->settings->coin_count; i++) {
        exchange(w);
        if (!wanted(w))
            return true;
        if (!adit_miner_open(&w->miners[i], w->dev, err))
            return false;
    }
    w->sharing = (adit_sharing){.first = w->miners[0].pipeline,
                                .second = w->miners[1].pipeline,
                                .wanted = w->settings->balance};
    memset(w->heights, 0, sizeof w->heights);
    w->report.tests_passed++;
    w->report.state = ADIT_IDLE;
    return mine(w, err);
}

/* A device that has found its known answers and then stalls is restarted, as any is. */
static bool hand_over(worker *w, bool proven, adit_error *err)
{
    const bool may_pass = proven && (err->code == ADIT_E_DEVICE || err->code == ADIT_E_MEMORY);
    if (may_pass || err->code == ADIT_E_INPUT || !adit_device_fall_back(&w->info, err))
        return false;
    adit_log_line(adit_shared_setup(w->shared)->log, ADIT_LOG_WARNING, "%s: %s", w->info.label,
                  err->message);
    w->report.heir = w->info.backend;
    return true;
}

/* One turn of the device, from opening to closing. True if another back end is to go on. */
static bool take_turn(worker *w)
{
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        w->miners[i] = (adit_miner){
            .shared = w->shared, .device = w->index, .coin = i, .report = &w->report.miners[i]};

    adit_error err;
    const uint64_t tests_passed = w->report.tests_passed;
    const bool ok = open_and_mine(w, &err);
    const bool handed_over = !ok && hand_over(w, w->report.tests_passed > tests_passed, &err);
    exchange(w);
    if (!ok && !handed_over)
        adit_shared_fail(w->shared, w->index, &err); /* first, since closing may never return */

    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_miner_close(&w->miners[i]);
    adit_device_close(w->dev);
    w->report.state = w->orders.stopping ? ADIT_IDLE : ADIT_STARTING;
    exchange(w);
    return handed_over;
}

static void serve(worker *w)
{
    while (take_turn(w))
        continue;
    adit_shared_release_device(w->shared, w->index);
}

void adit_worker_main(adit_shared_state *shared, size_t device)
{
    const adit_setup *setup = adit_shared_setup(shared);
    worker w = {.shared = shared,
                .settings = &setup->cards[device],
                .info = setup->devices.at[device],
                .index = device};

    for (exchange(&w); !w.orders.stopping; exchange(&w)) {
        if (w.orders.enabled)
            serve(&w);
        else
            adit_shared_await(shared, &w.orders, 60);
    }
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        adit_job_release(w.orders.work[i].job);
}
