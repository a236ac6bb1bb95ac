/* The link to a JSON-RPC port, a node's or a relay's: one HTTP connection for each channel. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coins/neptune/node/rpc.h"

enum {
    MAX_TEMPLATE = 16 << 20 /* bytes; this port takes no larger block back */
};

typedef struct channel {
    adit_http *http;
    adit_neptune_query query;
} channel;

typedef struct rpc_link {
    adit_neptune_link link;
    channel channels[ADIT_NEPTUNE_CHANNELS];
} rpc_link;

static void on_reply(void *context, const adit_http_reply *reply)
{
    const adit_neptune_query query = ((const channel *)context)->query;
    adit_neptune_answer answer;
    adit_neptune_rpc_read(&answer, query.topic, reply);
    query.done(query.context, &answer);
    adit_neptune_template_release(answer.template);
}

/* To be released with free(). */
static char *write_request(const adit_neptune_query *query)
{
    const adit_neptune_solved *solved = query->solved;
    char *json = malloc(ADIT_NEPTUNE_MAX_ADDRESS + 128 + (solved ? solved->length : 0));
    if (!json)
        return NULL;
    char *at = stpcpy(json, "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"");
    at = stpcpy(stpcpy(at, adit_neptune_rpc_method(query->topic)), "\",\"params\":[");
    if (query->topic == ADIT_ASK_BLOCK_AT)
        at += snprintf(at, 24, "%" PRIu64, query->height);
    else if (query->topic == ADIT_ASK_TEMPLATE)
        at = stpcpy(stpcpy(stpcpy(at, "\""), query->payee->address), "\"");
    else if (solved)
        at = stpncpy(stpcpy(stpncpy(at, solved->block.text, solved->block.length), ","),
                     solved->pow.text, solved->pow.length);
    stpcpy(at, "]}");
    return json;
}

/* Without memory the request goes out empty, and fails like any other. */
static void ask(adit_neptune_link *link, const adit_neptune_query *query)
{
    channel *its = &((rpc_link *)link)->channels[adit_neptune_channel_of(query->topic)];
    its->query = *query;
    char *json = write_request(query);
    const adit_http_request request = {
        .path = "/",
        .json = json ? json : "{}",
        .max_reply = query->topic == ADIT_ASK_TEMPLATE ? MAX_TEMPLATE : ADIT_JSON_MAX_LOAD,
        .timeout = query->timeout};
    adit_http_send(its->http, &request, on_reply, its);
    free(json);
}

static void close_link(adit_neptune_link *link)
{
    for (size_t i = 0; i < ADIT_NEPTUNE_CHANNELS; i++)
        adit_http_close(((rpc_link *)link)->channels[i].http);
    free(link);
}

adit_neptune_link *adit_neptune_rpc_link_open(struct event_base *loop,
                                              const adit_endpoint *endpoint, adit_error *err)
{
    rpc_link *self = adit_alloc(sizeof *self, err);
    if (!self)
        return NULL;
    self->link = (adit_neptune_link){&adit_neptune_rpc_form, ask, close_link};
    for (size_t i = 0; i < ADIT_NEPTUNE_CHANNELS; i++) {
        self->channels[i].http =
            i == 0 ? adit_http_open(loop, &endpoint->url, endpoint->tls_fingerprint,
                                    endpoint->tls_ca, err)
                   : adit_http_open_another(self->channels[0].http, err);
        if (!self->channels[i].http) {
            close_link(&self->link);
            return NULL;
        }
    }
    return &self->link;
}
