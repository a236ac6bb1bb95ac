#include "check/check.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "check/verdict.h"
#include "os/clock.h"
#include "report/json.h"

static size_t find_kind(const char *name, size_t length)
{
    size_t i = 0;
    while (i < ADIT_CHECKS && (strlen(adit_check_kinds[i].name) != length ||
                               strncmp(name, adit_check_kinds[i].name, length) != 0))
        i++;
    return i;
}

static bool choose(unsigned *chosen, const char *list, adit_error *err)
{
    *chosen = list ? 0 : (1U << ADIT_CHECKS) - 1;
    while (list) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        while (length > 0 && list[length - 1] == ' ')
            length--;
        const size_t kind = find_kind(list, length);
        if (kind == ADIT_CHECKS)
            return adit_fail(err, ADIT_E_INPUT,
                             "--only: there is no check \"%.*s\"; choose from " ADIT_CHECK_NAMES,
                             (int)adit_min(length, 64), list);
        *chosen |= 1U << kind;
        list = strchr(list, ',');
        list = list ? list + 1 : NULL;
    }
    return true;
}

static unsigned barrier_bit(void)
{
    return 1U << find_kind("barrier", strlen("barrier"));
}

static bool validate(const adit_check_settings *settings, unsigned chosen, adit_error *err)
{
    const char *folder = settings->artifacts;
    if (settings->groups > ADIT_BARRIER_MAX_GROUPS)
        return adit_fail(err, ADIT_E_INPUT, "--groups is at most %d", ADIT_BARRIER_MAX_GROUPS);
    if (folder && (!*folder || strlen(folder) > PATH_MAX / 2))
        return adit_fail(err, ADIT_E_INPUT, "--artifacts needs a folder's name, of 1 to %d bytes",
                         PATH_MAX / 2);
    return !folder || (chosen & barrier_bit()) ||
           adit_fail(err, ADIT_E_INPUT,
                     "--artifacts belongs to the barrier check; add it to --only");
}

/* Several devices each get a folder of their own. */
static void set_up(adit_device_run *run, const adit_check_settings *settings, unsigned chosen,
                   const adit_device_list *devices, size_t i)
{
    const adit_device_info *info = &devices->at[i];
    run->settings = *settings;
    run->info = *info;
    run->chosen = chosen;
    if (settings->artifacts && devices->count == 1)
        snprintf(run->artifacts, sizeof run->artifacts, "%s", settings->artifacts);
    else if (settings->artifacts)
        snprintf(run->artifacts, sizeof run->artifacts, "%s/%u-%s", settings->artifacts,
                 info->index, adit_api_name(info));
}

/* Prints each result as it comes. */
static void run_once(adit_device_run *run, bool aloud)
{
    if (aloud)
        adit_print_heading(run);
    adit_device_run_start(run);
    for (size_t check = 0; check < ADIT_CHECKS; check++) {
        while (run->current <= check && !adit_device_run_has_ended(run))
            adit_sleep(ADIT_DEVICE_RUN_NAP_SECONDS);
        if (aloud)
            adit_print_finding(run, check);
    }
    if (aloud)
        adit_print_verdict(run, NULL);
}

static void print_run(const adit_device_run *run, const adit_watch *watch)
{
    adit_print_heading(run);
    for (size_t check = 0; check < ADIT_CHECKS; check++)
        adit_print_finding(run, check);
    adit_print_verdict(run, watch);
}

/* The rig passes only if every device does, so here a skip outranks a pass. */
static adit_grade sum_up(const adit_device_run *runs, const adit_watch *watches, size_t count,
                         adit_error *err)
{
    adit_grade overall = ADIT_PASS;
    for (size_t i = 0; i < count; i++) {
        adit_error why;
        const adit_grade grade =
            adit_device_run_grade(&runs[i], watches ? &watches[i] : NULL, &why);
        if (grade != ADIT_PASS && (overall == ADIT_PASS || grade > overall)) {
            overall = grade;
            *err = why;
        }
    }
    return overall;
}

static json_t *report_json(adit_grade overall, const adit_device_run *runs,
                           const adit_watch *watches, size_t count)
{
    json_t *devices = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(devices,
                              adit_device_run_json(&runs[i], watches ? &watches[i] : NULL));
    return json_pack("{s:s, s:o}", "verdict", adit_grade_name(overall), "devices", devices);
}

static void print_overall(adit_grade overall)
{
    fputs("overall: ", stdout);
    for (const char *c = adit_grade_name(overall); *c; c++)
        putchar(toupper(*c));
    putchar('\n');
}

/* The barrier check alone, on one device, prints just its own report: the text of stdout.txt. */
static bool is_barrier_alone(const adit_device_run *runs, size_t count)
{
    return count == 1 && runs->chosen == barrier_bit() && runs->settings.duration == 0;
}

static void print_barrier_alone(const adit_device_run *run, adit_grade overall, adit_error *err)
{
    const size_t check = find_kind("barrier", strlen("barrier"));
    const char *report = run->findings[check].detail;
    if (report && *report) {
        fputs(report, stdout);
    } else {
        print_run(run, NULL);
        print_overall(overall);
    }
    if (overall == ADIT_FAIL)
        adit_error_set(err, err->code, "%s; %s", err->message, adit_check_kinds[check].advice);
}

static bool run(adit_device_run *runs, adit_watch *watches, size_t count, adit_error *err)
{
    const bool json = runs->settings.json, alone = is_barrier_alone(runs, count);
    if (watches)
        adit_soak(watches, runs, count);
    for (size_t i = 0; i < count; i++) {
        if (!watches)
            run_once(&runs[i], !json && !alone);
        else if (!json)
            print_run(&runs[i], &watches[i]);
    }

    const adit_grade overall = sum_up(runs, watches, count, err);
    if (json)
        return adit_print_json(report_json(overall, runs, watches, count), err) &&
               overall == ADIT_PASS;
    if (alone)
        print_barrier_alone(runs, overall, err);
    else
        print_overall(overall);
    return overall == ADIT_PASS;
}

bool adit_check(const adit_check_settings *settings, const adit_device_list *devices,
                adit_error *err)
{
    unsigned chosen;
    if (!choose(&chosen, settings->only, err) || !validate(settings, chosen, err))
        return false;
    if (devices->count == 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "there is no device to check; see `adit devices`");
    adit_device_run *runs = adit_alloc(devices->count * sizeof *runs, err);
    if (!runs)
        return false;
    for (size_t i = 0; i < devices->count; i++)
        set_up(&runs[i], settings, chosen, devices, i);

    adit_watch watches[ADIT_MAX_DEVICES];
    const bool ok = run(runs, settings->duration > 0 ? watches : NULL, devices->count, err);
    bool released = true;
    for (size_t i = 0; i < devices->count; i++)
        released = adit_device_run_release(&runs[i]) && released;
    if (released)
        free(runs);
    return ok;
}
