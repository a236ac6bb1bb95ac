#include "cli/settings/choices.h"

#include <stdio.h>
#include <string.h>

#include "cli/settings/card_values.h"
#include "cli/settings/suggest.h"

typedef struct name_list {
    char text[400];
} name_list;

static void list_add(name_list *list, const char *name)
{
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", name);
}

const adit_coin *adit_choose_coin(const char *name, adit_error *err)
{
    const adit_coin *coin = adit_coin_named(name);
    if (coin)
        return coin;
    adit_nearest nearest = {.word = name};
    for (size_t i = 0; adit_coins[i]; i++) {
        const adit_algorithm *algorithm = adit_coins[i]->algorithm;
        adit_nearest_offer(&nearest, algorithm->name, algorithm->name);
        adit_nearest_offer(&nearest, algorithm->coin, algorithm->name);
    }
    if (nearest.best)
        adit_error_set(err, ADIT_E_INPUT, "unknown algorithm %s; did you mean %s?",
                       adit_word_shown(name).text, nearest.best);
    else
        adit_error_set(err, ADIT_E_INPUT, "unknown algorithm %s; adit has %s",
                       adit_word_shown(name).text, adit_with_coins("{algo:, }").text);
    return NULL;
}

/* The algorithm's own copy of `wanted`, or NULL. Adds its kernels to `known`. */
static const char *find_kernel(const adit_algorithm *algorithm, const char *wanted,
                               name_list *known)
{
    const char *name;
    for (size_t i = 0; (name = algorithm->kernel_name(NULL, i)) != NULL; i++) {
        if (strcmp(name, wanted) == 0)
            return name;
        if (!strstr(known->text, name))
            list_add(known, name);
    }
    return NULL;
}

/* The first coin that has knobs says what is wrong, unless another understands them. */
static bool check_tune(const adit_coin *const *coins, size_t count, const adit_value *tune,
                       adit_error *err)
{
    adit_error why = {0};
    if (count > 0)
        adit_error_set(&why, ADIT_E_INPUT, "is of no use for %s, which has no knobs; leave it out",
                       coins[0]->algorithm->name);
    for (size_t i = count; tune->text && i-- > 0;) {
        const adit_knob *knobs = coins[i]->algorithm->knobs;
        adit_choice choice;
        uint32_t named;
        if (knobs && adit_choice_parse(&choice, &named, knobs, tune->text, &why))
            return true;
    }
    return !tune->text || adit_value_fail(err, tune, ADIT_OPT_TUNE, "%s", why.message);
}

bool adit_choose_search(adit_search_options *search, const adit_coin *const *coins, size_t count,
                        const adit_value *of, adit_error *err)
{
    static const adit_value none; /* for the rig, while each card has its own */
    const adit_value *kernel =
        adit_value_varies(&of[ADIT_OPT_KERNEL], ADIT_OPT_KERNEL) ? &none : &of[ADIT_OPT_KERNEL];
    name_list known = {""};
    bool found = !kernel->text;
    for (size_t i = 0; i < count; i++) {
        search[i] = (adit_search_options){
            .kernel = kernel->text ? find_kernel(coins[i]->algorithm, kernel->text, &known) : NULL,
            .flags = adit_flags_of(coins[i], of),
            .tune = of[ADIT_OPT_TUNE].text,
            .retune = adit_value_is_on(&of[ADIT_OPT_RETUNE]),
        };
        found = found || search[i].kernel;
    }
    if (!found)
        return adit_value_fail(err, kernel, ADIT_OPT_KERNEL, "takes one of %s", known.text);
    return adit_value_varies(&of[ADIT_OPT_TUNE], ADIT_OPT_TUNE) ||
           check_tune(coins, count, &of[ADIT_OPT_TUNE], err);
}

bool adit_check_work_height(const adit_value *of, adit_error *err)
{
    const adit_value *height = &of[ADIT_OPT_HEIGHT];
    return !height->text || height->number > 0 ||
           adit_value_fail(err, height, ADIT_OPT_HEIGHT,
                           "must be 1 or more here; leave it out for a recent height");
}

