/* `adit mine` and `adit demo`: sets up the engine and its sources, and runs the event loop. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <event2/event.h>

#include "cli/commands/commands.h"
#include "cli/commands/keyboard.h"
#include "cli/commands/outfit.h"
#include "cli/commands/prices.h"
#include "cli/commands/succession.h"
#include "cli/commands/supply.h"
#include "cli/settings/choices.h"
#include "cli/settings/identity.h"
#include "cli/settings/plan.h"
#include "engine/engine.h"
#include "os/clock.h"
#include "os/files.h"
#include "os/process.h"
#include "report/api.h"
#include "report/chronicle.h"
#include "report/console.h"

/* timeout(1) and sudo pass a signal on to a process that has already had it through its group. */
#define ECHO_SECONDS 0.1
#define RELOAD_SECONDS 0.25

enum {
    TABLE_SECONDS = 30,
    DEMO_TABLE_SECONDS = 10
};

typedef struct session {
    const adit_mining_plan *plan;
    adit_log *log;
    adit_device_list devices;
    struct event_base *loop;
    struct event *events[8]; /* signals and timers */
    size_t event_count;
    adit_engine *engine;
    adit_outfit outfit;
    adit_supply supply;
    adit_prices prices;
    adit_keyboard *keyboard;
    adit_api_server *api;
    adit_rig_name name;
    adit_chronicle *chronicle;
    adit_snapshot snapshot;
    adit_succession succession;
    bool stopping, restarting;
    bool reload_due;
    bool hung_up;        /* there has been a SIGHUP on a terminal */
    int hangup;          /* the signal of a closing terminal, or 0 */
    double signalled_at; /* 0 before the first signal */
} session;

/* Whether a signal is the owner's second. A closing terminal may send several. */
static bool insists(session *s, int number)
{
    if (s->signalled_at == 0)
        s->signalled_at = adit_now();
    return number != s->hangup && adit_now() - s->signalled_at > ECHO_SECONDS;
}

static void on_stop(evutil_socket_t number, short what, void *context)
{
    session *s = context;
    if ((what & EV_SIGNAL) && insists(s, (int)number) && s->engine)
        adit_engine_hurry(s->engine);
    s->restarting = false;
    if (s->stopping)
        return;
    s->stopping = true;
    const char *why = !(what & EV_SIGNAL)   ? "the time is up"
                      : number == SIGINT    ? "interrupted"
                      : number == s->hangup ? "the terminal has closed"
                                            : "asked to end";
    adit_log_event(s->log, ADIT_EVENT_STOP, ADIT_LOG_INFO, "stopping: %s", why);
    event_base_loopbreak(s->loop);
}

static void on_hangup(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    session *s = context;
    s->reload_due = true;
    s->hung_up = s->hangup != 0;
}

static void on_bequest(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    session *s = context;
    if (!s->stopping)
        adit_succession_update(&s->succession, s->engine, s->api ? adit_api_url(s->api) : NULL);
}

/* SIGHUP also comes from a terminal that is closing, and perhaps before it has. */
static void on_reload_timer(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    session *s = context;
    if (s->hung_up && !adit_process_has_terminal())
        on_stop(s->hangup, EV_SIGNAL, s);
    if (!s->reload_due || s->stopping || !adit_supply_reload(&s->supply))
        return;
    s->reload_due = false;
    on_bequest(-1, 0, s);
    adit_prices_reroute(&s->prices, adit_supply_proxy(&s->supply), s->loop, s->log);
}

static void take_snapshot(void *context, adit_snapshot *snapshot)
{
    const session *s = context;
    adit_engine_snapshot(s->engine, snapshot);
    adit_prices_apply(&s->prices, snapshot);
}

static void on_table(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    session *s = context;
    take_snapshot(s, &s->snapshot);
    adit_console_table(s->log, &s->snapshot);
}

static void on_look(evutil_socket_t unused, short what, void *context)
{
    (void)unused, (void)what;
    session *s = context;
    if (s->stopping)
        return;
    adit_engine_snapshot(s->engine, &s->snapshot);
    adit_meter_read(&s->prices.meter, &s->snapshot);
    adit_chronicle_look(s->chronicle, &s->snapshot);
}

static void pause_for_api(void *context, size_t device, bool paused)
{
    const session *s = context;
    adit_engine_pause(s->engine, device, paused, "the API");
}

static adit_api_options api_options(session *s)
{
    const bool control = adit_value_is_on(&s->plan->of[ADIT_OPT_API_CONTROL]);
    const char *asked = s->plan->of[ADIT_OPT_API].text, *had = s->succession.inherited.api;
    return (adit_api_options){.address = asked && *had ? had : asked,
                              .token = s->plan->of[ADIT_OPT_API_TOKEN].text,
                              .rig = s->name.text,
                              .history = s->chronicle ? adit_chronicle_history(s->chronicle) : NULL,
                              .snapshot = take_snapshot,
                              .pause = control ? pause_for_api : NULL,
                              .context = s};
}

