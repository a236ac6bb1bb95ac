/* The messages of the node's own port, held to what the real node wrote and took. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>

#include "coins/neptune/node/port_message.h"
#include "coins/neptune/node/work.h"

static adit_json_span recorded(void **state, const char *name, const char *side)
{
    const json_t *exchanges = json_object_get(*state, "own_port");
    for (size_t i = 0; i < json_array_size(exchanges); i++) {
        const json_t *exchange = json_array_get(exchanges, i),
                     *text = json_object_get(exchange, side);
        if (strcmp(json_string_value(json_object_get(exchange, "name")), name) == 0)
            return (adit_json_span){json_string_value(text), json_string_length(text)};
    }
    fail_msg("no exchange is called %s", name);
    return (adit_json_span){0};
}

static adit_json_span result_of(void **state, const char *name, adit_port_method method)
{
    adit_json_span value;
    adit_error err;
    assert_int_equal(adit_port_read_result(&value, method, recorded(state, name, "response"), &err),
                     ADIT_PORT_OK);
    return value;
}

static void the_real_proposal_is_read_and_its_paths_follow(void **state)
{
    adit_error err;
    const adit_neptune_template *template =
        adit_port_read_template(result_of(state, "full-puzzle", ADIT_PORT_FULL_PUZZLE), &err);
    assert_non_null(template);
    assert_int_equal(template->header.height, 68);
    assert_int_equal(template->transaction_ms, 1798693283439);
    assert_int_equal(template->latest_ms, 1798693283439 + UINT64_C(3) * 86400000);
    assert_float_equal(adit_neptune_template_reward(template), 64, 1e-6);
    assert_string_equal(template->unknown, "");
    adit_neptune_stamp stamp;
    assert_true(adit_neptune_stamp_of(&stamp, template, &template->header, &err));
    assert_memory_equal(&stamp, &template->stamp, sizeof stamp);
    assert_true(adit_port_puzzle_is(result_of(state, "puzzle", ADIT_PORT_PUZZLE), template));
    assert_false(adit_port_puzzle_is(result_of(state, "puzzle", ADIT_PORT_PUZZLE), NULL));
    adit_neptune_template_release(template);
}

static void requests_are_the_recorded_ones(void **state)
{
    uint8_t cookie[ADIT_COOKIE_BYTES];
    for (size_t i = 0; i < sizeof cookie; i++)
        cookie[i] = (uint8_t)(i + 1);
    const struct {
        const char *name;
        adit_port_method method;
        uint32_t id;
        adit_neptune_topic topic;
    } cases[] = {{"cookie-hint", ADIT_PORT_COOKIE_HINT, 1, ADIT_ASK_TIP},
                 {"tip-digest", ADIT_PORT_BLOCK_DIGEST, 4, ADIT_ASK_TIP},
                 {"tip-header", ADIT_PORT_HEADER, 5, ADIT_ASK_HEADER},
                 {"digest-at-height", ADIT_PORT_BLOCK_DIGEST, 1, ADIT_ASK_BLOCK_AT}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        const adit_neptune_query query = {.topic = cases[i].topic, .height = 2, .timeout = 10};
        const adit_json_span expected = recorded(state, cases[i].name, "request");
        struct evbuffer *out = evbuffer_new();
        assert_true(adit_port_write(
            out, &(adit_port_request){cases[i].method, cases[i].id, &query, NULL, cookie}));
        assert_int_equal(evbuffer_get_length(out), 4 + expected.length);
        assert_int_equal(adit_load_be(evbuffer_pullup(out, -1), 4), expected.length);
        assert_memory_equal(evbuffer_pullup(out, -1) + 4, expected.text, expected.length);
        evbuffer_free(out);
    }
}

/* The recorded block, with other announcements. */
static uint64_t latest_stamp_with(void **state, const char *announcements)
{
    const adit_json_span both =
        adit_json_whole(result_of(state, "full-puzzle", ADIT_PORT_FULL_PUZZLE));
    const char *name = strstr(both.text, "\"announcements\":");
    char *text = malloc(both.length + strlen(announcements) + 32);
    assert_non_null(text);
    char *end =
        stpcpy(stpcpy(stpncpy(text, both.text, (size_t)(name - both.text)), "\"announcements\":"),
               announcements);
    end = stpncpy(stpcpy(end, ","), name, (size_t)(both.text + both.length - name));
    adit_error err;
    const adit_neptune_template *template =
        adit_port_read_template((adit_json_span){text, (size_t)(end - text)}, &err);
    assert_non_null(template);
    const uint64_t latest = template->latest_ms;
    adit_neptune_template_release(template);
    free(text);
    return latest;
}

#define FLAG "21747572680448086,15725664001572566400"
#define HEX_FLAG "\"0x004d434d58585856da3cc8175ee17580"

static void the_earliest_retirement_counts_and_doubt_forbids_restamping(void **state)
{
    const uint64_t none = latest_stamp_with(state, "[]");
    assert_int_equal(latest_stamp_with(state, "[{\"message\":[" FLAG ",9]}, {\"message\":[" FLAG
                                              ", 7 ]},{\"message\":[" FLAG ",8]}]"),
                     7);
    assert_int_equal(latest_stamp_with(state, "[\"0x\"," HEX_FLAG "0000000000000100\"]"), 256);
    assert_int_equal(latest_stamp_with(state, "[{\"message\":[" FLAG ",7,0]},{\"message\":[" FLAG
                                              "]},{\"message\":[]}," HEX_FLAG "\"]"),
                     none);
    static const char *const unreadable[] = {"null",
                                             "[1]",
                                             "[{\"words\":[]}]",
                                             "[{\"message\":[\"1\"]}]",
                                             "[\"0x1\"]",
                                             "[{\"message\":[18446744073709551616]}]"};
    for (size_t i = 0; i < ADIT_COUNT(unreadable); i++)
        assert_int_equal(latest_stamp_with(state, unreadable[i]), 0);
}

static int load(void **state)
{
    *state = json_load_file("tests/fixtures/neptune-node.json", 0, NULL);
    return *state ? 0 : -1;
}

static int unload(void **state)
{
    json_decref(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_real_proposal_is_read_and_its_paths_follow),
        cmocka_unit_test(requests_are_the_recorded_ones),
        cmocka_unit_test(the_earliest_retirement_counts_and_doubt_forbids_restamping),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
