/* What `adit bench --report` adds for Ergo: the variants, a block, and the card with less room. */
#include "coins/ergo/bench/bench.h"

#include <math.h>

#include "coins/ergo/flags.h"

#define SHORT_SECONDS 2.0

/* A copy of a trial's settings, whose flags can be changed. */
typedef struct altered {
    adit_bench_settings settings;
    adit_value flags[ADIT_ERGO_FLAGS];
} altered;

static void alter(altered *a, const adit_trial *trial)
{
    a->settings = *trial->settings;
    a->settings.search.flags = a->flags;
    for (size_t i = 0; i < ADIT_ERGO_FLAGS; i++)
        a->flags[i] = adit_flag(trial->settings->search.flags, i);
}

static double table_mib(const adit_trial *trial)
{
    return 32 * json_number_value(json_object_get(trial->json, "rows")) / ADIT_MIB;
}

/* `share` is of the table's size. */
static bool measure_room(const adit_trial *trial, double share, bool with_block, adit_error *err)
{
    altered a;
    alter(&a, trial);
    a.settings.window = 0;
    a.settings.duration = fmin(adit_trial_seconds(trial), SHORT_SECONDS);
    a.settings.search.retune = !with_block;
    a.flags[ADIT_ERGO_SWEEP].number = a.flags[ADIT_ERGO_VARIANTS].number = 0;
    a.flags[ADIT_ERGO_BLOCK_SECONDS].number = with_block ? a.settings.duration : 0;
    a.flags[ADIT_ERGO_TABLE_LIMIT].number = share * table_mib(trial);

    const adit_trial own = {&a.settings, trial->dev, json_pack("{s:f}", "room", share)};
    json_array_append_new(json_object_get(trial->json, "rooms"), own.json);
    adit_trial_say(trial, "\n  with room for %.0f%% of the table%s", 100 * share,
                   with_block ? ", through a block" : "");
    return adit_bench_once(&own, err);
}

bool adit_bench_survey(const adit_trial *trial, adit_error *err)
{
    altered a;
    alter(&a, trial);
    a.flags[ADIT_ERGO_VARIANTS].number = 1;
    if (!adit_bench_once(&(adit_trial){&a.settings, trial->dev, trial->json}, err))
        return false;
    json_object_set_new(trial->json, "rooms", json_array());

    static const double smaller[] = {0.92, 0.75};
    const double limit = a.flags[ADIT_ERGO_TABLE_LIMIT].number;
    const double allowed = limit > 0 ? fmin(limit / table_mib(trial), 1) : 1;
    bool ok = measure_room(trial, allowed, true, err);
    for (size_t i = 0; ok && i < ADIT_COUNT(smaller); i++)
        ok = smaller[i] > allowed || measure_room(trial, smaller[i], false, err);
    return ok;
}
