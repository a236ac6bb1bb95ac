/* The history's arithmetic and bounds, and its state file. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "folder.h"
#include "support.h"

#include "report/history_json.h"
#include "report/state.h"

#define DAWN UINT64_C(1800000000)

static adit_history history, other;
static adit_snapshot rig;

static void start_afresh(void)
{
    memset(&history, 0, sizeof history);
    memset(&other, 0, sizeof other);
    memset(&rig, 0, sizeof rig);
    rig.coin_count = 1;
    rig.coins[0].algorithm = "first";
    rig.device_count = 3;
    for (size_t i = 0; i < rig.device_count; i++)
        rig.devices[i].readings = adit_no_readings();
    assert_true(adit_history_begin(&history, &rig, 1000));
}

/* One share each second. */
static void mine_for(unsigned seconds)
{
    while (seconds-- > 0) {
        rig.uptime++;
        rig.coins[0].total.shares[ADIT_ACCEPTED]++;
        adit_history_look(&history, &rig, history.time ? history.time + 1 : DAWN);
    }
}

static uint64_t accepted(size_t coin)
{
    return history.coins[coin].total[ADIT_COUNTER_SHARES + ADIT_ACCEPTED];
}

static void a_sample_has_means_and_peaks_and_no_guesses(void **state)
{
    (void)state;
    start_afresh();
    rig.coins[0].total.rate = NAN;
    rig.devices[0].readings.watts = rig.devices[2].readings.watts = 100;
    rig.devices[0].readings.core_celsius = 50;
    rig.devices[1].readings.core_celsius = 80;
    mine_for(30);
    rig.coins[0].total.rate = 7;
    rig.devices[0].readings.watts = 300;
    rig.devices[1].readings.core_celsius = 60;
    mine_for(30);
    assert_int_equal(history.sample_count, 1);
    const float *of = history.samples[0].of;
    assert_true(of[ADIT_GAUGE_WATTS] == 300 && of[ADIT_GAUGE_CORE] == 80);
    assert_true(of[ADIT_GAUGE_RATES] == 7 && isnan(of[ADIT_GAUGE_MEMORY]));
    assert_int_equal(lround(history.joules), 300 * 60);

    rig.uptime += 3600; /* the machine has slept */
    mine_for(1);
    assert_true(history.joules < 300 * 60 + 400 * 11);
}

static size_t samples_shown(void)
{
    json_t *json = adit_history_json(&history);
    const size_t count = json_array_size(json_object_get(json_object_get(json, "samples"), "time"));
    json_decref(json);
    return count;
}

static void a_day_is_kept_and_shown(void **state)
{
    (void)state;
    start_afresh();
    mine_for(25 * 3600);
    assert_int_equal(samples_shown(), 24 * 60);
    assert_int_equal(history.samples[0].time, DAWN + 3600 + 59);
    history.time += 23 * 3600 + 30; /* adit was not running */
    assert_int_equal(samples_shown(), 60);
}

static void a_flood_of_events_erases_no_block(void **state)
{
    (void)state;
    start_afresh();
    adit_history_add(&history, &(adit_event){1, ADIT_EVENT_BLOCK, ADIT_LOG_GOOD, ""});
    for (uint64_t time = 2; time <= 2000; time++)
        adit_history_add(&history, &(adit_event){time, ADIT_EVENT_FAILOVER, ADIT_LOG_INFO, ""});
    assert_int_equal(history.event_count, ADIT_HISTORY_EVENTS);
    assert_int_equal(history.events[0].kind, ADIT_EVENT_BLOCK);
    assert_int_equal(history.events[1].time, 2002 - ADIT_HISTORY_EVENTS);
    assert_int_equal(history.events[ADIT_HISTORY_EVENTS - 1].time, 2000);
}

static void each_share_is_counted_once(void **state)
{
    (void)state;
    start_afresh();
    mine_for(100);
    rig.uptime += 5; /* adit restarts itself, and its counters go on */
    assert_false(adit_history_begin(&history, &rig, 1105));
    mine_for(10);
    assert_int_equal(accepted(0), 110);

    rig.coins[0].total.shares[ADIT_ACCEPTED] = 50; /* with a card less */
    adit_history_look(&history, &rig, history.time);
    mine_for(10);
    assert_int_equal(accepted(0), 120);

    rig.uptime = 0; /* a power cut, and a start just as long after the boot */
    rig.coins[0].total.shares[ADIT_ACCEPTED] = 0;
    assert_true(adit_history_begin(&history, &rig, 1000));
    mine_for(200);
    assert_int_equal(accepted(0), 320);
    assert_int_equal(history.starts, 2);
    assert_int_equal(lround(history.seconds), 325);

    rig.coins[0] = (adit_coin_snapshot){.algorithm = "second"};
    mine_for(3);
    assert_true(accepted(0) == 320 && accepted(1) == 3);
}

static void the_fullest_history_comes_back_from_its_file(void **state)
{
    start_afresh();
    rig.coins[0].total.rate = 4.25e8;
    mine_for(24 * 3600);
    adit_event event = {DAWN, ADIT_EVENT_START, ADIT_LOG_ERROR, ""};
    memset(event.text, '"', sizeof event.text - 1);
    for (size_t i = 0; i < ADIT_HISTORY_EVENTS; i++) {
        event.kind = (adit_event_kind)(i % ADIT_EVENT_KINDS);
        adit_history_add(&history, &event);
    }
    const folder_path path = path_in(*state, "state.json");
    const adit_state_options options = {.path = path.text};
    adit_error err;
    adit_state *file = adit_state_open(&other, &options, NULL, &err);
    assert_non_null(file);
    adit_state_save(file, &history);
    adit_state_close(file);
    while (!(file = adit_state_open(&other, &options, NULL, &err))) /* the disk may be slow */
        assert_non_null(strstr(err.message, "another adit"));
    adit_state_close(file);

    json_t *saved = adit_state_json(&history, ""), *restored = adit_state_json(&other, "");
    assert_int_equal(other.event_count, ADIT_HISTORY_EVENTS);
    assert_true(json_equal(saved, restored));
    json_decref(saved);
    json_decref(restored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_has_means_and_peaks_and_no_guesses),
        cmocka_unit_test(a_day_is_kept_and_shown),
        cmocka_unit_test(a_flood_of_events_erases_no_block),
        cmocka_unit_test(each_share_is_counted_once),
        IN_A_FOLDER(the_fullest_history_comes_back_from_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
