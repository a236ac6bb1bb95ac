#include "source/stratum/session.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>

#include "base/assert.h"
#include "source/health.h"

typedef adit_stratum_session session;
typedef adit_stratum_message message;
typedef adit_stratum_step step;

enum {
    MAX_HANG_UPS = 2 /* one could be chance */
};

/* Logs something that the pool could repeat without end. */
static void remark(session *s, adit_tone tone, const char *what, const char *detail, double now)
{
    if (adit_limiter_admits(&s->remarks, ADIT_STRATUM_MAX_REMARKS, 60.0 / ADIT_STRATUM_MAX_REMARKS,
                            now))
        adit_log_line(s->log, tone, "%s: %s: %s", s->connection.peer.name, what, detail);
}

static void note_life(session *s, double now)
{
    s->connection.heard = now;
    s->connection.ignored = 0;
}

static void refuse_job(session *s, const adit_error *why, double now)
{
    remark(s, ADIT_LOG_WARNING, "ignoring a job", why->message, now);
    if (s->connection.bad_job == 0)
        s->connection.bad_job = now;
}

/* Work before the login would earn nothing, so it waits. */
static void publish(session *s, double now)
{
    if (!s->connection.logged_in || !s->work.offered)
        return;
    adit_error why;
    if (!adit_stratum_work_adopt(&s->work, s->endpoint.protocols->pool, &s->multiplier, &why)) {
        refuse_job(s, &why, now);
        return;
    }
    note_life(s, now);
    s->connection.last_job = now;
    s->connection.bad_job = 0;
    s->listener.job(s->listener.context, s->work.job);
}

/* As JSON. The owner's password is for the host that they named, not for one that it names. */
static const char *password_for(const session *s)
{
    return strcmp(s->connection.peer.host, s->home) == 0 ? s->password : "\"x\"";
}

static step on_subscribed(session *s, const message *reply, double now, adit_error *err)
{
    if (!reply->prefix.free_bytes) {
        if (*reply->text)
            adit_error_set(err, ADIT_E_PROTOCOL, "it refused the subscription: %s", reply->text);
        else
            adit_error_set(err, ADIT_E_PROTOCOL,
                           "its nonce prefix and size do not make 8 bytes; is this %s?",
                           s->endpoint.protocols->pool->kind);
        return ADIT_STRATUM_BROKEN;
    }
    s->connection.subscribed = true;
    s->latency = now - s->connection.began;
    s->work.prefix = reply->prefix;
    adit_stratum_send_authorize(s->connection.output, s->login, password_for(s));
    return ADIT_STRATUM_GO_ON;
}

static step on_authorized(session *s, const message *reply, double now, adit_error *err)
{
    if (reply->outcome != ADIT_STRATUM_OK) {
        adit_error_set(err, ADIT_E_PROTOCOL, "it refused the login (%s); check -u and -p",
                       *reply->text ? reply->text : "no reason given");
        return ADIT_STRATUM_DENIED;
    }
    s->connection.logged_in = true;
    adit_log_line(s->log, ADIT_LOG_GOOD, "%s: logged in (%s%.0f ms)", s->connection.peer.name,
                  s->connection.peer.tls ? "TLS, " : "", s->latency * 1e3);
    if (!s->endpoint.no_extranonce_subscribe && s->hang_ups < MAX_HANG_UPS) {
        adit_stratum_send_ask_prefixes(s->connection.output);
        s->connection.asked_for_prefixes = now;
    }
    publish(s, now);
    return ADIT_STRATUM_GO_ON;
}

/* Returns whether the verdict has changed the job. */
static bool weigh_multiplier(session *s, adit_stratum_outcome outcome, double now)
{
    if (!adit_multiplier_weigh(&s->multiplier, outcome))
        return false;
    adit_log_line(s->log, ADIT_LOG_WARNING, "%s: %s", s->connection.peer.name,
                  outcome == ADIT_STRATUM_OK
                      ? "a share was accepted, so the pool's difficulty multiplies its target again"
                      : "shares were refused, so the pool's difficulty no longer multiplies its "
                        "target; --difficulty-mode ignore or multiply settles this from the start");
    publish(s, now);
    return true;
}

void adit_stratum_session_ease(session *s, double seconds, double now)
{
    const adit_stratum_offer *offer = s->work.job ? s->work.job->origin : NULL;
    if (!offer || offer->multiplied || offer->difficulty <= 1 ||
        !adit_multiplier_try(&s->multiplier, now))
        return;
    adit_log_line(s->log, ADIT_LOG_WARNING,
                  "%s: a share would take this rig %s, so trying the target times the pool's "
                  "difficulty, %.10g",
                  s->connection.peer.name, adit_span_text(seconds).text, offer->difficulty);
    publish(s, now);
}

