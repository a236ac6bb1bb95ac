/* `adit bench autolykos2 --variants`: the real search beside forms with one thing changed. */
#include "coins/ergo/bench/bench.h"
#include "coins/ergo/search/autolykos.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"
#include "coins/ergo/bench/kernels/variant.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/search/searcher.h"

extern const adit_image adit_image_bench_no_hashing, adit_image_bench_no_reads,
    adit_image_bench_two_copies, adit_image_bench_texture, adit_image_bench_bound_textures;

typedef struct study {
    const adit_trial *trial;
    const adit_table *table;
    double seconds, real_rate;
    json_t *json;
} study;

static void report_skipped(const study *s, const char *name, const char *why)
{
    adit_trial_say(s->trial, "  %-16s skipped: %s", name, why);
    json_array_append_new(s->json, json_pack("{s:s, s:s}", "name", name, "skipped", why));
}

static void report(const study *s, const char *name, adit_rate rate, bool diagnostic)
{
    const adit_label shown = adit_si(rate.hashes_per_second, "H/s");
    const double percent = 100 * rate.hashes_per_second / s->real_rate;
    if (diagnostic)
        adit_trial_say(s->trial, "  %-16s %12s %7.1f%%  diagnostic: these are not real hashes",
                       name, shown.text, percent);
    else
        adit_trial_say(s->trial, "  %-16s %12s %7.1f%%  %" PRIu64 " claims rehashed on the CPU",
                       name, shown.text, percent, rate.verified);
    json_array_append_new(s->json,
                          json_pack("{s:s, s:f, s:I, s:b}", "name", name, "hashes_per_second",
                                    rate.hashes_per_second, "verified", (json_int_t)rate.verified,
                                    "diagnostic", diagnostic));
}

/* `variant` has its image and any table arguments of its own filled in. */
static bool try_variant(const study *s, const char *name, adit_stand_in variant, adit_error *err)
{
    variant.kernel = "search";
    variant.group_size = ADIT_SEARCH_GROUP;
    variant.table = s->table;
    adit_rate rate;
    if (!adit_stand_in_measure(&rate, s->trial, &variant, s->seconds, err))
        return adit_fail(err, err->code, "the variant \"%s\": %s", name, err->message);
    report(s, name, rate, variant.diagnostic);
    return true;
}

/* A second pipeline builds the second copy. */
static bool try_two_copies(const study *s, adit_error *err)
{
    static const char name[] = "two copies";
    const uint64_t bytes = adit_extent_bytes(&s->table->shelves[ADIT_NEAR].extent);
    const double limit = adit_flag(s->trial->settings->search.flags, ADIT_ERGO_TABLE_LIMIT).number;
    if (adit_table_is_split(s->table) || adit_device_free_memory(s->trial->dev) < bytes ||
        (limit > 0 && 2 * (double)bytes > limit * ADIT_MIB)) {
        report_skipped(s, name, "it needs room for two tables of one buffer each");
        return true;
    }
    const adit_search_options options = {.no_prebuild = true};
    adit_job *job = adit_autolykos2.sample_job(s->table->height, 0, 1, err);
    adit_pipeline *second =
        job ? adit_pipeline_open(s->trial->dev, &adit_autolykos2, &options, err) : NULL;
    bool ok = second && adit_pipeline_await(second, job, err);
    if (ok && !adit_layout_is_whole(&adit_bench_table_of(second)->layout)) {
        report_skipped(s, name, "the second table did not fit");
    } else if (ok) {
        const adit_arg copies[] = {
            ADIT_BUFFER(s->table->shelves[ADIT_NEAR].parts[0]),
            ADIT_BUFFER(adit_bench_table_of(second)->shelves[ADIT_NEAR].parts[0])};
        const adit_stand_in variant = {
            .code.image = &adit_image_bench_two_copies, .table_args = copies, .table_arg_count = 2};
        ok = try_variant(s, name, variant, err);
    }
    adit_pipeline_close(second);
    adit_job_release(job);
    return ok;
}

