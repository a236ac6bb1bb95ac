/* A whole conversation with a pool. The input is what the pool sends, but for four control bytes:
 * 1 finds a share for the newest job, 2 for the one before, 3 lets 7 s pass, and 4 hangs up. */
#include <event2/buffer.h>
#include <jansson.h>

#include "base/text.h"
#include "coins/ergo/coin.h"
#include "fuzz.h"
#include "source/stratum/session.h"

enum {
    SHARE = 1,
    OLD_SHARE,
    WAIT,
    HANG_UP,
    MAX_SHARES = 12 /* one may be rehashed, which is slow */
};

typedef struct rig {
    adit_stratum_session session;
    struct evbuffer *input, *output;
    const adit_job *jobs[2]; /* the newest first */
    unsigned submitted, verdicts[MAX_SHARES];
    double now;
} rig;

static void require_inert(const char *text)
{
    char clean[2000];
    assert(strcmp(adit_text_clean(clean, sizeof clean, text), text) == 0);
    assert(!strstr(text, "s3cr3t"));
}

static void on_job(void *context, const adit_job *job)
{
    rig *r = context;
    if (!job)
        return;
    const uint64_t width = job->last_nonce - job->first_nonce;
    assert(r->session.connection.logged_in && job->difficulty > 0);
    assert(width >= 255 && (width & (width + 1)) == 0 && (job->first_nonce & width) == 0);
    adit_job_release(r->jobs[1]);
    r->jobs[1] = r->jobs[0];
    r->jobs[0] = adit_job_hold(job);
}

static void on_verdict(void *context, const adit_solution *solution, adit_verdict verdict,
                       const char *reason, double seconds)
{
    assert(verdict < ADIT_VERDICTS && seconds >= 0);
    require_inert(reason);
    ((rig *)context)->verdicts[solution->finder]++;
}

/* Whatever the pool has us echo, we send it nothing but lines of JSON. */
static void check_output(const rig *r)
{
    for (char *line; (line = evbuffer_readln(r->output, NULL, EVBUFFER_EOL_LF)); free(line)) {
        json_t *request = json_loads(line, JSON_ALLOW_NUL, NULL);
        assert(json_is_object(request));
        json_decref(request);
    }
    assert(evbuffer_get_length(r->output) == 0);
}

static void connect_anew(rig *r)
{
    const adit_url peer = {.host = "localhost", .port = 1, .name = "localhost:1"};
    adit_stratum_session_end(&r->session, true, r->now);
    evbuffer_drain(r->input, SIZE_MAX);
    adit_stratum_session_begin(&r->session, &peer, r->output, r->now);
}

static void follow(rig *r, adit_stratum_step step, const adit_error *err)
{
    if (step == ADIT_STRATUM_GO_ON)
        return;
    if (step == ADIT_STRATUM_MOVE)
        assert(strcmp(r->session.connection.peer.host, "localhost") == 0);
    require_inert(err->message);
    connect_anew(r);
}

static void act(rig *r, uint8_t control)
{
    adit_error err;
    const adit_job *job = r->jobs[control == OLD_SHARE];
    if (control == HANG_UP) {
        connect_anew(r);
    } else if (control == WAIT) {
        r->now += 7;
        follow(r, adit_stratum_session_tick(&r->session, r->now, &err), &err);
    } else if (job && r->submitted < MAX_SHARES) {
        const adit_solution solution = {
            .job = job, .nonce = job->last_nonce, .finder = r->submitted++};
        adit_stratum_session_submit(&r->session, &solution, r->now);
    }
}

static void converse(rig *r, const uint8_t *data, const uint8_t *end)
{
    connect_anew(r);
    while (data < end) {
        const uint8_t *stop = data;
        while (stop < end && (*stop < SHARE || *stop > HANG_UP))
            stop++;
        evbuffer_add(r->input, data, (size_t)(stop - data));
        adit_error err;
        follow(r, adit_stratum_session_read(&r->session, r->input, r->now, &err), &err);
        if (stop < end)
            act(r, *stop++);
        data = stop;
    }
    check_output(r);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static rig r;
    r = (rig){.input = evbuffer_new(), .output = evbuffer_new(), .now = 1000};
    const adit_source_host host = {
        .listener = {.context = &r, .job = on_job, .verdict = on_verdict}};
    const adit_endpoint endpoint = {.protocols = &adit_ergo_coin.protocols,
                                    .login = "me",
                                    .password = "s3cr3t",
                                    .difficulty_mode = (adit_difficulty_mode)(size % 3)};
    adit_error err;
    const bool ready = adit_stratum_session_init(&r.session, &host, &endpoint, &err);
    assert(ready && r.input && r.output);
    converse(&r, data, data + size);
    adit_stratum_session_free(&r.session);
    for (unsigned i = 0; i < r.submitted; i++)
        assert(r.verdicts[i] == 1);
    adit_job_release(r.jobs[0]);
    adit_job_release(r.jobs[1]);
    evbuffer_free(r.input);
    evbuffer_free(r.output);
    return 0;
}