/* Selects again, with the CPU named too, so that it leaves room for the others' threads. */
static bool add_cpu(adit_device_list *chosen, const adit_rig *rig, const char *selection,
                    unsigned threads, adit_error *err)
{
    char list[ADIT_MAX_VALUE + 8];
    snprintf(list, sizeof list, "%s%s", selection ? selection : "", selection ? "," : "");
    for (size_t i = 0; !selection && i < chosen->count; i++)
        snprintf(list + strlen(list), sizeof list - strlen(list), "%u,", chosen->at[i].index);
    snprintf(list + strlen(list), sizeof list - strlen(list), "cpu");
    return adit_rig_select(chosen, rig, list, threads, err);
}

/* Adds where -d was set, and is false. */
static bool fail_at(const adit_value *devices, adit_error *err)
{
    if (devices->file)
        adit_error_set(err, err->code, "%s, line %u: %s", devices->file, devices->line,
                       err->message);
    return false;
}

bool adit_choose_devices(adit_device_list *chosen, const adit_value *of, adit_error *err)
{
    const adit_value *devices = &of[ADIT_OPT_DEVICES];
    const unsigned threads = (unsigned)of[ADIT_OPT_THREADS].number;
    adit_rig rig;
    if (!adit_rig_choose(chosen, &rig, devices->text, threads, err) ||
        !adit_rig_all_found(chosen, &rig, err))
        return fail_at(devices, err);
    return !adit_value_is_on(&of[ADIT_OPT_HYBRID]) ||
           add_cpu(chosen, &rig, devices->text, threads, err);
}

/* A card that one API has turned down may still run through another, more slowly. */
static void warn_of_refusals(const adit_rig *rig, adit_log *log)
{
    for (size_t i = 0; adit_api_at(i); i++)
        if (rig->absent[i].code == ADIT_E_DEVICE)
            adit_log_line(log, ADIT_LOG_WARNING, "%s is not used: %s", adit_api_at(i),
                          rig->absent[i].message);
}

bool adit_choose_mining_devices(adit_device_list *chosen, const adit_value *of, bool for_pay,
                                adit_log *log, adit_error *err)
{
    const adit_value *devices = &of[ADIT_OPT_DEVICES];
    const unsigned threads = (unsigned)of[ADIT_OPT_THREADS].number;
    adit_rig rig;
    if (!adit_rig_choose(chosen, &rig, devices->text, threads, err))
        return fail_at(devices, err);

    adit_device_list paying = *chosen;
    adit_error why;
    if (for_pay && adit_rig_spare_cpu(&paying, &rig, !devices->text, &why)) {
        *chosen = paying;
    } else if (for_pay && adit_value_is_on(&of[ADIT_OPT_DRY_RUN])) {
        adit_log_line(log, ADIT_LOG_WARNING, "mining would not start on this machine now: %s",
                      why.message);
    } else if (for_pay) {
        *err = why;
        return fail_at(devices, err);
    }
    if (!devices->text && !adit_rig_all_loaded(&rig, &why))
        adit_log_line(log, ADIT_LOG_WARNING, "%s; going on without it", why.message);
    for (size_t i = 0; i < chosen->count; i++)
        if (adit_rig_is_second_best(&rig, &chosen->at[i], &why))
            adit_log_line(log, ADIT_LOG_WARNING, "%s", why.message);
    if (for_pay && !devices->text)
        adit_rig_note_broken_drivers(chosen, &rig);
    warn_of_refusals(&rig, log);
    if (!adit_rig_all_found(chosen, &rig, &why))
        adit_log_line(log, ADIT_LOG_WARNING,
                      "%s; the others go on, and the rig is unhealthy until a restart finds all",
                      why.message);
    return true;
}

adit_log_options adit_choose_log(int fd, const adit_value *of)
{
    const bool dry = adit_value_is_on(&of[ADIT_OPT_DRY_RUN]);
    return (adit_log_options){.fd = fd,
                              .no_colour = adit_value_is_on(&of[ADIT_OPT_NO_COLOR]),
                              .verbose = adit_value_is_on(&of[ADIT_OPT_VERBOSE]),
                              .path = dry ? NULL : of[ADIT_OPT_LOG_FILE].text};
}
