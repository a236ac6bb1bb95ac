/* `adit bench`. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/card_report.h"
#include "cli/commands/commands.h"
#include "cli/settings/cards.h"
#include "cli/settings/choices.h"
#include "os/files.h"
#include "os/process.h"

/* The subjects that a flag suits, as text for adit_with_coins(); NULL for all of them. */
static const char *subjects_of(adit_option_id id)
{
    switch (id) {
    case ADIT_OPT_HYBRID:
        return "{algo: and }";
    case ADIT_OPT_HEIGHT:
    case ADIT_OPT_KERNEL:
    case ADIT_OPT_TUNE:
    case ADIT_OPT_RETUNE:
    case ADIT_OPT_WINDOW:
        return "{algo:, } and dual";
    case ADIT_OPT_BALANCE:
        return "dual";
    case ADIT_OPT_SIZE:
    case ADIT_OPT_CUSPARSELT:
        return "sparse";
    default:
        return NULL;
    }
}

/* A coin's flag that mining does not take adds a measurement to that coin's own benchmark. */
static bool is_extra(adit_option_id id)
{
    return adit_option_owner(id) && !adit_option_serves(id, ADIT_COMMAND_MINE);
}

static bool check_flag(adit_option_id id, const char *subject, const adit_value *of,
                       adit_error *err)
{
    const adit_coin *owner = adit_option_owner(id);
    adit_phrase subjects = adit_with_coins(subjects_of(id) ? subjects_of(id) : subject);
    if (owner)
        snprintf(subjects.text, sizeof subjects.text, "%s%s", owner->algorithm->name,
                 !is_extra(id) && (owner == adit_coins[0] || owner == adit_coins[1]) ? " and dual"
                                                                                     : "");
    if (!strstr(subjects.text, subject))
        return adit_value_fail(err, &of[id], id, "is for %s, not for %s; leave it out",
                               subjects.text, subject);
    const bool apart = id == ADIT_OPT_WINDOW || is_extra(id);
    return !(apart && adit_value_is_on(&of[id]) && adit_value_is_on(&of[ADIT_OPT_HYBRID])) ||
           adit_value_fail(err, &of[id], id, "does not go with --hybrid; run the two apart");
}

/* In a report on every subject, a coin's flags and the balance go to the subjects that they suit.
 */
static bool check_flags(const char *subject, bool among_all, const adit_value *of, adit_error *err)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        const bool finds_its_subject =
            among_all && (adit_option_owner(id) || id == ADIT_OPT_BALANCE);
        if (of[id].text && !finds_its_subject && !check_flag(id, subject, of, err))
            return false;
    }
    if (of[ADIT_OPT_DURATION].text && of[ADIT_OPT_WINDOW].number > of[ADIT_OPT_DURATION].number)
        return adit_fail(err, ADIT_E_INPUT, "--window is longer than --duration; shorten it");
    return true;
}

static bool choose_subject(adit_bench_settings *settings, const char *name, bool among_all,
                           const adit_value *of, adit_error *err)
{
    const adit_coin *coins[2] = {adit_coins[0], adit_coins[1]};
    size_t count = 0;
    settings->subject = name;
    if (strcmp(name, "dual") == 0) {
        count = coins[1] ? 2 : 1;
    } else if (strcmp(name, "sparse") != 0) {
        coins[count++] = adit_choose_coin(name, err);
        if (!coins[0])
            return adit_fail(err, err->code, "%s (or dual, or sparse)", err->message);
        settings->subject = coins[0]->algorithm->name;
    }
    adit_search_options search[2] = {0};
    if (!check_flags(settings->subject, among_all, of, err) || !adit_check_work_height(of, err) ||
        !adit_choose_search(search, coins, count, of, err))
        return false;
    for (size_t i = 0; i < count; i++)
        settings->coins[i] =
            (adit_bench_coin){coins[i]->algorithm, coins[i]->bench, search[i].flags};
    settings->search = search[0];
    settings->search.kernel = of[ADIT_OPT_KERNEL].text;
    return true;
}

static bool covers_all(const adit_arguments *arguments)
{
    return arguments->operand_count == 0;
}

/* A report with no subject covers each coin, and then two together. NULL past the last. */
static const char *subject_at(const adit_arguments *arguments, size_t i)
{
    if (!covers_all(arguments))
        return i == 0 ? arguments->operands[0] : NULL;
    size_t coins = 0;
    while (adit_coins[coins])
        coins++;
    return i < coins ? adit_coins[i]->algorithm->name : i == coins && coins > 1 ? "dual" : NULL;
}

