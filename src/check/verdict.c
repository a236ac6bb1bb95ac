#include "check/verdict.h"

#include <math.h>

static const char not_run[] = "stopped before it ran";
static const char ecc_advice[] = "lower the memory clock; at stock clocks, have the card replaced";

static const char *const shouted[] = {"skipped", "PASS", "ERROR", "FAIL"};

const char *adit_grade_name(adit_grade grade)
{
    static const char *const names[] = {"skipped", "pass", "error", "fail"};
    return names[grade];
}

static bool is_chosen(const adit_device_run *run, size_t check)
{
    return run->chosen >> check & 1;
}

static adit_grade grade_of(const adit_check_result *finding)
{
    return finding->runs > 0 ? finding->grade : ADIT_ERROR;
}

static const char *message_of(const adit_check_result *finding)
{
    return finding->runs > 0 ? finding->message : not_run;
}

static bool lost_data(const adit_watch *watch)
{
    return watch && watch->ecc_uncorrected > 0;
}

adit_grade adit_device_run_grade(const adit_device_run *run, const adit_watch *watch,
                                 adit_error *why)
{
    static const adit_error_code codes[] = {ADIT_E_UNAVAILABLE, ADIT_E_NONE, ADIT_E_DEVICE,
                                            ADIT_E_WRONG};
    size_t gravest = ADIT_CHECKS;
    adit_grade grade = ADIT_SKIPPED;
    for (size_t i = ADIT_CHECKS; i-- > 0;)
        if (is_chosen(run, i) && grade_of(&run->findings[i]) >= grade) {
            grade = grade_of(&run->findings[i]);
            gravest = i;
        }
    if (grade != ADIT_FAIL && lost_data(watch)) {
        adit_error_set(why, ADIT_E_WRONG, "%s: errors that ECC could not correct: %.0f",
                       run->info.label, watch->ecc_uncorrected);
        return ADIT_FAIL;
    }
    adit_error_set(why, codes[grade], "%s: %s%s: %s", run->info.label,
                   adit_check_kinds[gravest].name, grade == ADIT_SKIPPED ? " was skipped" : "",
                   message_of(&run->findings[gravest]));
    return grade;
}

void adit_print_heading(const adit_device_run *run)
{
    const adit_device_info *info = &run->info;
    printf("%s: %s (%s, %s)\n", info->label, info->name, adit_api_name(info), info->driver);
    fflush(stdout);
}

void adit_print_finding(const adit_device_run *run, size_t check)
{
    const adit_check_result *finding = &run->findings[check];
    if (!is_chosen(run, check))
        return;
    printf("%s  %-13s  %-7s  %s\n", finding->detail ? finding->detail : "",
           adit_check_kinds[check].name, shouted[grade_of(finding)], message_of(finding));
    if (finding->failures > 0 && finding->runs > 1)
        printf("%26sit failed in %u of %u rounds; that was the first\n", "", finding->failures,
               finding->runs);
    if (finding->failures > 0)
        printf("%26snext: %s\n", "", adit_check_kinds[check].advice);
    fflush(stdout);
}

void adit_print_verdict(const adit_device_run *run, const adit_watch *watch)
{
    if (watch) {
        printf("  %-13s  %-7s  %.0f s, rounds %u", "soak", lost_data(watch) ? "FAIL" : "",
               watch->seconds, atomic_load(&run->rounds));
        adit_watch_print(stdout, watch, true);
        putchar('\n');
    }
    if (lost_data(watch))
        printf("%26snext: %s\n", "", ecc_advice);

    unsigned counts[ADIT_FAIL + 1] = {0};
    for (size_t i = 0; i < ADIT_CHECKS; i++)
        counts[grade_of(&run->findings[i])] += is_chosen(run, i);
    adit_error why;
    printf("  %-13s  %-7s  %u passed, %u failed, %u could not finish, %u skipped\n", "verdict",
           shouted[adit_device_run_grade(run, watch, &why)], counts[ADIT_PASS], counts[ADIT_FAIL],
           counts[ADIT_ERROR], counts[ADIT_SKIPPED]);
    fflush(stdout);
}

static json_t *finding_json(const adit_check_result *finding, const adit_check_kind *kind)
{
    json_t *json =
        json_pack("{s:s, s:s, s:s, s:s?, s:f, s:i, s:i}", "name", kind->name, "result",
                  adit_grade_name(grade_of(finding)), "message", message_of(finding), "advice",
                  finding->failures > 0 ? kind->advice : NULL, "seconds", finding->seconds,
                  "rounds", (int)finding->runs, "failures", (int)finding->failures);
    json_object_update_missing(json, finding->json);
    return json;
}

static json_t *count_json(double count)
{
    return isnan(count) ? json_null() : json_integer((json_int_t)count);
}

static json_t *watch_json(const adit_watch *watch, unsigned rounds)
{
    return json_pack("{s:f, s:i, s:o, s:o, s:o, s:o, s:o, s:o}", "seconds", watch->seconds,
                     "rounds", (int)rounds, "peak_celsius", adit_json_figure(watch->peak_celsius),
                     "peak_memory_celsius", adit_json_figure(watch->peak_memory_celsius),
                     "peak_watts", adit_json_figure(watch->peak_watts), "throttled_by",
                     adit_json_throttles(watch->throttle), "ecc_corrected",
                     count_json(watch->ecc_corrected), "ecc_uncorrected",
                     count_json(watch->ecc_uncorrected));
}

json_t *adit_device_run_json(const adit_device_run *run, const adit_watch *watch)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < ADIT_CHECKS; i++)
        if (is_chosen(run, i))
            json_array_append_new(checks, finding_json(&run->findings[i], &adit_check_kinds[i]));
    adit_error why;
    const adit_device_info *info = &run->info;
    return json_pack("{s:i, s:s, s:s, s:s, s:o, s:o*}", "index", (int)info->index, "name",
                     info->name, "backend", adit_api_name(info), "verdict",
                     adit_grade_name(adit_device_run_grade(run, watch, &why)), "checks", checks,
                     "soak", watch ? watch_json(watch, atomic_load(&run->rounds)) : NULL);
}
