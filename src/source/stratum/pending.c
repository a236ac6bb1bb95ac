#include "source/stratum/pending.h"

static size_t place(uint64_t id)
{
    return (size_t)(id % ADIT_STRATUM_MAX_PENDING);
}

const adit_stratum_share *adit_stratum_pending_oldest(const adit_stratum_pending *pending)
{
    return pending->oldest < pending->next ? &pending->shares[place(pending->oldest)] : NULL;
}

uint64_t adit_stratum_pending_add(adit_stratum_pending *pending, const adit_solution *solution,
                                  double now)
{
    adit_job_hold(solution->job);
    pending->shares[place(pending->next)] = (adit_stratum_share){*solution, now};
    return pending->next++;
}

bool adit_stratum_pending_take(adit_stratum_pending *pending, uint64_t id,
                               adit_stratum_share *share)
{
    adit_stratum_share *kept = &pending->shares[place(id)];
    if (id < pending->oldest || id >= pending->next || !kept->solution.job)
        return false;
    *share = *kept;
    kept->solution.job = NULL;
    while (pending->oldest < pending->next && !pending->shares[place(pending->oldest)].solution.job)
        pending->oldest++;
    return true;
}
