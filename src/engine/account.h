/* One coin's dealings with its source: posts its jobs, submits its solutions, and counts and tells
 * what becomes of them. It belongs to the loop's thread. */
#ifndef ADIT_ENGINE_ACCOUNT_H
#define ADIT_ENGINE_ACCOUNT_H

#include "engine/meter.h"
#include "engine/shared_state.h"
#include "log/limiter.h"

typedef struct adit_earnings {
    uint64_t verified, shares[ADIT_VERDICTS];
    double accepted_hashes;    /* the sum of the accepted shares' difficulties */
    adit_miner_report earlier; /* of the processes before this one; without its `kernel` */
} adit_earnings;

typedef struct adit_source_totals {
    uint64_t jobs, reconnects, blocks[ADIT_BLOCK_FATES];
} adit_source_totals;

typedef struct adit_account {
    adit_shared_state *shared;
    size_t coin;

    /* The rest starts zeroed. */
    adit_source *source;
    bool closing;
    adit_error failure; /* ADIT_E_NONE until the source gives up */

    const adit_job *job; /* the shared state holds it */
    bool exhausted;
    uint64_t height;
    double difficulty; /* 0 before the first job */

    adit_earnings devices[ADIT_MAX_DEVICES];
    adit_rate_meter meters[ADIT_MAX_DEVICES];
    adit_source_totals earlier[ADIT_MAX_ENDPOINTS]; /* of the processes before this one */
    uint64_t shares[ADIT_VERDICTS];
    uint64_t lost_in_a_row;
    adit_health arrears;  /* see adit_judge_coin() */
    uint64_t outstanding; /* solutions without a verdict yet */
    adit_limiter job_lines, exhaustion_lines, verdict_lines[ADIT_VERDICTS];

    uint64_t earlier_blocks[ADIT_BLOCK_FATES]; /* of the sources that it has had before */
    size_t last_status_count;                  /* what the source said before it was closed */
    adit_source_status last_statuses[ADIT_MAX_ENDPOINTS];
} adit_account;

adit_listener adit_account_listener(adit_account *account);

/* Passes a finding on to the source. */
void adit_account_deliver(adit_account *account, const adit_finding *finding);

/* Call it a few times a second, for the rates. */
void adit_account_sample(adit_account *account, double now);

/* How many found blocks its nodes have yet to take or refuse. */
size_t adit_account_blocks_waiting(const adit_account *account);

/* All that a device and the sources have done so far, for the next process to start from. */
adit_earnings adit_account_earnings(const adit_account *account, size_t device);
void adit_account_source_totals(const adit_account *account,
                                adit_source_totals totals[ADIT_MAX_ENDPOINTS]);

/* Brings in the verdicts that are still owed. */
void adit_account_close_source(adit_account *account);

/* Closes an earlier source, whose work ends. */
void adit_account_set_source(adit_account *account, adit_source *source);

/* Fills in this coin's part of the snapshot and of each of its devices. */
void adit_account_describe(adit_account *account, adit_snapshot *snapshot, double now);

#endif
