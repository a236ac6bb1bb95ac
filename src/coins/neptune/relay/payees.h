/* The addresses that a relay's rigs mine for, and the proposals that it holds for them. */
#ifndef ADIT_COINS_NEPTUNE_RELAY_PAYEES_H
#define ADIT_COINS_NEPTUNE_RELAY_PAYEES_H

#include "coins/neptune/node/link.h"

enum {
    ADIT_RELAY_ADDRESSES = 16, /* the node keeps a whole block for each */
    ADIT_RELAY_PROPOSALS = 32  /* kept for wins on an earlier one, over all addresses */
};

typedef struct adit_served_payee {
    adit_neptune_payee payee; /* a free place has no address */
    double wanted;            /* when a rig last asked for it */
    double due;               /* when the node is to be asked again */
    bool asking, answered;
    adit_rpc_outcome outcome; /* of the last answer */
    adit_error err;
} adit_served_payee;

/* It starts zeroed. */
typedef struct adit_payees {
    adit_served_payee served[ADIT_RELAY_ADDRESSES];
    const adit_neptune_template *proposals[ADIT_RELAY_PROPOSALS]; /* the newest first */
} adit_payees;

/* The place of an address that a rig asks for, or NULL if all are in use. */
adit_served_payee *adit_payees_want(adit_payees *payees, const char *address, double now);

/* The address that the node should be asked about now, or NULL. */
adit_served_payee *adit_payees_due(adit_payees *payees, double now);

/* Takes the node's answer for it. */
void adit_payees_learn(adit_payees *payees, adit_served_payee *served,
                       const adit_neptune_answer *answer, double now);

/* Lets go of the proposals for other tips, and makes every address due. */
void adit_payees_new_tip(adit_payees *payees, adit_digest tip);

/* The proposal with this digest, or NULL. */
const adit_neptune_template *adit_payees_proposal(const adit_payees *payees, adit_digest digest);

void adit_payees_clear(adit_payees *payees);

#endif
