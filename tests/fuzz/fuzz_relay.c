/* What a rig may send the relay. Whatever it is, the answer is JSON. */
#include <event2/buffer.h>

#include "coins/neptune/relay/message.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct evbuffer *reply = evbuffer_new();
    adit_relay_request request = {0};
    adit_neptune_answer answer = {.outcome = (adit_rpc_outcome)(size % (ADIT_RPC_REFUSED + 1))};
    if (adit_relay_read(&request, (const char *)data, size, reply)) {
        adit_error_set(&answer.err, ADIT_E_PROTOCOL, "%s", request.address);
        adit_relay_write(reply, &request, &answer);
    }
    json_t *json = json_loadb((const char *)evbuffer_pullup(reply, -1), evbuffer_get_length(reply),
                              JSON_ALLOW_NUL, NULL);
    assert(json_object_get(json, "id"));
    json_decref(json);
    evbuffer_free(reply);
    return 0;
}
