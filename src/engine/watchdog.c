#include "engine/watchdog.h"

#include <math.h>
#include <string.h>

#define STARTUP_SECONDS 600.0 /* a driver may compile for minutes, whatever the time-out */

/* In units of the time-out, which is a minute by default. */
#define STALL_TIME 0.25
#define RELEASE_TIME 0.5
#define RESTART_TIME 3.0 /* for a start in a new process, whose kernels are compiled already */
#define FIRST_WAIT (1.0 / 60)
#define DROPPED_WAIT 10.0
#define LONGEST_WAIT 160.0
#define PROBATION_TIME 10.0 /* of good service, after which earlier failures are forgotten */

static double timeout_of(const adit_watchdog *dog)
{
    return adit_shared_setup(dog->shared)->settings.watchdog_seconds;
}

static size_t device_count(const adit_watchdog *dog)
{
    return adit_shared_setup(dog->shared)->devices.count;
}

static double longest_quiet(const adit_device_watch *watch)
{
    return fmax(watch->quiet[0], watch->quiet[1]);
}

/* Each try of a card that faults can cost the others a restart, so those tries grow rare. */
static double wait_seconds(const adit_watchdog *dog, const adit_device_watch *watch)
{
    if (!watch->dropped)
        return timeout_of(dog) * ldexp(FIRST_WAIT, (int)watch->strikes - 1);
    const int relapses = watch->proven ? (int)watch->strikes - (ADIT_MAX_RESTARTS + 1) : 0;
    return timeout_of(dog) * fmin(fmax(ldexp(DROPPED_WAIT, relapses), DROPPED_WAIT), LONGEST_WAIT);
}

static void enter(adit_device_watch *watch, adit_watch_phase phase)
{
    watch->phase = phase;
    watch->in_phase = watch->quiet[0] = watch->quiet[1] = 0;
}

static bool any_left(const adit_watchdog *dog)
{
    for (size_t i = 0; i < device_count(dog); i++)
        if (!dog->watches[i].dropped)
            return true;
    return false;
}

/* The settings are to blame only if no device could work with them; any other failure may pass. */
static adit_error_code blame(const adit_watchdog *dog)
{
    for (size_t i = 0; i < device_count(dog); i++)
        if (!dog->watches[i].misset)
            return ADIT_E_DEVICE;
    return adit_shared_setup(dog->shared)->devices.missing.count ? ADIT_E_DEVICE : ADIT_E_INPUT;
}

/* Announces what becomes of a device, or fails if that is the end of mining. */
static bool pass_sentence(const adit_watchdog *dog, size_t device, const adit_error *cause,
                          adit_error *err)
{
    const adit_setup *setup = adit_shared_setup(dog->shared);
    const adit_device_watch *watch = &dog->watches[device];
    const char *label = setup->devices.at[device].label;
    if (setup->settings.watchdog_exit)
        return adit_fail(err, watch->misset ? ADIT_E_INPUT : ADIT_E_DEVICE,
                         "%s: %s (exiting, as the watchdog is set to)", label, cause->message);
    if (!any_left(dog))
        return adit_fail(err, blame(dog), "%s: %s (no device is left to mine)", label,
                         cause->message);

    adit_log_event(setup->log, ADIT_EVENT_FAULT, ADIT_LOG_ERROR, "%s: %s", label, cause->message);
    if (watch->dropped)
        adit_log_event(setup->log, ADIT_EVENT_FAULT, ADIT_LOG_WARNING,
                       "%s: dropped; the other devices go on", label);
    else
        adit_log_line(setup->log, ADIT_LOG_WARNING, "%s: restarting%s in %.3g s (try %u of %d)",
                      label, watch->spoiled ? " the process" : "", wait_seconds(dog, watch),
                      watch->strikes, ADIT_MAX_RESTARTS);
    return true;
}

