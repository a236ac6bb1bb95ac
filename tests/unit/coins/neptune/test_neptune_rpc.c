#include "support.h"

#include <stdio.h>
#include <string.h>

#include "coins/neptune/node/rpc.h"

#define REPLY(code, text)                                                                          \
    (&(adit_http_reply){.status = (code), .body = (text), .length = strlen(text)})

static void assert_says(const adit_error *err, const char *words)
{
    if (!strstr(err->message, words))
        fail_msg("no \"%s\" in: %s", words, err->message);
}

static adit_rpc_outcome read_receipt(const adit_http_reply *reply, adit_error *err)
{
    adit_neptune_answer answer;
    adit_neptune_rpc_read(&answer, ADIT_ASK_SUBMIT, reply);
    *err = answer.err;
    return answer.outcome;
}

static void each_rpc_error_is_explained(void **state)
{
    (void)state;
    static const struct {
        int code;
        adit_rpc_outcome outcome;
        const char *data, *words;
    } cases[] = {
        {-32000, ADIT_RPC_INVALID_BLOCK, "{\"SubmitBlock\":\"InvalidBlock\"}", "no valid child"},
        {-32000, ADIT_RPC_REFUSED, "{\"SubmitBlock\":\"InsufficientWork\"}",
         "misses the threshold"},
        {-32000, ADIT_RPC_INVALID_ADDRESS, "\"InvalidAddress\"", "refuses the address"},
        {-32000, ADIT_RPC_REFUSED, "\"Novel\"", "error -32000, Oops \"Novel\""},
        {-32600, ADIT_RPC_REFUSED, "null", "RPC port"},
        {-32601, ADIT_RPC_REFUSED, "null", "without its Mining module"},
        {-32602, ADIT_RPC_REFUSED, "null", "parameters"},
        {-32603, ADIT_RPC_REFUSED, "null", "internal error"},
        {-32606, ADIT_RPC_REFUSED, "null", "too large"},
        {-32700, ADIT_RPC_REFUSED, "null", "could not parse"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        char body[200];
        snprintf(body, sizeof body,
                 "{\"id\":null,\"error\":{\"code\":%d,\"message\":\"Oops\",\"data\":%s}}",
                 cases[i].code, cases[i].data);
        adit_error err;
        assert_int_equal(read_receipt(REPLY(200, body), &err), cases[i].outcome);
        assert_says(&err, cases[i].words);
    }
}

static void only_a_true_success_is_one(void **state)
{
    (void)state;
    static const struct {
        int status;
        adit_rpc_outcome outcome;
        const char *body;
    } cases[] = {
        {200, ADIT_RPC_RESULT, "{\"error\":null,\"result\":{\"success\" : true}}"},
        {200, ADIT_RPC_REFUSED, "{\"result\":{\"success\":false}}"},
        {200, ADIT_RPC_REFUSED, "{\"result\":true}"},
        {200, ADIT_RPC_NO_ANSWER, "{\"result\":{\"success\":true}"},
        {408, ADIT_RPC_NO_ANSWER, ""},
        {413, ADIT_RPC_REFUSED, ""},
        {429, ADIT_RPC_NO_ANSWER, ""},
        {502, ADIT_RPC_NO_ANSWER, "{\"result\":{\"success\":true}}"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_error err;
        assert_int_equal(read_receipt(REPLY(cases[i].status, cases[i].body), &err),
                         cases[i].outcome);
    }
}

static void networks_have_their_letters(void **state)
{
    (void)state;
    static const char *const names[] = {"main", "testnet-0", "testnet-mock", "regtest", "novel"};
    for (size_t i = 0; i < ADIT_COUNT(names); i++) {
        char body[80];
        snprintf(body, sizeof body, "{\"result\":{\"network\":\"%s\"}}", names[i]);
        adit_neptune_answer answer;
        adit_neptune_rpc_read(&answer, ADIT_ASK_NETWORK, REPLY(200, body));
        assert_int_equal(answer.outcome, ADIT_RPC_RESULT);
        assert_int_equal(answer.network.letter, "mtzr"[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rpc_error_is_explained),
        cmocka_unit_test(only_a_true_success_is_one),
        cmocka_unit_test(networks_have_their_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
