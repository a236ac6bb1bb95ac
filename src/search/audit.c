#include "search/audit.h"

#include <math.h>

void adit_audit_batch(adit_audit *audit, const adit_result *result)
{
    const double due = result->hashes / fmax(result->job->difficulty, 1);
    audit->hashes += result->hashes;
    audit->expected += due;
    audit->drought = result->claim_count > 0 ? 0 : audit->drought + due;
    audit->wrong += result->garbled;
    audit->wrong_in_a_row += result->garbled;
}

size_t adit_audit_claims(adit_audit *audit, const adit_job *job, const uint64_t *claims,
                         size_t count)
{
    size_t solutions = 0;
    for (size_t i = 0; i < count; i++) {
        const adit_judgement judgement = job->algorithm->judge(job, claims[i]);
        solutions += judgement == ADIT_SOLUTION;
        if (judgement == ADIT_WRONG) {
            audit->wrong++;
            audit->wrong_in_a_row++;
            audit->last_wrong = claims[i];
        } else {
            audit->wrong_in_a_row = 0;
        }
    }
    audit->solutions += solutions;
    return solutions;
}

bool adit_audit_falls_short(const adit_audit *audit, double deviations)
{
    return (double)audit->solutions < audit->expected - deviations * sqrt(audit->expected);
}
