#include "coins/neptune/relay/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <event2/buffer.h>

#include "base/text.h"
#include "coins/neptune/node/rpc.h"

enum {
    SERVER_ERROR = -32000,
    NO_SUCH_METHOD = -32601,
    BAD_PARAMS = -32602,
    UNPARSED = -32700
};

static void write_error(struct evbuffer *reply, const char *id, int code, const char *message,
                        const char *data)
{
    evbuffer_add_printf(
        reply, "{\"jsonrpc\":\"2.0\",\"id\":%s,\"error\":{\"code\":%d,\"message\":\"%s\"%s%s}}", id,
        code, message, data ? ",\"data\":" : "", data ? data : "");
}

static bool read_submission(adit_relay_request *request, const json_t *params)
{
    const json_t *block = json_array_get(params, 0);
    const json_t *header = json_object_get(json_object_get(block, "kernel"), "header");
    adit_error ignored;
    return json_array_size(params) == 2 &&
           adit_neptune_read_digest(&request->proposal, json_object_get(block, "proposal"), "",
                                    &ignored) &&
           adit_neptune_read_header(&request->header, header, &adit_neptune_rpc_form, &ignored) &&
           adit_neptune_read_pow(&request->pow, json_array_get(params, 1), &adit_neptune_rpc_form,
                                 &ignored);
}

static bool read_params(adit_relay_request *request, const json_t *params)
{
    const json_t *only = json_array_size(params) == 1 ? json_array_get(params, 0) : NULL;
    switch (request->topic) {
    case ADIT_ASK_BLOCK_AT:
        request->height = (uint64_t)json_integer_value(only);
        return json_is_integer(only) && json_integer_value(only) >= 0;
    case ADIT_ASK_TEMPLATE:
        if (!json_is_string(only) || json_string_length(only) > ADIT_NEPTUNE_MAX_ADDRESS)
            return false;
        adit_text_clean(request->address, sizeof request->address, json_string_value(only));
        return strlen(request->address) == json_string_length(only);
    case ADIT_ASK_SUBMIT:
        return read_submission(request, params);
    default:
        return json_array_size(params) == 0;
    }
}

static void read_id(adit_relay_request *request, const json_t *id)
{
    const size_t length = json_is_integer(id) || json_is_string(id)
                              ? json_dumpb(id, request->id, sizeof request->id - 1, JSON_ENCODE_ANY)
                              : 0;
    if (length == 0 || length >= sizeof request->id)
        snprintf(request->id, sizeof request->id, "null");
}

bool adit_relay_read(adit_relay_request *request, const char *body, size_t length,
                     struct evbuffer *refusal)
{
    adit_error ignored;
    json_t *json = adit_json_load(body, length, &ignored);
    const json_t *params = json_object_get(json, "params");
    const char *method = json_string_value(json_object_get(json, "method"));
    read_id(request, json_object_get(json, "id"));
    while (method && request->topic < ADIT_TOPICS &&
           strcmp(method, adit_neptune_rpc_method(request->topic)) != 0)
        request->topic++;
    bool ok = false;
    if (!method || !json_is_array(params))
        write_error(refusal, "null", UNPARSED, "Parse error", NULL);
    else if (request->topic == ADIT_TOPICS)
        write_error(refusal, request->id, NO_SUCH_METHOD, "Method not found", NULL);
    else if (!(ok = read_params(request, params)))
        write_error(refusal, request->id, BAD_PARAMS, "Invalid params", NULL);
    json_decref(json);
    return ok;
}

