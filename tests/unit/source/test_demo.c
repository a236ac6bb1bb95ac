/* The demo source, heard by a listener that claims any rate. */
#include "support.h"

#include <math.h>

#include <event2/event.h>

#include "fake_card.h"
#include "source/demo.h"

typedef struct hearer {
    double rate;
    const adit_job *job;
    unsigned jobs;
    adit_verdict verdict;
} hearer;

static void on_job(void *context, const adit_job *job)
{
    hearer *h = context;
    adit_job_release(h->job);
    h->job = adit_job_hold(job);
    h->jobs++;
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    (void)solution, (void)reason, (void)seconds;
    ((hearer *)context)->verdict = verdict;
}

static double on_hashrate(void *context)
{
    return ((hearer *)context)->rate;
}

static adit_verdict submit_a(adit_judgement judgement, adit_source *demo, const hearer *h)
{
    adit_solution solution = {.job = h->job};
    while (h->job->algorithm->judge(h->job, solution.nonce) != judgement)
        solution.nonce++;
    demo->ops->submit(demo, &solution);
    return h->verdict;
}

static void the_difficulty_follows_the_rate_and_shares_are_judged(void **state)
{
    (void)state;
    hearer h = {.rate = NAN};
    const adit_source_host host = {
        .loop = event_base_new(),
        .listener = {.context = &h, .job = on_job, .verdict = on_verdict, .hashrate = on_hashrate}};
    adit_error err;
    adit_source *demo = adit_demo_open(&host, &fake_algorithms[0], 1234, &err);
    assert_int_equal(h.jobs, 0);
    event_base_loop(host.loop, EVLOOP_ONCE);
    event_base_loop(host.loop, EVLOOP_ONCE);
    assert_int_equal(h.jobs, 1);
    assert_int_equal(h.job->height, 1234);

    h.rate = 2e3;
    event_base_loop(host.loop, EVLOOP_ONCE);
    assert_true(h.job->difficulty < h.rate / 4); /* the first share comes soon */
    assert_int_equal(submit_a(ADIT_NEAR_MISS, demo, &h), ADIT_REJECTED);
    assert_int_equal(submit_a(ADIT_SOLUTION, demo, &h), ADIT_ACCEPTED);

    static const double rates[] = {2e3, 2e9, 5e5};
    for (size_t i = 0; i < ADIT_COUNT(rates); i++) {
        const uint64_t space = h.job->space;
        h.rate = rates[i];
        event_base_loop(host.loop, EVLOOP_ONCE);
        assert_float_equal(h.job->difficulty / h.rate, 1, 0.01);
        assert_int_not_equal(h.job->space, space);
    }
    const unsigned jobs = h.jobs;
    h.rate *= 1.2;
    event_base_loop(host.loop, EVLOOP_ONCE);
    assert_int_equal(h.jobs, jobs);

    demo->ops->close(demo);
    adit_job_release(h.job);
    event_base_free(host.loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_difficulty_follows_the_rate_and_shares_are_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