/* Calls back on a signal or, if `signal_number` is 0, every `seconds`. */
static bool watch(session *s, int signal_number, double seconds, event_callback_fn callback,
                  adit_error *err)
{
    const struct timeval period = adit_timeval(seconds);
    struct event *event = signal_number ? evsignal_new(s->loop, signal_number, callback, s)
                                        : event_new(s->loop, -1, EV_PERSIST, callback, s);
    if (event)
        s->events[s->event_count++] = event;
    return (event && event_add(event, signal_number ? NULL : &period) == 0) ||
           adit_fail(err, ADIT_E_SYSTEM, "cannot set up a timer or a signal handler");
}

static bool watch_hangup(session *s, adit_error *err)
{
    const int reload = s->plan->of[ADIT_OPT_CONFIG].text ? adit_signals_allow_reload() : 0;
    if (reload)
        return watch(s, reload, 0, on_hangup, err) &&
               watch(s, 0, RELOAD_SECONDS, on_reload_timer, err);
    return !s->hangup || watch(s, s->hangup, 0, on_stop, err);
}

static double time_left(const session *s)
{
    const double spent =
        s->succession.restarted ? adit_now() - s->succession.inherited.legacy.opened_at : 0;
    return fmax(s->plan->of[ADIT_OPT_DURATION].number - spent, 0.001);
}

static bool open_loop(session *s, adit_error *err)
{
    const adit_value *of = s->plan->of;
    const double table_seconds = of[ADIT_OPT_STATS_INTERVAL].text
                                     ? of[ADIT_OPT_STATS_INTERVAL].number
                                 : s->plan->demo ? DEMO_TABLE_SECONDS
                                                 : TABLE_SECONDS;
    s->loop = event_base_new();
    if (!s->loop)
        return adit_fail(err, ADIT_E_SYSTEM,
                         "cannot start the event loop; is `ulimit -n` too low?");
    return watch(s, SIGINT, 0, on_stop, err) && watch(s, SIGTERM, 0, on_stop, err) &&
           watch_hangup(s, err) && watch(s, 0, table_seconds, on_table, err) &&
           watch(s, 0, 1, on_bequest, err) && watch(s, 0, 1, on_look, err) &&
           (!of[ADIT_OPT_DURATION].text || watch(s, 0, time_left(s), on_stop, err));
}

static bool open_chronicle(session *s, adit_error *err)
{
    adit_state_options state;
    const bool kept = adit_plan_state(&state, s->plan, &s->devices);
    s->name = adit_plan_rig_name(s->plan);
    s->chronicle = adit_chronicle_open(kept ? &state : NULL, s->log, err);
    return s->chronicle != NULL;
}

static bool start(session *s, adit_error *err)
{
    const adit_api_options api = api_options(s);
    if (api.address) {
        s->api = adit_api_open(s->loop, s->log, &api, err);
        if (!s->api)
            return false;
    }
    adit_plan_show(s->plan, &s->devices, s->api ? adit_api_url(s->api) : NULL, s->log);
    if (adit_chronicle_file(s->chronicle))
        adit_log_line(s->log, ADIT_LOG_PLAIN, "  state      %s", adit_chronicle_file(s->chronicle));
    if (!s->succession.restarted)
        adit_cards_forget_tuning(s->outfit.cards, &s->devices);
    adit_outfit_apply(&s->outfit, &s->devices, s->log);
    adit_engine_settings settings = s->plan->engine;
    settings.cards = s->outfit.engine;
    settings.can_restart = s->succession.possible;
    settings.legacy = s->succession.restarted ? &s->succession.inherited.legacy : NULL;
    s->engine = adit_engine_open(s->loop, s->log, &s->devices, &settings, err);
    if (!s->engine)
        return false;
    s->keyboard = adit_keyboard_open(s->loop, s->engine, s->log);
    s->supply.engine = s->engine;
    s->supply.log = s->log;
    if (!adit_supply_start(&s->supply, err) || !adit_prices_start(&s->prices, s->loop, s->log, err))
        return false;
    if (s->succession.restarted && adit_supply_can_reload(&s->supply))
        s->reload_due = true; /* a SIGHUP may have come in between */
    on_bequest(-1, 0, s);
    on_look(-1, 0, s);
    return true;
}

static bool run(session *s, adit_error *err)
{
    if (event_base_dispatch(s->loop) < 0)
        return adit_fail(err, ADIT_E_SYSTEM, "the event loop failed");
    const adit_error *failure = adit_engine_failure(s->engine);
    if (failure) {
        *err = *failure;
        adit_note_event(s->log, ADIT_EVENT_STOP, ADIT_LOG_ERROR, "stopping: %s", err->message);
    }
    s->restarting = !s->stopping && adit_engine_wants_restart(s->engine);
    return !failure;
}

