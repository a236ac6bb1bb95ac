/* What the API makes of a snapshot, and of its own options. */
#include "support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>

#include "device/backend.h"
#include "net/bind.h"
#include "report/api.h"
#include "report/metrics.h"
#include "report/recent.h"
#include "report/summary.h"
#include "report/t_rex.h"

#define AWKWARD "a\"b\\c\nd\xff"

/* One card that knows its temperature and no rate, and one pool named twice. */
static int make_snapshot(void **state)
{
    adit_snapshot *snapshot = *state = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return 1;
    snapshot->coin_count = snapshot->device_count = 1;
    const adit_tally tally = {NAN, NAN, NAN, .hashes = UINT64_C(1) << 60, .shares = {5, 4, 3, 2}};
    snapshot->coins[0] = (adit_coin_snapshot){
        .algorithm = "algo",
        .difficulty = NAN,
        .total = tally,
        .blocks = {9, 5, 3},
        .source_count = 2,
        .sources = {{.name = "p:1", .state = AWKWARD, .connected = true},
                    {.name = "p:1", .pays = "9fRA", .blocks = {7, 4, 1}, .blocks_waiting = 2}}};
    snapshot->devices[0] = (adit_device_snapshot){.info = {.backend = adit_backend_at(0),
                                                           .index = 3,
                                                           .name = AWKWARD,
                                                           .pci = {.known = true, .bus = 0x8a}},
                                                  .readings = adit_no_readings(),
                                                  .heat_limits = {{85, NAN, NAN}},
                                                  .tally = {tally}};
    snapshot->devices[0].readings.core_celsius = 58;
    snapshot->devices[0].readings.junction_celsius = 77;
    return 0;
}

static int free_snapshot(void **state)
{
    free(*state);
    return 0;
}

static void metrics_escape_text_and_leave_out_what_is_unknown(void **state)
{
    struct evbuffer *out = evbuffer_new();
    adit_metrics(out, *state);
    evbuffer_add(out, "", 1);
    const char *text = (const char *)evbuffer_pullup(out, -1);

    static const char *const present[] = {
        "{device=\"3\",pci=\"8a:00.0\",name=\"a\\\"b\\\\c?d?\",backend=\"cuda\"} 1\n",
        "\n# TYPE adit_shares_total counter\n",
        "\nadit_shares_total{device=\"3\",algo=\"algo\",result=\"rejected\"} 3\n",
        "\nadit_temperature_celsius{device=\"3\",sensor=\"core\"} 58\n",
        "\nadit_temperature_celsius{device=\"3\",sensor=\"junction\"} 77\n",
        "\nadit_temperature_limit_celsius{device=\"3\",sensor=\"core\"} 85\n",
        "\nadit_pool_connected{algo=\"algo\",priority=\"0\",pool=\"p:1\"} 1\n",
        "\nadit_pool_connected{algo=\"algo\",priority=\"1\",pool=\"p:1\"} 0\n",
        "\nadit_blocks_found_total{algo=\"algo\",priority=\"0\",pool=\"p:1\"} 0\n",
        "\nadit_blocks_found_total{algo=\"algo\",priority=\"1\",pool=\"p:1\"} 7\n",
        "\nadit_blocks_confirmed_total{algo=\"algo\",priority=\"1\",pool=\"p:1\"} 4\n",
        "\nadit_blocks_orphaned_total{algo=\"algo\",priority=\"1\",pool=\"p:1\"} 1\n",
        "\nadit_blocks_waiting{algo=\"algo\",priority=\"1\",pool=\"p:1\"} 2\n",
    };
    for (size_t i = 0; i < ADIT_COUNT(present); i++)
        if (!strstr(text, present[i]))
            fail_msg("no %s in\n%s", present[i], text);
    static const char *const absent[] = {"nan\n", "\"memory\"", "watts", "per_second", "latency"};
    for (size_t i = 0; i < ADIT_COUNT(absent); i++)
        assert_null(strstr(text, absent[i]));
    evbuffer_free(out);
}

static void the_summary_has_null_for_what_is_unknown(void **state)
{
    json_t *summary = adit_summary(*state);
    const char *words;
    json_int_t hashes, bus;
    assert_int_equal(json_unpack(summary, "{s[{sn sn sI s[{ss sn}]}] s[{sI sn s[{sn}]}]}", "coins",
                                 "height", "hashes_per_second", "hashes", &hashes, "sources",
                                 "state", &words, "latency_seconds", "devices", "pci_bus", &bus,
                                 "watts", "coins", "kernel"),
                     0);
    assert_int_equal(hashes, UINT64_C(1) << 60);
    assert_int_equal(bus, 138);
    assert_string_equal(words, "a\"b\\c?d?");
    json_decref(summary);
}

static void the_summary_counts_blocks_and_says_who_is_paid(void **state)
{
    json_t *summary = adit_summary(*state);
    int all[3], own[3];
    const char *pays;
    assert_int_equal(json_unpack(summary, "{s[{si si si s[{sn} {ss si si si}]}]}", "coins",
                                 "blocks_found", &all[0], "blocks_confirmed", &all[1],
                                 "blocks_orphaned", &all[2], "sources", "pays", "pays", &pays,
                                 "blocks_found", &own[0], "blocks_confirmed", &own[1],
                                 "blocks_orphaned", &own[2]),
                     0);
    assert_memory_equal(all, ((int[]){9, 5, 3}), sizeof all);
    assert_memory_equal(own, ((int[]){7, 4, 1}), sizeof own);
    assert_string_equal(pays, "9fRA");
    json_decref(summary);
}

