#include "scripted_pool.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>

#include "coins/ergo/coin.h"
#include "support.h"

static void on_job(void *context, const adit_job *job)
{
    scripted_pool *pool = context;
    assert_true(pool->held_count < ADIT_COUNT(pool->held));
    pool->job = pool->held[pool->held_count++] = adit_job_hold(job);
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    (void)solution, (void)reason, (void)seconds;
    ((scripted_pool *)context)->verdicts[verdict]++;
}

int scripted_pool_set_up(void **state)
{
    scripted_pool *pool = *state = calloc(1, sizeof *pool);
    if (!pool)
        return -1;
    pool->input = evbuffer_new();
    pool->output = evbuffer_new();
    pool->now = 1000;
    const adit_source_host host = {
        .listener = {.context = pool, .job = on_job, .verdict = on_verdict}};
    const adit_endpoint endpoint = {.protocols = &adit_ergo_coin.protocols, .login = "me.rig\\0"};
    return adit_stratum_session_init(&pool->session, &host, &endpoint, &pool->err) ? 0 : -1;
}

int scripted_pool_tear_down(void **state)
{
    scripted_pool *pool = *state;
    adit_stratum_session_free(&pool->session);
    for (size_t i = 0; i < pool->held_count; i++)
        adit_job_release(pool->held[i]);
    evbuffer_free(pool->input);
    evbuffer_free(pool->output);
    free(pool);
    return 0;
}

void pool_connects(scripted_pool *pool)
{
    adit_url peer;
    assert_true(adit_url_parse(&peer, "localhost:3333", NULL, &pool->err));
    adit_stratum_session_end(&pool->session, true, pool->now);
    evbuffer_drain(pool->input, SIZE_MAX);
    evbuffer_drain(pool->output, SIZE_MAX);
    adit_stratum_session_begin(&pool->session, &peer, pool->output, pool->now);
}

void pool_logs_in(scripted_pool *pool)
{
    pool_connects(pool);
    pool_says(pool, "{'id':1,'result':[null,'421f',6]}\n{'id':2,'result':true}\n");
    assert_true(pool->session.connection.logged_in);
    evbuffer_drain(pool->output, SIZE_MAX);
}

static char *swap(char *text, char from, char to)
{
    for (char *at = text; (at = strchr(at, from));)
        *at = to;
    return text;
}

adit_stratum_step pool_says(scripted_pool *pool, const char *format, ...)
{
    static char text[2 * ADIT_STRATUM_MAX_LINE];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    evbuffer_add(pool->input, swap(text, '\'', '"'), strlen(text));
    return adit_stratum_session_read(&pool->session, pool->input, pool->now, &pool->err);
}

adit_stratum_step pool_waits(scripted_pool *pool, double seconds)
{
    pool->now += seconds;
    return adit_stratum_session_tick(&pool->session, pool->now, &pool->err);
}

const char *pool_hears(scripted_pool *pool)
{
    char *line = evbuffer_readln(pool->output, NULL, EVBUFFER_EOL_LF);
    snprintf(pool->sent, sizeof pool->sent, "%s", line ? line : "");
    free(line);
    return swap(pool->sent, '"', '\'');
}

unsigned pool_gets_share(scripted_pool *pool, const adit_job *job, uint64_t nonce)
{
    adit_stratum_session_submit(&pool->session, &(adit_solution){.job = job, .nonce = nonce},
                                pool->now);
    return *pool_hears(pool) ? (unsigned)strtoul(pool->sent + strlen("{'id':"), NULL, 10) : 0;
}