static bool measure_one(const adit_bench_settings *common, const char *subject, bool among_all,
                        const adit_card *cards, const adit_device_list *devices, adit_log *log,
                        adit_error *err)
{
    adit_bench_settings each[ADIT_MAX_DEVICES] = {0};
    for (size_t i = 0; i < devices->count; i++) {
        each[i] = *common;
        each[i].balance = (unsigned)cards[i].of[ADIT_OPT_BALANCE].number;
        if (!choose_subject(&each[i], subject, among_all, cards[i].of, err))
            return false;
        each[i].search.log = log;
        each[i].search.retune |= common->report != NULL;
    }
    adit_bench_settings rig = each[0];
    rig.cards = each;
    return adit_bench(&rig, devices, err);
}

/* A subject that fails does not keep the others out of a report; `err` gets the first failure. */
static bool measure_all(const adit_bench_settings *common, const adit_arguments *arguments,
                        const adit_device_list *devices, adit_log *log, adit_error *err)
{
    adit_card *cards = adit_cards_deal(arguments->values.of, devices, log, err);
    if (!cards)
        return false;
    adit_cards_forget_tuning(cards, devices);
    bool ok = true;
    for (size_t i = 0; subject_at(arguments, i); i++) {
        adit_error later;
        if (measure_one(common, subject_at(arguments, i), covers_all(arguments), cards, devices,
                        log, ok ? err : &later))
            continue;
        if (!ok)
            adit_log_line(log, ADIT_LOG_ERROR, "%s", later.message);
        ok = false;
    }
    free(cards);
    return ok;
}

static bool check_request(const adit_arguments *arguments, adit_error *err)
{
    const adit_value *of = arguments->values.of, *report = &of[ADIT_OPT_REPORT];
    if (covers_all(arguments) && !report->text)
        return adit_fail(err, ADIT_E_INPUT, "say what to measure: adit %s",
                         adit_with_coins(adit_command_at(ADIT_COMMAND_BENCH)->usage).text);
    if (covers_all(arguments) && adit_value_is_on(&of[ADIT_OPT_JSON]))
        return adit_fail(err, ADIT_E_INPUT, "--json is for one subject; name one, or leave it out");
    for (size_t i = 0; subject_at(arguments, i); i++)
        if (!choose_subject(&(adit_bench_settings){0}, subject_at(arguments, i),
                            covers_all(arguments), of, err))
            return false;
    return !report->text || adit_file_is_writable(report->text) ||
           adit_value_fail(err, report, ADIT_OPT_REPORT, "cannot be written: %s", strerror(errno));
}

bool adit_command_bench(const adit_arguments *arguments, adit_error *err)
{
    adit_rig_prepare();
    adit_process_stay_awake();
    const adit_value *of = arguments->values.of;
    adit_bench_settings settings = {
        .json = adit_value_is_on(&of[ADIT_OPT_JSON]),
        .height = (uint64_t)of[ADIT_OPT_HEIGHT].number,
        .duration = of[ADIT_OPT_DURATION].number,
        .window = of[ADIT_OPT_WINDOW].number,
        .hybrid = adit_value_is_on(&of[ADIT_OPT_HYBRID]),
        .size = (uint32_t)of[ADIT_OPT_SIZE].number,
        .sparse_library = of[ADIT_OPT_CUSPARSELT].text,
    };
    adit_device_list devices;
    if (!check_request(arguments, err) || !adit_choose_devices(&devices, of, err))
        return false;
    const adit_log_options log_options = adit_choose_log(fileno(stderr), of);
    adit_log *log = adit_log_open(&log_options, err);
    if (!log)
        return false;

    const char *path = of[ADIT_OPT_REPORT].text;
    settings.report = path ? adit_card_report_begin() : NULL;
    const bool ok = measure_all(&settings, arguments, &devices, log, err);
    adit_error unwritten;
    const bool written =
        !path || adit_card_report_write(settings.report, path, ok ? err : &unwritten);
    if (path && written)
        adit_log_line(log, ADIT_LOG_INFO, "wrote the report to %s", path);
    else if (path && !ok)
        adit_log_line(log, ADIT_LOG_ERROR, "%s", unwritten.message);
    adit_log_close(log);
    return ok && written;
}
