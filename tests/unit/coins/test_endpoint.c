#include <stdio.h>
#include <string.h>

#include "coins/endpoint.h"
#include "coins/ergo/address.h"
#include "coins/ergo/coin.h"
#include "coins/neptune/coin.h"
#include "coins/neptune/flags.h"
#include "support.h"

#define WALLET "9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vA"
#define TYPO "9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vB"
#define TESTNET "3WvsT2Gm4EpsM9Pg18PdY6XyhNNMqXDsvJTbbf6ihLvAmSb7u5RN"
#define Q13 "qqqqqqqqqqqqq"
#define NEPTUNE "nviewm1" Q13 Q13 Q13 Q13 Q13 Q13 Q13 "qqqqqqqqqqqqs5pz4h"
#define KEY "nsymkm1zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"
#define PHRASE "zzz zzz zzz zzz zzz zzz zzz zzz zzz zzz zzz zzzzzzzz"
#define PIN "00112233445566778899aabbccddeeff00112233445566778899AABBCCDDEEFF"

/* An endpoint, with what the command line would turn into the rest of it. */
typedef struct server {
    const adit_coin *coin;
    const char *address;
    adit_endpoint endpoint;
    bool restamp;
    char *node_cookie;
} server;

#define POOL(...) ERGO("localhost:1", __VA_ARGS__)
#define ERGO(url, ...) ((server){&adit_ergo_coin, url, {__VA_ARGS__}, false, NULL})
#define NEPTUNE_AT(url, ...) ((server){&adit_neptune_coin, url, {__VA_ARGS__}, false, NULL})

static server restamping(server s)
{
    s.restamp = true;
    return s;
}

static server with_cookie(server s)
{
    s.node_cookie = "cookie";
    return s;
}

static bool check(server s, adit_error *err)
{
    const adit_value flags[ADIT_NEPTUNE_FLAGS] = {
        [ADIT_NEPTUNE_RESTAMP].number = s.restamp, [ADIT_NEPTUNE_NODE_COOKIE].text = s.node_cookie};
    s.endpoint.protocols = &s.coin->protocols;
    assert_true(adit_coins_parse_url(&s.endpoint.url, s.address, err));
    return adit_endpoint_check_flags(&s.endpoint, &adit_neptune_coin, flags, err) &&
           adit_endpoint_check(&s.endpoint, s.coin, err);
}

static void passes(server s)
{
    adit_error err;
    if (!check(s, &err))
        fail_msg("%s", err.message);
}

static void fails(server s, const char *reason)
{
    adit_error err = {0};
    if (check(s, &err) || !strstr(err.message, reason))
        fail_msg("expected \"%s\", got \"%s\"", reason, err.message);
    assert_int_equal(err.code, ADIT_E_INPUT);
    assert_null(strstr(err.message, "zzz"));
}

static void tells_addresses_from_account_names(void **state)
{
    (void)state;
    static const struct {
        const char *login;
        adit_ergo_login kind;
    } cases[] = {
        {WALLET, ADIT_ERGO_MAINNET},
        {"solo:" WALLET ".rig0/me@mail.example", ADIT_ERGO_MAINNET},
        {WALLET "+5000", ADIT_ERGO_MAINNET},
        {"3WvsT2Gm4EpsM9Pg18PdY6XyhNNMqXDsvJTbbf6ihLvAmSb7u5RN.a", ADIT_ERGO_TESTNET},
        {"solo:" TYPO ".rig0", ADIT_ERGO_MISTYPED},
        {TYPO ":rig0", ADIT_ERGO_MISTYPED},
        {WALLET "worker01", ADIT_ERGO_MISTYPED},
        {"solo" WALLET ".rig0", ADIT_ERGO_MISTYPED},
        {TYPO "worker01", ADIT_ERGO_ACCOUNT},
        {"9lives.rig0", ADIT_ERGO_ACCOUNT},
        {"me." TYPO, ADIT_ERGO_ACCOUNT},
        {"8UApt8czfFVuTgQmMwtsRBZ4nfWquNiSwCWUjMg", ADIT_ERGO_ACCOUNT},
        {"", ADIT_ERGO_ACCOUNT},
    };
    adit_error err;
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_int_equal(adit_ergo_login_judge(cases[i].login, &err), cases[i].kind);
}

static void catches_every_single_slip(void **state)
{
    (void)state;
    adit_error err;
    char slip[128];
    for (int at = 0; WALLET[at]; at++) {
        const char *rest = &WALLET[at];
        for (const char *other = "19AHZakz0OIl"; *other; other++) {
            for (int replace = 0; replace <= (*other != *rest); replace++) {
                snprintf(slip, sizeof slip, "%.*s%c%s", at, WALLET, *other, rest + replace);
                assert_int_equal(adit_ergo_login_judge(slip, &err), ADIT_ERGO_MISTYPED);
            }
        }
        snprintf(slip, sizeof slip, "%.*s%s", at, WALLET, rest + 1);
        assert_int_equal(adit_ergo_login_judge(slip, &err), ADIT_ERGO_MISTYPED);
    }
}

