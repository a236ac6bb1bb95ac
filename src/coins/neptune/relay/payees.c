#include "coins/neptune/relay/payees.h"

#include <stdio.h>
#include <string.h>

/* In seconds. */
static const double idle_period = 0.25, busy_period = 1, refused_period = 10;
static const double polled_for = 60, reserved_for = 600; /* after a rig last asked */

static void vacate(adit_served_payee *served)
{
    adit_neptune_payee_clear(&served->payee);
    memset(served, 0, sizeof *served);
}

static bool is_spare(const adit_served_payee *served, double now)
{
    return !served->asking &&
           (!*served->payee.address || served->outcome == ADIT_RPC_INVALID_ADDRESS ||
            now - served->wanted > reserved_for);
}

adit_served_payee *adit_payees_want(adit_payees *payees, const char *address, double now)
{
    adit_served_payee *spare = NULL;
    for (adit_served_payee *at = payees->served; at < payees->served + ADIT_RELAY_ADDRESSES; at++) {
        if (strcmp(at->payee.address, address) == 0) {
            at->answered &= now - at->wanted <= polled_for;
            at->wanted = now;
            return at;
        }
        if (is_spare(at, now) && (!spare || at->wanted < spare->wanted))
            spare = at;
    }
    if (spare) {
        vacate(spare);
        snprintf(spare->payee.address, sizeof spare->payee.address, "%s", address);
        spare->wanted = now;
    }
    return spare;
}

adit_served_payee *adit_payees_due(adit_payees *payees, double now)
{
    adit_served_payee *first = NULL;
    for (adit_served_payee *at = payees->served; at < payees->served + ADIT_RELAY_ADDRESSES; at++) {
        if (at->asking)
            return NULL;
        if (*at->payee.address && now - at->wanted <= polled_for && at->due <= now &&
            (!first || at->due < first->due))
            first = at;
    }
    return first;
}

static void hold_proposal(adit_payees *payees, const adit_neptune_template *template)
{
    for (size_t i = 0; i < ADIT_RELAY_PROPOSALS; i++)
        if (payees->proposals[i] == template)
            return;
    const adit_neptune_template *pushed = adit_neptune_template_hold(template);
    for (size_t i = 0; i < ADIT_RELAY_PROPOSALS && pushed; i++) {
        const adit_neptune_template *older = payees->proposals[i];
        payees->proposals[i] = pushed;
        pushed = older;
    }
    adit_neptune_template_release(pushed);
}

void adit_payees_learn(adit_payees *payees, adit_served_payee *served,
                       const adit_neptune_answer *answer, double now)
{
    served->asking = false;
    served->answered = true;
    served->outcome = answer->outcome == ADIT_RPC_REFUSED ? ADIT_RPC_NO_ANSWER : answer->outcome;
    served->err = answer->err;
    const bool idle = answer->outcome == ADIT_RPC_RESULT && !answer->template;
    served->due = now + (idle                                          ? idle_period
                         : answer->outcome == ADIT_RPC_INVALID_ADDRESS ? refused_period
                                                                       : busy_period);
    hold_proposal(payees, answer->template);
}

void adit_payees_new_tip(adit_payees *payees, adit_digest tip)
{
    for (size_t i = 0; i < ADIT_RELAY_PROPOSALS; i++)
        if (payees->proposals[i] && !adit_digest_equal(payees->proposals[i]->parent, tip))
            adit_neptune_template_set(&payees->proposals[i], NULL);
    for (size_t i = 0; i < ADIT_RELAY_ADDRESSES; i++) {
        payees->served[i].due = 0;
        payees->served[i].answered = false;
    }
}

const adit_neptune_template *adit_payees_proposal(const adit_payees *payees, adit_digest digest)
{
    for (size_t i = 0; i < ADIT_RELAY_PROPOSALS; i++)
        if (payees->proposals[i] && adit_digest_equal(payees->proposals[i]->digest, digest))
            return payees->proposals[i];
    for (size_t i = 0; i < ADIT_RELAY_ADDRESSES; i++) {
        const adit_neptune_template *latest = payees->served[i].payee.latest;
        if (latest && adit_digest_equal(latest->digest, digest))
            return latest;
    }
    return NULL;
}

void adit_payees_clear(adit_payees *payees)
{
    for (size_t i = 0; i < ADIT_RELAY_PROPOSALS; i++)
        adit_neptune_template_set(&payees->proposals[i], NULL);
    for (size_t i = 0; i < ADIT_RELAY_ADDRESSES; i++)
        vacate(&payees->served[i]);
}
