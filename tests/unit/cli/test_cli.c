/* The command line, and how it joins a config file, as far as the plan that they make. */
#include "attempt.h"

#include "cli/settings/config.h"
#include "coins/ergo/flags.h"
#include "coins/neptune/flags.h"

/* Each pool as "PORT LOGIN PASSWORD; ", with a dash for what is absent. */
static void assert_logins(const adit_mining_plan *plan, const char *expected)
{
    char text[400] = "";
    for (size_t i = 0; i < plan->pools.count; i++) {
        const adit_pool *pool = &plan->pools.at[i];
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%u %s %s", i ? "; " : "",
                 pool->endpoint.url.port, pool->endpoint.login ? pool->endpoint.login : "-",
                 pool->endpoint.password ? pool->endpoint.password : "-");
    }
    assert_string_equal(text, expected);
}

#define ERGO "-a autolykos2 "
#define DUAL "-a autolykos2+neptune "
#define O1 " -o localhost:1 "
#define O2 " -o localhost:2 "
#define O3 " -o localhost:3 "
#define NODE " -o http://localhost:9 "

static void every_option_is_complete_and_has_its_own_names(void **state)
{
    (void)state;
    size_t rows = ADIT_SHARED_OPTIONS, listed = 0;
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        rows += (*coin)->option_count;
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id = adit_option_following(id))
        listed++;
    assert_int_equal(listed, rows); /* or one's `after` is wrong, or there is no room for it */

    for (adit_option_id id = 0; id < rows; id++) {
        const adit_option *option = adit_option_at(id);
        bool served = false;
        for (adit_command command = 0; adit_command_at(command); command++)
            served = served || adit_option_serves(id, command);
        assert_true(option->name && option->help && served);
        assert_int_equal(option->value == NULL, option->type == ADIT_TYPE_SWITCH);
        assert_int_equal(adit_option_named(option->name, strlen(option->name)), id);
        if (option->letter)
            assert_int_equal(adit_option_lettered(option->letter), id);
    }
}

