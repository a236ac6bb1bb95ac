#include "support.h"

#include <stdlib.h>
#include <string.h>

#include "net/json_span.h"

static adit_json_span scan(const char *text)
{
    adit_json_span value;
    adit_error err;
    assert_true(adit_json_scan(&value, text, strlen(text), &err));
    return value;
}

static void members_keep_their_text(void **state)
{
    (void)state;
    const adit_json_span root = scan("\xef\xbb\xbf\r\n{ \"a\" : [ 1.10 ,\"]\\\"\",{\"b\":0} ],\n"
                                     "\"s\":\"\\\\\", \"b\":1e2, \"bb\" :null, \"b\":3 }\n");
    const adit_json_span array = adit_json_member(root, "a");
    assert_true(adit_json_is(array, "[ 1.10 ,\"]\\\"\",{\"b\":0} ]"));
    assert_true(adit_json_is(adit_json_member(root, "s"), "\"\\\\\""));
    assert_true(adit_json_is(adit_json_member(root, "b"), "1e2"));
    assert_true(adit_json_is(adit_json_member(root, "bb"), "null"));
    assert_false(adit_json_is(adit_json_member(root, "bb"), "nul"));
}

static void what_is_not_there_is_absent(void **state)
{
    (void)state;
    const adit_json_span root = scan("{\"a\":[1],\"o\":{}}");
    assert_null(adit_json_member(adit_json_member(root, "b"), "a").text);
    assert_null(adit_json_member(adit_json_member(root, "o"), "").text);
    assert_null(adit_json_member(adit_json_member(root, "a"), "1").text);
}

static void broken_structure_is_refused(void **state)
{
    (void)state;
    static const char *const broken[] = {"",   " ",       "{",     "[}",     "]",    ",",
                                         "\"", "\"a\\\"", "{} {}", "[1] \"", "[\"]", "[[1]"};
    for (size_t i = 0; i < ADIT_COUNT(broken); i++) {
        adit_json_span value;
        adit_error err;
        assert_false(adit_json_scan(&value, broken[i], strlen(broken[i]), &err));
        assert_int_equal(err.code, ADIT_E_PROTOCOL);
        assert_null(value.text);
    }
}

static json_t *load_nested(size_t depth, adit_error *err)
{
    char text[2 * ADIT_JSON_MAX_DEPTH + 2];
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return adit_json_load(text, 2 * depth, err);
}

static void depth_and_size_are_limited(void **state)
{
    (void)state;
    adit_error err;
    json_t *json = load_nested(ADIT_JSON_MAX_DEPTH, &err);
    assert_non_null(json);
    json_decref(json);
    assert_null(load_nested(ADIT_JSON_MAX_DEPTH + 1, &err));
    assert_non_null(strstr(err.message, "more than 64 deep"));

    char *text = malloc(ADIT_JSON_MAX_LOAD + 1);
    assert_non_null(text);
    memset(text, '7', ADIT_JSON_MAX_LOAD + 1);
    json = adit_json_load(text, ADIT_JSON_MAX_LOAD, &err);
    assert_int_equal(json_string_length(json), ADIT_JSON_MAX_LOAD);
    json_decref(json);
    assert_null(adit_json_load(text, ADIT_JSON_MAX_LOAD + 1, &err));
    assert_non_null(strstr(err.message, "256 KiB"));
    free(text);
}

static void only_integers_past_64_bits_become_strings(void **state)
{
    (void)state;
    static const char text[] = "[9223372036854775807,9223372036854775808,-9223372036854775808,"
                               "-9223372036854775809,12345678901234567890123.5,"
                               "\"x 12345678901234567890123\"]";
    adit_error err;
    json_t *json = adit_json_load(text, strlen(text), &err);
    assert_true(json_integer_value(json_array_get(json, 0)) == INT64_MAX);
    assert_string_equal(json_string_value(json_array_get(json, 1)), "9223372036854775808");
    assert_true(json_integer_value(json_array_get(json, 2)) == INT64_MIN);
    assert_string_equal(json_string_value(json_array_get(json, 3)), "-9223372036854775809");
    assert_true(json_is_real(json_array_get(json, 4)));
    assert_string_equal(json_string_value(json_array_get(json, 5)), "x 12345678901234567890123");

    for (size_t i = 0; i < 7; i++) {
        adit_u256 number;
        assert_int_equal(adit_json_u256(&number, json_array_get(json, i)), i < 2);
        if (i < 2)
            assert_int_equal(adit_u256_bits(number), 63 + i);
    }
    json_decref(json);
}

static void an_error_names_its_line_and_quotes_nothing(void **state)
{
    (void)state;
    static const char text[] = "\n{\n\"a\": secret\n}";
    adit_error err;
    assert_null(adit_json_load(text, strlen(text), &err));
    assert_string_equal(err.message, "it is not valid JSON (line 3)");
}

static void a_large_text_may_have_only_so_many_parts(void **state)
{
    (void)state;
    const size_t length = 15 << 20;
    char *text = test_malloc(length);
    static const char *const fillings[] = {"12,", "[],", "\"\","};
    for (size_t kind = 0; kind < ADIT_COUNT(fillings); kind++) {
        for (size_t i = 0; i < length; i++)
            text[i] = fillings[kind][(i + 2) % 3];
        text[0] = '[';
        text[length - 2] = '1';
        text[length - 1] = ']';
        adit_json_span value;
        adit_error err;
        assert_int_equal(adit_json_scan(&value, text, length, &err), kind == 0);
        if (kind > 0)
            assert_string_equal(err.message, "its JSON has more than 1048576 quotes and brackets");
    }
    test_free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_text_may_have_only_so_many_parts),
        cmocka_unit_test(members_keep_their_text),
        cmocka_unit_test(what_is_not_there_is_absent),
        cmocka_unit_test(broken_structure_is_refused),
        cmocka_unit_test(depth_and_size_are_limited),
        cmocka_unit_test(only_integers_past_64_bits_become_strings),
        cmocka_unit_test(an_error_names_its_line_and_quotes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
