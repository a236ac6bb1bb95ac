#include "source/stratum/wire.h"

#include <inttypes.h>

#include <event2/buffer.h>
#include <jansson.h>

#define AGENT "\"adit/" ADIT_VERSION "\""
#define OPENING(id, method) "{\"id\":" id ",\"method\":\"" method "\",\"params\":["
#define CLOSING "]}\n"
#define REQUEST(id, method, params) OPENING(id, method) params CLOSING

bool adit_stratum_take_line(char **line, size_t *length, struct evbuffer *input, size_t *scanned,
                            adit_error *err)
{
    *line = NULL;
    struct evbuffer_ptr from;
    if (evbuffer_get_length(input) <= *scanned ||
        evbuffer_ptr_set(input, &from, *scanned, EVBUFFER_PTR_SET) != 0)
        return true;
    const ev_ssize_t end = evbuffer_search(input, "\n", 1, &from).pos;
    *length = end < 0 ? evbuffer_get_length(input) : (size_t)end;
    if (*length > ADIT_STRATUM_MAX_LINE)
        return adit_fail(err, ADIT_E_PROTOCOL, "it sent a line of over %d KiB",
                         ADIT_STRATUM_MAX_LINE >> 10);
    *scanned = end < 0 ? *length : 0;
    if (end < 0)
        return true;
    *line = adit_alloc(*length + 1, err);
    if (!*line)
        return false;
    evbuffer_remove(input, *line, *length);
    evbuffer_drain(input, 1);
    return true;
}

char *adit_stratum_quote(const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return quoted;
}

void adit_stratum_send_subscribe(struct evbuffer *output)
{
    evbuffer_add_printf(output,
                        REQUEST("%d", "mining.subscribe", AGENT ",\"EthereumStratum/1.0.0\""),
                        ADIT_STRATUM_SUBSCRIBE);
}

void adit_stratum_send_authorize(struct evbuffer *output, const char *login, const char *password)
{
    evbuffer_add_printf(output, REQUEST("%d", "mining.authorize", "%s,%s"), ADIT_STRATUM_AUTHORIZE,
                        login, password);
}

void adit_stratum_send_ask_prefixes(struct evbuffer *output)
{
    evbuffer_add_printf(output, REQUEST("%d", "mining.extranonce.subscribe", ""),
                        ADIT_STRATUM_ASK_PREFIXES);
}

void adit_stratum_send_share(struct evbuffer *output, const adit_pool_messages *coin,
                             uint64_t request, const char *login, const adit_solution *solution)
{
    const adit_stratum_offer *offer = solution->job->origin;
    evbuffer_add_printf(output, OPENING("%" PRIu64, "mining.submit") "%s,%s,", request, login,
                        offer->job.id);
    coin->write_share(output, offer, solution->nonce);
    evbuffer_add_printf(output, CLOSING);
}

void adit_stratum_send_answer(struct evbuffer *output, const adit_stratum_message *question)
{
    evbuffer_add_printf(output, "{\"id\":%s,\"result\":%s,\"error\":null}\n", question->id,
                        question->kind == ADIT_STRATUM_PING ? "\"pong\"" : AGENT);
}
