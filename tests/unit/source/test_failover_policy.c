/* Three sources on a clock that the test turns. */
#include "source/failover_policy.h"
#include "support.h"

enum {
    COUNT = 3,
    NONE = COUNT
};

typedef struct rig {
    adit_standing standings[COUNT];
    size_t active, wanted;
    double now;
} rig;

/* One letter for each source: w working, f failing, d failing but with work, - neither. */
static void see(rig *r, const char *states, double seconds)
{
    for (int pass = 0; pass < 2; pass++) {
        r->now += pass ? seconds : 1.0 / 64;
        for (size_t i = 0; i < COUNT; i++)
            adit_standing_observe(&r->standings[i], states[i] == 'w' || states[i] == 'd',
                                  states[i] == 'f' || states[i] == 'd', r->now);
        r->active = adit_failover_choose(r->standings, COUNT, r->active);
        r->wanted = adit_failover_wanted(r->standings, COUNT, r->now);
        for (size_t i = 0; i < r->wanted; i++) {
            if (r->standings[i].opened == 0)
                adit_standing_opened(&r->standings[i], r->now);
        }
    }
}

#define expect(r, states, seconds, its_active, its_wanted)                                         \
    do {                                                                                           \
        see(r, states, seconds);                                                                   \
        assert_int_equal((r)->active, its_active);                                                 \
        assert_int_equal((r)->wanted, its_wanted);                                                 \
    } while (0)

static void moves_on_at_once_and_back_after_a_minute(void **state)
{
    (void)state;
    rig r = {.active = NONE};
    expect(&r, "w--", 1000, 0, 1);
    expect(&r, "f--", 0, NONE, 2);
    expect(&r, "ff-", 0, NONE, 3);
    expect(&r, "ffw", 0, 2, 3);
    expect(&r, "fww", 60, 1, 2);
    expect(&r, "ww-", 59, 1, 2);
    expect(&r, "fw-", 0, 1, 2);
    expect(&r, "ww-", 59, 1, 2);
    expect(&r, "ww-", 1, 0, 1);
}

static void tries_the_next_while_the_first_is_slow(void **state)
{
    (void)state;
    rig r = {.active = NONE};
    expect(&r, "---", 2.5, NONE, 1);
    expect(&r, "---", 0.5, NONE, 2);
    expect(&r, "-w-", 0, 1, 2);
    expect(&r, "ww-", 0, 0, 1);
}

static void waits_for_a_healthy_source_that_is_between_jobs(void **state)
{
    (void)state;
    rig r = {.active = NONE};
    expect(&r, "w--", 0, 0, 1);
    expect(&r, "---", 100, 0, 1);
}

static void prefers_doubtful_work_to_none_and_does_not_flit(void **state)
{
    (void)state;
    rig r = {.active = NONE};
    expect(&r, "fff", 0, NONE, 3);
    expect(&r, "dff", 0, 0, 3);
    expect(&r, "dfw", 0, 2, 3);
    expect(&r, "www", 30, 2, 3);
    expect(&r, "wwf", 0, 0, 3);
}

static void doubles_the_wait_after_each_return_that_earns_nothing(void **state)
{
    (void)state;
    rig r = {.standings = {{.return_after = 10}}, .active = NONE};
    static const double waits[] = {10, 20, 40, 80, 160, 320, 320};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        expect(&r, "fw-", 0, 1, 2);
        expect(&r, "ww-", waits[i] - 1, 1, 2);
        expect(&r, "ww-", 1, 0, 1);
    }
    adit_standing_earned(&r.standings[0]);
    expect(&r, "fw-", 0, 1, 2);
    expect(&r, "ww-", 10, 0, 1);
    expect(&r, "w--", 3600, 0, 1);
    expect(&r, "fw-", 0, 1, 2);
    expect(&r, "ww-", 10, 0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(moves_on_at_once_and_back_after_a_minute),
        cmocka_unit_test(tries_the_next_while_the_first_is_slow),
        cmocka_unit_test(waits_for_a_healthy_source_that_is_between_jobs),
        cmocka_unit_test(prefers_doubtful_work_to_none_and_does_not_flit),
        cmocka_unit_test(doubles_the_wait_after_each_return_that_earns_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