static bool take_out(adit_watchdog *dog, size_t device, const adit_error *cause, adit_error *err)
{
    adit_device_watch *watch = &dog->watches[device];
    adit_shared_enable(dog->shared, device, false);
    enter(watch, ADIT_WATCH_RELEASING);
    adit_text_clean(watch->fault, sizeof watch->fault, cause->message);
    watch->misset = cause->code == ADIT_E_INPUT;
    const adit_setup *setup = adit_shared_setup(dog->shared);
    /* OpenCL has one status for a fault and for a lack of memory. */
    const bool drivers = cause->code == ADIT_E_DEVICE || cause->code == ADIT_E_MEMORY;
    watch->spoiled = setup->settings.can_restart && drivers && !watch->dropped &&
                     (watch->proven || dog->spoiled);
    if (watch->spoiled && dog->spoiled) { /* one card's fault can take the whole driver with it */
        adit_log_line(setup->log, ADIT_LOG_ERROR, "%s: %s", setup->devices.at[device].label,
                      cause->message);
        return true;
    }
    watch->dropped |= ++watch->strikes > ADIT_MAX_RESTARTS || !watch->proven;
    if (watch->spoiled) {
        dog->spoiled = true;
        dog->restart_in = watch->dropped ? 0 : wait_seconds(dog, watch);
    }
    return pass_sentence(dog, device, cause, err);
}

static void note_progress(adit_watchdog *dog, size_t device, const adit_device_report *report,
                          double elapsed)
{
    const adit_setup *setup = adit_shared_setup(dog->shared);
    adit_device_watch *watch = &dog->watches[device];
    if (report->tests_passed != watch->tests_passed && watch->phase == ADIT_WATCH_STARTING) {
        if (watch->strikes > 0)
            adit_log_event(setup->log, ADIT_EVENT_RECOVERY, ADIT_LOG_GOOD, "%s: recovered",
                           setup->devices.at[device].label);
        watch->dropped = false;
        watch->proven = true;
        enter(watch, ADIT_WATCH_SERVING);
    }
    watch->tests_passed = report->tests_passed;
    if (watch->phase != ADIT_WATCH_SERVING)
        return;

    for (size_t i = 0; i < setup->settings.coin_count; i++) {
        watch->quiet[i] =
            report->miners[i].beats == watch->beats[i] ? watch->quiet[i] + elapsed : 0;
        watch->beats[i] = report->miners[i].beats;
    }
    if (watch->in_phase > PROBATION_TIME * timeout_of(dog))
        watch->strikes = 0;
}

static bool check_in_service(adit_watchdog *dog, size_t device, const adit_device_record *record,
                             adit_error *err)
{
    const adit_device_watch *watch = &dog->watches[device];
    const double timeout = timeout_of(dog);
    adit_error cause = record->failure;
    if (cause.code != ADIT_E_NONE)
        return take_out(dog, device, &cause, err);

    const bool resumed = watch->proven && watch->tests_passed == 0;
    const double start = resumed ? RESTART_TIME * timeout : fmax(STARTUP_SECONDS, timeout);
    if (watch->phase == ADIT_WATCH_STARTING && watch->in_phase > start)
        adit_error_set(&cause, ADIT_E_DEVICE, "hung: not started after %.0f s; check the driver",
                       watch->in_phase);
    else if (longest_quiet(watch) > timeout)
        adit_error_set(&cause, ADIT_E_DEVICE,
                       "hung: no progress for %g s; check its overclock, power and riser", timeout);
    return cause.code == ADIT_E_NONE || take_out(dog, device, &cause, err);
}

static bool check_releasing(adit_watchdog *dog, size_t device, const adit_device_record *record,
                            adit_error *err)
{
    adit_device_watch *watch = &dog->watches[device];
    if (record->released) {
        watch->phase = ADIT_WATCH_WAITING;
        return true;
    }
    if (watch->dropped || dog->spoiled || watch->in_phase <= RELEASE_TIME * timeout_of(dog))
        return true;
    watch->dropped = true;
    adit_error cause;
    adit_error_set(&cause, ADIT_E_DEVICE,
                   "stuck inside its driver; restart adit, or reboot if that does not help");
    return pass_sentence(dog, device, &cause, err);
}