static void logins_go_where_the_owner_means_them(void **state)
{
    static const char *const cases[][2] = {
        {ERGO O1 "-u A -p x", "1 A x"},
        {ERGO "-u A -p x" O1 O2, "1 A x; 2 A x"},
        {ERGO O1 "-u A -p x" O2, "1 A x; 2 A x"},
        {ERGO O1 O2 "-u A -p x", "1 A x; 2 A x"},
        {ERGO O1 "-u A -p x" O2 "-u B" O3, "1 A x; 2 B -; 3 B -"},
        {ERGO O1 "-u A -p x" O2 "-p y" O3, "1 A x; 2 A y; 3 A y"},
        {ERGO O1 "-u A" O2 "-u B.own -w rig", "1 A.rig -; 2 B.own -"},
        {ERGO O1 "-u A -p x -w rig" NODE, "1 A.rig x; 9 A -"},
        {ERGO "--url=localhost:1 --username=A --password=a=b,c", "1 A a=b,c"},
        {ERGO "-olocalhost:1 -uA -p -x", "1 A -x"},
        {ERGO O1 "-u \u00a0A\u200b -p x\r", "1 A x"},
        {DUAL O1 "--coin ergo -u A -p x" NODE "--coin neptune" O2 "--coin ERGO",
         "1 A x; 9 - -; 2 A x"},
        {DUAL NODE "--coin neptune -u N" O1 "--coin ergo", "9 N -; 1 - -"},
        {DUAL "-u A" O1 "--coin ergo" NODE "--coin neptune", "1 A -; 9 - -"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_logins(plan_of(*state, NULL, cases[i][0]), cases[i][1]);
}

static void a_password_stays_with_its_host_and_its_tls(void **state)
{
#define TLS1 " -o ssl://localhost:1 "
#define ELSEWHERE " -o 127.0.0.2:2 "
#define FILE_OF(keys) "{\"algo\": \"ergo\", \"user\": \"A\", " keys "}"
#define FILE_POOLS "\"pools\": [{\"url\": \"ssl://localhost:1\"}, {\"url\": \"127.0.0.3:3\"}]"
    static const char *const cases[][3] = {
        {NULL, ERGO O1 "-u A -p s" ELSEWHERE O3, "1 A s; 2 A -; 3 A s"},
        {NULL, ERGO ELSEWHERE O1 "-u A -p s", "2 A -; 1 A s"},
        {NULL, ERGO TLS1 "-u A -p s" O2 "-o ssl://LOCALHOST:3", "1 A s; 2 A -; 3 A s"},
        {NULL, ERGO TLS1 "-u A -p s -o ssl://127.0.0.2:2", "1 A s; 2 A -"},
        {NULL, ERGO O2 "-u A -p s" TLS1, "2 A s; 1 A s"},
        {NULL, ERGO "-u A -p s" TLS1 ELSEWHERE NODE, "1 A s; 2 A s; 9 A -"},
        {NULL, DUAL "-p s -o neptune://localhost:9" O1 "--coin ergo", "9 - -; 1 - s"},
        {FILE_OF("\"pass\": \"s\", " FILE_POOLS), "", "1 A s; 3 A s"},
        {FILE_OF("\"pass\": \"s\", " FILE_POOLS), ELSEWHERE O3 TLS1, "2 A -; 3 A -; 1 A s"},
        {FILE_OF("\"pass\": \"s\", \"url\": \"localhost:1\""), ELSEWHERE, "2 A -"},
        {FILE_OF("\"pass\": \"s\""), ELSEWHERE, "2 A s"},
        {FILE_OF("\"pools\": [{\"url\": \"ssl://localhost:1\", \"pass\": \"s\"}, "
                 "{\"url\": \"localhost:2\"}, {\"url\": \"ssl://127.0.0.3:3\"}]"),
         "", "1 A s; 2 A -; 3 A -"},
        {"{\"pools\": [{\"url\": \"neptune://localhost\", \"user\": \"N\"}]}",
         DUAL O1 "--coin ergo -o neptune://localhost:9", "1 - -; 9 N -"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_logins(plan_of(*state, cases[i][0], cases[i][1]), cases[i][2]);
}

static void a_heat_limit_is_the_cards_own_a_number_or_off(void **state)
{
    const adit_engine_settings *engine =
        &plan_of(*state, "{\"mem-temp-limit\": \"off\", \"mem-temp-resume\": 90}",
                 ERGO O1 "--temp-resume 60 --junction-temp-limit 95")
             ->engine;
    assert_true(engine->core_heat.pause == 0 && engine->core_heat.resume == 60);
    assert_true(engine->junction_heat.pause == 95 && engine->junction_heat.resume == 0);
    assert_true(engine->memory_heat.pause == ADIT_HEAT_OFF);
}

static void trust_is_never_inherited_and_timing_is(void **state)
{
    const adit_mining_plan *plan =
        plan_of(*state, NULL,
                ERGO "-o stratum+ssl://localhost:1 -u A --tls-fingerprint ab "
                     "--allow-redirect --no-address-check "
                     "-o stratum+ssl://localhost:2" O3 "-u B --pool-return 7");
    const adit_endpoint *first = &plan->pools.at[0].endpoint, *second = &plan->pools.at[1].endpoint;
    assert_true(first->allow_redirect && first->tls_fingerprint);
    assert_false(second->allow_redirect || second->tls_fingerprint);
    assert_true(second->no_address_check);
    assert_false(plan->pools.at[2].endpoint.no_address_check);
    assert_true(first->return_after == 7 && second->return_after == 7);

    plan = plan_of(*state, NULL, ERGO "--tls-ca ca.pem -o stratum+ssl://localhost:1" O2);
    assert_string_equal(plan->pools.at[0].endpoint.tls_ca, "ca.pem");
    assert_null(plan->pools.at[1].endpoint.tls_ca);
}

static void a_general_setting_reaches_only_the_servers_that_it_suits(void **state)
{
    const adit_mining_plan *plan = plan_of(
        *state, NULL, DUAL "--restamp --allow-redirect" O1 "--coin ergo" NODE "--coin neptune");
    const adit_endpoint *pool = &plan->pools.at[0].endpoint, *node = &plan->pools.at[1].endpoint;
    assert_true(pool->allow_redirect &&
                !plan->pools.at[0].of[adit_option_named("restamp", 7)].text);
    assert_true(node->flags[ADIT_NEPTUNE_RESTAMP].text && !node->allow_redirect);
}

static void neptune_restamps_unless_told_not_to(void **state)
{
#define FILE_WITH(keys) "{\"algo\": \"neptune\", \"url\": \"neptune://localhost\"" keys "}"
    static const struct {
        const char *config, *flags;
        bool restamp;
    } cases[] = {
        {FILE_WITH(""), "", true},
        {FILE_WITH(""), "--no-restamp", false},
        {FILE_WITH(", \"restamp\": false"), "", false},
        {FILE_WITH(", \"restamp\": true"), "--no-restamp", false},
        {FILE_WITH(", \"no-restamp\": true"), "", false},
        {FILE_WITH(", \"no-restamp\": true"), "--restamp", true},
        {NULL, "-a neptune --no-restamp" NODE "--restamp", true},
        {NULL, "-a neptune --restamp" NODE "--no-restamp", false},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        const adit_mining_plan *plan = plan_of(*state, cases[i].config, cases[i].flags);
        assert_int_equal(adit_neptune_restamps(plan->pools.at[0].endpoint.flags), cases[i].restamp);
    }
}

static void a_node_learns_what_binds_it(void **state)
{
    const adit_pool *at =
        plan_of(*state, NULL,
                DUAL "--node-cookie c" O1 "--coin ergo -u solo:A.rig0" NODE
                     "--coin ergo -u A --testnet" NODE "--coin ergo -u AB -o neptune://localhost")
            ->pools.at;
    assert_true(at[1].endpoint.login_is_a_pools && at[1].endpoint.testnet);
    assert_false(at[2].endpoint.login_is_a_pools || at[2].endpoint.testnet);
    assert_null(at[2].of[adit_option_named("node-cookie", 11)].text);
    assert_string_equal(at[3].coin->algorithm->name, "neptune");
    assert_string_equal(at[3].endpoint.flags[ADIT_NEPTUNE_NODE_COOKIE].text, "c");
}

static void flags_override_the_file(void **state)
{
    const char *config = "{\"algo\": \"ergo\", \"comment\": null, \"intensity\": 50, "
                         "\"no-prebuild\": true, \"pools\": ["
                         "{\"url\": \"localhost:1\", \"user\": \"A\", \"pass\": \"x\"},"
                         "{\"url\": \"localhost:2\", \"user\": \"B\"}]}";
    const adit_mining_plan *plan = plan_of(*state, config, "");
    assert_logins(plan, "1 A x; 2 B -");
    assert_true(plan->engine.intensity == 50 &&
                plan->engine.search[0].flags[ADIT_ERGO_NO_PREBUILD].number);
    plan = plan_of(*state, config, "--intensity 70 --no-prebuild=false -u C -w rig");
    assert_logins(plan, "1 C.rig x; 2 C.rig x");
    assert_true(plan->engine.intensity == 70 &&
                !plan->engine.search[0].flags[ADIT_ERGO_NO_PREBUILD].number);
    assert_logins(plan_of(*state, config, O3), "3 A -");
    assert_logins(plan_of(*state, config, "-a neptune" NODE), "9 - -");

    config =
        "{\"algo\": \"ergo\", \"url\": \" localhost:1\\t\", \"user\": \" A \", \"pass\": \" x\"}";
    assert_logins(plan_of(*state, config, ""), "1 A  x");
    assert_logins(plan_of(*state, config, O2 "-u B -p y" O3), "2 B y; 3 B y");
}

static void the_coins_have_one_order(void **state)
{
    const adit_mining_plan *plan = plan_of(*state, NULL, "demo -a Neptune+ERGO --kernel int8");
    assert_string_equal(plan->engine.coins[0]->name, "autolykos2");
    assert_string_equal(plan->engine.coins[1]->name, "neptune");
    assert_null(plan->engine.search[0].kernel);
    assert_string_equal(plan->engine.search[1].kernel, "int8");
}

static void secrets_leave_the_arguments(void **state)
{
    attempt *a = *state;
    plan_of(a, NULL,
            ERGO "-o http://me:hunter2@localhost:9/hunter2" O1 "--pass=hunter2" O2
                 "-phunter2 --api-token hunter2");
    for (size_t i = 0; i < sizeof a->words - 7; i++)
        assert_memory_not_equal(a->words + i, "hunter2", 7);
    assert_string_equal(a->argv[4], "http://localhost:9/*");
    assert_string_equal(a->plan->pools.at[0].endpoint.url.credentials, "me:hunter2");
    assert_string_equal(a->plan->pools.at[2].endpoint.password, "hunter2");
}

#define KEY "nsymkm1hunter2qqqqqqqqqqqqqqqqqqqqqqqqqqqqq"
#define WORDS "zoo\tzoo\tzoo\tzoo\t"

static void mistaken_flags_are_explained(void **state)
{
    static const char *const cases[][2] = {
        {"bnech", "did you mean `adit bench`"},
        {"--intesnity 5", "did you mean --intensity"},
        {"--pasword=hunter2", "did you mean --pass"},
        {"--passwordhunter2", "unknown flag --password..."},
        {"--api-token:hunter2", "unknown flag --api-token..."},
        {"-Zhunter2", "unknown flag -Z;"},
        {"-pass hunter2", "did you mean --pass"},
        {"-p my hunter2", "argument 3 is neither"},
        {"-u -p hunter2", "--user needs a value"},
        {"-p --verbose", "--pass needs a value"},
        {"--threads hunter2", "from 1 to 1024"},
        {"--pool localhost:1", "--url stratum+tcp://"},
        {"-wal A", "give the wallet as --user"},
        {"--lock-cclock 1400", "adit has --core-lock"},
        {"--list_devices", "adit devices"},
        {"--donate-level 0", "takes no fee"},
        {ERGO "-p localhost:1 -u A", "-p is the password here"},
        {"\u2013a ergo", "typographic dash"},
        {"demo -o localhost:1", "`adit demo` does not take --url"},
        {O1, "say what to mine"},
        {"-a autolykos", "did you mean autolykos2"},
        {"-a kawpow", "adit has autolykos2, neptune"},
        {"-a ergo+autolykos2", "named twice"},
        {ERGO "--kernel int8", "--kernel takes one of "},
        {"--intensity 0", "from 1 to 100"},
        {"--intensity 101", "from 1 to 100"},
        {"--intensity 50.5", "whole number"},
        {"--table-limit 7,000", "digits alone"},
        {"--duration nan", "number of seconds"},
        {"--duration 1.2.3", "number of seconds"},
        {"--watchdog off", "one of recover|exit"},
        {"--worker=", "is empty"},
        {"-w a\033b", "control character"},
        {"-u " KEY, "--user holds a Neptune spending or viewing key"},
        {"-u @" KEY, "--user holds a Neptune spending"},
        {"-p " KEY, "--pass holds a Neptune spending"},
        {"-o " KEY, "--url holds a Neptune spending"},
        {"--tls-ca " KEY, "--tls-ca holds a Neptune spending"},
        {"-p " WORDS WORDS WORDS, "--pass holds what looks like a wallet's seed phrase"},
        {ERGO "--temp-limit 70 --temp-resume 70", "--temp-limit that is higher"},
        {ERGO "--junction-temp-limit 70 --junction-temp-resume 80", "limit that is higher"},
        {ERGO "--mem-temp-limit 0", "from 20 to 130, in digits alone, or off"},
        {ERGO "--temp-resume off", "from 20 to 130"},
        {ERGO "--api-token hunter2 --api-token-file f", "give one of them"},
        {ERGO "--api-token-file /dev/null", "/dev/null: --api-token is empty"},
        {ERGO O1 O2 "-u A -u B", "given twice"},
        {ERGO "-u A" O1 "-u B" O2, "more than one pool"},
        {ERGO O1 "-o me:hunter2@nowhere", "-o number 2"},
        {ERGO O1 "--coin neptune", "not one that the algorithm"},
        {DUAL O1 "--coin ergo" NODE, "must name its coin"},
        {DUAL "--coin ergo" O1 "--coin neptune" NODE, "more than one pool"},
        {DUAL O1 "--coin ergo", "no pool serves neptune"},
        {O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1 O1, "limit of 16 pools"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_refused(*state, NULL, cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_option_is_complete_and_has_its_own_names),
        cmocka_unit_test(logins_go_where_the_owner_means_them),
        cmocka_unit_test(a_password_stays_with_its_host_and_its_tls),
        cmocka_unit_test(a_heat_limit_is_the_cards_own_a_number_or_off),
        cmocka_unit_test(trust_is_never_inherited_and_timing_is),
        cmocka_unit_test(a_general_setting_reaches_only_the_servers_that_it_suits),
        cmocka_unit_test(neptune_restamps_unless_told_not_to),
        cmocka_unit_test(a_node_learns_what_binds_it),
        cmocka_unit_test(flags_override_the_file),
        cmocka_unit_test(the_coins_have_one_order),
        cmocka_unit_test(secrets_leave_the_arguments),
        cmocka_unit_test(mistaken_flags_are_explained),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