static void the_last_hour_is_kept_in_order(void **state)
{
    adit_snapshot *snapshot = *state;
    adit_recent *history = test_calloc(1, sizeof *history);
    for (int i = 0; i < ADIT_RECENT_SAMPLES + 7; i++) {
        snapshot->uptime = i;
        adit_recent_add(history, snapshot);
    }
    json_t *moments = adit_recent_json(history);
    assert_int_equal(json_array_size(moments), ADIT_RECENT_SAMPLES);
    for (size_t i = 0; i < ADIT_RECENT_SAMPLES; i++)
        assert_int_equal(json_real_value(json_object_get(json_array_get(moments, i), "time")),
                         i + 7);
    json_decref(moments);
    test_free(history);
}

static void an_address_is_on_loopback_unless_another_is_given(void **state)
{
    (void)state;
    static const struct {
        const char *given, *meant;
        bool loopback;
    } cases[] = {
        {"4067", "127.0.0.1:4067", true},     {":4067", "127.0.0.1:4067", true},
        {"LocalHost:0", "127.0.0.1:0", true}, {"127.0.0.9:65535", "127.0.0.9:65535", true},
        {"[::1]:80", "[::1]:80", true},       {"0.0.0.0:80", "0.0.0.0:80", false},
        {"[::]:80", "[::]:80", false},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_address address;
        adit_error err;
        char text[64];
        assert_true(adit_address_parse(&address, "--api", cases[i].given, &err));
        assert_string_equal(adit_address_text(text, sizeof text, &address), cases[i].meant);
        assert_int_equal(adit_address_is_loopback(&address), cases[i].loopback);
    }
}

static void bad_options_are_refused_without_showing_the_token(void **state)
{
    (void)state;
    static const char *const addresses[] = {"",
                                            "127.0.0.1",
                                            "65536",
                                            "-1",
                                            "80x",
                                            "::1",
                                            "[::1]",
                                            "[]:80",
                                            "rig:80",
                                            "1.2.3:80",
                                            "99999999999999999999999"};
    adit_error err;
    for (size_t i = 0; i < ADIT_COUNT(addresses); i++) {
        assert_false(adit_api_check(&(adit_api_options){.address = addresses[i]}, &err));
        assert_int_equal(err.code, ADIT_E_INPUT);
    }
    char longest[258] = "";
    memset(longest, 'x', 257);
    const char *const tokens[] = {"", "se cret", "secret\n", "s\xc3\xa9secret", longest};
    for (size_t i = 0; i < ADIT_COUNT(tokens); i++) {
        assert_false(adit_api_check(&(adit_api_options){.address = "0", .token = tokens[i]}, &err));
        assert_null(strstr(err.message, "cret"));
    }
    assert_true(adit_api_check(&(adit_api_options){.address = "0", .token = longest + 1}, &err));
}

static void t_rexs_summary_has_its_units_and_its_spans(void **state)
{
    static adit_recent history;
    adit_snapshot *snapshot = *state;
    adit_device_snapshot *card = &snapshot->devices[0];
    snapshot->coin_count = 2;
    snapshot->coins[0].difficulty = 4e9;
    snapshot->coins[1].algorithm = "second";
    card->info.is_gpu = true;
    card->info.maker = ADIT_VENDOR_AMD;
    card->readings.fan = 0.62;
    card->readings.watts = 100;
    card->readings.core_hz = 1.4e9;
    for (int i = 0; i < 400; i++) {
        card->tally[0].rate = i < 395 ? 36e6 : 72e6;
        adit_recent_add(&history, snapshot);
    }
    json_t *summary = adit_t_rex_summary(snapshot, &history);
    char *text = json_dumps(summary, JSON_COMPACT);
    static const char *const present[] = {
        "\"hashrate\":72000000,\"hashrate_minute\":72000000,\"hashrate_hour\":36600000,",
        "\"accepted_count\":5,\"rejected_count\":7,\"invalid_count\":0,\"solved_count\":9",
        "\"url\":\"p:1\",\"user\":\"\",\"worker\":\"\",\"difficulty\":\"4.000 G\"",
        "\"name\":\"a\\\"b\\\\c?d?\",\"vendor\":\"AMD\"",
        "\"pci_bus\":138,",
        "\"temperature\":58,\"fan_speed\":62,\"power\":100,\"power_avr\":100,\"cclock\":1400,",
        "\"efficiency\":\"720kH/W\"",
        "\"dual_stat\":{\"algorithm\":\"second\""};
    for (size_t i = 0; i < ADIT_COUNT(present); i++)
        if (!strstr(text, present[i]))
            fail_msg("%s lacks %s", text, present[i]);
    assert_null(strstr(text, "null"));
    free(text);
    json_decref(summary);
}

#define WITH_A_SNAPSHOT(test) cmocka_unit_test_setup_teardown(test, make_snapshot, free_snapshot)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_A_SNAPSHOT(metrics_escape_text_and_leave_out_what_is_unknown),
        WITH_A_SNAPSHOT(t_rexs_summary_has_its_units_and_its_spans),
        WITH_A_SNAPSHOT(the_summary_has_null_for_what_is_unknown),
        WITH_A_SNAPSHOT(the_summary_counts_blocks_and_says_who_is_paid),
        WITH_A_SNAPSHOT(the_last_hour_is_kept_in_order),
        WITH_A_SNAPSHOT(an_address_is_on_loopback_unless_another_is_given),
        WITH_A_SNAPSHOT(bad_options_are_refused_without_showing_the_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
