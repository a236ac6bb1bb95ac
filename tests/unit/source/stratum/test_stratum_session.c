/* Conversations around mainnet block 1,821,899, whose nonce meets every target here. */
#include <math.h>
#include <string.h>

#include <event2/buffer.h>

#include "scripted_pool.h"
#include "source/stratum/stratum.h"
#include "support.h"

#define MSG "7a9ca95b15f6af2d06177d7422aac89dfe94b0aa929d0883d6b5bd7d97b33047"
#define OTHER "0000000000000000000000000000000000000000000000000000000000000001"
#define NETWORK "1557129917461537632609591582949325414983004439096881838755275715"
#define ALL_ONES "1557129917461537632609591582949325414988819471240067980889267168"
#define EASY "0x00000000ffff0000000000000000000000000000000000000000000000000000"
#define JOB(id, msg, target, clean)                                                                \
    "{'method':'mining.notify','params':['" id "',1821899,'" msg "','','',4,'" target              \
    "',''," clean "]}\n"
#define TELL(method, params) "{'id':null,'method':'" method "','params':[" params "]}\n"
#define ACCEPT "{'id':%u,'result':true}\n"
#define REJECT(error) "{'id':%u,'result':null,'error':" error "}\n"

#define assert_goes_on(step) assert_int_equal(step, ADIT_STRATUM_GO_ON)

static const uint64_t nonce = 0x421f5cc7dee7c0b6;
static const double network_difficulty = 74362510114816;

static scripted_pool *mining(void **state)
{
    pool_logs_in(*state);
    assert_goes_on(pool_says(*state, JOB("a", MSG, EASY, "true")));
    return *state;
}

static unsigned share(scripted_pool *p)
{
    return pool_gets_share(p, p->job, nonce);
}

static void assert_ends(const scripted_pool *p, adit_stratum_step step, adit_stratum_step expected,
                        const char *reason)
{
    assert_int_equal(step, expected);
    if (!strstr(p->err.message, reason))
        fail_msg("expected \"%s\", got \"%s\"", reason, p->err.message);
}

static void assert_difficulty(const adit_job *job, double expected)
{
    assert_true(fabs(job->difficulty / expected - 1) < 1e-9);
}

static void logs_in_and_submits_byte_by_byte(void **state)
{
    scripted_pool *p = *state;
    pool_connects(p);
    assert_string_equal(pool_hears(p),
                        "{'id':1,'method':'mining.subscribe','params':['adit/" ADIT_VERSION
                        "','EthereumStratum/1.0.0']}");
    const char *says =
        "{'id':1,'result':[null,'421f5cc7',4]}\r\n\n" TELL("mining.set_difficulty", "20000")
            JOB("1f", MSG, NETWORK, "true") TELL("mining.set_difficulty", "7");
    for (; *says; says++)
        assert_goes_on(pool_says(p, "%c", *says));
    assert_string_equal(pool_hears(p),
                        "{'id':2,'method':'mining.authorize','params':['me.rig\\\\0','x']}");
    assert_null(p->job);

    pool_says(p, ACCEPT, 2u);
    assert_string_equal(pool_hears(p),
                        "{'id':3,'method':'mining.extranonce.subscribe','params':[]}");
    assert_difficulty(p->job, network_difficulty / 20000);
    assert_int_equal(p->job->first_nonce, 0x421f5cc700000000);
    assert_int_equal(p->job->last_nonce, 0x421f5cc7ffffffff);
    assert_string_equal(p->job->name, "1f");
    share(p);
    assert_string_equal(p->sent, "{'id':4,'method':'mining.submit','params':['me.rig\\\\0','1f',"
                                 "'dee7c0b6','00000000','421f5cc7dee7c0b6']}");
}

static void gives_each_share_one_verdict(void **state)
{
    scripted_pool *p = mining(state);
    const unsigned first = share(p), second = share(p), third = share(p), fourth = share(p);
    pool_says(p, REJECT("[22,'duplicate']") REJECT("[21,'gone']") ACCEPT, third, second, first);
    pool_says(p, ACCEPT ACCEPT ACCEPT, first, third, fourth + ADIT_STRATUM_MAX_PENDING);
    assert_int_equal(p->verdicts[ADIT_UNANSWERED], 0);
    pool_connects(p);
    assert_null(p->job);
    for (size_t verdict = 0; verdict < ADIT_VERDICTS; verdict++)
        assert_int_equal(p->verdicts[verdict], 1);
}

