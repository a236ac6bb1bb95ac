/* The tuner, on a made-up device whose rate the test knows. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "folder.h"
#include "search/tuner.h"
#include "search/tuning_files.h"

enum {
    SIZE,
    WAY,
    DETAIL,
    IDLE
};

static const adit_knob knobs[] = {
    {"size", "1|2|3|4|5|6|7|8|9", .ordered = true},
    {"way", "a|b|c", .ordered = false},
    {"detail", "plain|fine", .parent = WAY, .when = ADIT_VALUE_SET(2)},
    {"idle", "x|y|z", .ordered = false},
    {0},
};

/* Way c is the best, and wants a larger size than the others. The last knob does nothing. */
static double rate_of(const adit_choice *choice)
{
    const double size = adit_knob_number(&knobs[SIZE], choice->of[SIZE]);
    const bool c = choice->of[WAY] == 2;
    return 1e6 * (c ? 130 + 5 * choice->of[DETAIL] : 100) - 4e6 * fabs(size - (c ? 7 : 3));
}

static adit_device_info card = {.name = "a card", .label = "GPU 0", .driver = "1"};

static void start(adit_tuner *tuner, const char *situation, adit_search_options options)
{
    adit_tuning tuning = {.subject = "it", .unit = "H/s", .knobs = knobs, .start = {{4}}};
    snprintf(tuning.situation, sizeof tuning.situation, "%s", situation);
    for (size_t k = 0; knobs[k].name; k++)
        tuning.offered[k] = adit_knob_all_values(&knobs[k]);
    *tuner = (adit_tuner){0};
    adit_tuner_start(tuner, &tuning, &card, &options);
}

/* Two launches are in flight, and every timing is a little off. The first few launches are
 * slow, and so is every 29th. */
static void run(adit_tuner *tuner, double seconds)
{
    uint64_t random = 1;
    adit_choice flying = adit_tuner_next(tuner);
    for (int launches = 0; tuner->searching && launches < 5000; launches++) {
        const adit_choice next = adit_tuner_next(tuner);
        const double noise = 1 + (double)(next_random(&random) % 100) / 1e4;
        const double dip = launches < 8 || launches % 29 == 0 ? 0.9 : 1;
        adit_tuner_record(tuner, &flying, rate_of(&flying) * seconds * noise * dip, seconds);
        flying = next;
    }
}

/* A bus that others use too: its speed wanders by about 8% within a second, and each lap is a
 * little off besides. The tuner's clock is the made-up one. */
static void run_on_a_restless_bus(adit_tuner *tuner, uint64_t random)
{
    const double seconds = 0.03;
    double drift = 0;
    while (tuner->searching) {
        const adit_choice choice = adit_tuner_next(tuner);
        const double step = (double)(next_random(&random) % 2001) / 1000 - 1;
        const double jitter = (double)(next_random(&random) % 2001) / 1000 - 1;
        drift = 0.97 * drift + 0.034 * step;
        tuner->spent += seconds;
        adit_tuner_record(tuner, &choice, rate_of(&choice) * seconds * (1 + drift + 0.03 * jitter),
                          seconds);
    }
}

static void assert_chose(const adit_tuner *tuner, const char *choice)
{
    assert_false(tuner->searching);
    assert_string_equal(adit_tuner_describe(tuner, &tuner->best.choice).text, choice);
}

#define BEST "size=7,way=c,detail=fine,idle=x"

static void it_finds_the_best_in_time_and_remembers_it(void **state)
{
    static adit_tuner tuner;
    setenv("XDG_CACHE_HOME", *state, 1);
    start(&tuner, "one", (adit_search_options){0});
    run(&tuner, 0.008);
    assert_chose(&tuner, BEST);
    assert_true(tuner.lap_count * 0.1 < 10);

    start(&tuner, "one", (adit_search_options){0});
    assert_true(tuner.remembered && fabs(tuner.best.rate / 135e6 - 1) < 0.02);
    assert_chose(&tuner, BEST);

    start(&tuner, "one", (adit_search_options){.retune = true});
    assert_true(tuner.searching);
    start(&tuner, "two", (adit_search_options){0});
    assert_true(tuner.searching);
    card.driver[0]++;
    start(&tuner, "one", (adit_search_options){0});
    assert_true(tuner.searching);
}

static void forgetting_a_card_spares_the_others(void **state)
{
    static adit_tuner tuner;
    static const char *const situations[] = {"one", "two"};
    setenv("XDG_CACHE_HOME", *state, 1);
    for (size_t i = 0; i < ADIT_COUNT(situations); i++) {
        start(&tuner, situations[i], (adit_search_options){0});
        run(&tuner, 0.008);
    }
    const adit_device_info twin = {.name = "a card", .label = "GPU 1", .driver = "1"};
    for (int own = 0; own < 2; own++) {
        adit_tuning_forget(own ? &card : &twin);
        for (size_t i = 0; i < ADIT_COUNT(situations); i++) {
            start(&tuner, situations[i], (adit_search_options){0});
            assert_int_equal(tuner.remembered, !own);
        }
    }
}

