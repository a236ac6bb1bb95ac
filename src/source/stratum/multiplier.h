/* Whether a pool's difficulty multiplies the target in its jobs. Nothing on the wire says, so
 * unless the owner does, the evidence decides: first the target's form, then what becomes of the
 * shares, and whether any can be expected. It outlasts connections, and has no clock of its own. */
#ifndef ADIT_SOURCE_STRATUM_MULTIPLIER_H
#define ADIT_SOURCE_STRATUM_MULTIPLIER_H

#include "source/stratum/message.h"

/* Starts zeroed, but for `asked`. */
typedef struct adit_multiplier {
    adit_difficulty_mode asked;
    int evidence;    /* for multiplying, beyond that of a target's form */
    bool any_form;   /* a target of another form than the network's is multiplied too */
    unsigned trials; /* since a multiplied share was last accepted */
    double tried_at;
} adit_multiplier;

/* For the coin's make_job(). */
adit_difficulty_mode adit_multiplier_mode(const adit_multiplier *multiplier);

/* Weighs the verdict on a share whose target was multiplied. Returns whether the mode changed. */
bool adit_multiplier_weigh(adit_multiplier *multiplier, adit_stratum_outcome outcome);

/* No share can be expected of the target as it is. Returns whether to try multiplying it now: a
 * wrong trial costs refused shares, so each waits twice as long as the last. */
bool adit_multiplier_try(adit_multiplier *multiplier, double now);

#endif
