#include "fake_rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <event2/event.h>

#include "source/health.h"

static void submit(adit_source *source, const adit_solution *solution)
{
    fake_source *self = (fake_source *)source;
    const adit_job *job = solution->job;
    assert_int_equal(job->algorithm->judge(job, solution->nonce), ADIT_SOLUTION);
    assert_true(job->first_nonce <= solution->nonce && solution->nonce <= job->last_nonce);
    if (self->solution_count < FAKE_SOLUTIONS)
        self->nonces[self->solution_count] = solution->nonce;
    self->solution_count++;
    adit_solution judged = *solution;
    judged.is_block = self->finds_blocks;
    self->listener.verdict(self->listener.context, &judged, self->verdict, self->reason, 0.031);
}

static void exhausted(adit_source *source, const adit_job *job)
{
    (void)job;
    fake_source *self = (fake_source *)source;
    self->exhaustions++;
    self->solutions_when_exhausted = self->solution_count;
}

static size_t status(const adit_source *source, adit_source_status *statuses, size_t room)
{
    (void)room;
    const fake_source *self = (const fake_source *)source;
    *statuses = (adit_source_status){
        .name = "fake", .connected = !self->disconnected, .blocks_waiting = self->blocks_waiting};
    statuses->health = adit_judge_source(&(adit_yield){.block_time = 120}, statuses);
    return 1;
}

static void close_source(adit_source *source)
{
    (void)source;
}

int fake_rig_set_up(void **state)
{
    fake_rig *rig = *state = calloc(1, sizeof *rig);
    assert_non_null(rig);
    rig->settings = (adit_engine_settings){.coin_count = 1,
                                           .coins = {&fake_algorithms[0], &fake_algorithms[1]}};
    for (unsigned i = 0; i < FAKE_CARDS; i++)
        fake_card_init(&rig->cards[i], &rig->devices.at[i], i);
    rig->loop = event_base_new();

    FILE *file = tmpfile();
    assert_non_null(file);
    rig->log_fd = dup(fileno(file));
    fclose(file);
    adit_error err;
    rig->log = adit_log_open(&(adit_log_options){.fd = rig->log_fd, .verbose = true}, &err);
    assert_non_null(rig->log);
    unsetenv("NOTIFY_SOCKET");
    return 0;
}

int fake_rig_tear_down(void **state)
{
    fake_rig *rig = *state;
    for (size_t i = 0; i < FAKE_CARDS; i++)
        rig->cards[i].hung = rig->cards[i].stuck_opening = false;
    while (rig->engine && !adit_engine_stop(rig->engine))
        adit_sleep(0.002);
    adit_engine_close(rig->engine);
    for (size_t i = 0; i < FAKE_CARDS; i++) {
        assert_int_equal(rig->cards[i].opened, rig->cards[i].closed);
        fake_card_destroy(&rig->cards[i]);
    }
    adit_log_close(rig->log);
    close(rig->log_fd);
    event_base_free(rig->loop);
    free(rig);
    return 0;
}

void fake_rig_open(fake_rig *rig, size_t cards)
{
    adit_error err;
    rig->devices.count = cards;
    rig->engine = adit_engine_open(rig->loop, rig->log, &rig->devices, &rig->settings, &err);
    assert_non_null(rig->engine);
}

void fake_rig_start(fake_rig *rig, size_t cards)
{
    static const adit_source_ops ops = {
        .submit = submit, .exhausted = exhausted, .status = status, .close = close_source};
    fake_rig_open(rig, cards);
    for (size_t i = 0; i < rig->settings.coin_count; i++) {
        fake_source *source = &rig->sources[i];
        source->source.ops = &ops;
        source->listener = adit_engine_host(rig->engine, i).listener;
        source->reason = "";
        adit_engine_attach(rig->engine, i, &source->source);
    }
}

void fake_rig_post(fake_rig *rig, size_t coin, adit_job *job)
{
    const adit_listener *listener = &rig->sources[coin].listener;
    listener->job(listener->context, job);
    adit_job_release(job);
}

void fake_rig_turn(fake_rig *rig)
{
    event_base_loop(rig->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    adit_sleep(0.001);
    adit_engine_snapshot(rig->engine, &rig->now);
}

void fake_rig_run(fake_rig *rig, double seconds)
{
    for (const double end = adit_now() + seconds; adit_now() < end;)
        fake_rig_turn(rig);
}

size_t fake_rig_logged(fake_rig *rig, const char *text)
{
    adit_log_flush(rig->log);
    const ssize_t size = pread(rig->log_fd, rig->text, sizeof rig->text - 1, 0);
    rig->text[size > 0 ? size : 0] = '\0';
    size_t count = 0;
    for (const char *at = rig->text; (at = strstr(at, text)); at++)
        count++;
    return count;
}