static void sends_no_share_for_a_dead_job(void **state)
{
    scripted_pool *p = mining(state);
    const adit_job *first = p->job;
    pool_says(p, JOB("a", MSG, EASY, "true") JOB("b", OTHER, EASY, "false"));
    assert_true(pool_gets_share(p, first, nonce));
    const adit_job *second = p->job;
    pool_says(p, JOB("b", MSG, EASY, "false"));
    assert_false(pool_gets_share(p, second, nonce));
    const adit_job *third = p->job;
    pool_says(p, JOB("c", MSG, EASY, "true"));
    assert_false(pool_gets_share(p, third, nonce));
    const adit_job *fourth = p->job;
    pool_logs_in(p);
    pool_says(p, JOB("c", MSG, EASY, "false"));
    assert_false(pool_gets_share(p, fourth, nonce));
    assert_int_equal(p->verdicts[ADIT_STALE], 3);
}

static void holds_a_late_share_to_a_raised_difficulty(void **state)
{
    scripted_pool *p = mining(state);
    const adit_job *easy = p->job;
    pool_says(p, JOB("a", MSG, NETWORK, "true"));
    assert_true(pool_gets_share(p, easy, nonce));
    assert_false(pool_gets_share(p, easy, nonce + 1));
}

static void changes_the_prefix_with_the_next_job(void **state)
{
    scripted_pool *p = mining(state);
    const adit_job *before = p->job;
    pool_says(p, TELL("mining.set_extranonce", "'421f5c',5"));
    assert_ptr_equal(p->job, before);
    pool_says(p, JOB("b", MSG, EASY, "false"));
    assert_int_equal(p->job->first_nonce, 0x421f5c0000000000);
    pool_gets_share(p, before, nonce);
    assert_non_null(strstr(p->sent, "'a','5cc7dee7c0b6'"));
    share(p);
    assert_non_null(strstr(p->sent, "'b','c7dee7c0b6'"));

    before = p->job;
    pool_says(p, TELL("mining.set_extranonce", "''") JOB("b", MSG, EASY, "false"));
    assert_true(p->job->first_nonce == 0 && p->job->last_nonce == UINT64_MAX);
    assert_false(pool_gets_share(p, before, nonce));
    assert_ends(p, pool_says(p, TELL("mining.set_extranonce", "'zz',7")), ADIT_STRATUM_BROKEN,
                "do not make 8 bytes");
}

static void stops_multiplying_when_a_share_is_too_easy(void **state)
{
    scripted_pool *p = mining(state);
    pool_says(p, TELL("mining.set_difficulty", "64") JOB("b", MSG, NETWORK, "true"));
    unsigned id = share(p);
    pool_says(p, TELL("mining.set_difficulty", "8") JOB("b", MSG, NETWORK, "true"));
    pool_says(p, REJECT("[23,'low']"), id); /* it crossed a change of difficulty */
    assert_difficulty(p->job, network_difficulty / 8);

    id = share(p);
    for (int i = 0; i < ADIT_STRATUM_MAX_REFUSALS; i++)
        share(p);
    for (unsigned i = 0; i <= ADIT_STRATUM_MAX_REFUSALS; i++)
        assert_goes_on(pool_says(p, REJECT("[23,'low']"), id + i));
    assert_difficulty(p->job, network_difficulty);
}

static void multiplies_a_target_that_is_all_ones_over_the_difficulty(void **state)
{
    scripted_pool *p = mining(state);
    pool_says(p,
              TELL("mining.set_difficulty", "24787503371.605335") JOB("b", MSG, ALL_ONES, "true"));
    assert_difficulty(p->job, network_difficulty / 24787503371.605335);
}