/* Some pools hold shares to a new prefix at once, and send no job for it. */
static bool take_prefix_early(session *s, double now)
{
    const adit_stratum_offer last = s->work.offer;
    if (last.prefix.first_nonce == s->work.prefix.first_nonce &&
        last.prefix.free_bytes == s->work.prefix.free_bytes)
        return false;
    adit_stratum_work_offer(&s->work, &last.job);
    publish(s, now);
    return true;
}

/* A refusal counts against the pool only if the share is still good by all that we know. */
static void learn_from_verdict(session *s, const adit_solution *solution,
                               adit_stratum_outcome outcome, double now)
{
    struct adit_stratum_connection *c = &s->connection;
    const adit_stratum_offer *offer = solution->job->origin;
    if (outcome == ADIT_STRATUM_OK) {
        c->earned = true;
        c->refusals = 0;
        c->bad_job = 0;
    } else if (adit_stratum_work_spoiled(&s->work, solution) ||
               solution->job->difficulty < s->work.job->difficulty || take_prefix_early(s, now)) {
        return;
    }
    const bool telling = offer->multiplied && offer->difficulty == s->work.difficulty;
    if (!(telling && weigh_multiplier(s, outcome, now)) && outcome != ADIT_STRATUM_OK)
        c->refusals++;
}

static step on_verdict(session *s, const message *reply, double now, adit_error *err)
{
    adit_stratum_share share;
    if (!adit_stratum_pending_take(&s->pending, reply->request, &share))
        return ADIT_STRATUM_GO_ON;
    note_life(s, now);
    s->answers_shares = true;
    s->connection.unanswered = 0;
    s->connection.deaf = 0;
    s->latency = now - share.sent;
    const adit_verdict verdict = reply->outcome == ADIT_STRATUM_OK         ? ADIT_ACCEPTED
                                 : reply->outcome == ADIT_STRATUM_TOO_LATE ? ADIT_STALE
                                                                           : ADIT_REJECTED;
    s->listener.verdict(s->listener.context, &share.solution, verdict, reply->text, s->latency);
    learn_from_verdict(s, &share.solution, reply->outcome, now);
    adit_job_release(share.solution.job);
    if (s->connection.refusals < ADIT_STRATUM_MAX_REFUSALS)
        return ADIT_STRATUM_GO_ON;
    adit_error_set(err, ADIT_E_PROTOCOL, "it refused %d shares in a row (%s)%s",
                   ADIT_STRATUM_MAX_REFUSALS, reply->text,
                   reply->outcome == ADIT_STRATUM_TOO_EASY && s->work.offer.multiplied
                       ? "; try --difficulty-mode ignore"
                       : "");
    return ADIT_STRATUM_REJECTING;
}

static step on_reply(session *s, const message *reply, double now, adit_error *err)
{
    struct adit_stratum_connection *c = &s->connection;
    if (reply->request == ADIT_STRATUM_SUBSCRIBE && !c->subscribed)
        return on_subscribed(s, reply, now, err);
    if (reply->request == ADIT_STRATUM_AUTHORIZE && c->subscribed && !c->logged_in)
        return on_authorized(s, reply, now, err);
    if (reply->request == ADIT_STRATUM_ASK_PREFIXES) {
        c->asked_for_prefixes = 0;
        s->hang_ups = 0;
    } else if (reply->request == 0 && *reply->text) {
        remark(s, ADIT_LOG_WARNING, "the pool reports an error", reply->text, now);
    }
    return on_verdict(s, reply, now, err);
}

/* Whoever can write to a plain connection could otherwise take the rig's work elsewhere. */
static step on_reconnect(session *s, const message *request, double now, adit_error *err)
{
    struct adit_stratum_connection *c = &s->connection;
    const char *host = *request->reconnect.host ? request->reconnect.host : c->peer.host;
    adit_url to = c->peer;
    if (!adit_url_set_peer(&to, host,
                           request->reconnect.port ? request->reconnect.port : to.port)) {
        remark(s, ADIT_LOG_WARNING, "ignoring a request to reconnect", "it names no valid host",
               now);
        return ADIT_STRATUM_GO_ON;
    }
    if (strcmp(to.host, c->peer.host) != 0 && !s->endpoint.allow_redirect) {
        remark(s, ADIT_LOG_WARNING, "ignoring a redirect to another host (see --allow-redirect)",
               to.name, now);
        return ADIT_STRATUM_GO_ON;
    }
    c->peer = to;
    c->wait = request->reconnect.wait;
    adit_error_set(err, ADIT_E_PROTOCOL, "it asked us to reconnect to %s", to.name);
    return ADIT_STRATUM_MOVE;
}

