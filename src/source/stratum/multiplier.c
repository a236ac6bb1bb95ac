/* The evidence, when the owner has not decided:
 *
 * - A target of q / d or (2^256 - 1) / d, for a difficulty d that a header can hold, is
 *   multiplied, unless one hash in 64 would then be a share.
 * - If a share would take too long, any target is multiplied, on trial. A failed trial is
 *   repeated after 1 minute, doubling to 32.
 * - Before any multiplied share has passed, one that is too easy or three refusals stop it.
 * - Once some have passed, it takes up to three that are too easy, and other refusals do not
 *   count.
 *
 * A target of that form with no multiplier, whose d is 2^40 or more and no power of two, is the
 * network's own: the pool is a solo bridge. */
#include "source/stratum/multiplier.h"

#include <math.h>

/* Weights. One share that is too easy outweighs the form; a few outweigh any number accepted. */
enum {
    FORM = 3,
    ACCEPTED = 2,
    TOO_EASY = -4,
    REFUSED = -1, /* a pool need not say why */
    MOST = 9,
    MAX_DOUBLINGS = 6
};

static const double first_pause = 30; /* seconds between trials */

adit_difficulty_mode adit_multiplier_mode(const adit_multiplier *multiplier)
{
    if (multiplier->asked != ADIT_DIFFICULTY_AUTO)
        return multiplier->asked;
    if (FORM + multiplier->evidence <= 0)
        return ADIT_DIFFICULTY_IGNORE;
    return multiplier->any_form ? ADIT_DIFFICULTY_MULTIPLY : ADIT_DIFFICULTY_AUTO;
}

bool adit_multiplier_weigh(adit_multiplier *multiplier, adit_stratum_outcome outcome)
{
    const adit_difficulty_mode before = adit_multiplier_mode(multiplier);
    if (outcome == ADIT_STRATUM_OK) {
        multiplier->evidence = (int)fmin(multiplier->evidence + ACCEPTED, MOST);
        multiplier->trials = 0;
    } else if (outcome == ADIT_STRATUM_TOO_EASY) {
        multiplier->evidence += TOO_EASY;
    } else if (outcome == ADIT_STRATUM_REFUSED && multiplier->evidence <= 0) {
        multiplier->evidence += REFUSED; /* once shares have passed, it has some other cause */
    }
    multiplier->evidence = (int)fmax(multiplier->evidence, TOO_EASY);
    return adit_multiplier_mode(multiplier) != before;
}

bool adit_multiplier_try(adit_multiplier *multiplier, double now)
{
    const double pause = ldexp(first_pause, (int)adit_min(multiplier->trials, MAX_DOUBLINGS));
    if (multiplier->asked != ADIT_DIFFICULTY_AUTO ||
        (multiplier->trials > 0 && now - multiplier->tried_at < pause))
        return false;
    multiplier->evidence = (int)fmax(multiplier->evidence, 0);
    multiplier->any_form = true;
    multiplier->trials++;
    multiplier->tried_at = now;
    return true;
}