static void later_evidence_changes_whether_it_multiplies(void **state)
{
    scripted_pool *p = mining(state);
    pool_says(p, TELL("mining.set_difficulty", "64") JOB("b", MSG, EASY, "true"));
    const double plain = p->job->difficulty;
    adit_stratum_session_ease(&p->session, 1e6, p->now);
    assert_difficulty(p->job, plain / 64);
    for (int i = 0; i < 3; i++)
        pool_says(p, REJECT("[20,'invalid share']"), share(p));
    assert_difficulty(p->job, plain);
    adit_stratum_session_ease(&p->session, 1e6, p->now + 59);
    assert_difficulty(p->job, plain);
    adit_stratum_session_ease(&p->session, 1e6, p->now + 60);

    for (int i = 0; i < 9; i++)
        pool_says(p, ACCEPT, share(p));
    pool_logs_in(p);
    pool_says(p, TELL("mining.set_difficulty", "64") JOB("b", MSG, EASY, "true"));
    for (int i = 0; i < 3; i++) {
        assert_difficulty(p->job, plain / 64);
        pool_says(p, REJECT("[23,'low']"), share(p));
    }
    assert_difficulty(p->job, plain);
}

static bool is_solo(const scripted_pool *p)
{
    return ((const adit_stratum_offer *)p->job->origin)->solo;
}

static void knows_a_bridge_by_the_networks_own_target(void **state)
{
    scripted_pool *p = mining(state);
    assert_false(is_solo(p));
    pool_says(p, JOB("b", MSG, NETWORK, "true"));
    assert_true(is_solo(p));
    pool_says(p, JOB("c", MSG, NETWORK "0", "true"));
    assert_false(is_solo(p));
    pool_says(p, TELL("mining.set_difficulty", "2") JOB("d", MSG, NETWORK, "true"));
    assert_false(is_solo(p));
}

static void takes_the_target_from_set_target(void **state)
{
    static const char brief[] = TELL("mining.notify", "'s','" MSG "',1821899,true");
    scripted_pool *p = mining(state);
    const adit_job *before = p->job;
    pool_says(p, "%s" TELL("mining.set_target", "'0'") TELL("mining.set_target", "'1" OTHER "'"),
              brief);
    pool_says(p, "%s", brief);
    assert_ptr_equal(p->job, before);
    pool_says(p, TELL("mining.set_difficulty", "8") TELL("mining.set_target", "'" EASY "'") "%s",
              brief);
    assert_difficulty(p->job, before->difficulty);
    share(p);
    assert_non_null(strstr(p->sent, "'s','5cc7dee7c0b6']"));
    pool_says(p, JOB("b", MSG, NETWORK, "true"));
    assert_difficulty(p->job, before->difficulty);
}

static void takes_a_new_prefix_at_once_if_the_old_is_refused(void **state)
{
    scripted_pool *p = mining(state);
    pool_says(p, TELL("mining.set_extranonce", "'abcd',6"));
    pool_says(p, ACCEPT, share(p));
    assert_int_equal(p->job->first_nonce, 0x421f000000000000);
    pool_says(p, REJECT("'32: Low difficulty share'"), share(p));
    assert_int_equal(p->job->first_nonce, 0xabcd000000000000);
}

static void leaves_after_a_run_of_refusals(void **state)
{
    scripted_pool *p = mining(state);
    unsigned crossed = share(p);
    for (int i = 0; i < 9; i++)
        share(p);
    pool_says(p, JOB("b", OTHER, EASY, "true"));
    for (int i = 0; i < 10; i++)
        assert_goes_on(pool_says(p, REJECT("[21,'stale']"), crossed++));
    for (int i = 0; i < 9; i++)
        assert_goes_on(pool_says(p, i == 4 ? ACCEPT : REJECT("[20,'no']"), share(p)));
    assert_ends(p, pool_says(p, REJECT("[21,'stale']"), share(p)), ADIT_STRATUM_REJECTING,
                "5 shares in a row");
}

