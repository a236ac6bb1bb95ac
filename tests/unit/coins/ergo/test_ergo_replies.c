#include "support.h"

#include <string.h>

#include "base/hex.h"
#include "coins/ergo/node/reply.h"

#define MSG "\"msg\" : \"00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff\""
#define ORDER "115792089237316195423570985008687907852837564279074904382605163141518161494337"
#define REPLY(code, text)                                                                          \
    (&(adit_http_reply){.status = (code), .body = (text), .length = strlen(text)})

static void assert_says(const adit_error *err, const char *words)
{
    if (!strstr(err->message, words))
        fail_msg("no \"%s\" in: %s", words, err->message);
}

static void a_candidate_keeps_all_78_digits(void **state)
{
    (void)state;
    adit_ergo_candidate candidate;
    adit_error err;
    const char *text =
        "{\n \"proof\" : {\"b\":1}, " MSG ",\n \"b\" : " ORDER ",\n \"h\" : 1821899\n}";
    assert_true(adit_ergo_read_candidate(&candidate, REPLY(200, text), &err));
    char digits[ADIT_U256_DECIMAL_SIZE];
    assert_string_equal(adit_u256_to_decimal(digits, candidate.target), ORDER);
    assert_int_equal(candidate.height, 1821899);
    assert_int_equal(candidate.msg[31], 0xff);
}

static void an_unusable_candidate_is_explained(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *body, *words;
    } cases[] = {
        {200, "<html>", "API of an Ergo node"},
        {200, "{\"msg\":\"00\",\"b\":1,\"h\":1}", "\"msg\""},
        {200, "{" MSG ",\"b\":0,\"h\":1}", "\"b\""},
        {200, "{" MSG ",\"b\":-5,\"h\":1}", "\"b\""},
        {200, "{" MSG ",\"b\":1.5e60,\"h\":1}", "\"b\""},
        {200, "{" MSG ",\"b\":" ORDER "0,\"h\":1}", "\"b\""},
        {200, "{" MSG ",\"b\":1}", "Autolykos v1"},
        {200, "{" MSG ",\"b\":1,\"h\":4294967297}", "\"h\""},
        {500, "{\"detail\":\"Miner has not started yet\"}", "fresh block"},
        {500, "{\"detail\":\"novel\"}", "(HTTP 500) (the node says: novel)"},
        {500, "{\"detail\":null}", "HTTP 500"},
        {400, "{\"detail\":\"The requested resource/endpoint could not be found.\"}",
         "ergo.node.mining is true"},
        {200, "{" MSG ",\"b\":1,\"h\":1,\"pk\":\"02\"}", "\"pk\""},
        {403, "", "access is denied"},
        {301, "", "never follows"},
        {404, "", "node for Ergo"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_ergo_candidate candidate;
        adit_error err;
        assert_false(
            adit_ergo_read_candidate(&candidate, REPLY(cases[i].status, cases[i].body), &err));
        assert_says(&err, cases[i].words);
    }
}

static void info_tells_whether_a_node_is_synced(void **state)
{
    (void)state;
    static const struct {
        const char *body;
        bool behind, alone;
    } cases[] = {
        {"{\"fullHeight\":100,\"headersHeight\":101,\"maxPeerHeight\":102,\"peersCount\":3}", 0, 0},
        {"{\"fullHeight\":100,\"headersHeight\":100,\"maxPeerHeight\":103}", 0, 0},
        {"{\"fullHeight\":null,\"headersHeight\":5000,\"maxPeerHeight\":null}", 1, 0},
        {"{\"fullHeight\":null,\"peersCount\":0,\"score\":" ORDER "}", 0, 1},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_ergo_info info;
        adit_error err;
        assert_true(adit_ergo_read_info(&info, REPLY(200, cases[i].body), &err));
        assert_int_equal(info.behind, cases[i].behind);
        assert_int_equal(info.alone, cases[i].alone);
    }
}