static void checks_a_pools_login(void **state)
{
    (void)state;
    passes(POOL(.login = WALLET ".r\xc3\xafg", .password = "d=4,a;\"b\""));
    passes(POOL(.login = TYPO, .no_address_check = true));
    fails(POOL(.login = TYPO), "checksum fails; copy it from your wallet again");
    fails(POOL(.login = WALLET "A"), "52 characters, and should be 51");
    fails(POOL(.login = WALLET "0"), "character 52 is '0'");
    fails(POOL(.login = NULL), "needs a login");
    fails(POOL(.login = ""), "needs a login");
    fails(POOL(.login = "a\nb"), "login holds a control character");
    fails(POOL(.login = "me", .password = "zzz\xff"), "password holds a control character");

    char longest[4098];
    snprintf(longest, sizeof longest, "%04097d", 0);
    fails(POOL(.login = longest), "over 4096 bytes");
    passes(POOL(.login = longest + 1));
}

static void refuses_a_login_that_pays_nobody(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"WALLET.rig0", "placeholder"},
        {"wallet", "placeholder"},
        {"WALLET2.rig0/me@mail.example", "placeholder"},
        {"solo:ADDRESS", "placeholder"},
        {"WALLET:rig0", "placeholder"},
        {"LOGIN", "placeholder"},
        {"YOUR_WALLET_ADDRESS.rig0", "placeholder"},
        {"YourErgoAddressHere", "placeholder"},
        {"your-username", "placeholder"},
        {"xxxxxxxxx", "placeholder"},
        {"<wallet>.rig0", "bare address"},
        {"%WAL%.%WORKER_NAME%", "bare address"},
        {"$WALLET", "bare address"},
        {"{{ wallet }}", "bare address"},
        {"SOL:.rig0", "bare address"},
        {"solo:", "bare address"},
        {"9fRAWhdx...LSV5vA", "shortened"},
        {"9fRA\u2026V5vA.rig0", "shortened"},
        {"bc1q****5mdq", "shortened"},
        {"9fRAWhdxEsTcdb8PhGNr:rig0", "20 characters"},
        {"solo:9fRAWhdxEsTcdb8PhGNr", "20 characters"},
        {TESTNET ".rig0", "testnet address"},
        {NEPTUNE ".rig0", "Neptune address"},
        {"solo:nolgat1qqqq", "Neptune address"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        fails(POOL(.login = cases[i][0]), cases[i][1]);
        fails(POOL(.login = cases[i][0]), "--no-address-check");
        passes(POOL(.login = cases[i][0], .no_address_check = true));
    }
    char cut[64];
    for (int length = 8; length < 51; length++) {
        snprintf(cut, sizeof cut, "%.*s.rig0", length, WALLET);
        fails(POOL(.login = cut), "and should be 51");
    }
    fails(POOL(.login = "3WvsT2Gm4EpsM9Pg18PdY6Xy", .testnet = true), "and should be 52");
    passes(POOL(.login = TESTNET, .testnet = true));
}

static void leaves_accounts_and_other_coins_to_the_pool(void **state)
{
    (void)state;
    static const char *const logins[] = {
        "account.rig0",
        "user",
        "walter",
        "wallet77",
        "my_wallet_farm",
        "ERGO",
        "x",
        "12345",
        "9gMiningFarm",
        "wallet@mail.example",
        "wallet.smith@mail.example",
        "me.WALLET",
        "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4.rig0",
        "3J98t1WpEZ73CNmQviecrnyiWrnqRhWNLy",
        "0x52908400098527886E0F7030069857D2E4169EE7",
        "9xQeWvG816bUx9EPjHmaT23yvVM2ZWbrrpZb9PusVFin",
        "SOL:9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1g.rig0#ref",
        ("NPT:" NEPTUNE),
    };
    for (size_t i = 0; i < ADIT_COUNT(logins); i++)
        passes(POOL(.login = logins[i]));
}

static void checks_an_address_that_would_bind_an_ergo_node(void **state)
{
    (void)state;
#define ERGO_NODE(...) ERGO("http://localhost:9053", __VA_ARGS__)
    passes(ERGO_NODE(.login = TESTNET));
    passes(ERGO_NODE(.login = TYPO, .login_is_a_pools = true));
    fails(ERGO_NODE(.login = TYPO), "mistyped");
    fails(ERGO_NODE(.login = "ADDRESS"), "placeholder");
    fails(ERGO_NODE(.login = NEPTUNE), "Neptune address");
}

static void refuses_a_secret_in_any_login(void **state)
{
    (void)state;
    fails(POOL(.login = KEY, .no_address_check = true), "login holds a Neptune spending");
    fails(POOL(.login = WALLET "." KEY), "login holds a Neptune spending");
    fails(POOL(.login = PHRASE, .no_address_check = true), "seed phrase");
    fails(ERGO("http://localhost", .login = KEY), "login holds a Neptune spending");
    fails(NEPTUNE_AT("http://localhost", .login = KEY, .no_address_check = true),
          "login holds a Neptune spending");
}

