/* Single lines from a pool, and the meaning of its difficulty. JSON is written with ' for ". */
#include <stdio.h>
#include <string.h>

#include "coins/ergo/pool/messages.h"
#include "coins/ergo/pool/target.h"
#include "coins/ergo/search/autolykos.h"
#include "mainnet.h"
#include "support.h"

#define MSG "'7a9ca95b15f6af2d06177d7422aac89dfe94b0aa929d0883d6b5bd7d97b33047'"
#define B "1557129917461537632609591582949325414983004439096881838755275715" /* 64 digits */
#define JOB(id, height, msg, target)                                                               \
    "{'method':'mining.notify','params':[" id "," height "," msg ",'','',4," target ",'',true]}"

static bool parse(adit_stratum_message *message, const char *text)
{
    char line[1000];
    snprintf(line, sizeof line, "%s", text);
    for (char *quote = line; (quote = strchr(quote, '\''));)
        *quote = '"';
    adit_error err;
    const adit_protocols protocols = {.pool = &adit_ergo_pool_messages};
    const adit_endpoint endpoint = {
        .protocols = &protocols, .login = "solo:9fRAWhdxEsTcdb8Ph.rig1", .password = "s3cr3t"};
    return adit_stratum_parse(message, line, strlen(line), &endpoint, &err);
}

static adit_stratum_message parsed(const char *text)
{
    adit_stratum_message message;
    if (!parse(&message, text))
        fail_msg("refused %s", text);
    return message;
}

static void assert_decimal(adit_u256 value, const char *expected)
{
    char text[ADIT_U256_DECIMAL_SIZE];
    assert_string_equal(adit_u256_to_decimal(text, value), expected);
}

static void reads_a_target_however_it_is_written(void **state)
{
    (void)state;
    static const char *const lines[] = {
        JOB("'1f'", "1821899", MSG, "'" B "'"),
        JOB("'1f'", "1821899.0", MSG, B),
        JOB("'1f'", "'1821899'", MSG, "'0x3c9011b8c43f89e4fbb0b22a275257bb4a57fb166b7fa0e2de3c3'"),
    };
    for (size_t i = 0; i < ADIT_COUNT(lines); i++) {
        const adit_stratum_job job = parsed(lines[i]).job;
        assert_decimal(job.target, B);
        assert_string_equal(job.id, "\"1f\"");
        assert_int_equal(job.height, 1821899);
        assert_true(job.clean && job.header[0] == 0x7a && job.header[31] == 0x47);
    }
    assert_string_equal(parsed(JOB("17", "1", MSG, "5")).job.id, "17");
    assert_string_equal(parsed(JOB("'a\\n\\''", "1", MSG, "5")).job.id, "\"a\\n\\\"\"");
}

static void refuses_what_cannot_be_used(void **state)
{
    (void)state;
    static const char *const lines[] = {
        JOB("null", "1", MSG, "5"),
        JOB("'" B B B B "'", "1", MSG, "5"),
        JOB("1", "-1", MSG, "5"),
        JOB("1", "1.5", MSG, "5"),
        JOB("1", "4294967296", MSG, "5"),
        JOB("1", "1", "'7a9c'", "5"),
        JOB("1", "1", MSG, "'0'"),
        JOB("1", "1", MSG, "-5"),
        JOB("1", "1", MSG, "1.5e63"),
        JOB("1", "1", MSG, "'ff'"),
        JOB("1", "1", MSG, "'5\\u0000'"),
        JOB("1", "1", MSG, "'0x1" B "'"),
        "{'method':'mining.set_difficulty','params':[0]}",
        "{'method':'mining.set_difficulty','params':['1e999']}",
        "{'method':'mining.set_difficulty'}",
        "{'method':'mining.set_extranonce','params':['abcd',4]}",
        "{'method':'mining.set_extranonce','params':['abc']}",
        "{'method':'mining.set_extranonce','params':['0011223344556677',0]}",
        "{'method':'mining.set_extranonce','params':[]}",
        "{'method':'client.reconnect','params':['h',65536]}",
        "{'id':1}",
        "[1]",
        "{'id':1,'result':true",
    };
    adit_stratum_message message;
    for (size_t i = 0; i < ADIT_COUNT(lines); i++) {
        if (parse(&message, lines[i]))
            fail_msg("took %s", lines[i]);
    }
}

static void reads_prefixes(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        adit_stratum_prefix prefix;
    } cases[] = {
        {"{'id':1,'result':[[['a','b']],'421F',6]}", {0x421f000000000000, 6}},
        {"{'id':1,'result':[null,'421f5cc7','4'],'error':null}", {0x421f5cc700000000, 4}},
        {"{'id':1,'result':[['a','b','c'],'',8]}", {0, 8}},
        {"{'id':1,'result':[null,'01020304',8]}", {0, 0}},
        {"{'method':'mining.set_extranonce','params':['00ff5c']}", {0x00ff5c0000000000, 5}},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        const adit_stratum_prefix prefix = parsed(cases[i].line).prefix;
        assert_int_equal(prefix.first_nonce, cases[i].prefix.first_nonce);
        assert_int_equal(prefix.free_bytes, cases[i].prefix.free_bytes);
    }
}