static void a_restless_bus_costs_little_of_the_best_rate(void **state)
{
    static adit_tuner tuner;
    setenv("XDG_CACHE_HOME", *state, 1);
    double kept = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        start(&tuner, "one", (adit_search_options){.retune = true});
        run_on_a_restless_bus(&tuner, seed);
        kept += rate_of(&tuner.best.choice) / 135e6 / 100;
        assert_true(tuner.spent < 10);
    }
    assert_true(kept > 0.96);
}

static void one_slow_lap_of_the_best_crowns_no_slower_rival(void **state)
{
    (void)state;
    for (size_t slow = 0; slow <= ADIT_CONTEST_ROUNDS; slow++) {
        adit_contest contest = {.last = slow == 0 ? 70 : 100};
        adit_outcome outcome = ADIT_UNDECIDED;
        for (size_t lap = 1; outcome == ADIT_UNDECIDED; lap++)
            outcome = adit_contest_lap(&contest, lap % 2 ? 95 : lap / 2 == slow ? 70 : 100, false);
        assert_int_equal(outcome, ADIT_BEST_STAYS);
    }
}

static void a_damaged_memory_is_passed_over(void **state)
{
    static adit_tuner tuner;
    static const char *const texts[] = {"", "5", "nan way=a", "5 way=d", "5 size", "5 way=a,"};
    setenv("XDG_CACHE_HOME", *state, 1);
    start(&tuner, "one", (adit_search_options){0});
    run(&tuner, 0.008);
    const folder_path file = only_file(*state, "adit/tuning/*");
    for (size_t i = 0; i < ADIT_COUNT(texts); i++) {
        put_file(*state, file.text + strlen(*state) + 1, texts[i]);
        start(&tuner, "one", (adit_search_options){0});
        assert_true(tuner.searching);
    }
}

static void a_forced_knob_stays(void **state)
{
    static adit_tuner tuner;
    setenv("XDG_CACHE_HOME", *state, 1);
    start(&tuner, "one", (adit_search_options){.tune = "idle=z,way=b"});
    run(&tuner, 0.008);
    assert_chose(&tuner, "size=3,way=b,idle=z");
    start(&tuner, "one", (adit_search_options){0});
    assert_true(tuner.searching);
}

static void launches_too_short_to_time_decide_nothing(void **state)
{
    static adit_tuner tuner;
    setenv("XDG_CACHE_HOME", *state, 1);
    start(&tuner, "one", (adit_search_options){0});
    run(&tuner, 0.0001);
    tuner.spent = 10;
    run(&tuner, 0.0001);
    assert_chose(&tuner, "size=5,way=a,idle=x");
    start(&tuner, "one", (adit_search_options){0});
    assert_true(tuner.searching);
}

static void a_mistyped_choice_is_told_what_there_is(void **state)
{
    (void)state;
    adit_error err;
    adit_choice choice;
    uint32_t named;
    assert_false(adit_choice_parse(&choice, &named, knobs, "way=ab", &err));
    assert_string_equal(err.message, "takes way=a|b|c");
    assert_false(adit_choice_parse(&choice, &named, knobs, "way=a,wa=b", &err));
    assert_non_null(strstr(err.message, "size, way, detail, idle"));
}

/* At this size, way c is a third faster than way a. */
static void a_head_start_yields_only_to_a_larger_gain(void **state)
{
    assert_int_equal(setenv("XDG_CACHE_HOME", *state, 1), 0);
    for (int large = 0; large < 2; large++) {
        adit_tuner tuner;
        start(&tuner, "", (adit_search_options){.tune = "size=5", .retune = true});
        tuner.tuning.head_start[WAY] = large ? 0.4 : 0.2;
        run(&tuner, 0.01);
        assert_int_equal(tuner.best.choice.of[WAY], large ? 0 : 2);
        assert_true(fabs(tuner.best.rate / rate_of(&tuner.best.choice) - 1) < 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(it_finds_the_best_in_time_and_remembers_it),
        IN_A_FOLDER(forgetting_a_card_spares_the_others),
        IN_A_FOLDER(a_restless_bus_costs_little_of_the_best_rate),
        cmocka_unit_test(one_slow_lap_of_the_best_crowns_no_slower_rival),
        IN_A_FOLDER(a_damaged_memory_is_passed_over),
        IN_A_FOLDER(a_forced_knob_stays),
        IN_A_FOLDER(a_head_start_yields_only_to_a_larger_gain),
        IN_A_FOLDER(launches_too_short_to_time_decide_nothing),
        cmocka_unit_test(a_mistyped_choice_is_told_what_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