/* The parts of a table are powers of two, so no texture spans two. */
static bool cover_table(adit_buffer **textures, const study *s, adit_error *err)
{
    const adit_shelf *near = &s->table->shelves[ADIT_NEAR];
    const uint64_t span = UINT64_C(32) << ADIT_BOUND_TEXTURE_SHIFT;
    for (uint32_t part = 0; part < adit_extent_parts(&near->extent); part++) {
        const uint64_t bytes = adit_extent_part_bytes(&near->extent, part);
        for (uint64_t at = 0; at < bytes; at += span)
            if (!(*textures++ = adit_texture_create(s->trial->dev, near->parts[part], at,
                                                    adit_min(span, bytes - at), err)))
                return false;
    }
    return true;
}

static bool try_bound_textures(const study *s, const char *name, adit_error *err)
{
    adit_buffer *textures[ADIT_BOUND_TEXTURES] = {0};
    const adit_extent *extent = &s->table->shelves[ADIT_NEAR].extent;
    adit_error why = {.message = "it takes tables of up to 12 GiB, in parts of at least 1 GiB"};
    bool ok = true;
    if (extent->places > ADIT_BOUND_TEXTURES << ADIT_BOUND_TEXTURE_SHIFT ||
        extent->part_shift < ADIT_BOUND_TEXTURE_SHIFT || !cover_table(textures, s, &why)) {
        report_skipped(s, name, why.message);
    } else {
        adit_arg args[ADIT_BOUND_TEXTURES];
        for (size_t i = 0; i < ADIT_COUNT(args); i++)
            args[i] = ADIT_BUFFER(textures[i] ? textures[i] : textures[0]);
        const adit_stand_in variant = {.code.image = &adit_image_bench_bound_textures,
                                       .table_args = args,
                                       .table_arg_count = ADIT_COUNT(args)};
        ok = try_variant(s, name, variant, err);
    }
    for (size_t i = 0; i < ADIT_COUNT(textures); i++)
        adit_buffer_release(s->trial->dev, textures[i]);
    return ok;
}

static bool try_texture(const study *s, adit_error *err)
{
    static const char name[] = "texture reads";
    const adit_shelf *near = &s->table->shelves[ADIT_NEAR];
    if (!near->texture)
        return try_bound_textures(s, name, err);
    const adit_arg arg = ADIT_BUFFER(near->texture);
    const adit_stand_in variant = {
        .code.image = &adit_image_bench_texture, .table_args = &arg, .table_arg_count = 1};
    return try_variant(s, name, variant, err);
}

bool adit_bench_variants(const adit_trial *trial, adit_pipeline *pipeline, adit_error *err)
{
    study s = {.trial = trial,
               .table = adit_bench_table_of(pipeline),
               .seconds = fmin(adit_trial_seconds(trial), 1),
               .json = json_array()};
    json_object_set_new(trial->json, "variants", s.json);
    adit_trial_say(trial, "%s", "");
    if (adit_flag(trial->settings->search.flags, ADIT_ERGO_BLOCK_SECONDS).number > 0) {
        report_skipped(&s, "variants",
                       "they need a table that stays put; leave out --block-seconds");
        return true;
    }
    if (!adit_layout_is_whole(&s.table->layout) || adit_device_describe(trial->dev)->is_host) {
        report_skipped(&s, "variants",
                       "they need a CUDA, Metal or OpenCL device with the whole table");
        return true;
    }

    adit_rate real;
    if (!adit_measure(&real, pipeline, adit_autolykos2.sample_job, s.table->height, s.seconds, err))
        return false;
    s.real_rate = real.hashes_per_second;
    report(&s, "real", real, false);
    const adit_stand_in no_hashing = {.code.image = &adit_image_bench_no_hashing,
                                      .diagnostic = true};
    const adit_stand_in no_reads = {.code.image = &adit_image_bench_no_reads, .diagnostic = true};
    return try_two_copies(&s, err) && try_texture(&s, err) &&
           try_variant(&s, "no hashing", no_hashing, err) &&
           try_variant(&s, "no table reads", no_reads, err);
}