static void reads_every_shape_of_verdict(void **state)
{
    (void)state;
    static const struct {
        const char *members;
        adit_stratum_outcome outcome;
        const char *text;
    } cases[] = {
        {"'result':true", ADIT_STRATUM_OK, ""},
        {"'result':true,'error':null", ADIT_STRATUM_OK, ""},
        {"'result':true,'error':[20,'no']", ADIT_STRATUM_REFUSED, "no"},
        {"'result':false", ADIT_STRATUM_REFUSED, "no reason given"},
        {"'result':null,'error':null", ADIT_STRATUM_REFUSED, "no reason given"},
        {"'result':[true]", ADIT_STRATUM_REFUSED, ""},
        {"'result':false,'error':{'code':21,'message':'no'}", ADIT_STRATUM_TOO_LATE, "no"},
        {"'error':[21,'Duplicate share',null]", ADIT_STRATUM_REFUSED, "Duplicate share"},
        {"'error':['Job not found',null]", ADIT_STRATUM_TOO_LATE, "Job not found"},
        {"'error':[-1,'STALE']", ADIT_STRATUM_TOO_LATE, "STALE"},
        {"'error':'32: Low difficulty share'", ADIT_STRATUM_TOO_EASY, "32: Low difficulty share"},
        {"'error':23", ADIT_STRATUM_TOO_EASY, "error 23"},
        {"'error':[20,'a\\u001b[2J\\nb\\u202e']", ADIT_STRATUM_REFUSED, "a?[2J?b?"},
        {"'error':[21,'p\u00e9rim\u00e9']", ADIT_STRATUM_TOO_LATE, "p\u00e9rim\u00e9"},
        {"'error':[24,'bad s3\\u0063r3t!']", ADIT_STRATUM_REFUSED, "bad *!"},
    };
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        char line[200];
        snprintf(line, sizeof line, i % 2 ? "{'id':7,%s}" : "{%s,'id':'7'}\r", cases[i].members);
        const adit_stratum_message reply = parsed(line);
        assert_int_equal(reply.request, 7);
        assert_int_equal(reply.outcome, cases[i].outcome);
        assert_string_equal(reply.text, cases[i].text);
    }
}

static void the_login_is_blanked_however_a_pool_echoes_it(void **state)
{
    (void)state;
    static const char *const echoes[] = {"solo:9fRAWhdxEsTcdb8Ph.rig1", "9fRAWhdxEsTcdb8Ph.rig1",
                                         "9fRAWhdxEsTcdb8Ph", "9frawhdxestcdb8ph", "9fRAWhdxEs"};
    for (size_t i = 0; i < ADIT_COUNT(echoes); i++) {
        char line[200];
        snprintf(line, sizeof line, "{'id':2,'error':[24,'solo user %s?',null]}", echoes[i]);
        assert_string_equal(parsed(line).text, "solo user *?");
    }
}

static adit_u256 share_target(adit_u256 target, double difficulty, adit_difficulty_mode mode)
{
    adit_u256 share;
    adit_error err;
    assert_true(adit_ergo_share_target(&share, target, difficulty, mode, &err));
    return share;
}

static void assert_same(adit_u256 a, adit_u256 b)
{
    assert_memory_equal(&a, &b, sizeof a);
}

static void multiplies_only_the_networks_own_target(void **state)
{
    (void)state;
    static const uint64_t factors[] = {32, 20000, UINT64_C(5) << 32};
    for (size_t i = 0; i < ADIT_COUNT(mainnet); i++) {
        const adit_u256 b = adit_u256_divide(adit_autolykos_order(),
                                             adit_u256_from_u64(mainnet[i].difficulty), NULL);
        for (size_t k = 0; k < ADIT_COUNT(factors); k++) {
            const double factor = (double)factors[k];
            adit_u256 eased;
            assert_true(adit_u256_multiply(&eased, b, adit_u256_from_u64(factors[k])));
            assert_same(share_target(b, factor, ADIT_DIFFICULTY_AUTO), eased);
            assert_same(share_target(eased, factor, ADIT_DIFFICULTY_AUTO), eased);
            assert_same(share_target(b, factor, ADIT_DIFFICULTY_IGNORE), b);
        }
        assert_same(share_target(b, (double)mainnet[i].difficulty / 16, ADIT_DIFFICULTY_AUTO), b);
    }
}

static void multiplies_on_demand_and_never_rounds_up(void **state)
{
    (void)state;
    const adit_u256 target = adit_u256_from_u64(1001);
    assert_decimal(share_target(target, 2.5, ADIT_DIFFICULTY_MULTIPLY), "2502");
    assert_decimal(share_target(target, 0.25, ADIT_DIFFICULTY_MULTIPLY), "250");
    adit_u256 share;
    adit_error err;
    assert_false(adit_ergo_share_target(&share, target, 1e-9, ADIT_DIFFICULTY_MULTIPLY, &err));
    assert_false(adit_ergo_share_target(&share, target, 1e75, ADIT_DIFFICULTY_MULTIPLY, &err));
    assert_false(adit_ergo_share_target(&share, adit_u256_from_u64(1), 1e300,
                                        ADIT_DIFFICULTY_MULTIPLY, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_login_is_blanked_however_a_pool_echoes_it),
        cmocka_unit_test(reads_a_target_however_it_is_written),
        cmocka_unit_test(refuses_what_cannot_be_used),
        cmocka_unit_test(reads_prefixes),
        cmocka_unit_test(reads_every_shape_of_verdict),
        cmocka_unit_test(multiplies_only_the_networks_own_target),
        cmocka_unit_test(multiplies_on_demand_and_never_rounds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
