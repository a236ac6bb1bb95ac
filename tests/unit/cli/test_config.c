/* The config file: as it was saved, its mistakes, and that of the first release. */
#include "attempt.h"

#include "cli/settings/config.h"
#include "coins/ergo/flags.h"
#include "coins/neptune/flags.h"
#include "os/textfile.h"

#define FIXTURE "tests/fixtures/config-0.1.json"

static void mistakes_in_a_file_are_named_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {" \n", "is empty"},
        {"algo=ergo\npass=hunter2", "line 1: the settings must be one JSON object"},
        {"[{}]", "line 1: the settings must be one JSON object"},
        {"{\n\"pass\": \"a:{\\\":\",\n\"wroker\": \"w\"}",
         "line 3: unknown key \"wroker\"; did you mean \"worker\""},
        {"{\r\"comment\": \"\",\r\"no_color\": true}",
         "line 3: unknown key \"no_color\"; did you mean \"no-color\""},
        {"{\"password\": \"hunter2\"}", "did you mean \"pass\""},
        {"{\"pass=hunter2\": 1}", "unknown key \"pass...\""},
        {"{\"pool\": []}", "did you mean \"pools\""},
        {"{\"pools\": [{\"url\": \"a:1\"},\n{\"url\": \"a:1\",\n\"rig-id\": 1}]}",
         "line 3: \"rig-id\" is another miner's key"},
        {"{\"pools\": [{\"url\": \"a:1\"}],\n\n\"threads\": 0}",
         "line 3: \"threads\" takes one whole number"},
        {"{\"pools\": [\n{\"url\": \"a:1\"},\n{\"user\": \"A\"}]}",
         "line 3: this pool has no \"url\""},
        {"{\"pools\": [{\n\"api\": 1}]}", "line 2: \"api\" is for the whole rig"},
        {"{\n\"pools\": [\"a:1\"]}", "line 2: each of the \"pools\" must be an object"},
        {"{\"pools\": {}}", "takes a list of objects"},
        {"{\"pools\": [{\"url\": \"a:1\"}],\n\"url\": \"a:2\"}",
         "line 2: \"url\" cannot stand beside"},
        {"{\"dry-run\": true}", "cannot be set in a file"},
        {"{\"verbose\": 1}", "takes true or false"},
        {"{\"pass\": [\"hunter2\"]}", "takes text"},
        {"{\"devices\": [[0]]}", "takes a list"},
        {"{\n\"algo\": \"neptun\"}", "line 2: unknown algorithm neptun; did you mean neptune"},
        {"{\"algo\": \"ergo\",\n\"url\": \"localhost\"}", "the pool on line 2: "},
        {"{\n\"pass\": \"hunter2\",\n\n}", "line 4: remove the comma"},
        {"{\"devices\": [0,\n1,\n]}", "line 3: remove the comma"},
        {"{\"user\": \"A\"\n\"pass\": \"hunter2\"}", "line 2: a comma or a closing bracket"},
        {"{\n\"pass\": hunter2}", "line 2: keys and text need straight double quotes"},
        {"{\n\"pass\": \"hunter2\n}", "line 2: a closing double quote is missing"},
        {"{\n\"pass\": \"hunter2\\x\"}", "line 2: a backslash"},
        {"{\n\"pass\": \"hunter2\xe9\"}", "line 2: this is not UTF-8"},
        {"{\n\"pass\": \"hunter2\\u0000\"}", "line 2: text cannot hold"},
        {"{\n\"pass\": \u201chunter2\u201d}", "line 2: there is a curly quote"},
        {"{\n'pass': 'hunter2'}", "line 2: keys and text need straight double quotes"},
        {"{\n\u00a0\"pass\": \"hunter2\"}", "or a stray character"},
        {"{\n// hunter2\n}", "line 2: JSON has no comments"},
        {"{\npass: \"hunter2\"}", "line 2: string or '}' expected"},
        {"{\n\"pass\" \"hunter2\"}", "line 2: ':' expected"},
        {"{\"pass\": \"x\",\n\"pass\": \"hunter2\"}", "line 2: duplicate object key"},
        {"{\n\"pass\": \"hunter2\"\n", "line 3: a comma or a closing bracket"},
        {"{}\nhunter2", "line 2: end of file expected"},
        {"{\n\"a\": [[[[[[[[", "line 2: brackets are nested deeper than the limit of 8"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_refused(*state, cases[i][0], "", cases[i][1]);
}

