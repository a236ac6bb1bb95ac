#include "engine/engine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <event2/event.h>

#include "engine/account.h"
#include "engine/health.h"
#include "engine/heat.h"
#include "engine/legacy.h"
#include "engine/watchdog.h"
#include "engine/worker.h"
#include "os/clock.h"
#include "os/notify.h"

#define TICK_SECONDS 0.1
#define STATUS_SECONDS 5.0
#define STOP_SECONDS 0.6
#define BLOCK_SECONDS 10.0          /* on stopping, for a block that its node has yet to take */
#define RESTART_BLOCK_SECONDS 600.0 /* the same before a restart, while the other cards mine */
#define STALE_READING_SECONDS 10.0
#define NOTABLE_SECONDS 2.0 /* a briefer loss of health is left to the lines of its own cause */

enum {
    FINDINGS_AT_A_TIME = 64 /* then the sockets get their turn */
};

struct adit_engine {
    struct event_base *loop;
    adit_shared_state *shared;
    const adit_setup *setup;
    struct event *bell, *tick;
    adit_account accounts[ADIT_MAX_COINS];
    bool loss_told[ADIT_MAX_COINS];
    adit_watchdog watchdog;
    adit_error failure;

    adit_notifier notifier;
    bool ready_sent;
    double pinged_at, status_at;

    adit_cause told;   /* the cause that the log last gave */
    double ailing_for; /* seconds, without a break */

    double opened_at, ticked_at, stopped_at;
    double woke_at; /* when the process last came out of a standstill */
    bool hurried, wants_restart;
};

/* Returns false once there are none left. */
static bool deliver_findings(adit_engine *engine)
{
    adit_finding finding;
    for (size_t i = 0; i < FINDINGS_AT_A_TIME; i++) {
        if (!adit_shared_next_finding(engine->shared, &finding))
            return false;
        adit_account_deliver(&engine->accounts[finding.coin], &finding);
        adit_job_release(finding.solution.job);
    }
    return true;
}

static void on_bell(evutil_socket_t fd, short events, void *engine)
{
    (void)fd, (void)events;
    deliver_findings(engine);
}

/* Fails once every coin's source has given up. */
static bool check_sources(adit_engine *engine, adit_error *err)
{
    const adit_engine_settings *settings = &engine->setup->settings;
    size_t lost = 0;
    for (size_t i = 0; i < settings->coin_count; i++)
        lost += engine->loss_told[i];

    for (size_t i = 0; i < settings->coin_count; i++) {
        const adit_error *failure = &engine->accounts[i].failure;
        if (failure->code == ADIT_E_NONE || engine->loss_told[i])
            continue;
        if (++lost == settings->coin_count) {
            *err = *failure;
            return false;
        }
        engine->loss_told[i] = true;
        adit_log_event(engine->setup->log, ADIT_EVENT_FAULT, ADIT_LOG_ERROR,
                       "%s has stopped, and %s goes on: %s", settings->coins[i]->name,
                       settings->coins[1 - i]->name, failure->message);
    }
    return true;
}

static void send_status(adit_engine *engine)
{
    adit_snapshot snapshot;
    adit_engine_snapshot(engine, &snapshot);
    size_t mining = 0;
    for (size_t i = 0; i < snapshot.device_count; i++)
        mining += snapshot.devices[i].state == ADIT_MINING;

    char coins[ADIT_MAX_COINS][128] = {"", ""};
    for (size_t i = 0; i < snapshot.coin_count; i++) {
        const adit_coin_snapshot *coin = &snapshot.coins[i];
        snprintf(coins[i], sizeof coins[i], "; %s %s, %ju accepted", coin->algorithm,
                 !coin->has_work           ? "without work"
                 : isnan(coin->total.rate) ? "starting"
                                           : adit_si(coin->total.rate, "H/s").text,
                 (uintmax_t)coin->total.shares[ADIT_ACCEPTED]);
    }
    adit_notify(&engine->notifier, "STATUS=%s%s%s%zu of %zu devices mining%s%s",
                snapshot.healthy ? "" : "unhealthy: ", snapshot.health.words,
                snapshot.healthy ? "" : "; ", mining,
                snapshot.device_count + snapshot.missing.count, coins[0], coins[1]);
}

