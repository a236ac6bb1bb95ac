/* Every check must fail on a device that is wrong. Each test wraps a real back end and plants one
 * deterministic fault in it; the sparse check's faults are in test_sparse.c. */
#include "faulty_device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "search/claims.h"

/* hashes */

static void (*tamper)(adit_claims *claims);

static bool read_tampered(adit_device *dev, adit_queue *queue, void *to, const adit_buffer *buffer,
                          uint64_t offset, size_t size, adit_error *err)
{
    const bool ok = real->read(dev, queue, to, buffer, offset, size, err);
    if (size == sizeof(adit_claims))
        tamper(to);
    return ok;
}

/* The first batch of all is the first kernel's comparison with the CPU. */
static void lose_one_hit(adit_claims *claims)
{
    claims->count -= calls++ == 0;
}

static void err_under_load(adit_claims *claims)
{
    if (calls++ == 1)
        claims->offset[0] = claims->offset[1];
}

static void hashes_fail_for_one_wrong_claim(void **state)
{
    (void)state;
    wrap(ADIT_CPU);
    faulty.read = read_tampered;
    tamper = lose_one_hit;
    const check_run *run = check("hashes");
    assert_result(run, "fail", "missed 1 hits");
    assert_string_equal(text_at(item(run->check, "kernels", 0), "result"), "fail");
    assert_string_equal(text_at(item(run->check, "kernels", 1), "result"), "pass");

    calls = 0;
    tamper = err_under_load;
    assert_result(check("hashes"), "fail", "under load, 1 of its");
}

/* memory */

static void memory_names_a_stuck_bit(void **state)
{
    wrap(*(const adit_api *)*state);
    assert_result(check("memory"), "pass", "4 of");
    faulty.launch = launch_with_stuck_bit;
    const check_run *run = check("memory");
    assert_result(run, "fail", "1 read in order, 1 at random");
    assert_int_equal(json_array_size(json_object_get(run->check, "faults")), 1);
    assert_int_equal(number_at(item(run->check, "faults", 0), "address"), STUCK_AT);
    assert_string_equal(text_at(item(run->check, "faults", 0), "bits"), "0x0000000000002000");
    assert_string_not_equal(text_at(item(run->check, "faults", 0), "expected"),
                            text_at(item(run->check, "faults", 0), "actual"));

    adit_check_settings settings = small("memory");
    settings.json = false;
    run = run_check(settings, &device, 1);
    assert_contains(run->text, "address 0x0000301f48: wrote ");
    assert_contains(run->text, "wrong bits 0000000000002000\n");
    assert_contains(run->text, "next: lower the memory clock");
    assert_contains(run->text, "overall: FAIL\n");
}

/* A card that claims more memory than it has: every large buffer is the same one. */
static _Alignas(64) char only_memory[2 * ADIT_MIB];

static adit_buffer *create_aliased(adit_device *dev, uint64_t size, adit_placement placement,
                                   adit_error *err)
{
    return size == sizeof only_memory ? (adit_buffer *)only_memory
                                      : real->create_buffer(dev, size, placement, err);
}

static void release_aliased(adit_device *dev, adit_buffer *buffer)
{
    if ((char *)buffer != only_memory)
        real->release_buffer(dev, buffer);
}

static bool launch_with_other_key(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                                  adit_error *err)
{
    const uint64_t key = 7;
    adit_arg args[ADIT_MAX_ARGS];
    memcpy(args, launch->args, launch->arg_count * sizeof *args);
    args[2] = ADIT_VALUE(key);
    adit_launch altered = *launch;
    altered.args = args;
    return real->launch(dev, queue, &altered, err);
}

static void memory_is_not_fooled_by_a_device_that_agrees_with_itself(void **state)
{
    (void)state;
    wrap(ADIT_CPU);
    faulty.create_buffer = create_aliased;
    faulty.release_buffer = release_aliased;
    assert_result(check("memory"), "fail", "262144 read in order");
    wrap(ADIT_CPU);
    faulty.launch = launch_with_other_key;
    assert_result(check("memory"), "fail", "0 read in order, 0 at random, 2048 by the host");
    faulty.launch = launch_nothing;
    assert_result(check("memory"), "fail", "0 of its 16 checkpoints");
}

static adit_buffer *create_three_mib(adit_device *dev, uint64_t size, adit_placement placement,
                                     adit_error *err)
{
    if (calls + size / ADIT_MIB > 3) {
        adit_error_set(err, ADIT_E_MEMORY, "full");
        return NULL;
    }
    calls += size / ADIT_MIB;
    return real->create_buffer(dev, size, placement, err);
}

static void memory_tests_what_the_driver_really_gives(void **state)
{
    (void)state;
    wrap(ADIT_CPU);
    faulty.create_buffer = create_three_mib;
    assert_result(check("memory"), "pass", "3 of");
    assert_result(check("memory"), "error", "not even 1 MiB");
}

