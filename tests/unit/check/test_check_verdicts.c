/* The soak and the verdicts of `adit check`. A round of the memory check is 12 launches.
 *
 * Hung threads outlive these tests, so they compile nothing for OpenCL: see
 * tests/windows/wine.in. */
#include "faulty_device.h"

#include <stdlib.h>
#include <unistd.h>

#include "check/verdict.h"
#include "os/files.h"

static bool launch_wrong_in_round_two(adit_device *dev, adit_queue *queue,
                                      const adit_launch *launch, adit_error *err)
{
    const unsigned round = calls++ / 12;
    stop = round == 3;
    return (round == 1 ? launch_with_stuck_bit : real->launch)(dev, queue, launch, err);
}

static void a_soak_keeps_a_failure_that_does_not_recur(void **state)
{
    (void)state;
    wrap(ADIT_CPU);
    faulty.launch = launch_wrong_in_round_two;
    adit_check_settings settings = small("memory");
    settings.duration = 600;
    const check_run *run = run_check(settings, &device, 1);
    assert_result(run, "fail", "wrong bits 0000000000002000");
    assert_int_equal(number_at(run->check, "rounds"), 4);
    assert_int_equal(number_at(run->check, "failures"), 1);
    assert_true(json_is_null(json_object_get(json_object_get(run->device, "soak"), "peak_watts")));
}

static void a_soak_fails_on_errors_that_ecc_could_not_correct(void **state)
{
    (void)state;
    adit_readings readings = adit_no_readings();
    readings.ecc_corrected = 40;
    readings.ecc_uncorrected = 2;
    adit_watch watch = adit_watch_start(readings);
    readings.ecc_corrected = 43;
    readings.core_celsius = 88;
    readings.throttle = ADIT_THROTTLE_HEAT | ADIT_THROTTLE_POWER;
    adit_watch_add(&watch, readings);
    adit_watch_add(&watch, adit_no_readings());

    char *line;
    size_t size;
    FILE *out = adit_text_stream_open(&line, &size);
    adit_watch_print(out, &watch, true);
    adit_text_stream_close(out, &line, &size);
    assert_string_equal(
        line, ", up to 88 C, throttled by power and heat, ECC 3 corrected, 0 uncorrected");
    free(line);

    adit_error why;
    const adit_device_run run = {.chosen = 1, .findings = {{.runs = 1, .grade = ADIT_PASS}}};
    assert_int_equal(adit_device_run_grade(&run, &watch, &why), ADIT_PASS);
    readings.ecc_uncorrected = 3;
    adit_watch_add(&watch, readings);
    assert_int_equal(adit_device_run_grade(&run, &watch, &why), ADIT_FAIL);
    assert_int_equal(why.code, ADIT_E_WRONG);
}

static adit_device *open_nothing(const adit_device_info *info, adit_error *err)
{
    adit_error_set(err, ADIT_E_UNAVAILABLE, "%s has fallen off the bus", info->label);
    return NULL;
}

static void one_bad_device_spoils_the_verdict_but_not_the_others(void **state)
{
    (void)state;
    wrap(ADIT_CPU);
    faulty.launch = launch_with_stuck_bit;
    adit_backend absent = *real;
    absent.open = open_nothing;
    adit_device_info rig[] = {device, device, device};
    rig[0].backend = &absent;
    rig[2].backend = real;

    for (unsigned soak = 0; soak < 2; soak++) {
        adit_check_settings settings = small("memory,barrier");
        settings.duration = soak * 1e-3;
        const check_run *run = run_check(settings, rig, 3);
        assert_int_equal(run->status, 1);
        assert_string_equal(text_at(run->json, "verdict"), "fail");
        assert_string_equal(text_at(item(run->json, "devices", 0), "verdict"), "error");
        assert_string_equal(text_at(item(run->json, "devices", 1), "verdict"), "fail");
        assert_string_equal(text_at(item(run->json, "devices", 2), "verdict"), "pass");
    }
    stop = true;
    assert_result(run_check(small("memory"), &rig[2], 1), "error", "stopped before it ran");
}

static bool launch_and_hang(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                            adit_error *err)
{
    while (dev)
        pause();
    return launch_nothing(dev, queue, launch, err);
}

static void a_device_that_hangs_gets_its_verdict(void **state)
{
    (void)state;
    static adit_backend hanging;
    wrap(ADIT_CPU);
    hanging = *real;
    hanging.launch = launch_and_hang;
    device.backend = &hanging;
    adit_check_settings settings = small("memory,sparse");
    settings.patience = 0.2;
    assert_result(run_check(settings, &device, 1), "error", "has hung");
    settings.duration = 600;
    assert_result(run_check(settings, &device, 1), "error", "has hung");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_soak_keeps_a_failure_that_does_not_recur),
        cmocka_unit_test(a_soak_fails_on_errors_that_ecc_could_not_correct),
        cmocka_unit_test(one_bad_device_spoils_the_verdict_but_not_the_others),
        cmocka_unit_test(a_device_that_hangs_gets_its_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
