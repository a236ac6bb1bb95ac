/* The replies of a Neptune node's own port. */
#include "coins/neptune/node/port_message.h"
#include "neptune_use.h"

static void use_result(adit_port_method method, adit_json_span value)
{
    adit_neptune_answer answer = {0};
    char path[64];
    for (adit_neptune_topic topic = 0; topic < ADIT_ASK_TEMPLATE; topic++)
        adit_neptune_read_fact(&answer, topic, adit_json_whole(value), &adit_neptune_port_form);
    adit_port_read_hint(path, sizeof path, value, &answer.err);
    const adit_neptune_template *template =
        method == ADIT_PORT_FULL_PUZZLE ? adit_port_read_template(value, &answer.err) : NULL;
    assert(!adit_port_puzzle_is(value, template) || template);
    use_template(template);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const adit_json_span reply = {(const char *)data, size};
    uint64_t id = 0;
    adit_port_read_id(&id, reply);
    for (adit_port_method method = 0; method <= ADIT_PORT_NEW_TIP; method++) {
        adit_json_span value;
        adit_error err;
        if (adit_port_read_result(&value, method, reply, &err) == ADIT_PORT_OK)
            use_result(method, value);
        else
            assert(!strpbrk(err.message, "0123456789")); /* or it could hold the cookie */
    }
    return 0;
}