static void explains_a_failed_login(void **state)
{
    scripted_pool *p = *state;
    pool_connects(p);
    assert_ends(p, pool_says(p, "HTTP/1.1 400 Bad\r\n"), ADIT_STRATUM_BROKEN, "with http://");
    pool_connects(p);
    assert_ends(p, pool_says(p, "{'id':1,'result':[0,'01020304',8]}\n"), ADIT_STRATUM_BROKEN,
                "is this an Ergo pool?");
    pool_connects(p);
    assert_ends(p, pool_says(p, REJECT("[20,'full']"), 1u), ADIT_STRATUM_BROKEN, "full");
    pool_connects(p);
    assert_ends(p, pool_says(p, "{'id':1,'result':[0,'']}\n" REJECT("[24,'who?']"), 2u),
                ADIT_STRATUM_DENIED, "(who?); check -u and -p");
}

static void assert_silent_after(scripted_pool *p, double seconds, const char *reason)
{
    assert_goes_on(pool_waits(p, seconds - 0.5));
    pool_says(p, TELL("client.show_message", "'chatter is no sign of life'"));
    assert_ends(p, pool_waits(p, 0.5), ADIT_STRATUM_BROKEN, reason);
}

static void times_out_each_kind_of_silence(void **state)
{
    scripted_pool *p = *state;
    pool_connects(p);
    assert_silent_after(p, 15, "stratum+ssl://");
    pool_connects(p);
    pool_says(p, "{'id':1,'result':[0,'']}\n");
    assert_silent_after(p, 15, "no reply to the login");
    pool_logs_in(p);
    assert_silent_after(p, 15, "no usable job");
    pool_says(mining(state), JOB("b", MSG, "0", "true"));
    assert_silent_after(p, 15, "no usable job");

    share(mining(state)); /* to a pool that has never answered one */
    assert_silent_after(p, 300, "--pool-timeout");
    assert_int_equal(p->verdicts[ADIT_UNANSWERED], 1);

    mining(state);
    for (int i = 0; i < 8; i++) {
        assert_goes_on(pool_waits(p, 200));
        pool_says(p, ACCEPT, share(p));
    }
    assert_silent_after(p, 200, "no new job");
    share(mining(state));
    assert_silent_after(p, 30, "no reply to a share");

    mining(state); /* jobs keep coming: one lost reply is forgiven, and five are not */
    for (int i = 0; i < ADIT_STRATUM_MAX_REFUSALS; i++) {
        assert_goes_on(pool_waits(p, 40));
        share(p);
        pool_says(p, JOB("a", MSG, EASY, "true"));
    }
    assert_silent_after(p, 30, "no reply to any share");

    p->session.endpoint.timeout = 2;
    assert_silent_after(mining(state), 2, "in 2 s");
}

static void follows_redirects_to_the_same_host_unless_allowed(void **state)
{
    scripted_pool *p = mining(state);
    const struct adit_stratum_connection *c = &p->session.connection;
    assert_goes_on(pool_says(p, TELL("client.reconnect", "'127.0.0.2',1")));
    assert_goes_on(pool_says(p, TELL("client.reconnect", "'a.localhost',1")));
    assert_ends(p, pool_says(p, "{'method':'client.reconnect'}\n"), ADIT_STRATUM_MOVE, "host:3333");
    assert_ends(p, pool_says(p, TELL("client.reconnect", "'LocalHost','4',9")), ADIT_STRATUM_MOVE,
                "localhost:4");
    assert_true(c->wait == 9 && c->peer.port == 4);
    p->session.endpoint.allow_redirect = true;
    assert_goes_on(pool_says(p, TELL("client.reconnect", "'a b',1")));
    assert_ends(p, pool_says(p, TELL("client.reconnect", "'::1',1")), ADIT_STRATUM_MOVE, "[::1]:1");
}

static void answers_questions_and_ignores_unknown_methods(void **state)
{
    scripted_pool *p = mining(state);
    assert_goes_on(pool_says(p,
                             "{'id':4,'method':'mining.new'}\n{'id':'p','method':'mining.ping'}\n"
                             "{'id':9,'method':'client.get_version'}\n"));
    assert_string_equal(pool_hears(p), "{'id':'p','result':'pong','error':null}");
    assert_string_equal(pool_hears(p), "{'id':9,'result':'adit/" ADIT_VERSION "','error':null}");
}

