#include "source/stratum/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

void adit_stratum_work_reset(adit_stratum_work *work)
{
    adit_job_release(work->job);
    *work = (adit_stratum_work){.difficulty = 1, .offer.era = work->offer.era + 1};
}

void adit_stratum_work_offer(adit_stratum_work *work, const adit_stratum_job *job)
{
    /* Pools repeat a job, "clean" and all, to change its target or to show that they live. An id
     * that is used again for other work leaves no way to name the old. */
    const adit_stratum_offer *last = &work->offer;
    const bool same_id = strcmp(job->id, last->job.id) == 0;
    const bool same_work = job->height == last->job.height &&
                           memcmp(job->header, last->job.header, sizeof job->header) == 0 &&
                           work->prefix.first_nonce == last->prefix.first_nonce &&
                           work->prefix.free_bytes == last->prefix.free_bytes;
    const bool new_era = same_id ? !same_work : job->clean;
    work->offer = (adit_stratum_offer){.job = *job,
                                       .prefix = work->prefix,
                                       .difficulty = work->difficulty,
                                       .era = last->era + new_era};
    if (adit_u256_bits(work->target) > 0) {
        work->offer.job.target = work->target;
        work->offer.difficulty = 1;
    }
    work->offered = true;
}

static void name_job(adit_job *job, const char *id)
{
    const int quotes = *id == '"';
    char bare[ADIT_STRATUM_ID_SIZE];
    snprintf(bare, sizeof bare, "%.*s", (int)strlen(id) - 2 * quotes, id + quotes);
    adit_text_clean(job->name, sizeof job->name, bare);
}

/* A guess is no reason for a target that is out of range, or that nearly every hash meets. */
static adit_job *make_job(adit_stratum_offer *offer, const adit_pool_messages *coin,
                          const adit_multiplier *multiplier, adit_error *err)
{
    adit_job *job = coin->make_job(offer, adit_multiplier_mode(multiplier), err);
    if (multiplier->asked != ADIT_DIFFICULTY_AUTO || (job && job->difficulty >= 2))
        return job;
    adit_job_release(job);
    return coin->make_job(offer, ADIT_DIFFICULTY_IGNORE, err);
}

bool adit_stratum_work_adopt(adit_stratum_work *work, const adit_pool_messages *coin,
                             const adit_multiplier *multiplier, adit_error *err)
{
    adit_stratum_offer *offer = &work->offer;
    if (!offer->prefix.free_bytes)
        offer->prefix = work->prefix;
    if (adit_u256_bits(offer->job.target) == 0)
        return adit_fail(err, ADIT_E_PROTOCOL, "it has no target, and no mining.set_target came");
    adit_job *job = make_job(offer, coin, multiplier, err);
    if (!job || !(job->origin = adit_alloc(sizeof *offer, err))) {
        adit_job_release(job);
        return false;
    }
    memcpy(job->origin, offer, sizeof *offer);
    job->release_origin = free;
    job->first_nonce = offer->prefix.first_nonce;
    job->last_nonce = job->first_nonce | UINT64_MAX >> (64 - 8 * offer->prefix.free_bytes);
    name_job(job, offer->job.id);
    adit_job_release(work->job);
    work->job = job;
    return true;
}

const char *adit_stratum_work_spoiled(const adit_stratum_work *work, const adit_solution *solution)
{
    const adit_stratum_offer *offer = solution->job->origin;
    if (!work->job)
        return "the connection was lost";
    if (offer->era != work->offer.era)
        return "the pool has replaced the job";
    const adit_stratum_offer *present = work->job->origin;
    const bool harder = work->job->difficulty > solution->job->difficulty;
    if (harder && strcmp(offer->job.id, present->job.id) == 0 &&
        work->job->algorithm->judge(work->job, solution->nonce) != ADIT_SOLUTION)
        return "the job's difficulty has risen";
    return NULL;
}

bool adit_stratum_same_search(const adit_job *a, const adit_job *b)
{
    return a && b && a->space == b->space && a->first_nonce == b->first_nonce &&
           a->last_nonce == b->last_nonce;
}
