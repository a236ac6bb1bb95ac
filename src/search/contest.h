/* Decides whether a rival is faster than the best so far, on a device whose speed wanders. They are
 * timed in turns, and each of the rival's laps is held against the best's just before and after it,
 * so that a drift cancels. The median of those leads counts, so that one bad lap does not. */
#ifndef ADIT_SEARCH_CONTEST_H
#define ADIT_SEARCH_CONTEST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    ADIT_CONTEST_ROUNDS = 4 /* at most; each is a lap of the rival and one of the best */
};

/* It begins with `last` set to the best's rate, and the rest zero. */
typedef struct adit_contest {
    double last; /* lap's rate */
    double
        leads[2 * ADIT_CONTEST_ROUNDS]; /* logarithms of the rival's rate over the best's, sorted */
    size_t count;
} adit_contest;

typedef enum adit_outcome {
    ADIT_UNDECIDED,
    ADIT_BEST_STAYS,
    ADIT_RIVAL_WINS
} adit_outcome;

bool adit_contest_awaits_rival(const adit_contest *contest);

/* Takes the lap of whichever was due. In a `hurry`, the end of a round decides. */
adit_outcome adit_contest_lap(adit_contest *contest, double rate, bool hurry);

#endif
