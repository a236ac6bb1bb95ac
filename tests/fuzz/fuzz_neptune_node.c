/* The replies of a Neptune node's JSON-RPC port. */
#include "coins/neptune/node/rpc.h"
#include "neptune_use.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const adit_http_reply reply = {.status = 200, .body = (const char *)data, .length = size};
    for (adit_neptune_topic topic = 0; topic < ADIT_TOPICS; topic++) {
        adit_neptune_answer answer;
        adit_neptune_rpc_read(&answer, topic, &reply);
        use_template(answer.template);
    }
    adit_error err;
    adit_neptune_question question;
    adit_neptune_read_question(&question, reply.body, reply.length, &err);
    return 0;
}
