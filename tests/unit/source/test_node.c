/* The part that both coins' nodes share. Its step sends nothing, and time is moved by hand. */
#include "support.h"

#include <event2/event.h>

#include "coins/neptune/search/neptune.h"
#include "source/node.h"

typedef struct bench {
    adit_node node;
    struct event_base *loop;
    adit_job *job;
    unsigned verdicts[ADIT_VERDICTS];
} bench;

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    (void)solution, (void)reason, (void)seconds;
    ((bench *)context)->verdicts[verdict]++;
}

static void ignore_fatal(void *context, const adit_error *err)
{
    (void)context, (void)err;
}

static void do_nothing(adit_node *node)
{
    (void)node;
}

static int set_up(void **state)
{
    adit_error err;
    bench *b = *state = test_calloc(1, sizeof *b);
    b->loop = event_base_new();
    b->job = adit_neptune.sample_job(1, 1, 1, &err);
    const adit_source_host host = {.loop = b->loop,
                                   .listener = {.context = b, .verdict = on_verdict}};
    const adit_endpoint endpoint = {.url = {.protocol = ADIT_URL_HTTP, .name = "127.0.0.1:9797"}};
    return !adit_node_start(&b->node, NULL, do_nothing, &host, &endpoint, &err);
}

static int tear_down(void **state)
{
    bench *b = *state;
    adit_node_finish(&b->node);
    adit_job_release(b->job);
    event_base_free(b->loop);
    test_free(b);
    return 0;
}

static void win(bench *b)
{
    adit_node_submit(&b->node.source, &(adit_solution){.job = b->job});
}

static bool fails_after(bench *b, adit_verdict verdict)
{
    win(b);
    adit_node_settle(&b->node, verdict, "");
    adit_source_status status;
    adit_node_status(&b->node.source, &status, 1);
    return status.failing;
}

static void pass_time(bench *b, double seconds)
{
    b->node.last_loss -= seconds;
    for (size_t i = 0; i < b->node.win_count; i++)
        b->node.wins[i].found -= seconds;
    event_base_loop(b->loop, EVLOOP_ONCE);
}

static void three_rejects_in_a_row_are_held_against_a_node_for_five_minutes(void **state)
{
    bench *b = *state;
    assert_false(fails_after(b, ADIT_REJECTED));
    assert_false(fails_after(b, ADIT_REJECTED));
    assert_false(fails_after(b, ADIT_ACCEPTED));
    assert_false(fails_after(b, ADIT_REJECTED));
    assert_false(fails_after(b, ADIT_STALE));
    assert_false(fails_after(b, ADIT_REJECTED));
    assert_true(fails_after(b, ADIT_REJECTED));
    pass_time(b, 240);
    assert_true(fails_after(b, ADIT_STALE));
    pass_time(b, 61);
    assert_false(fails_after(b, ADIT_STALE));
    assert_true(fails_after(b, ADIT_REJECTED));
    assert_false(fails_after(b, ADIT_ACCEPTED));
}

static void an_unanswered_block_counts_as_a_rejected_one_does(void **state)
{
    bench *b = *state;
    assert_false(fails_after(b, ADIT_UNANSWERED));
    assert_false(fails_after(b, ADIT_REJECTED));
    assert_true(fails_after(b, ADIT_UNANSWERED));
    assert_false(fails_after(b, ADIT_ACCEPTED));
}

static void end_attempt(bench *b, bool sent)
{
    adit_node_note_answer(&b->node, sent, 0, b->node.channels);
}

static void a_win_waits_for_as_long_as_its_node_is_away(void **state)
{
    bench *b = *state;
    win(b);
    win(b);
    b->node.sending = true;
    end_attempt(b, true);
    pass_time(b, 86400);
    assert_int_equal(b->node.win_count, 2);
    b->node.host.listener.fatal = ignore_fatal;
    adit_node_give_up(&b->node, &(adit_error){0});
    assert_int_equal(b->verdicts[ADIT_UNANSWERED], 1);
    assert_int_equal(b->verdicts[ADIT_STALE], 1);
}

static bool takes_any(const adit_node *node, const adit_solution *solution)
{
    return node && solution;
}

static void a_win_that_may_have_arrived_is_passed_on_only_if_a_repeat_is_safe(void **state)
{
    bench *b = *state, *other;
    assert_int_equal(set_up((void **)&other), 0);
    adit_source *from = &b->node.source, *to = &other->node.source;
    win(b);
    assert_int_equal(adit_node_pass_blocks(from, to), 0);
    other->node.can_take = takes_any;
    b->node.sending = true;
    assert_int_equal(adit_node_pass_blocks(from, to), 0);
    end_attempt(b, false);
    assert_int_equal(adit_node_pass_blocks(from, to), 1);

    win(b);
    b->node.sending = true;
    end_attempt(b, true);
    assert_int_equal(adit_node_pass_blocks(from, to), 0);
    b->node.repeats_are_safe = true;
    assert_int_equal(adit_node_pass_blocks(from, to), 1);
    assert_int_equal(other->node.win_count, 2);
    tear_down((void **)&other);
}

static void a_full_queue_turns_the_newest_win_away(void **state)
{
    bench *b = *state;
    for (size_t i = 0; i <= ADIT_NODE_MAX_WINS; i++)
        win(b);
    assert_int_equal(b->node.win_count, 256);
    assert_int_equal(b->verdicts[ADIT_STALE], 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(three_rejects_in_a_row_are_held_against_a_node_for_five_minutes),
        TEST(an_unanswered_block_counts_as_a_rejected_one_does),
        TEST(a_win_waits_for_as_long_as_its_node_is_away),
        TEST(a_win_that_may_have_arrived_is_passed_on_only_if_a_repeat_is_safe),
        TEST(a_full_queue_turns_the_newest_win_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