static step on_message(session *s, const message *m, double now, adit_error *err)
{
    switch (m->kind) {
    case ADIT_STRATUM_REPLY:
        return on_reply(s, m, now, err);
    case ADIT_STRATUM_RECONNECT:
        return on_reconnect(s, m, now, err);
    case ADIT_STRATUM_JOB:
        adit_stratum_work_offer(&s->work, &m->job);
        publish(s, now);
        break;
    case ADIT_STRATUM_DIFFICULTY:
        s->work.difficulty = m->difficulty;
        break;
    case ADIT_STRATUM_TARGET:
        s->work.target = m->target;
        break;
    case ADIT_STRATUM_PREFIX:
        s->work.prefix = m->prefix;
        break;
    case ADIT_STRATUM_NOTICE:
        remark(s, ADIT_LOG_INFO, "the pool says", m->text, now);
        break;
    case ADIT_STRATUM_PING:
    case ADIT_STRATUM_GET_VERSION:
        adit_stratum_send_answer(s->connection.output, m);
        break;
    default:
        break;
    }
    return ADIT_STRATUM_GO_ON;
}

/* `err` comes in saying what is wrong with the line. */
static step on_bad_line(session *s, adit_stratum_kind kind, double now, adit_error *err)
{
    if (kind == ADIT_STRATUM_PREFIX) {
        adit_error_set(err, ADIT_E_PROTOCOL, "it changed the prefix, but %s", err->message);
        return ADIT_STRATUM_BROKEN;
    }
    if (++s->connection.junk >= ADIT_STRATUM_MAX_JUNK) {
        adit_error_set(err, ADIT_E_PROTOCOL, "it sent %d unusable lines in a row (the last: %s)",
                       ADIT_STRATUM_MAX_JUNK, err->message);
        return ADIT_STRATUM_BROKEN;
    }
    if (kind == ADIT_STRATUM_JOB)
        refuse_job(s, err, now);
    else
        remark(s, ADIT_LOG_WARNING, "ignoring a line", err->message, now);
    return ADIT_STRATUM_GO_ON;
}

static step on_line(session *s, const char *line, size_t length, double now, adit_error *err)
{
    if (strspn(line, " \t\r") == length)
        return ADIT_STRATUM_GO_ON;
    if (!s->connection.subscribed && strncmp(line, "HTTP/", 5) == 0) {
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "it is a web server, not a pool; a node's address begins with http://");
        return ADIT_STRATUM_BROKEN;
    }
    message m;
    if (!adit_stratum_parse(&m, line, length, &s->endpoint, err))
        return on_bad_line(s, m.kind, now, err);
    s->connection.junk = 0;
    if (m.kind == ADIT_STRATUM_JOB || m.kind == ADIT_STRATUM_DIFFICULTY ||
        m.kind == ADIT_STRATUM_TARGET ||
        m.kind == ADIT_STRATUM_PREFIX) /* the others could echo a secret */
        adit_log_line(s->log, ADIT_LOG_DEBUG, "%s: < %s", s->connection.peer.name, line);
    return on_message(s, &m, now, err);
}

static step check_backlog(const session *s, adit_error *err)
{
    if (evbuffer_get_length(s->connection.output) <= ADIT_STRATUM_MAX_BACKLOG)
        return ADIT_STRATUM_GO_ON;
    adit_error_set(err, ADIT_E_PROTOCOL, "it has left over %d KiB of ours unread",
                   ADIT_STRATUM_MAX_BACKLOG >> 10);
    return ADIT_STRATUM_BROKEN;
}

step adit_stratum_session_read(session *s, struct evbuffer *input, double now, adit_error *err)
{
    ADIT_ASSERT(s->connection.output);
    step next = ADIT_STRATUM_GO_ON;
    while (next == ADIT_STRATUM_GO_ON) {
        char *line = NULL;
        size_t length = 0;
        if (!adit_stratum_take_line(&line, &length, input, &s->connection.scanned, err))
            return ADIT_STRATUM_BROKEN;
        if (!line)
            return check_backlog(s, err);
        next = on_line(s, line, length, now, err);
        free(line);
    }
    return next;
}

static void give_up_oldest(session *s, const char *reason)
{
    adit_stratum_share share;
    if (!adit_stratum_pending_take(&s->pending, s->pending.oldest, &share))
        return;
    s->listener.verdict(s->listener.context, &share.solution, ADIT_UNANSWERED, reason, 0);
    adit_job_release(share.solution.job);
}

static void give_up_before(session *s, double time, const char *reason)
{
    const adit_stratum_share *share = NULL;
    while ((share = adit_stratum_pending_oldest(&s->pending)) && share->sent <= time)
        give_up_oldest(s, reason);
}