static void inform_supervisor(adit_engine *engine, double now)
{
    const adit_notifier *notifier = &engine->notifier;
    if (notifier->socket < 0)
        return;
    if (!engine->ready_sent && adit_watchdog_started(&engine->watchdog)) {
        engine->ready_sent = true;
        adit_notify(notifier, "READY=1");
    }
    if (now - engine->status_at >= STATUS_SECONDS) {
        engine->status_at = now;
        send_status(engine);
        if (!engine->ready_sent) /* the engine's own watchdog bounds the start */
            adit_notify(notifier, "EXTEND_TIMEOUT_USEC=%.0f", 6e6 * STATUS_SECONDS);
    }
    const double period = notifier->watchdog_seconds / 4;
    if (period > 0 && now - engine->pinged_at >= period &&
        adit_watchdog_moving(&engine->watchdog, period)) {
        engine->pinged_at = now;
        adit_notify(notifier, "WATCHDOG=1");
    }
}

static void tell_of_health(adit_engine *engine, double elapsed)
{
    adit_snapshot snapshot;
    adit_engine_snapshot(engine, &snapshot);
    const adit_health *health = &snapshot.health;
    engine->ailing_for = snapshot.healthy ? 0 : engine->ailing_for + elapsed;
    const bool lasting = engine->ailing_for >= NOTABLE_SECONDS && health->cause != ADIT_CONNECTING;
    if (health->cause == engine->told || !(snapshot.healthy || lasting))
        return;
    engine->told = health->cause;
    engine->ailing_for = engine->status_at = 0;
    if (snapshot.healthy)
        adit_log_event(engine->setup->log, ADIT_EVENT_HEALTHY, ADIT_LOG_GOOD, "healthy again");
    else
        adit_log_event(engine->setup->log, ADIT_EVENT_UNHEALTHY, ADIT_LOG_WARNING, "unhealthy: %s",
                       health->words);
}

/* A block outweighs what one card earns meanwhile, and the other cards go on. */
static bool is_time_to_restart(const adit_engine *engine)
{
    const adit_watchdog *dog = &engine->watchdog;
    return dog->spoiled && dog->restart_in <= 0 &&
           (adit_engine_blocks_waiting(engine) == 0 || -dog->restart_in >= RESTART_BLOCK_SECONDS);
}

static void on_tick(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    adit_engine *engine = context;
    if (engine->stopped_at > 0 || engine->failure.code != ADIT_E_NONE)
        return;
    const double now = adit_now();

    /* Time in which the whole process stood still, under Ctrl+Z say, is no device's fault. */
    const double elapsed = fmin(now - engine->ticked_at, 2 * TICK_SECONDS);
    if (now - engine->ticked_at > STALE_READING_SECONDS / 2)
        engine->woke_at = now;
    engine->ticked_at = now;
    for (size_t i = 0; i < engine->setup->settings.coin_count; i++)
        adit_account_sample(&engine->accounts[i], now);

    if (check_sources(engine, &engine->failure) &&
        adit_watchdog_check(&engine->watchdog, elapsed, &engine->failure)) {
        tell_of_health(engine, elapsed);
        inform_supervisor(engine, now);
        engine->wants_restart = is_time_to_restart(engine);
        if (!engine->wants_restart)
            return;
    }
    event_base_loopbreak(engine->loop);
}

static void fill_defaults(adit_engine_settings *settings, adit_log *log)
{
    settings->cards = NULL;
    for (size_t i = 0; i < settings->coin_count; i++) {
        settings->search[i].log = log;
        settings->search[i].leave_room = settings->coin_count > 1 && !settings->skips[1 - i];
    }
    if (settings->intensity == 0)
        settings->intensity = 100;
    if (settings->watchdog_seconds <= 0)
        settings->watchdog_seconds = ADIT_DEFAULT_WATCHDOG_SECONDS;
}

static adit_shared_state *create_shared_state(adit_log *log, const adit_device_list *devices,
                                              const adit_engine_settings *asked, adit_error *err)
{
    adit_setup setup = {.log = log, .settings = *asked, .devices = *devices};
    fill_defaults(&setup.settings, log);
    for (size_t i = 0; i < devices->count; i++) {
        setup.cards[i] = asked->cards ? asked->cards[i] : *asked;
        fill_defaults(&setup.cards[i], log);
    }
    return adit_shared_create(&setup, err);
}