static void the_first_releases_file_means_what_it_meant(void **state)
{
    const adit_mining_plan *plan = plan_of(*state, NULL, "-c " FIXTURE);
    const adit_engine_settings *engine = &plan->engine;
    assert_true(engine->coin_count == 2 && engine->balance == 6 && engine->intensity == 80);
    assert_true(engine->watchdog_exit && engine->watchdog_seconds == 30);
    assert_true(engine->core_heat.pause == 85 && engine->core_heat.resume == 70);
    assert_true(engine->memory_heat.pause == 100 && engine->memory_heat.resume == 92);
    assert_true(engine->search[0].flags[ADIT_ERGO_TABLE_LIMIT].number == 7000 &&
                engine->search[0].flags[ADIT_ERGO_NO_PREBUILD].number);
    assert_string_equal(engine->search[1].kernel, "portable");

    const adit_value *of = plan->of;
    assert_string_equal(of[ADIT_OPT_DEVICES].text, "0,0a:00.0,cpu");
    assert_string_equal(of[ADIT_OPT_API].text, "127.0.0.1:4067");
    assert_string_equal(of[ADIT_OPT_API_TOKEN].text, "correct-horse");
    assert_string_equal(of[ADIT_OPT_LOG_FILE].text, "/var/log/adit/adit.log");
    assert_true(of[ADIT_OPT_DURATION].number == 86400 && of[ADIT_OPT_THREADS].number == 3);
    assert_true(of[ADIT_OPT_STATS_INTERVAL].number == 60);
    assert_true(adit_value_is_on(&of[ADIT_OPT_NO_COLOR]) &&
                !adit_value_is_on(&of[ADIT_OPT_VERBOSE]));

    assert_int_equal(plan->pools.count, 3);
    const adit_endpoint *a = &plan->pools.at[0].endpoint, *b = &plan->pools.at[1].endpoint,
                        *c = &plan->pools.at[2].endpoint;
    assert_string_equal(a->login, "9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vA.rig0");
    assert_string_equal(a->password, "d=4,hunter2");
    assert_int_equal(strlen(a->tls_fingerprint), 64);
    assert_int_equal(a->difficulty_mode, ADIT_DIFFICULTY_IGNORE);
    assert_true(a->no_extranonce_subscribe && a->allow_redirect && !a->no_address_check);
    assert_true(a->timeout == 120 && a->return_after == 90.5);
    assert_string_equal(b->login, "account.garage");
    assert_string_equal(b->tls_ca, "tests/fixtures/ca.pem");
    assert_true(b->no_address_check && b->timeout == 45 && !b->password && !b->tls_fingerprint);
    assert_string_equal(plan->pools.at[2].coin->algorithm->name, "neptune");
    assert_int_equal(strlen(c->login), 168);
    assert_true(adit_neptune_restamps(c->flags) && c->timeout == 120 && !c->password);
}

static void text_is_decoded_however_it_was_saved(void **state)
{
    (void)state;
#define BYTES(literal)                                                                             \
    {                                                                                              \
        literal, sizeof(literal) - 1                                                               \
    }
    static const struct {
        const char *bytes;
        size_t size;
    } forms[] = {
        BYTES("a\n\u00e9\U0001f600"),
        BYTES("\ufeffa\r\n\u00e9\U0001f600"),
        BYTES("a\r\u00e9\U0001f600"),
        BYTES("\xff\xfe"
              "a\0\r\0\n\0\xe9\0\x3d\xd8\x00\xde"),
        BYTES("\xfe\xff\0a\0\n\0\xe9\xd8\x3d\xde\x00"),
        BYTES("a\0\n\0\xe9\0\x3d\xd8\x00\xde"),
    };
    adit_error err;
    for (size_t i = 0; i < ADIT_COUNT(forms); i++) {
        char *text =
            adit_textfile_decode((const uint8_t *)forms[i].bytes, forms[i].size, "f", &err);
        assert_string_equal(text, "a\n\u00e9\U0001f600");
        free(text);
    }
    assert_null(
        adit_textfile_decode((const uint8_t *)"a\0\x3d\xd8", 4, "f", &err)); /* half a pair */
    assert_null(adit_textfile_decode((const uint8_t *)"a\0\0\0", 4, "f", &err));
    assert_null(adit_textfile_decode((const uint8_t *)"abc\0d", 5, "f", &err));
    assert_string_equal(err.message, "f is not plain text; save it as UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mistakes_in_a_file_are_named_with_their_line),
        cmocka_unit_test(the_first_releases_file_means_what_it_meant),
        cmocka_unit_test(text_is_decoded_however_it_was_saved),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