static void matches_the_url_and_login_to_the_coin(void **state)
{
    (void)state;
    passes(ERGO("http://localhost:9053", .login = NULL));
    passes(NEPTUNE_AT("http://localhost:9797", .login = NEPTUNE));
    fails(NEPTUNE_AT("stratum+tcp://localhost:1", .login = NEPTUNE), "no pool protocol is public");
    fails(NEPTUNE_AT("http://localhost", .login = WALLET), "is an Ergo address");
    fails(NEPTUNE_AT("http://localhost", .login = NULL), "-u ADDRESS");
}

static void refuses_settings_for_another_kind_of_server(void **state)
{
    (void)state;
#define NODE "http://localhost:1"
    passes(restamping(NEPTUNE_AT(NODE, .login = NEPTUNE)));
    passes(POOL(.login = "me", .allow_redirect = true, .no_extranonce_subscribe = true,
                .difficulty_mode = ADIT_DIFFICULTY_IGNORE));
    fails(restamping(ERGO(NODE, .login = NULL)), "--restamp is for a Neptune node");
    fails(restamping(POOL(.login = "me")), "--restamp is for a Neptune node");
    fails(ERGO(NODE, .allow_redirect = true), "--allow-redirect is for a pool");
    fails(ERGO(NODE, .no_extranonce_subscribe = true), "--no-extranonce-subscribe is for a pool");
    fails(NEPTUNE_AT(NODE, .login = NEPTUNE, .difficulty_mode = ADIT_DIFFICULTY_MULTIPLY),
          "--difficulty-mode is for a pool");
}

static void keeps_a_nodes_own_port_to_loopback(void **state)
{
    (void)state;
#define OWN_PORT(host) NEPTUNE_AT("neptune://" host, .login = NEPTUNE)
    passes(with_cookie(OWN_PORT("127.0.0.1:9799")));
    passes(restamping(OWN_PORT("127.9.8.7")));
    passes(restamping(OWN_PORT("[::1]")));
    passes(restamping(OWN_PORT("LocalHost")));
    fails(restamping(OWN_PORT("192.0.2.1")), "run `adit relay` beside the node");
    fails(restamping(OWN_PORT("127.0.0.1.example")), "-o http://NODE:9790");
    fails(restamping(OWN_PORT("[2001:db8::1]")), "not on loopback");
    fails(ERGO("neptune://localhost", .login = NULL), "mine it with -a neptune");
    fails(with_cookie(NEPTUNE_AT(NODE, .login = NEPTUNE)), "--node-cookie is for a neptune");
}

static void checks_the_tls_settings(void **state)
{
    (void)state;
#define TLS(...) ERGO("ssl://localhost:1", .login = "me", __VA_ARGS__)
    passes(TLS(.tls_fingerprint = PIN));
    passes(TLS(.tls_fingerprint = "sha256 Fingerprint=:" PIN "\n"));
    fails(TLS(.tls_fingerprint = PIN "00"), "64 hex digits");
    fails(TLS(.tls_fingerprint = &PIN[2]), "64 hex digits");
    fails(TLS(.tls_ca = "no-such.pem"), "cannot read no-such.pem");
    fails(TLS(.tls_ca = "/dev/null"), "holds no PEM certificate");
    fails(TLS(.tls_fingerprint = PIN, .tls_ca = "/dev/null"), "give one");
    fails(POOL(.login = "me", .tls_fingerprint = PIN), "would protect nothing");
}

static void shows_logins_safely(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {WALLET ".rig0", WALLET ".rig0"},
        {NEPTUNE ".rig0", "nviewm1qqqqqqqqq...qqs5pz4h.rig0"},
        {PIN, "0011...EEFF"},
        {"me." KEY, "(withheld: it looks like a secret key)"},
        {PHRASE, "(withheld: it looks like a secret key)"},
        {"r\xc3\xafg\x1b[0m", "r\xc3\xafg?[0m"},
        {NULL, ""},
    };
    char shown[100];
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_string_equal(adit_login_shown(shown, sizeof shown, cases[i][0]), cases[i][1]);
    assert_string_equal(adit_login_shown(shown, 5, WALLET), "9fRA");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tells_addresses_from_account_names),
        cmocka_unit_test(catches_every_single_slip),
        cmocka_unit_test(checks_a_pools_login),
        cmocka_unit_test(refuses_a_login_that_pays_nobody),
        cmocka_unit_test(leaves_accounts_and_other_coins_to_the_pool),
        cmocka_unit_test(checks_an_address_that_would_bind_an_ergo_node),
        cmocka_unit_test(refuses_a_secret_in_any_login),
        cmocka_unit_test(matches_the_url_and_login_to_the_coin),
        cmocka_unit_test(refuses_settings_for_another_kind_of_server),
        cmocka_unit_test(keeps_a_nodes_own_port_to_loopback),
        cmocka_unit_test(checks_the_tls_settings),
        cmocka_unit_test(shows_logins_safely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
