/* `adit bench`. */
#include <string.h>

#include "bench/bench.h"
#include "cli/commands/commands.h"
#include "cli/settings/choices.h"

/* The flags that suit only some subjects. */
static const struct {
    adit_option_id id;
    const char *subjects;
} special[] = {
    {ADIT_OPT_SWEEP, "autolykos2"},
    {ADIT_OPT_VARIANTS, "autolykos2"},
    {ADIT_OPT_TABLE_LIMIT, "autolykos2 and dual"},
    {ADIT_OPT_HYBRID, "autolykos2 and neptune"},
    {ADIT_OPT_HEIGHT, "autolykos2, neptune and dual"},
    {ADIT_OPT_KERNEL, "autolykos2, neptune and dual"},
    {ADIT_OPT_WINDOW, "autolykos2, neptune and dual"},
    {ADIT_OPT_BALANCE, "dual"},
    {ADIT_OPT_SIZE, "sparse"},
    {ADIT_OPT_CUSPARSELT, "sparse"},
};

static bool check_flags(const char *subject, const adit_value *of, adit_error *err)
{
    for (size_t i = 0; i < ADIT_COUNT(special); i++) {
        const adit_option_id id = special[i].id;
        if (of[id].text && !strstr(special[i].subjects, subject))
            return adit_value_fail(err, &of[id], id, "is for %s, not for %s; leave it out",
                                   special[i].subjects, subject);
    }
    static const adit_option_id solo[] = {ADIT_OPT_SWEEP, ADIT_OPT_VARIANTS, ADIT_OPT_WINDOW};
    for (size_t i = 0; i < ADIT_COUNT(solo); i++)
        if (adit_value_is_on(&of[ADIT_OPT_HYBRID]) && adit_value_is_on(&of[solo[i]]))
            return adit_value_fail(err, &of[solo[i]], solo[i],
                                   "does not go with --hybrid; run the two apart");
    if (of[ADIT_OPT_DURATION].text && of[ADIT_OPT_WINDOW].number > of[ADIT_OPT_DURATION].number)
        return adit_fail(err, ADIT_E_INPUT, "--window is longer than --duration; shorten it");
    return true;
}

static bool choose_subject(adit_bench_settings *settings, const char *name, const adit_value *of,
                           adit_error *err)
{
    const adit_algorithm *algorithms[2] = {adit_algorithm_at(0), adit_algorithm_at(1)};
    size_t count = 0;
    settings->subject = name;
    if (strcmp(name, "dual") == 0) {
        count = algorithms[1] ? 2 : 1;
    } else if (strcmp(name, "sparse") != 0) {
        algorithms[count++] = adit_choose_algorithm(name, err);
        if (!algorithms[0])
            return adit_fail(err, err->code, "%s (or dual, or sparse)", err->message);
        settings->subject = algorithms[0]->name;
    }
    adit_search_options search[2] = {0};
    if (!check_flags(settings->subject, of, err) || !adit_check_work_height(of, err) ||
        !adit_choose_search(search, algorithms, count, of, err))
        return false;
    settings->search = search[0];
    settings->search.kernel = of[ADIT_OPT_KERNEL].text;
    return true;
}

bool adit_command_bench(const adit_arguments *arguments, adit_error *err)
{
    adit_rig_prepare();
    const adit_value *of = arguments->values.of;
    if (arguments->operand_count == 0)
        return adit_fail(err, ADIT_E_INPUT, "say what to measure: adit %s",
                         adit_command_at(ADIT_COMMAND_BENCH)->usage[0]);
    adit_bench_settings settings = {
        .json = adit_value_is_on(&of[ADIT_OPT_JSON]),
        .height = (uint64_t)of[ADIT_OPT_HEIGHT].number,
        .duration = of[ADIT_OPT_DURATION].number,
        .window = of[ADIT_OPT_WINDOW].number,
        .hybrid = adit_value_is_on(&of[ADIT_OPT_HYBRID]),
        .sweep = adit_value_is_on(&of[ADIT_OPT_SWEEP]),
        .variants = adit_value_is_on(&of[ADIT_OPT_VARIANTS]),
        .balance = (unsigned)of[ADIT_OPT_BALANCE].number,
        .size = (uint32_t)of[ADIT_OPT_SIZE].number,
        .sparse_library = of[ADIT_OPT_CUSPARSELT].text,
    };
    adit_device_list devices;
    if (!choose_subject(&settings, arguments->operands[0], of, err) ||
        !adit_choose_devices(&devices, of, err))
        return false;

    settings.search.log = adit_choose_log(fileno(stderr), of, err);
    const bool ok = settings.search.log && adit_bench(&settings, &devices, err);
    adit_log_close(settings.search.log);
    return ok;
}