void adit_stratum_session_submit(session *s, const adit_solution *solution, double now)
{
    const char *spoiled = adit_stratum_work_spoiled(&s->work, solution);
    if (spoiled) {
        s->listener.verdict(s->listener.context, solution, ADIT_STALE, spoiled, 0);
        return;
    }
    while (adit_stratum_pending_full(&s->pending))
        give_up_oldest(s, "too many shares await a reply");
    const uint64_t id = adit_stratum_pending_add(&s->pending, solution, now);
    if (s->connection.ignored == 0)
        s->connection.ignored = now;
    if (++s->connection.unanswered == ADIT_STRATUM_MAX_REFUSALS)
        s->connection.deaf = now;
    adit_stratum_send_share(s->connection.output, s->endpoint.protocols->pool, id, s->login,
                            solution);
    adit_log_line(s->log, ADIT_LOG_DEBUG, "%s: > share %016" PRIx64 " for job %s",
                  s->connection.peer.name, solution->nonce, solution->job->name);
}

double adit_stratum_patience(const adit_endpoint *endpoint, double seconds)
{
    return endpoint->timeout > 0 ? fmin(endpoint->timeout, seconds) : seconds;
}

step adit_stratum_session_tick(session *s, double now, adit_error *err)
{
    ADIT_ASSERT(s->connection.output);
    const struct adit_stratum_connection *c = &s->connection;
    const double start = adit_stratum_patience(&s->endpoint, 15);
    const double reply = adit_stratum_patience(&s->endpoint, 30);
    const double silence = s->endpoint.timeout > 0 ? s->endpoint.timeout : 300;
    const struct {
        double since, seconds;
        const char *lacking, *hint;
    } limits[] = {
        {c->subscribed || c->peer.tls ? 0 : c->began, start, "reply",
         "; if this is a TLS port, use stratum+ssl://"},
        {c->logged_in ? 0 : c->began, start, "reply to the login", ""},
        {s->work.job ? 0 : c->began, start, "usable job", ""},
        {c->bad_job, start, "usable job", ""},
        {c->heard, silence, "job or reply", "; --pool-timeout sets this limit"},
        {s->answers_shares ? c->ignored : 0, reply, "reply to a share", ""},
        {s->answers_shares ? c->deaf : 0, reply, "reply to any share", ""},
        {c->last_job, fmax(silence, 1800), "new job", ""}, /* its node has stopped */
    };
    give_up_before(s, now - reply, "the pool did not reply");
    for (size_t i = 0; i < ADIT_COUNT(limits); i++) {
        if (limits[i].since > 0 && now - limits[i].since >= limits[i].seconds) {
            adit_error_set(err, ADIT_E_PROTOCOL, "silent: no %s in %g s%s", limits[i].lacking,
                           limits[i].seconds, limits[i].hint);
            return ADIT_STRATUM_BROKEN;
        }
    }
    return check_backlog(s, err);
}

void adit_stratum_session_begin(session *s, const adit_url *peer, struct evbuffer *output,
                                double now)
{
    ADIT_ASSERT(output && !s->connection.output);
    s->connection = (struct adit_stratum_connection){.output = output, .peer = *peer, .began = now};
    if (!*s->home)
        memcpy(s->home, peer->host, sizeof s->home);
    adit_stratum_send_subscribe(output);
}

void adit_stratum_session_end(session *s, bool hung_up, double now)
{
    const struct adit_stratum_connection ended = s->connection;
    if (hung_up && !ended.earned && ended.asked_for_prefixes > 0 &&
        now - ended.asked_for_prefixes < 3 && ++s->hang_ups == MAX_HANG_UPS)
        adit_log_line(s->log, ADIT_LOG_INFO,
                      "%s: it hangs up on mining.extranonce.subscribe, so adit will not send that "
                      "again; --no-extranonce-subscribe leaves it out from the start",
                      ended.peer.name);
    const bool had_work = s->work.job != NULL;
    s->connection = (struct adit_stratum_connection){0};
    adit_stratum_work_reset(&s->work);
    if (had_work)
        s->listener.job(s->listener.context, NULL);
    give_up_before(s, INFINITY, "the connection was lost");
}

bool adit_stratum_session_init(session *s, const adit_source_host *host,
                               const adit_endpoint *endpoint, adit_error *err)
{
    s->endpoint = *endpoint;
    s->log = host->log;
    s->listener = host->listener;
    s->pending.oldest = s->pending.next = ADIT_STRATUM_FIRST_SHARE;
    s->multiplier.asked = endpoint->difficulty_mode;
    adit_stratum_work_reset(&s->work);
    s->login = adit_stratum_quote(endpoint->login);
    s->password =
        adit_stratum_quote(endpoint->password && *endpoint->password ? endpoint->password : "x");
    return (s->login && s->password) ||
           adit_fail(err, ADIT_E_INPUT, "a pool needs a login and a password in UTF-8");
}

void adit_stratum_session_free(session *s)
{
    adit_stratum_work_reset(&s->work);
    give_up_before(s, INFINITY, "adit has left the pool");
    free(s->login);
    free(s->password);
}
