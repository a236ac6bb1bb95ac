/* A table that CPU threads build and the device reads where it lies. */
#include <inttypes.h>
#include <stdlib.h>

#include "check/memory/rows.h"
#include "check/memory/rows_code.h"
#include "check/probe.h"
#include "device/cpu/team.h"
#include "os/clock.h"
#include "os/host.h"
#include "os/random.h"

#define TABLE_BYTES (128 * ADIT_MIB) /* beyond the caches of both sides */

enum {
    MAX_HOST_THREADS = 8,
    HOST_CHUNK = 1024,
    ROWS_A_READ = 4, /* the table has this many rows for each that is summed */
};

typedef struct table_test {
    adit_probe *probe;
    adit_team *team;
    adit_kernel *kernel;
    adit_buffer *table, *sums;
    adit_row *rows; /* while the host has the table */
    uint64_t bytes;
    uint32_t mask, sum_count;
    uint64_t *expected, *actual;
    double host_seconds, device_seconds;
} table_test;

static bool borrow(table_test *t, adit_error *err)
{
    t->rows = adit_buffer_map(t->probe->dev, t->table, err);
    return t->rows;
}

static bool give_back(table_test *t, adit_error *err)
{
    t->rows = NULL;
    return adit_buffer_unmap(t->probe->dev, t->table, err);
}

static void build(table_test *t)
{
    uint64_t zero = 0, key = adit_mix(t->probe->seed + 1);
    void *const args[] = {t->rows, &zero, &key, &zero};
    adit_team_run(t->team, adit_cpu_fill_rows, args, t->mask + 1, HOST_CHUNK);
}

/* Changes one word under every sum, in rows that the device may still have in its cache. */
static void change(table_test *t)
{
    for (uint32_t i = 0; i < t->sum_count; i++)
        t->rows[adit_summed_row(i, i % ADIT_ROWS_A_SUM, t->mask)].word[i % ADIT_ROW_WORDS]++;
}

static void sum_on_host(table_test *t)
{
    void *const args[] = {t->rows, t->expected, &t->mask};
    const double start = adit_now();
    adit_team_run(t->team, adit_cpu_sum_rows, args, t->sum_count, HOST_CHUNK);
    t->host_seconds = adit_now() - start;
}

static bool sum_on_device(table_test *t, uint32_t *differing, adit_error *err)
{
    const adit_probe *probe = t->probe;
    const size_t size = t->sum_count * sizeof *t->actual;
    const adit_arg args[] = {ADIT_BUFFER(t->table), ADIT_BUFFER(t->sums), ADIT_VALUE(t->mask)};
    const adit_launch launch = {t->kernel, t->sum_count, adit_probe_group_size(probe), args,
                                ADIT_COUNT(args)};
    if (!adit_queue_fill(probe->dev, probe->queue, t->sums, 0, size, 0xff, err) ||
        !adit_queue_run(probe->dev, probe->queue, &launch, &t->device_seconds, err) ||
        !adit_probe_read(probe, t->actual, t->sums, size, err))
        return false;
    *differing = 0;
    for (uint32_t i = 0; i < t->sum_count; i++)
        *differing += t->actual[i] != t->expected[i];
    return true;
}

/* The host writes to the table, hands it over, and both sides must agree on what it holds. */
static bool agree(table_test *t, void (*write)(table_test *), const char *when, adit_error *err)
{
    uint32_t differing;
    if (!borrow(t, err))
        return false;
    write(t);
    sum_on_host(t);
    if (!give_back(t, err) || !sum_on_device(t, &differing, err))
        return false;
    return differing == 0 ||
           adit_fail(err, ADIT_E_WRONG, "%u of the device's %u checksums differ from the CPU's %s",
                     differing, t->sum_count, when);
}

/* A driver that copies does so when the table is handed over. So this once it is not: the device
 * sees the change only if the pages are the same. OpenCL promises neither outcome, and neither is
 * a fault. */
static bool find_sharing(table_test *t, bool *shared, adit_error *err)
{
    uint32_t differing;
    if (!borrow(t, err))
        return false;
    change(t);
    sum_on_host(t);
    if (!sum_on_device(t, &differing, err) || !give_back(t, err))
        return false;
    *shared = differing == 0;
    return true;
}

static bool run(table_test *t, adit_error *err)
{
    if (!agree(t, build, "on the table that it built", err) ||
        !agree(t, change, "after it changed rows", err))
        return false;
    const double bytes_read = (double)t->sum_count * ADIT_ROWS_A_SUM * sizeof(adit_row);
    const double device_rate = bytes_read / t->device_seconds;
    const double host_rate = bytes_read / t->host_seconds;
    bool shared;
    if (!find_sharing(t, &shared, err))
        return false;

    json_object_update_new(
        t->probe->json, json_pack("{s:I, s:b, s:o, s:o}", "bytes", (json_int_t)t->bytes, "shared",
                                  shared, "bytes_per_second", adit_json_figure(device_rate),
                                  "host_bytes_per_second", adit_json_figure(host_rate)));
    return adit_probe_pass(t->probe, "%" PRIu64 " MiB, %s; random rows at %s (the CPU: %s)",
                           t->bytes / ADIT_MIB,
                           shared ? "read in place" : "copied by the driver, not shared",
                           adit_si(device_rate, "B/s").text, adit_si(host_rate, "B/s").text);
}

static bool set_up(table_test *t, adit_program *program, adit_error *err)
{
    adit_device *dev = t->probe->dev;
    const uint64_t limit = t->probe->settings->memory_limit;
    const uint64_t room = adit_min(t->probe->info->largest_buffer, adit_host_free_memory() / 8);
    t->bytes = adit_power_of_two_within(
        adit_max(ADIT_MIB, adit_min(room, limit ? adit_min(limit, TABLE_BYTES) : TABLE_BYTES)));
    t->mask = (uint32_t)(t->bytes / sizeof(adit_row)) - 1;
    t->sum_count = (t->mask + 1) / (ROWS_A_READ * ADIT_ROWS_A_SUM);

    const size_t size = t->sum_count * sizeof(uint64_t);
    t->team = adit_team_create((unsigned)adit_min(adit_host_cores(), MAX_HOST_THREADS), err);
    t->kernel = t->team ? adit_program_kernel(dev, program, "sum_rows", err) : NULL;
    t->table = t->kernel ? adit_buffer_create(dev, t->bytes, ADIT_ON_HOST, err) : NULL;
    t->sums = t->table ? adit_buffer_create(dev, size, ADIT_ON_DEVICE, err) : NULL;
    t->expected = t->sums ? adit_alloc(size, err) : NULL;
    t->actual = t->expected ? adit_alloc(size, err) : NULL;
    return t->actual;
}

bool adit_check_shared_memory(adit_probe *probe, adit_error *err)
{
    if (probe->info->is_host)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the CPU is the host itself");
    table_test t = {.probe = probe};
    adit_program *program = adit_program_load(probe->dev, &adit_rows_code, err);
    const bool ok = program && set_up(&t, program, err) && run(&t, err);

    adit_error ignored;
    if (t.rows)
        give_back(&t, &ignored);
    free(t.expected);
    free(t.actual);
    adit_buffer_release(probe->dev, t.sums);
    adit_buffer_release(probe->dev, t.table);
    adit_program_release(probe->dev, program);
    if (t.team)
        adit_team_release(t.team);
    return ok;
}
