#include "search/contest.h"

#include <math.h>

#include "base/assert.h"
#include "base/util.h"

/* Leads, and so nearly fractions of the rate. */
#define WIN 0.01     /* less is a tie, which the best keeps */
#define ROUT 0.26    /* so bad a loss needs no second lap */
#define DOUBT 0.08   /* what noise can do to one round */
#define STEADY 0.015 /* leads that agree so well need no more */

bool adit_contest_awaits_rival(const adit_contest *contest)
{
    return contest->count % 2 == 0;
}

static void insert(adit_contest *c, double lead)
{
    ADIT_ASSERT(c->count < ADIT_COUNT(c->leads));
    size_t i = c->count++;
    for (; i > 0 && c->leads[i - 1] > lead; i--)
        c->leads[i] = c->leads[i - 1];
    c->leads[i] = lead;
}

static bool is_decided(const adit_contest *c, double margin, bool hurry)
{
    const size_t rounds = c->count / 2;
    if (!adit_contest_awaits_rival(c))
        return rounds == 0 && margin < -ROUT;
    if (hurry || rounds == ADIT_CONTEST_ROUNDS || margin < -DOUBT / (double)rounds)
        return true;
    /* One slow lap of the best makes two leads, so a win needs more than half of them. */
    return rounds > 1 && (c->leads[rounds - 1] - WIN > DOUBT / (double)rounds ||
                          c->leads[c->count - 1] - c->leads[0] < STEADY);
}

adit_outcome adit_contest_lap(adit_contest *contest, double rate, bool hurry)
{
    adit_contest *c = contest;
    const double gain = log(fmax(rate, 1) / fmax(c->last, 1)); /* a lap may finish no hash */
    insert(c, adit_contest_awaits_rival(c) ? gain : -gain);
    c->last = rate;
    const double margin = (c->leads[(c->count - 1) / 2] + c->leads[c->count / 2]) / 2 - WIN;
    return !is_decided(c, margin, hurry) ? ADIT_UNDECIDED
           : margin > 0                  ? ADIT_RIVAL_WINS
                                         : ADIT_BEST_STAYS;
}
