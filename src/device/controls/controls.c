#include "device/controls/controls.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/controls/record.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/process.h"

#define ROUNDING 1.0 /* by which a value may differ when it is read back */

struct adit_controls {
    adit_device_info info;
    adit_wishes wishes;
    adit_log *log;
    pthread_t thread;
    atomic_bool started, stopping, stopped;
    atomic_int milliwatts_to_hold;

    pthread_mutex_t lock; /* guards the rest, and is held across the driver's calls */
    pthread_cond_t told_to_stop;
    adit_panel *panel;
    adit_record record;
    bool unguarded;    /* it has refused a power limit or a fan speed */
    bool has_two;      /* memory offsets, for building and for mining */
    bool building;     /* which of them it has */
    double offsets[2]; /* by `building` */
};

static adit_label amount(adit_control control, double value)
{
    const char *unit = control == ADIT_POWER_LIMIT ? " W" : control == ADIT_FAN ? "%" : " MHz";
    adit_label label;
    snprintf(label.text, sizeof label.text, control >= ADIT_CORE_OFFSET ? "%+.0f%s" : "%.0f%s",
             value, unit);
    return label;
}

static void save(adit_controls *c)
{
    adit_error err;
    if (!adit_record_save(&c->record, &err))
        adit_log_line(c->log, ADIT_LOG_WARNING, "%s: %s", c->info.label, err.message);
}

/* What will not go back stays in the record. */
static void restore(adit_controls *c, const char *when)
{
    char list[100] = "";
    for (adit_control control = ADIT_CONTROLS; control-- > 0;) {
        if (!c->record.moved[control])
            continue;
        adit_error err;
        const size_t used = strlen(list);
        c->record.moved[control] =
            !c->panel->write(c->panel, control, c->record.before[control], &err);
        if (c->record.moved[control])
            adit_log_line(c->log, ADIT_LOG_WARNING,
                          "%s: cannot restore its %s: %s; the next start tries again",
                          c->info.label, adit_control_name(control), err.message);
        else
            snprintf(list + used, sizeof list - used, "%s%s", used ? ", " : "",
                     adit_control_name(control));
    }
    save(c);
    if (*list)
        adit_log_line(c->log, ADIT_LOG_INFO, "%s: restored%s: %s", c->info.label, when, list);
}

static bool check_range(adit_control control, double value, const adit_control_state *gauge,
                        adit_error *err)
{
    return (value >= gauge->least && value <= gauge->most) ||
           adit_fail(err, ADIT_E_INPUT, "%s is outside the card's range, %s to %s",
                     amount(control, value).text, amount(control, gauge->least).text,
                     amount(control, gauge->most).text);
}

/* An offset, or a lock above the clock that the card is set to. */
static bool may_strain(adit_control control, double value, const adit_control_state *gauge)
{
    return control >= ADIT_CORE_OFFSET ||
           (control >= ADIT_CORE_LOCK && !gauge->measured && value > gauge->now.value);
}

static bool check_wish(const adit_controls *c, adit_control control, double value,
                       const adit_control_state *gauge, adit_error *err)
{
    if (c->unguarded && may_strain(control, value, gauge))
        return adit_fail(err, ADIT_E_INPUT, "the card lacks the power limit or fan speed for it");
    return check_range(control, value, gauge, err);
}

static bool read_back(adit_controls *c, adit_control control, double value,
                      adit_control_state *gauge, adit_error *err)
{
    return c->panel->read(c->panel, control, gauge, err) &&
           (gauge->measured ||
            (fabs(gauge->now.value - value) <= ROUNDING &&
             !(control == ADIT_FAN && gauge->now.automatic)) ||
            adit_fail(err, ADIT_E_DEVICE, "the card took it, but reads back %s",
                      amount(control, gauge->now.value).text));
}

/* A write that fails may have come half way: one fan of two, or an edit without its commit. */
static bool stands_at(adit_controls *c, adit_control control, adit_position position)
{
    adit_control_state gauge;
    adit_error ignored;
    if (!c->panel->read(c->panel, control, &gauge, &ignored))
        return false;
    const bool drifts = gauge.measured || (control == ADIT_FAN && position.automatic);
    return gauge.now.automatic == position.automatic &&
           (drifts || gauge.now.value == position.value);
}

