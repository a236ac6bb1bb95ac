/* The engine's parts that need no threads. */
#include "support.h"

#include <math.h>
#include <stdlib.h>

#include "engine/intensity.h"
#include "engine/meter.h"
#include "engine/nonces.h"

static int new_ledger(void **state)
{
    *state = calloc(1, sizeof(adit_ledger));
    return !*state;
}

static int free_ledger(void **state)
{
    free(*state);
    return 0;
}

static uint64_t take_all(adit_ledger *ledger, const adit_job *job, uint32_t at_a_time)
{
    uint64_t first, total = 0;
    for (uint32_t count; (count = adit_ledger_take(ledger, &first, job, at_a_time));) {
        assert_true(first >= job->first_nonce && count - 1 <= job->last_nonce - first);
        total += count;
    }
    return total;
}

/* Random overlapping ranges of three spaces, at both ends of the nonces, against a plain map. */
static void no_nonce_is_handed_out_twice_or_withheld(void **state)
{
    enum {
        WIDTH = 4096
    };
    adit_ledger *ledger = *state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        *ledger = (adit_ledger){.seed = seed};
        const uint64_t base = seed % 2 ? UINT64_MAX - (WIDTH - 1) : 0;
        bool used[3][WIDTH] = {{false}};
        uint64_t random = seed;
        for (int turn = 0; turn < 600; turn++) {
            const uint64_t size = 1U << next_random(&random) % 13;
            const uint64_t low = next_random(&random) % WIDTH / size * size;
            const adit_job job = {.space = next_random(&random) % 3,
                                  .first_nonce = base + low,
                                  .last_nonce = base + low + (size - 1)};
            const uint32_t wanted = 1 + next_random(&random) % 200;
            uint64_t first;
            const uint32_t count = adit_ledger_take(ledger, &first, &job, wanted);
            assert_true(count <= wanted);
            for (uint64_t i = 0; i < count; i++) {
                assert_in_range(first - base + i, low, low + size - 1);
                assert_false(used[job.space][first - base + i]);
                used[job.space][first - base + i] = true;
            }
            for (uint64_t i = low; count == 0 && i < low + size; i++)
                assert_true(used[job.space][i]);
        }
    }
}

static void a_whole_space_is_searched_in_order_from_a_random_place(void **state)
{
    adit_ledger *ledger = *state;
    const adit_job job = {.last_nonce = UINT64_MAX};
    uint64_t starts[2], first;
    for (size_t rig = 0; rig < 2; rig++) {
        *ledger = (adit_ledger){.seed = 1000 * rig};
        adit_ledger_take(ledger, &starts[rig], &job, 1U << 30);
        for (uint64_t i = 1; i < 5000; i++) {
            assert_int_equal(adit_ledger_take(ledger, &first, &job, 1U << 30), 1U << 30);
            assert_int_equal(first, starts[rig] + (i << 30));
        }
        assert_int_equal(ledger->count, 1);
    }
    assert_int_not_equal(starts[0] >> 48, starts[1] >> 48);
}

static void a_four_byte_range_ends_after_exactly_its_nonces(void **state)
{
    const adit_job job = {.first_nonce = 0x421f5cc700000000, .last_nonce = 0x421f5cc7ffffffff};
    assert_int_equal(take_all(*state, &job, 7000003), UINT64_C(1) << 32);
    assert_int_equal(take_all(*state, &job, 1), 0);
}

static void a_job_that_keeps_returning_is_never_forgotten(void **state)
{
    const adit_job returning = {.space = 0, .last_nonce = 999};
    assert_int_equal(take_all(*state, &returning, 64), 1000);
    for (uint64_t space = 1; space <= 5 * ADIT_LEDGER_SPANS; space++) {
        uint64_t first;
        adit_ledger_take(*state, &first, &(adit_job){.space = space, .last_nonce = 999}, 1);
        if (space % (ADIT_LEDGER_SPANS / 2) == 0)
            assert_int_equal(take_all(*state, &returning, 64), 0);
    }
}

static void a_rate_is_unknown_at_first_and_then_covers_ten_seconds(void **state)
{
    (void)state;
    adit_rate_meter meter = {0};
    assert_true(isnan(adit_rate_meter_read(&meter, 100, 0)));
    adit_rate_meter_note(&meter, 100, 0);
    assert_true(isnan(adit_rate_meter_read(&meter, 100.01, 10)));

    /* 1000 H/s for 30 s, then nothing. */
    for (uint64_t tick = 1; tick <= 410; tick++) {
        const double now = 100 + (double)tick / 10;
        const uint64_t hashes = 100 * adit_min(tick, 300);
        adit_rate_meter_note(&meter, now, hashes);
        const double rate = adit_rate_meter_read(&meter, now, hashes);
        if (tick >= 3 && tick <= 300)
            assert_float_equal(rate, 1000, 0.01);
        if (tick == 350)
            assert_float_equal(rate, 500, 0.01);
        if (tick == 410)
            assert_float_equal(rate, 0, 0);
    }
}

/* The part of 200 s in which a device with two launches in flight is busy. */
static double busy_fraction(unsigned percent, int launch_ms)
{
    adit_intensity intensity = {.percent = percent};
    int queued_ms = 0, busy_ms = 0;
    for (int ms = 1; ms <= 200000; ms++) {
        if (adit_intensity_allows(&intensity, ms / 1e3, queued_ms == 0) && queued_ms <= launch_ms)
            queued_ms += launch_ms;
        busy_ms += queued_ms > 0;
        queued_ms -= queued_ms > 0;
    }
    return busy_ms / 200000.0;
}

static void the_duty_cycle_holds_for_short_and_long_launches(void **state)
{
    (void)state;
    static const unsigned percents[] = {1, 10, 50, 90, 100};
    for (size_t i = 0; i < ADIT_COUNT(percents); i++) {
        assert_float_equal(busy_fraction(percents[i], 7), percents[i] / 100.0, 0.01);
        assert_float_equal(busy_fraction(percents[i], 80), percents[i] / 100.0, 0.01);
    }
}

#define LEDGER_TEST(test) cmocka_unit_test_setup_teardown(test, new_ledger, free_ledger)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(no_nonce_is_handed_out_twice_or_withheld),
        LEDGER_TEST(a_whole_space_is_searched_in_order_from_a_random_place),
        LEDGER_TEST(a_four_byte_range_ends_after_exactly_its_nonces),
        LEDGER_TEST(a_job_that_keeps_returning_is_never_forgotten),
        cmocka_unit_test(a_rate_is_unknown_at_first_and_then_covers_ten_seconds),
        cmocka_unit_test(the_duty_cycle_holds_for_short_and_long_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
