#include "source/failover_policy.h"

#include <math.h>

enum {
    MAX_DOUBLINGS = 5
};

/* Seconds. */
static const double default_return = 60;
static const double head_start = 3;      /* to give work, before the next one is tried as well */
static const double clean_record = 3600; /* of health, which is as good as an accepted share */

void adit_standing_closed(adit_standing *standing)
{
    *standing = (adit_standing){.return_after = standing->return_after};
}

void adit_standing_opened(adit_standing *standing, double now)
{
    standing->opened = now;
}

void adit_standing_earned(adit_standing *standing)
{
    if (!standing->on_probation)
        standing->relapses = 0;
}

/* A pool that takes the login and refuses every share looks healthy for as long as it is not used,
 * so each return that earns nothing doubles the next wait. */
static double probation(const adit_standing *standing)
{
    const double base = standing->return_after > 0 ? standing->return_after : default_return;
    return ldexp(base, (int)standing->relapses - 1);
}

void adit_standing_observe(adit_standing *standing, bool has_work, bool failing, double now)
{
    standing->has_work = has_work;
    standing->failing = failing;
    if (failing) {
        if (!standing->on_probation && standing->relapses <= MAX_DOUBLINGS)
            standing->relapses++;
        standing->on_probation = true;
        standing->healthy_since = 0;
        return;
    }
    if (standing->healthy_since == 0 && has_work)
        standing->healthy_since = now;
    if (standing->healthy_since == 0)
        return;
    const double healthy_for = now - standing->healthy_since;
    if (standing->on_probation && healthy_for >= probation(standing))
        standing->on_probation = false;
    if (healthy_for >= clean_record)
        adit_standing_earned(standing);
}

/* It may be between jobs, as some nodes are after each block. */
static bool is_trusted(const adit_standing *standing)
{
    return standing->healthy_since > 0 && !standing->on_probation;
}

/* Doubtful work is better than none. */
static int rank(const adit_standing *standing)
{
    if (is_trusted(standing))
        return 3;
    return standing->healthy_since > 0 ? 2 : standing->has_work;
}

size_t adit_failover_choose(const adit_standing *standings, size_t count, size_t active)
{
    size_t best = count;
    int best_rank = 0;
    for (size_t i = 0; i < count; i++) {
        const int its_rank = rank(&standings[i]);
        const bool stays = i == active && its_rank > 0 && !is_trusted(&standings[i]);
        if (its_rank > best_rank || (its_rank == best_rank && stays)) {
            best = i;
            best_rank = its_rank;
        }
    }
    return best;
}

size_t adit_failover_wanted(const adit_standing *standings, size_t count, double now)
{
    for (size_t i = 0; i < count; i++) {
        const adit_standing *standing = &standings[i];
        const bool starting = standing->opened == 0 || now - standing->opened < head_start;
        if (is_trusted(standing) || (starting && !standing->on_probation))
            return i + 1;
    }
    return count;
}