/* Notes where the control stands and moves it. `gauge` is a fresh reading, before and after. */
static bool move(adit_controls *c, adit_control control, double value, adit_control_state *gauge,
                 adit_error *err)
{
    adit_record *record = &c->record;
    const bool moved_before = record->moved[control];
    if (!moved_before)
        record->before[control] = gauge->now;
    record->moved[control] = true;
    if (!adit_record_save(record, err)) {
        record->moved[control] = moved_before;
        return false;
    }
    const bool written = c->panel->write(c->panel, control, (adit_position){value, false}, err);
    if (written && read_back(c, control, value, gauge, err))
        return true;

    adit_error ignored;
    record->moved[control] =
        !written && stands_at(c, control, gauge->now)
            ? moved_before
            : !c->panel->write(c->panel, control, record->before[control], &ignored);
    save(c);
    return false;
}

/* `*value` gets the wish in the control's own unit, or 0 if that cannot be known. */
static bool grant(adit_controls *c, adit_control control, double *value, adit_error *err)
{
    const adit_wish wish = c->wishes.of[control];
    const bool relative = control == ADIT_POWER_LIMIT && wish.percent;
    *value = relative ? 0 : wish.value;
    adit_control_state gauge;
    if (!c->panel || !c->panel->read(c->panel, control, &gauge, err))
        return false;
    if (relative && gauge.standard <= 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the card's default is not known; give watts");
    if (relative)
        *value = round(gauge.standard * wish.value / 100);

    const adit_position before = gauge.now;
    if (!check_wish(c, control, *value, &gauge, err) || !move(c, control, *value, &gauge, err))
        return false;
    adit_log_line(c->log, ADIT_LOG_INFO, "%s: %s set to %s; it reads %s, and read %s before",
                  c->info.label, adit_control_name(control), amount(control, *value).text,
                  amount(control, gauge.now.value).text, amount(control, before.value).text);
    return true;
}

static void go_without(adit_controls *c, adit_control control, double value, const adit_error *why)
{
    adit_log_line(c->log, ADIT_LOG_WARNING, "%s: mining without --%s: %s", c->info.label,
                  adit_control_name(control), why->message);
    c->unguarded |= control <= ADIT_FAN;
    if (control == ADIT_POWER_LIMIT && value > 0) {
        c->milliwatts_to_hold = (int)(1e3 * value);
        adit_log_line(c->log, ADIT_LOG_INFO, "%s: adit will hold it to %s by resting it",
                      c->info.label, amount(control, value).text);
    }
}

/* Goes to the offset for building, since a table comes first. */
static bool prepare_offsets(adit_controls *c, adit_error *err)
{
    adit_control_state gauge;
    if (!c->panel || !c->panel->read(c->panel, ADIT_MEM_OFFSET, &gauge, err))
        return false;
    c->offsets[false] = gauge.now.value;
    c->offsets[true] = c->wishes.build_mem_offset.value;
    if (c->offsets[true] > c->offsets[false])
        return adit_fail(err, ADIT_E_INPUT, "it is above the offset for mining, %s",
                         amount(ADIT_MEM_OFFSET, c->offsets[false]).text);
    if (!check_range(ADIT_MEM_OFFSET, c->offsets[true], &gauge, err) ||
        !move(c, ADIT_MEM_OFFSET, c->offsets[true], &gauge, err))
        return false;
    adit_log_line(c->log, ADIT_LOG_INFO, "%s: mem-offset is %s while a table is built",
                  c->info.label, amount(ADIT_MEM_OFFSET, gauge.now.value).text);
    return c->has_two = c->building = true;
}

/* A card that has no panel is left with `err` as the reason for every refusal. */
static void open_panel(adit_controls *c, adit_error *err)
{
    adit_error_set(err, ADIT_E_UNAVAILABLE, "neither NVML nor amdgpu has controls for it");
    if (!c->info.pci.known)
        return;
    c->panel = adit_nvml_panel_open(adit_host.nvml, c->info.pci);
    if (!c->panel)
        c->panel = adit_amdgpu_panel_open(adit_host.pci_devices, c->info.pci);
    if (c->panel && !adit_record_take(&c->record, err)) {
        adit_log_line(c->log, ADIT_LOG_WARNING, "%s: its controls are left alone: %s",
                      c->info.label, err->message);
        c->panel->close(c->panel);
        c->panel = NULL;
    }
}

static void begin(adit_controls *c)
{
    adit_error err;
    open_panel(c, &err);
    if (c->panel)
        restore(c, " after a run that did not end properly");
    for (adit_control control = 0; control < ADIT_CONTROLS; control++) {
        double value;
        if (c->wishes.of[control].given && !grant(c, control, &value, &err))
            go_without(c, control, value, &err);
    }
    if (c->wishes.build_mem_offset.given && !prepare_offsets(c, &err))
        adit_log_line(c->log, ADIT_LOG_WARNING, "%s: mining without --build-mem-offset: %s",
                      c->info.label, err.message);
}

static void end(adit_controls *c)
{
    c->has_two = false;
    if (c->panel) {
        restore(c, "");
        c->panel->close(c->panel);
    }
    adit_record_release(&c->record);
}

/* A stop comes without the lock, which a dying card may keep, so its signal can be missed. */
static void *run_thread(void *argument)
{
    adit_controls *c = argument;
    pthread_mutex_lock(&c->lock);
    begin(c);
    c->started = true;
    while (!c->stopping)
        adit_cond_wait_until(&c->told_to_stop, &c->lock, adit_now() + 1);
    end(c);
    pthread_mutex_unlock(&c->lock);
    c->stopped = true;
    return NULL;
}

static bool asks_anything(const adit_wishes *wishes)
{
    bool any = wishes->build_mem_offset.given;
    for (adit_control control = 0; control < ADIT_CONTROLS; control++)
        any |= wishes->of[control].given;
    return any;
}

adit_controls *adit_controls_start(const adit_device_info *info, const adit_wishes *wishes,
                                   adit_log *log)
{
    adit_record record;
    if (!adit_record_locate(&record, info->pci) && !asks_anything(wishes))
        return NULL;
    adit_controls *c = malloc(sizeof *c);
    if (c) {
        *c = (adit_controls){.info = *info, .wishes = *wishes, .log = log, .record = record};
        pthread_mutex_init(&c->lock, NULL);
        adit_cond_init(&c->told_to_stop);
        if (adit_thread_start(&c->thread, run_thread, c) == 0)
            return c;
    }
    adit_log_line(log, ADIT_LOG_WARNING, "%s: its controls are left alone, for lack of memory",
                  info->label);
    free(c);
    return NULL;
}

void adit_controls_stop(adit_controls *c)
{
    if (!c)
        return;
    c->stopping = true;
    pthread_cond_signal(&c->told_to_stop);
}

bool adit_controls_await(adit_controls *c, double deadline)
{
    while (c && !(c->stopping ? c->stopped : c->started)) {
        if (adit_now() >= deadline) {
            adit_log_line(c->log, ADIT_LOG_WARNING, "%s: its controls do not answer%s",
                          c->info.label, c->stopping ? "; the next start restores them" : "");
            return false;
        }
        adit_sleep(0.002);
    }
    return true;
}

void adit_controls_free(adit_controls *c)
{
    if (!c)
        return;
    pthread_join(c->thread, NULL);
    pthread_cond_destroy(&c->told_to_stop);
    pthread_mutex_destroy(&c->lock);
    free(c);
}

/* A card that fails to move is held at the lower offset, or a table would be built too fast. */
static void change_offset(adit_controls *c, bool building)
{
    adit_error err;
    c->building = building;
    if (c->panel->write(c->panel, ADIT_MEM_OFFSET, (adit_position){c->offsets[building], false},
                        &err))
        return;
    adit_log_line(c->log, ADIT_LOG_WARNING, "%s: cannot change its mem-offset: %s", c->info.label,
                  err.message);
    c->offsets[false] = c->offsets[true];
}

void adit_controls_building(adit_controls *c, bool building)
{
    if (!c || !c->wishes.build_mem_offset.given)
        return;
    pthread_mutex_lock(&c->lock);
    if (c->has_two && c->building != building)
        change_offset(c, building);
    pthread_mutex_unlock(&c->lock);
}

double adit_controls_watts_to_hold(const adit_controls *c)
{
    return c ? c->milliwatts_to_hold / 1e3 : 0;
}