static bool start(adit_engine *engine, adit_error *err)
{
    const struct timeval period = adit_timeval(TICK_SECONDS);
    engine->bell = event_new(engine->loop, adit_shared_bell(engine->shared), EV_READ | EV_PERSIST,
                             on_bell, engine);
    engine->tick = event_new(engine->loop, -1, EV_PERSIST, on_tick, engine);
    if (!engine->bell || !engine->tick || event_add(engine->bell, NULL) != 0 ||
        event_add(engine->tick, &period) != 0)
        return adit_fail(err, ADIT_E_SYSTEM, "cannot add the engine to the event loop");

    for (size_t i = 0; i < engine->setup->devices.count; i++)
        if (!adit_shared_spawn(engine->shared, adit_heat_main, i, err) ||
            !adit_shared_spawn(engine->shared, adit_worker_main, i, err))
            return false;
    return true;
}

adit_engine *adit_engine_open(struct event_base *loop, adit_log *log,
                              const adit_device_list *devices, const adit_engine_settings *settings,
                              adit_error *err)
{
    adit_engine *engine = adit_alloc(sizeof *engine, err);
    adit_shared_state *shared = engine ? create_shared_state(log, devices, settings, err) : NULL;
    if (!shared) {
        free(engine);
        return NULL;
    }
    engine->loop = loop;
    engine->shared = engine->watchdog.shared = shared;
    engine->setup = adit_shared_setup(shared);
    engine->notifier = adit_notifier_open();
    engine->opened_at = engine->ticked_at = adit_now();
    for (size_t i = 0; i < ADIT_MAX_COINS; i++) {
        engine->accounts[i].shared = shared;
        engine->accounts[i].coin = i;
    }
    if (settings->legacy) {
        engine->opened_at = settings->legacy->opened_at;
        adit_legacy_take(settings->legacy, &engine->watchdog, engine->accounts);
    }
    if (start(engine, err))
        return engine;
    adit_engine_close(engine);
    return NULL;
}

adit_source_host adit_engine_host(adit_engine *engine, size_t coin)
{
    return (adit_source_host){.loop = engine->loop,
                              .log = engine->setup->log,
                              .listener = adit_account_listener(&engine->accounts[coin])};
}

void adit_engine_attach(adit_engine *engine, size_t coin, adit_source *source)
{
    adit_account_set_source(&engine->accounts[coin], source);
    engine->loss_told[coin] = false;
}

void adit_engine_pause(adit_engine *engine, size_t device, bool paused, const char *by)
{
    const adit_device_list *devices = &engine->setup->devices;
    bool news = false;
    for (size_t i = 0; i < devices->count; i++)
        if (device == i || device == ADIT_WHOLE_RIG)
            news |= adit_shared_pause(engine->shared, i, paused);
    if (news)
        adit_log_event(engine->setup->log, paused ? ADIT_EVENT_PAUSE : ADIT_EVENT_RESUME,
                       ADIT_LOG_INFO, "%s: %s by %s",
                       device == ADIT_WHOLE_RIG ? "the rig" : devices->at[device].label,
                       paused ? "paused" : "resumed", by);
}

const adit_error *adit_engine_failure(const adit_engine *engine)
{
    return engine->failure.code == ADIT_E_NONE ? NULL : &engine->failure;
}

bool adit_engine_wants_restart(const adit_engine *engine)
{
    return engine->wants_restart;
}

void adit_engine_bequeath(const adit_engine *engine, adit_legacy *legacy)
{
    legacy->opened_at = engine->opened_at;
    adit_legacy_leave(legacy, engine->setup->settings.legacy, &engine->watchdog, engine->accounts);
}

static void describe_device(adit_engine *engine, adit_device_snapshot *device, size_t i, double now)
{
    const adit_device_watch *watch = &engine->watchdog.watches[i];
    adit_device_record record;
    adit_shared_inspect(engine->shared, &record, i);
    const bool fresh =
        record.read_at > 0 && now - fmax(record.read_at, engine->woke_at) < STALE_READING_SECONDS;
    bool guarded = record.heat.hot;
    for (adit_part part = 0; record.read_at > 0 && part < ADIT_PARTS; part++)
        guarded |= !isnan(record.heat.limits.of[part]);
    *device = (adit_device_snapshot){
        .info = engine->setup->devices.at[i],
        .state = adit_watchdog_state(&engine->watchdog, i, record.report.state),
        .progress = record.report.progress,
        .restarts = watch->restarts,
        .stalled_for = adit_watchdog_stall(&engine->watchdog, i),
        .sensor_lost = record.heat.blind || (guarded && !fresh),
        .paused_by_owner = record.paused_by_owner,
        .duty = fmin(record.duty, engine->setup->cards[i].intensity / 100.0),
        .readings = fresh ? record.readings : adit_no_readings(),
        .heat_limits = fresh ? record.heat.limits : (adit_temperatures){{NAN, NAN, NAN}}};
    snprintf(device->fault, sizeof device->fault, "%s", watch->fault);
    if (record.report.heir)
        device->info.backend = record.report.heir;
}

