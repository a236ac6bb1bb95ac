/* The barrier check's report: all that a driver's vendor needs to know of a fault. */
#include "check/barrier/barrier.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "os/host.h"

static const char *yes_or_no(bool yes)
{
    return yes ? "yes" : "no";
}

static void print_text(FILE *out, const char *key, const char *value)
{
    char clean[1024];
    adit_text_clean(clean, sizeof clean, value);
    fprintf(out, "%s: %s\n", key, *clean ? clean : "unavailable");
}

/* A count for which 0 means that it could not be had. */
static adit_label count_text(uint64_t count, const char *unit)
{
    adit_label label = {"unavailable"};
    if (count)
        snprintf(label.text, sizeof label.text, "%" PRIu64 "%s", count, unit);
    return label;
}

static void print_environment(FILE *out, const adit_device_info *info,
                              const adit_device_facts *facts)
{
    char distribution[256], kernel[256], architecture[256];
    adit_host_distribution(distribution, sizeof distribution);
    adit_host_kernel(kernel, architecture, sizeof kernel);

    fputs("\n[environment]\n", out);
    print_text(out, "os", distribution);
    print_text(out, "kernel", kernel);
    print_text(out, "architecture", architecture);
    print_text(out, "host memory", count_text(adit_host_memory() / ADIT_MIB, " MiB").text);
    print_text(out, "adit", ADIT_VERSION);
    print_text(out, "backend", adit_api_name(info));
    print_text(out, "driver", info->driver);
    print_text(out, "compiler", facts->compiler);
    print_text(out, "device", info->name);
    print_text(out, "device identifier", info->label);
    print_text(out, "device memory", count_text(info->memory / ADIT_MIB, " MiB").text);
    print_text(out, "unified memory", yes_or_no(facts->unified_memory));
    print_text(out, "largest group", count_text(info->max_group_size, "").text);

    fputs("\n[features]\n", out);
    if (info->capability > 0) {
        print_text(out, "compute capability", facts->version);
        print_text(out, "warp size", count_text(facts->simd_width, "").text);
    } else {
        print_text(out, "device version", facts->version);
        print_text(out, "language version", facts->compiler);
        print_text(out, "sub-groups", yes_or_no(facts->sub_groups));
    }
}

void adit_barrier_print_build(FILE *out, const adit_barrier_findings *findings,
                              const adit_barrier_outcome *outcome, const char *assign,
                              const char *between)
{
    const adit_barrier_variant *variant = outcome->variant;
    const bool limited = variant->limit == 32;
    uint32_t asked = variant->limit;
    if (findings->probe->info->capability == 0 &&
        !adit_device_inspect(findings->probe->dev).bounds_groups)
        asked = limited ? variant->threads : 0;
    const struct {
        const char *key;
        adit_label value;
    } fields[] = {
        {"threads", count_text(variant->threads, "")},
        {"limited", limited ? (adit_label){"yes"} : (adit_label){"no"}},
        {"limit_asked", asked ? count_text(asked, "") : (adit_label){"none"}},
        {"limit_reported", count_text(outcome->facts.max_group_size, "")},
        {"simd_width", count_text(outcome->facts.simd_width, "")},
        {"shared_bytes", count_text(outcome->facts.shared_bytes, "")},
    };
    for (size_t i = 0; i < ADIT_COUNT(fields); i++)
        fprintf(out, "%s%s%s%s", fields[i].key, assign, fields[i].value.text,
                i + 1 < ADIT_COUNT(fields) ? between : "\n");
}

static void print_failure(FILE *out, const adit_barrier_tally *t, uint32_t groups)
{
    const uint64_t elements = (uint64_t)groups * ADIT_BARRIER_ELEMENTS;
    fprintf(out,
            "FAIL %" PRIu64 " of %" PRIu64 " wrong (%.2f%%), float lane %" PRIu64
            ", exact lane %" PRIu64 ", largest float error %.6f; ",
            t->wrong, elements, 100.0 * (double)t->wrong / (double)elements, t->wrong_floats,
            t->wrong_integers, t->largest_error);
    fprintf(out, "first at position %" PRIu64 " (group %" PRIu64 ", element %" PRIu64 "): ",
            t->first_position, t->first_position / ADIT_BARRIER_ELEMENTS,
            t->first_position % ADIT_BARRIER_ELEMENTS);
    fprintf(out, "expected (%.6f, %.6f) %08x, actual (%.6f, %.6f) %08x, difference (%.6f, %.6f)\n",
            t->expected.re, t->expected.im, t->expected.exact, t->actual.re, t->actual.im,
            t->actual.exact, t->actual.re - t->expected.re, t->actual.im - t->expected.im);
}

static void print_results(FILE *out, const adit_barrier_findings *findings)
{
    bool failed = false, broken = false;
    fputs("\n[results]\n", out);
    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++) {
        const adit_barrier_outcome *o = &findings->outcomes[i];
        char why[sizeof o->error.message];
        fprintf(out, "%s: ", o->variant->name);
        if (o->worst.wrong) {
            failed = true;
            print_failure(out, &o->worst, findings->groups);
        } else if (o->error.code != ADIT_E_NONE) {
            broken = true;
            fprintf(out, "ERROR %s\n", adit_text_clean(why, sizeof why, o->error.message));
        } else {
            fprintf(out, "PASS (largest float error %.6f)\n", o->worst.largest_error);
        }
    }
    fprintf(out, "overall: %s\n", failed ? "FAIL" : broken ? "ERROR" : "PASS");
}

void adit_barrier_print(FILE *out, const adit_barrier_findings *findings)
{
    const adit_probe *probe = findings->probe;
    fprintf(out, "adit barrier check\n\n[config]\ngroups: %u\nruns: %u\n", findings->groups,
            findings->runs);
    print_text(out, "reference", "the host, in double precision");
    fprintf(out, "tolerance: max(%.3f, %.5f * the group's largest part); none in the exact lane\n",
            ADIT_BARRIER_ABSOLUTE, ADIT_BARRIER_RELATIVE);
    print_text(out, "artifacts", probe->artifacts ? probe->artifacts : "not dumped");

    const adit_device_facts facts = adit_device_inspect(probe->dev);
    print_environment(out, probe->info, &facts);

    fputs("\n[variants]\n", out);
    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++) {
        fprintf(out, "%s: ", findings->outcomes[i].variant->name);
        adit_barrier_print_build(out, findings, &findings->outcomes[i], "=", " ");
    }
    print_results(out, findings);
}

json_t *adit_barrier_json(const adit_barrier_findings *findings)
{
    json_t *variants = json_array();
    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++) {
        const adit_barrier_outcome *o = &findings->outcomes[i];
        const adit_barrier_tally *t = &o->worst;
        const char *result = t->wrong ? "fail" : o->error.code != ADIT_E_NONE ? "error" : "pass";
        json_array_append_new(
            variants,
            json_pack("{s:s, s:s, s:I, s:I, s:I, s:o, s:o}", "name", o->variant->name, "result",
                      result, "wrong", (json_int_t)t->wrong, "wrong_floats",
                      (json_int_t)t->wrong_floats, "wrong_integers", (json_int_t)t->wrong_integers,
                      "largest_error", adit_json_figure(t->largest_error), "first_wrong",
                      t->wrong ? json_integer((json_int_t)t->first_position) : json_null()));
    }
    return json_pack("{s:I, s:I, s:o}", "groups", (json_int_t)findings->groups, "runs",
                     (json_int_t)findings->runs, "variants", variants);
}