static void the_random_order_reaches_every_row(void **state)
{
    (void)state;
    static bool seen[1 << 20];
    for (uint32_t rows = 1 << 15; rows <= sizeof seen; rows *= 2) {
        memset(seen, 0, sizeof seen);
        for (uint32_t i = 0; i < rows; i++)
            seen[adit_shuffle(i, rows - 1)] = true;
        assert_null(memchr(seen, 0, rows));
    }
}

/* shared-memory: a driver that lends the host a copy, and brings it back `copies` times. */

static unsigned copies;
static void *lent;

static void *map_a_copy(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    lent = real->map(dev, buffer, err);
    return lent ? only_memory : NULL;
}

static bool unmap_by_copying(adit_device *dev, adit_buffer *buffer, adit_error *err)
{
    if (lent && calls++ < copies)
        memcpy(lent, only_memory, sizeof only_memory);
    else if (lent && copies == 0)
        memset(lent, 0, sizeof only_memory);
    lent = NULL;
    return real->unmap(dev, buffer, err);
}

static void shared_memory_tells_shared_from_copied_from_stale(void **state)
{
    (void)state;
    wrap(ADIT_OPENCL);
    faulty.map = map_a_copy;
    faulty.unmap = unmap_by_copying;
    copies = 3;
    const check_run *run = check("shared-memory");
    assert_result(run, "pass", "copied by the driver");
    assert_true(json_is_false(json_object_get(run->check, "shared")));

    calls = 0;
    copies = 1;
    assert_result(check("shared-memory"), "fail",
                  "1024 of the device's 1024 checksums differ from the CPU's after it changed");
    copies = 0;
    assert_result(check("shared-memory"), "fail", "on the table that it built");
}

/* barrier */

static adit_program *load_off_by_one(adit_device *dev, const adit_code *code, adit_error *err)
{
    adit_image image = *code->image;
    if (strcmp(image.name, "fence_baseline") == 0) {
        adit_error_set(err, ADIT_E_DEVICE, "the compiler crashed");
        return NULL;
    }
    if (strcmp(image.name, "barrier_wide") != 0 || calls == 0)
        return real->load_program(dev, code, err);
    char *source = strdup(image.opencl.data);
    strstr(source, "73 * n + 19")[10] = '8';
    image.opencl.data = source;
    adit_program *program = real->load_program(dev, &(adit_code){.image = &image}, err);
    free(source);
    return program;
}

static void barrier_puts_a_mismatch_above_an_error(void **state)
{
    (void)state;
    wrap(ADIT_OPENCL);
    faulty.load_program = load_off_by_one;
    assert_result(check("barrier"), "error", "fence-baseline: the compiler crashed");
    calls = 1;
    const check_run *run = check("barrier");
    assert_result(run, "fail", "1 of 6 variants are wrong; barrier-wide in 1000 elements");
    assert_string_equal(text_at(item(run->check, "variants", 0), "result"), "error");
    assert_string_equal(text_at(item(run->check, "variants", 1), "result"), "pass");
    assert_int_equal(number_at(item(run->check, "variants", 5), "wrong_integers"), 1000);
}

/* The first variant's second run does not happen, and the fourth's last run has one NaN. */
static bool launch_with_lapses(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                               adit_error *err)
{
    static const float nan = NAN;
    const unsigned run = calls++;
    return run == 1 || (real->launch(dev, queue, launch, err) &&
                        (run != 11 || real->write(dev, queue, (adit_buffer *)launch->args[0].buffer,
                                                  8 * 377 + 4, &nan, sizeof nan, err)));
}

static void barrier_reports_the_worst_run(void **state)
{
    (void)state;
    wrap(ADIT_OPENCL);
    faulty.launch = launch_with_lapses;
    adit_check_settings settings = small("barrier");
    settings.json = false;
    const check_run *run = run_check(settings, &device, 1);
    assert_int_equal(run->status, 1);
    assert_contains(run->text, "fence-baseline: FAIL 1000 of 1000 wrong (100.00%)");
    assert_contains(run->text, "first at position 0 (group 0, element 0): expected (-27.2490");
    assert_contains(run->text, "barrier-baseline: PASS");
    assert_contains(run->text,
                    "barrier-thread-limited: FAIL 1 of 1000 wrong (0.10%), float lane 1, "
                    "exact lane 0, largest float error nan; first at position 377 "
                    "(group 3, element 2)");
    assert_contains(run->text, "overall: FAIL\n");
    assert_contains(run->err.message, "--artifacts");
}

int main(void)
{
    static const adit_api cpu = ADIT_CPU, opencl = ADIT_OPENCL;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hashes_fail_for_one_wrong_claim),
        ON(cpu, memory_names_a_stuck_bit),
        ON(opencl, memory_names_a_stuck_bit),
        cmocka_unit_test(memory_is_not_fooled_by_a_device_that_agrees_with_itself),
        cmocka_unit_test(memory_tests_what_the_driver_really_gives),
        cmocka_unit_test(the_random_order_reaches_every_row),
        cmocka_unit_test(shared_memory_tells_shared_from_copied_from_stale),
        cmocka_unit_test(barrier_puts_a_mismatch_above_an_error),
        cmocka_unit_test(barrier_reports_the_worst_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