void adit_engine_snapshot(adit_engine *engine, adit_snapshot *snapshot)
{
    const double now = engine->stopped_at > 0 ? engine->stopped_at : adit_now();
    snapshot->uptime = now - engine->opened_at;
    snapshot->missing = engine->setup->devices.missing;
    snapshot->coin_count = engine->setup->settings.coin_count;
    snapshot->device_count = engine->setup->devices.count;
    for (size_t i = 0; i < snapshot->device_count; i++)
        describe_device(engine, &snapshot->devices[i], i, now);
    for (size_t i = 0; i < snapshot->coin_count; i++)
        adit_account_describe(&engine->accounts[i], snapshot, now);
    snapshot->health = adit_judge_rig(snapshot);
    snapshot->healthy = snapshot->health.cause == ADIT_HEALTHY;
}

/* Runs the loop until the threads have ended and every verdict is in, or time is up. */
static void wind_down(adit_engine *engine)
{
    const double deadline = engine->stopped_at + STOP_SECONDS;
    while (adit_now() < deadline) {
        const bool ended = adit_shared_running(engine->shared) == 0;
        const bool more = deliver_findings(engine);
        const bool owed = engine->accounts[0].outstanding + engine->accounts[1].outstanding > 0;
        if (ended && !more && !owed)
            return;
        if (owed)
            event_base_loop(engine->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
        if (!more)
            adit_sleep(0.002);
    }
}

size_t adit_engine_blocks_waiting(const adit_engine *engine)
{
    size_t count = 0;
    for (size_t i = 0; i < ADIT_MAX_COINS; i++)
        count += adit_account_blocks_waiting(&engine->accounts[i]);
    return count;
}

/* Runs the loop, so that the sources go on offering the blocks that their nodes have not taken. */
static void see_blocks_off(adit_engine *engine)
{
    const size_t waiting = adit_engine_blocks_waiting(engine);
    if (waiting == 0 || engine->hurried)
        return;
    adit_log_line(engine->setup->log, ADIT_LOG_WARNING,
                  "%zu found %s waiting for the node: offering %s for up to %.0f s; a second "
                  "signal (Ctrl+C) leaves at once",
                  waiting, waiting == 1 ? "block is" : "blocks are", waiting == 1 ? "it" : "them",
                  BLOCK_SECONDS);
    adit_notify(&engine->notifier, "EXTEND_TIMEOUT_USEC=%.0f", 1.5e6 * BLOCK_SECONDS);
    const double deadline = engine->stopped_at + BLOCK_SECONDS;
    while (!engine->hurried && adit_engine_blocks_waiting(engine) > 0 && adit_now() < deadline)
        event_base_loop(engine->loop, EVLOOP_ONCE); /* the tick bounds each turn */
}

void adit_engine_hurry(adit_engine *engine)
{
    engine->hurried = true;
}

bool adit_engine_stop(adit_engine *engine)
{
    if (engine->stopped_at == 0) {
        engine->stopped_at = adit_now();
        if (!engine->wants_restart)
            adit_notify(&engine->notifier, "STOPPING=1");
        adit_shared_stop(engine->shared);
        if (engine->bell)
            event_free(engine->bell);
        for (size_t i = 0; i < ADIT_MAX_COINS; i++)
            engine->accounts[i].closing = true;
        wind_down(engine);
        see_blocks_off(engine);
        if (engine->tick)
            event_free(engine->tick);
        for (size_t i = 0; i < ADIT_MAX_COINS; i++)
            adit_account_close_source(&engine->accounts[i]);
    }
    return adit_shared_dismiss_threads(engine->shared);
}

void adit_engine_close(adit_engine *engine)
{
    if (!engine)
        return;
    adit_engine_stop(engine);
    adit_notifier_close(&engine->notifier);
    adit_shared_abandon(engine->shared);
    free(engine);
}
