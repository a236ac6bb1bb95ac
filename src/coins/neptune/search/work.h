/* The inside of a Neptune job, for the search. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_WORK_H
#define ADIT_COINS_NEPTUNE_SEARCH_WORK_H

#include "coins/neptune/search/neptune.h"
#include "coins/neptune/search/plan.h"

/* adit_job.work. */
typedef struct adit_neptune_work {
    adit_neptune_pow pow;
    uint64_t midstate[TIP5_LANES]; /* the sponge before the last ten words of `pow` */
    uint32_t stamp_count;
    adit_neptune_stamp stamps[ADIT_NEPTUNE_MAX_STAMPS];
    adit_plan plan;
} adit_neptune_work;

/* Fills `work->plan` from the other members. */
void adit_neptune_plan(adit_neptune_work *work);

adit_span adit_neptune_span(const adit_batch *batch);

/* adit_algorithm.judge. */
adit_judgement adit_neptune_judge(const adit_job *job, uint64_t nonce);

#endif
