#include "coins/neptune/node/chain.h"

enum {
    MAX_HEADER_FAILURES = 3
};

adit_neptune_topic adit_neptune_chain_next(const adit_neptune_chain *chain)
{
    if (!chain->asked_network)
        return ADIT_ASK_NETWORK;
    return chain->last == ADIT_ASK_TIP && chain->header_state == ADIT_HEADER_UNKNOWN
               ? ADIT_ASK_HEADER
               : ADIT_ASK_TIP;
}

static void learn_tip(adit_neptune_chain *chain, adit_digest tip)
{
    if (!adit_neptune_is_tip(chain, tip)) {
        chain->tip = tip;
        chain->tips++;
        chain->header_state = ADIT_HEADER_UNKNOWN;
        chain->header_failures = 0;
    } else if (chain->header_state == ADIT_HEADER_READ) {
        chain->header_state = ADIT_HEADER_KNOWN;
    }
}

/* A node that was away may have come back on another network, so that is asked again. */
void adit_neptune_chain_learn(adit_neptune_chain *chain, adit_neptune_topic topic,
                              const adit_neptune_answer *answer)
{
    const bool ok = answer->outcome == ADIT_RPC_RESULT;
    chain->last = ok ? topic : ADIT_TOPICS;
    chain->asked_network = answer->outcome != ADIT_RPC_NO_ANSWER;
    if (ok && topic == ADIT_ASK_NETWORK) {
        chain->network = answer->network;
    } else if (ok && topic == ADIT_ASK_TIP) {
        learn_tip(chain, answer->digest);
    } else if (ok) {
        chain->header = answer->header;
        chain->pow = answer->pow;
        chain->header_state = ADIT_HEADER_READ;
    } else if (topic == ADIT_ASK_HEADER && ++chain->header_failures == MAX_HEADER_FAILURES) {
        chain->header_state = ADIT_HEADER_WITHHELD;
    }
}

bool adit_neptune_chain_settled(const adit_neptune_chain *chain)
{
    return chain->header_state == ADIT_HEADER_KNOWN || chain->header_state == ADIT_HEADER_WITHHELD;
}

bool adit_neptune_is_tip(const adit_neptune_chain *chain, adit_digest hash)
{
    return chain->tips > 0 && adit_digest_equal(chain->tip, hash);
}
