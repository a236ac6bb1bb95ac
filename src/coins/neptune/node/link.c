#include "coins/neptune/node/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

adit_neptune_channel adit_neptune_channel_of(adit_neptune_topic topic)
{
    return topic == ADIT_ASK_SUBMIT     ? ADIT_CHANNEL_BLOCKS
           : topic == ADIT_ASK_TEMPLATE ? ADIT_CHANNEL_TEMPLATES
                                        : ADIT_CHANNEL_CHAIN;
}

void adit_neptune_payee_clear(adit_neptune_payee *payee)
{
    free(payee->parsed);
    adit_neptune_template_release(payee->latest);
    memset(payee, 0, sizeof *payee);
}

adit_neptune_link *adit_neptune_link_open(struct event_base *loop, const adit_endpoint *endpoint,
                                          adit_error *err)
{
    return endpoint->url.own ? adit_neptune_port_link_open(loop, endpoint, err)
                             : adit_neptune_rpc_link_open(loop, endpoint, err);
}

static void read_network(adit_neptune_network *network, const json_t *json)
{
    static const struct {
        const char *own_name;
        adit_neptune_network network;
    } known[] = {{"Main", {"main", 'm'}},
                 {"RegTest", {"regtest", 'r'}},
                 {"TestnetMock", {"testnet-mock", 'z'}}};
    const char *name = json_is_string(json) ? json_string_value(json) : "unknown";
    const json_t *number = json_object_get(json, "Testnet");
    if (number)
        snprintf(network->name, sizeof network->name, "testnet-%lld",
                 (long long)json_integer_value(number));
    else
        adit_text_clean(network->name, sizeof network->name, name);
    network->letter = strncmp(network->name, "testnet", strlen("testnet")) == 0 ? 't' : '\0';
    for (size_t i = 0; i < ADIT_COUNT(known); i++)
        if (strcmp(name, known[i].own_name) == 0 || strcmp(name, known[i].network.name) == 0)
            *network = known[i].network;
}

bool adit_neptune_read_fact(adit_neptune_answer *answer, adit_neptune_topic topic,
                            adit_json_span value, const adit_neptune_form *form)
{
    adit_error *err = &answer->err;
    json_t *json = adit_json_load(value.text, value.length, err);
    bool ok = json != NULL;
    if (ok && topic == ADIT_ASK_NETWORK)
        read_network(&answer->network, json);
    else if (ok && topic == ADIT_ASK_HEADER)
        ok = adit_neptune_read_header(&answer->header, json, form, err) &&
             adit_neptune_read_pow(&answer->pow, json_object_get(json, "pow"), form, err);
    else if (ok && (topic == ADIT_ASK_TIP || !json_is_null(json)))
        ok = answer->has_digest = adit_neptune_read_digest(&answer->digest, json, "digest", err);
    json_decref(json);
    return ok;
}
