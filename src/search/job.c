#include "search/job.h"

#include <stdalign.h>
#include <stdlib.h>

adit_job *adit_job_create(const adit_algorithm *algorithm, size_t work_size, adit_error *err)
{
    const size_t work_at = adit_round_up(sizeof(adit_job), alignof(max_align_t));
    adit_job *job = adit_alloc(work_at + work_size, err);
    if (!job)
        return NULL;
    job->algorithm = algorithm;
    job->work = (char *)job + work_at;
    job->last_nonce = UINT64_MAX;
    atomic_init(&job->holders, 1);
    return job;
}

const adit_job *adit_job_hold(const adit_job *job)
{
    if (job)
        atomic_fetch_add(&((adit_job *)job)->holders, 1);
    return job;
}

void adit_job_release(const adit_job *job)
{
    adit_job *owned = (adit_job *)job;
    if (!owned || atomic_fetch_sub(&owned->holders, 1) != 1)
        return;
    if (owned->release_origin)
        owned->release_origin(owned->origin);
    free(owned);
}