static void stops_asking_for_prefixes_if_the_pool_hangs_up_on_it(void **state)
{
    scripted_pool *p = *state;
    for (int attempt = 0; attempt < 3; attempt++) {
        pool_connects(p);
        pool_says(p, "{'id':1,'result':[0,'']}\n" ACCEPT, 2u);
        pool_hears(p);
        pool_hears(p);
        assert_int_equal(strstr(pool_hears(p), "extranonce") != NULL, attempt < 2);
    }
}

static void bounds_lines_and_junk(void **state)
{
    scripted_pool *p = mining(state);
    assert_goes_on(pool_says(p, "%*s\n", ADIT_STRATUM_MAX_LINE, "{\"method\":\"long\"}"));
    assert_goes_on(pool_says(p, "%*s", ADIT_STRATUM_MAX_LINE, ""));
    assert_ends(p, pool_says(p, " "), ADIT_STRATUM_BROKEN, "over 64 KiB");

    mining(state);
    for (int i = 1; i < 2 * ADIT_STRATUM_MAX_JUNK; i++)
        assert_goes_on(pool_says(p, i == ADIT_STRATUM_MAX_JUNK ? TELL("fine", "") : "junk\n"));
    char deep[66] = "";
    memset(deep, '[', sizeof deep - 1);
    assert_ends(p, pool_says(p, "%s\n", deep), ADIT_STRATUM_BROKEN, "nested more than 64 deep");
}

static void bounds_what_a_pool_leaves_unanswered_or_unread(void **state)
{
    scripted_pool *p = mining(state);
    for (int i = 0; i < ADIT_STRATUM_MAX_PENDING + 3; i++)
        assert_true(share(p));
    assert_int_equal(p->verdicts[ADIT_UNANSWERED], 3);

    while (evbuffer_get_length(p->output) <= ADIT_STRATUM_MAX_BACKLOG)
        adit_stratum_session_submit(&p->session, &(adit_solution){.job = p->job, .nonce = nonce},
                                    p->now);
    assert_ends(p, pool_waits(p, 0), ADIT_STRATUM_BROKEN, "1024 KiB of ours unread");
}

static void backs_off_to_a_ceiling(void **state)
{
    (void)state;
    static const double expected[] = {0.02, 0.25, 0.5, 1, 2, 4, 8, 15, 15};
    for (unsigned i = 0; i < ADIT_COUNT(expected); i++) {
        const unsigned failures = i + 1 < ADIT_COUNT(expected) ? i : UINT32_MAX;
        assert_float_equal(adit_stratum_back_off(failures, 0), 0.8 * expected[i], 1e-5);
        assert_float_equal(adit_stratum_back_off(failures, UINT64_MAX), 1.2 * expected[i], 1e-5);
    }
}

#define TEST(name)                                                                                 \
    cmocka_unit_test_setup_teardown(name, scripted_pool_set_up, scripted_pool_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(logs_in_and_submits_byte_by_byte),
        TEST(gives_each_share_one_verdict),
        TEST(sends_no_share_for_a_dead_job),
        TEST(holds_a_late_share_to_a_raised_difficulty),
        TEST(changes_the_prefix_with_the_next_job),
        TEST(stops_multiplying_when_a_share_is_too_easy),
        TEST(multiplies_a_target_that_is_all_ones_over_the_difficulty),
        TEST(later_evidence_changes_whether_it_multiplies),
        TEST(knows_a_bridge_by_the_networks_own_target),
        TEST(takes_the_target_from_set_target),
        TEST(takes_a_new_prefix_at_once_if_the_old_is_refused),
        TEST(leaves_after_a_run_of_refusals),
        TEST(explains_a_failed_login),
        TEST(times_out_each_kind_of_silence),
        TEST(follows_redirects_to_the_same_host_unless_allowed),
        TEST(answers_questions_and_ignores_unknown_methods),
        TEST(stops_asking_for_prefixes_if_the_pool_hangs_up_on_it),
        TEST(bounds_lines_and_junk),
        TEST(bounds_what_a_pool_leaves_unanswered_or_unread),
        cmocka_unit_test(backs_off_to_a_ceiling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
