#include "coins/neptune/node/rpc.h"

#include <stdio.h>
#include <string.h>

enum {
    SERVER_ERROR = -32000,
    NO_SUCH_METHOD = -32601,
    INTERNAL_ERROR = -32603
};

static const char *const methods[ADIT_TOPICS] = {
    [ADIT_ASK_NETWORK] = "node_network",
    [ADIT_ASK_TIP] = "chain_tipDigest",
    [ADIT_ASK_HEADER] = "chain_tipHeader",
    [ADIT_ASK_BLOCK_AT] = "archival_getBlockDigest",
    [ADIT_ASK_TEMPLATE] = "mining_getBlockTemplate",
    [ADIT_ASK_SUBMIT] = "mining_submitBlock",
};

static const struct {
    int code;
    adit_rpc_outcome outcome;
    const char *data; /* somewhere in the error's `data` */
    const char *meaning;
} known_errors[] = {
    {SERVER_ERROR, ADIT_RPC_INVALID_BLOCK, "InvalidBlock",
     "the block is no valid child of the node's tip"},
    {SERVER_ERROR, ADIT_RPC_REFUSED, "InsufficientWork",
     "the node says that a verified hash misses the threshold; the rules may have changed, so "
     "update adit"},
    {SERVER_ERROR, ADIT_RPC_INVALID_ADDRESS, "InvalidAddress",
     "the node refuses the address; give -u one for the network that the node is on"},
    {SERVER_ERROR, ADIT_RPC_NO_ANSWER, ADIT_RELAY_TROUBLE, "the relay cannot serve it now"},
    {-32600, ADIT_RPC_REFUSED, "",
     "the node takes the request for invalid; check that this is a Neptune node's RPC port"},
    {-32602, ADIT_RPC_REFUSED, "",
     "the node cannot read the parameters; its API may have changed, so update adit"},
    {INTERNAL_ERROR, ADIT_RPC_REFUSED, "", "the node had an internal error; read its log"},
    {-32606, ADIT_RPC_REFUSED, "",
     "the request is too large for the node; update it, or mine through another"},
    {-32700, ADIT_RPC_REFUSED, "",
     "the node could not parse the request; check that no proxy alters or cuts it"},
};

const char *adit_neptune_rpc_method(adit_neptune_topic topic)
{
    return methods[topic];
}

static const char *module_of(const char *method)
{
    return method[0] == 'm'   ? "Mining"
           : method[0] == 'c' ? "Chain"
           : method[0] == 'a' ? "Archival"
                              : "Node";
}

static adit_rpc_outcome explain(json_int_t code, const char *data, const char *method,
                                adit_error *err)
{
    if (code == INTERNAL_ERROR && strcmp(method, methods[ADIT_ASK_TEMPLATE]) == 0) {
        adit_error_set(
            err, ADIT_E_PROTOCOL,
            "the node cannot write a template on this port. On the node's machine, mine with "
            "`adit -a neptune -o neptune://127.0.0.1:9799 -u @address.txt`; for a rig elsewhere, "
            "run "
            "`adit relay --listen 0.0.0.0:9790 --login USER:PASSWORD` beside the node, and here "
            "`adit -a neptune -o http://USER:PASSWORD@NODE:9790 -u @address.txt`");
        return ADIT_RPC_REFUSED;
    }
    for (size_t i = 0; i < ADIT_COUNT(known_errors); i++) {
        if (code == known_errors[i].code && strstr(data, known_errors[i].data)) {
            adit_error_set(err, ADIT_E_PROTOCOL, "%s", known_errors[i].meaning);
            return known_errors[i].outcome;
        }
    }
    if (code == NO_SUCH_METHOD)
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "the node runs without its %s module; restart it with "
                       "--listen-rpc --rpc-modules Node,Chain,Mining,Archival",
                       module_of(method));
    else
        adit_error_set(err, ADIT_E_PROTOCOL, "the node refuses; its log may say why");
    return ADIT_RPC_REFUSED;
}