static void each_answer_to_a_nonce_has_its_verdict(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *body;
        adit_ergo_verdict expected;
    } cases[] = {
        {200, "", {ADIT_ACCEPTED, false}},
        {500, "{\"detail\":\"Block already solved : Some(x)\"}", {ADIT_STALE, true}},
        {500, "{\"detail\":\"Invalid block mined: h(f) < b\"}", {ADIT_REJECTED, true}},
        {500, "{\"detail\":\"External miner support is inactive\"}", {ADIT_REJECTED, false}},
        {500, "{\"detail\":\"Ask timed out on [Actor[akka://\"}", {ADIT_UNANSWERED, true}},
        {500, "{\"detail\":\"Unhandled rejection: akka.http\"}", {ADIT_REJECTED, true}},
        {400, "junk", {ADIT_REJECTED, false}},
        {504, "<html>Gateway Timeout", {ADIT_UNANSWERED, true}},
        {0, "", {ADIT_UNANSWERED, true}},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_error why;
        const adit_ergo_verdict got =
            adit_ergo_read_verdict(REPLY(cases[i].status, cases[i].body), &why);
        assert_int_equal(got.verdict, cases[i].expected.verdict);
        assert_int_equal(got.doubted, cases[i].expected.doubted);
        assert_null(strstr(why.message, "akka"));
    }
}

#define ID "7e7dd0395be4a7207dac18bf16548916a8e0d0ca2d67e9d04d7957268d9a3bea"

static void the_chain_is_read_and_an_id_is_only_ever_hex(void **state)
{
    (void)state;
    char id[ADIT_ERGO_ID_SIZE];
    adit_error err;
    assert_true(adit_ergo_read_best_id(id, REPLY(200, "[\"" ID "\",\"00\"]"), &err));
    assert_string_equal(id, ID);
    assert_true(adit_ergo_read_best_id(id, REPLY(200, "[\n]"), &err));
    assert_string_equal(id, "");
    assert_false(adit_ergo_read_best_id(id, REPLY(200, "[\"../wallet/lock\"]"), &err));
    assert_false(adit_ergo_read_best_id(id, REPLY(200, "{}"), &err));

    uint64_t nonce;
    const char *header = "{\"powSolutions\":{\"n\":\"312d7dd862315aaf\"}}";
    assert_true(adit_ergo_read_nonce(&nonce, REPLY(200, header), &err));
    assert_int_equal(nonce, 0x312d7dd862315aaf);
    assert_false(adit_ergo_read_nonce(&nonce, REPLY(200, "{}"), &err));
    assert_true(adit_ergo_read_reward(REPLY(200, "{\"minerReward\":67500000000}")) == 67.5);
    assert_true(adit_ergo_read_reward(REPLY(404, "")) == 0);
}

static void a_key_and_its_addresses_match(void **state)
{
    (void)state;
    static const char *const real = "9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vA";
    adit_ergo_payee payee;
    char text[ADIT_ERGO_ADDRESS_SIZE];
    assert_true(adit_ergo_payee_read(&payee, real));
    assert_int_equal(payee.size, ADIT_ERGO_KEY_SIZE);
    assert_string_equal(adit_ergo_key_address(text, payee.content, payee.network), real);

    uint8_t key[ADIT_ERGO_KEY_SIZE];
    assert_true(adit_hex_decode(
        key, sizeof key, "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"));
    assert_false(adit_ergo_payee_has(&payee, key));
    assert_true(adit_ergo_payee_read(&payee, "B4KGMHkazNaDwJ2e9HUSds91u8sXnr1jkdmFhHbm2W4XXT86Tow8"
                                             "fxXeL5BaYgojdu6e6hnexHphpfQ"));
    assert_int_equal(payee.network, ADIT_ERGO_TEST);
    assert_true(adit_ergo_payee_has(&payee, key));

    assert_false(adit_ergo_payee_read(&payee, ""));
    assert_false(adit_ergo_payee_read(&payee, "account.rig0"));
    assert_false(adit_ergo_payee_read(&payee, real + 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_candidate_keeps_all_78_digits),
        cmocka_unit_test(an_unusable_candidate_is_explained),
        cmocka_unit_test(info_tells_whether_a_node_is_synced),
        cmocka_unit_test(each_answer_to_a_nonce_has_its_verdict),
        cmocka_unit_test(the_chain_is_read_and_an_id_is_only_ever_hex),
        cmocka_unit_test(a_key_and_its_addresses_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