/* Returns false if a thread is stuck in a driver, and so nothing may be freed. */
static bool stop(session *s, bool with_totals)
{
    s->stopping = true;
    adit_api_close(s->api);
    adit_keyboard_close(s->keyboard);
    adit_prices_stop(&s->prices);
    const bool stopped = !s->engine || adit_engine_stop(s->engine);
    const bool clean = adit_outfit_restore(&s->outfit) && stopped;
    if (s->engine) {
        adit_engine_snapshot(s->engine, &s->snapshot);
        if (s->restarting)
            event_base_loop(s->loop, EVLOOP_NONBLOCK); /* a signal may have come meanwhile */
        if (s->restarting)
            adit_succession_settle(&s->succession, s->engine);
        else if (with_totals)
            adit_console_totals(s->log, &s->snapshot);
        if (with_totals)
            adit_chronicle_look(s->chronicle, &s->snapshot);
    }
    adit_chronicle_close(s->chronicle, !s->restarting);
    if (!clean)
        return false;
    adit_engine_close(s->engine);
    s->engine = NULL;
    for (size_t i = 0; i < s->event_count; i++)
        event_free(s->events[i]);
    if (s->loop) {
        /* A closed stream is freed only once the callbacks that it deferred have had their turn. */
        event_base_loop(s->loop, EVLOOP_NONBLOCK);
        event_base_free(s->loop);
    }
    return true;
}

/* A guess without measuring: CUDA first, then a card of its own (one built into the processor is
 * on bus 0), then the most compute units. */
static uint64_t promise_of(const adit_device_info *info)
{
    return (uint64_t)(info->capability > 0) << 33 | (uint64_t)(info->pci.bus != 0) << 32 |
           info->units;
}

static void keep_best(adit_device_list *devices)
{
    for (size_t i = 1; i < devices->count; i++)
        if (promise_of(&devices->at[i]) > promise_of(&devices->at[0]))
            devices->at[0] = devices->at[i];
    devices->count = 1;
}

/* All that can be checked without connecting, listening or opening a device. */
static bool prepare(session *s, adit_error *err)
{
    const adit_mining_plan *plan = s->plan;
    const adit_api_options api = api_options(s);
    if (!adit_pools_check(&plan->pools, err) || !adit_prices_read(&s->prices, plan, err) ||
        (api.address && !adit_api_check(&api, err)) ||
        !adit_choose_mining_devices(&s->devices, plan->of, !plan->demo, s->log, err))
        return false;
    if (plan->demo && !plan->of[ADIT_OPT_DEVICES].text)
        keep_best(&s->devices);
    adit_legacy_note_missing(&s->succession.inherited.legacy, &s->devices);
    return adit_outfit_plan(&s->outfit, plan, &s->devices, s->log, err);
}

static bool mine(session *s, adit_error *err)
{
    /* Drivers can take seconds to load, and until they have there is nothing to wind down. */
    s->hangup = adit_signals_leave_at_once();
    adit_signals_ignore_pipes();
    adit_process_stay_awake();
    adit_succession_announce(&s->succession, s->log);
    const bool started =
        prepare(s, err) && open_loop(s, err) && open_chronicle(s, err) && start(s, err);
    bool ok = started && run(s, err);
    const bool clean = stop(s, started);
    if (s->restarting)
        ok = adit_succession_restart(s->log, err);
    if (!ok)
        adit_log_record(s->log, err);
    if (!clean) {
        adit_log_flush(s->log);
        adit_process_abandon(ok ? EXIT_SUCCESS : adit_print_failure(err));
    }
    return ok;
}

static bool rehearse(session *s, adit_error *err)
{
    if (!prepare(s, err))
        return false;
    adit_plan_show(s->plan, &s->devices, s->plan->of[ADIT_OPT_API].text, s->log);
    const char *log_file = s->plan->of[ADIT_OPT_LOG_FILE].text;
    /* Only a warning, since the real run may be another user's. */
    const bool unwritable = log_file && !adit_file_is_writable(log_file);
    if (unwritable && errno == ENOENT)
        adit_log_line(s->log, ADIT_LOG_PLAIN, "The folder of the log file %s would be made.",
                      log_file);
    else if (unwritable)
        adit_log_line(s->log, ADIT_LOG_WARNING,
                      "the log file %s could not be opened by this user: %s", log_file,
                      strerror(errno));
    adit_log_line(s->log, ADIT_LOG_PLAIN,
                  "The settings are sound. This was a dry run: nothing was started.");
    return true;
}

bool adit_command_mine(const adit_arguments *arguments, adit_error *err)
{
    adit_rig_prepare();
    adit_mining_plan *plan = adit_plan_make(arguments, err);
    session *s = plan ? adit_alloc(sizeof *s, err) : NULL;
    bool ok = false;
    if (s) {
        s->plan = plan;
        adit_succession_begin(&s->succession, !plan->engine.watchdog_exit);
        s->supply = (adit_supply){.arguments = arguments, .plan = plan};
        const adit_log_options log = adit_choose_log(fileno(stdout), plan->of);
        s->log = adit_log_open(&log, err);
        if (s->log)
            ok = adit_value_is_on(&plan->of[ADIT_OPT_DRY_RUN]) ? rehearse(s, err) : mine(s, err);
        adit_supply_release(&s->supply);
        adit_outfit_release(&s->outfit);
        adit_log_close(s->log);
    }
    free(s);
    adit_plan_release(plan);
    return ok;
}