static adit_rpc_outcome read_error(adit_json_span error, const char *method, adit_error *err)
{
    const adit_json_span raw = adit_json_member(error, "data");
    char data[320] = "";
    if (raw.text && !adit_json_is(raw, "null"))
        snprintf(data, sizeof data, " %.*s", (int)adit_min(raw.length, sizeof data), raw.text);
    json_t *json = adit_json_load(error.text, error.length, err);
    const json_int_t code = json_integer_value(json_object_get(json, "code"));
    const char *message = json_string_value(json_object_get(json, "message"));
    const adit_rpc_outcome outcome = explain(code, data, method, err);
    adit_error_set(err, err->code, "%s (%s: error %lld, %.160s%s)", err->message, method,
                   (long long)code, message ? message : "no message", data);
    json_decref(json);
    return outcome;
}

/* Sets `result` to where the result begins, or fills `err` with an explanation. */
static adit_rpc_outcome find_result(adit_json_span *result, const char *method,
                                    const adit_http_reply *reply, adit_error *err)
{
    if (reply->status == 0) {
        *err = reply->failure;
        return ADIT_RPC_NO_ANSWER;
    }
    adit_json_span envelope;
    const bool is_json = adit_json_scan(&envelope, reply->body, reply->length, err);
    const adit_json_span error = envelope.length <= ADIT_JSON_MAX_LOAD
                                     ? adit_json_member(envelope, "error")
                                     : (adit_json_span){0};
    if (adit_json_member(error, "code").text)
        return read_error(error, method, err);
    if (reply->status != 200) {
        adit_http_refuse_status(reply->status, "Neptune", err);
        return adit_http_may_pass(reply->status) ? ADIT_RPC_NO_ANSWER : ADIT_RPC_REFUSED;
    }
    *result = adit_json_enter(envelope, "result");
    if (result->text)
        return ADIT_RPC_RESULT;
    adit_error_set(err, ADIT_E_PROTOCOL,
                   "cannot read its reply to %s: %s; check that this is a Neptune node's RPC port",
                   method, is_json ? "it has no result" : err->message);
    return ADIT_RPC_NO_ANSWER;
}

static bool read_template(adit_neptune_answer *answer, adit_json_span result)
{
    const adit_json_span both = adit_json_enter(result, "template");
    if (both.text && *both.text == 'n')
        return true;
    answer->template = adit_neptune_template_read(adit_json_member(both, "block"),
                                                  adit_json_member(both, "metadata"),
                                                  &adit_neptune_rpc_form, &answer->err);
    return answer->template != NULL;
}

static bool read_result(adit_neptune_answer *answer, adit_neptune_topic topic,
                        adit_json_span result)
{
    static const char *const members[ADIT_TOPICS] = {[ADIT_ASK_NETWORK] = "network",
                                                     [ADIT_ASK_TIP] = "digest",
                                                     [ADIT_ASK_HEADER] = "header",
                                                     [ADIT_ASK_BLOCK_AT] = "digest",
                                                     [ADIT_ASK_SUBMIT] = "success"};
    if (topic == ADIT_ASK_TEMPLATE)
        return read_template(answer, result);
    const adit_json_span value = adit_json_member(result, members[topic]);
    if (topic == ADIT_ASK_SUBMIT)
        return adit_json_is(value, "true") ||
               adit_fail(&answer->err, ADIT_E_PROTOCOL,
                         "the node reports no success, and no reason; read its log");
    return adit_neptune_read_fact(answer, topic, value, &adit_neptune_rpc_form) ||
           adit_fail(&answer->err, answer->err.code, "cannot read its reply to %s: %s",
                     methods[topic], answer->err.message);
}

void adit_neptune_rpc_read(adit_neptune_answer *answer, adit_neptune_topic topic,
                           const adit_http_reply *reply)
{
    *answer = (adit_neptune_answer){.sent = reply->sent,
                                    .reached = reply->status != 0,
                                    .seconds = reply->seconds,
                                    .date_ms = reply->date_ms};
    adit_json_span result = {0};
    answer->outcome = find_result(&result, methods[topic], reply, &answer->err);
    if (answer->outcome == ADIT_RPC_RESULT && !read_result(answer, topic, result))
        answer->outcome = ADIT_RPC_REFUSED;
}