/* A rig needs the header, and the stamps that the transaction allows. The rest stays here. */
static void write_summary(struct evbuffer *reply, const adit_neptune_template *template)
{
    char header[ADIT_NEPTUNE_HEADER_JSON_SIZE], paths[ADIT_NEPTUNE_PATHS_JSON_SIZE];
    char hex[3][ADIT_DIGEST_HEX_SIZE], reward[ADIT_U256_DECIMAL_SIZE];
    adit_digest_to_hex(hex[0], template->digest);
    evbuffer_add_printf(
        reply, "{\"block\":{\"proposal\":\"%s\",\"kernel\":{\"header\":%s,\"body\":{", hex[0],
        adit_neptune_write_header(header, &template->header, &template->pow));
    if (template->latest_ms > 0)
        evbuffer_add_printf(reply,
                            "\"transactionKernel\":{\"timestamp\":%" PRIu64
                            ",\"announcements\":[\"0x%016" PRIx64 "%016" PRIx64 "%016" PRIx64
                            "\"]}",
                            template->transaction_ms, ADIT_NEPTUNE_RETIREMENT_0,
                            ADIT_NEPTUNE_RETIREMENT_1, template->latest_ms);
    evbuffer_add_printf(
        reply,
        "}}},\"metadata\":{\"digest\":\"%s\",\"prev_block\":\"%s\",\"threshold\":\"%s\","
        "\"total_guesser_reward\":\"%s\",\"pow_mast_paths\":%s,\"version\":%" PRIu64 "}}",
        hex[0], adit_digest_to_hex(hex[1], template->parent),
        adit_digest_to_hex(hex[2], template->stamp.threshold),
        adit_u256_to_decimal(reward, template->reward),
        adit_neptune_write_paths(paths, &template->stamp.paths), template->header.version);
}

/* Adds {"NAME":"TEXT"}, with whatever escapes the text needs. */
static void write_text(struct evbuffer *reply, const char *name, const char *text)
{
    char clean[256];
    json_t *object = json_pack("{ss}", name, adit_text_clean(clean, sizeof clean, text));
    char *json = json_dumps(object, JSON_COMPACT);
    evbuffer_add_printf(reply, "%s", json ? json : "null");
    free(json);
    json_decref(object);
}

static void write_result(struct evbuffer *reply, adit_neptune_topic topic,
                         const adit_neptune_answer *answer)
{
    char text[ADIT_NEPTUNE_HEADER_JSON_SIZE];
    if (topic == ADIT_ASK_NETWORK) {
        write_text(reply, "network", answer->network.name);
    } else if (topic == ADIT_ASK_HEADER) {
        evbuffer_add_printf(reply, "{\"header\":%s}",
                            adit_neptune_write_header(text, &answer->header, &answer->pow));
    } else if (topic == ADIT_ASK_SUBMIT) {
        evbuffer_add_printf(reply, "{\"success\":true}");
    } else if (answer->template) {
        evbuffer_add_printf(reply, "{\"template\":");
        write_summary(reply, answer->template);
        evbuffer_add_printf(reply, "}");
    } else if (answer->has_digest) {
        write_text(reply, "digest", adit_digest_to_hex(text, answer->digest));
    } else {
        evbuffer_add_printf(reply, "{\"%s\":null}",
                            topic == ADIT_ASK_TEMPLATE ? "template" : "digest");
    }
}

int adit_relay_write(struct evbuffer *reply, const adit_relay_request *request,
                     const adit_neptune_answer *answer)
{
    static const char *const refusals[] = {
        [ADIT_RPC_INVALID_BLOCK] = "{\"SubmitBlock\":\"InvalidBlock\"}",
        [ADIT_RPC_INVALID_ADDRESS] = "\"InvalidAddress\"",
        [ADIT_RPC_REFUSED] = "{\"SubmitBlock\":\"InsufficientWork\"}"};
    if (answer->outcome == ADIT_RPC_RESULT) {
        evbuffer_add_printf(reply, "{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":", request->id);
        write_result(reply, request->topic, answer);
        evbuffer_add_printf(reply, "}");
        return 200;
    }
    if (answer->outcome != ADIT_RPC_NO_ANSWER) {
        write_error(reply, request->id, SERVER_ERROR, "Server error", refusals[answer->outcome]);
        return 200;
    }
    evbuffer_add_printf(reply,
                        "{\"jsonrpc\":\"2.0\",\"id\":%s,\"error\":{\"code\":%d,\"message\":"
                        "\"Server error\",\"data\":",
                        request->id, SERVER_ERROR);
    write_text(reply, ADIT_RELAY_TROUBLE, answer->err.message);
    evbuffer_add_printf(reply, "}}");
    return 503;
}