static void check_waiting(adit_watchdog *dog, size_t device)
{
    adit_device_watch *watch = &dog->watches[device];
    if (watch->spoiled || watch->in_phase < wait_seconds(dog, watch))
        return;
    watch->restarts++;
    enter(watch, ADIT_WATCH_STARTING);
    adit_shared_enable(dog->shared, device, true);
}

/* The device in service whose thread gave up first, and so is to blame for any others; or 0. */
static size_t first_to_fail(const adit_watchdog *dog)
{
    size_t first = 0;
    double when = INFINITY;
    for (size_t i = 0; i < device_count(dog); i++) {
        adit_device_record record;
        adit_shared_inspect(dog->shared, &record, i);
        if (dog->watches[i].phase <= ADIT_WATCH_SERVING && record.failure.code != ADIT_E_NONE &&
            record.failed_at < when) {
            first = i;
            when = record.failed_at;
        }
    }
    return first;
}

void adit_watchdog_resume(adit_watchdog *dog, size_t device, const adit_device_watch *last)
{
    adit_device_watch *watch = &dog->watches[device];
    *watch = (adit_device_watch){.strikes = last->strikes,
                                 .dropped = last->dropped,
                                 .misset = last->misset,
                                 .proven = last->proven,
                                 .restarts = last->restarts + (last->spoiled && !last->dropped)};
    memcpy(watch->fault, last->fault, sizeof watch->fault);
    if (watch->dropped) {
        watch->phase = ADIT_WATCH_WAITING;
        adit_shared_release_device(dog->shared, device);
    }
}

bool adit_watchdog_check(adit_watchdog *dog, double elapsed, adit_error *err)
{
    const size_t first = first_to_fail(dog);
    dog->restart_in -= elapsed;
    bool ok = true;
    for (size_t turn = 0; ok && turn < device_count(dog); turn++) {
        const size_t i = (first + turn) % device_count(dog);
        adit_device_watch *watch = &dog->watches[i];
        adit_device_record record;
        adit_shared_inspect(dog->shared, &record, i);
        watch->in_phase += elapsed;
        note_progress(dog, i, &record.report, elapsed);

        if (watch->phase == ADIT_WATCH_WAITING)
            check_waiting(dog, i);
        else if (watch->phase == ADIT_WATCH_RELEASING)
            ok = check_releasing(dog, i, &record, err);
        else
            ok = check_in_service(dog, i, &record, err);
    }
    return ok;
}

adit_device_state adit_watchdog_state(const adit_watchdog *dog, size_t device,
                                      adit_device_state reported)
{
    const adit_device_watch *watch = &dog->watches[device];
    if (watch->dropped)
        return ADIT_FAILED;
    const bool ailing = watch->strikes > 0 || watch->spoiled;
    return watch->phase != ADIT_WATCH_SERVING && ailing ? ADIT_RECOVERING : reported;
}

bool adit_watchdog_started(const adit_watchdog *dog)
{
    for (size_t i = 0; i < device_count(dog); i++)
        if (dog->watches[i].tests_passed > 0)
            return true;
    return false;
}

bool adit_watchdog_moving(const adit_watchdog *dog, double seconds)
{
    for (size_t i = 0; !dog->spoiled && i < device_count(dog); i++) {
        const adit_device_watch *watch = &dog->watches[i];
        /* A device that never worked in this process would not work in the next. */
        const bool stuck = watch->phase == ADIT_WATCH_RELEASING && watch->tests_passed > 0;
        if (stuck || longest_quiet(watch) >= seconds)
            return false;
    }
    return true;
}

double adit_watchdog_stall(const adit_watchdog *dog, size_t device)
{
    const double quiet = longest_quiet(&dog->watches[device]);
    return quiet >= STALL_TIME * timeout_of(dog) ? quiet : 0;
}
