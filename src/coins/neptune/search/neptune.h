/* Neptune Cash's proof of work, as sources and reports see it.
 *
 * A job is one `pow` under K stamps: headers that differ in their timestamp. Nonce n is one guess.
 * n / K chooses the first word of `root`, and n % K the stamp. No other word of `pow` changes. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_NEPTUNE_H
#define ADIT_COINS_NEPTUNE_SEARCH_NEPTUNE_H

#include "coins/neptune/search/block.h"
#include "search/algorithm.h"

extern const adit_algorithm adit_neptune;

/* Also the number to use when restamping: the more stamps, the cheaper a guess. */
#define ADIT_NEPTUNE_MAX_STAMPS 16

typedef struct adit_neptune_stamp {
    adit_neptune_paths paths; /* `header` and `kernel` are the same in all of a job's stamps */
    adit_digest threshold;
} adit_neptune_stamp;

/* A job over all nonces, named by nothing yet. Everything is copied. Rigs that share an address
 * should each put random words in `pow->nonce`, or they make the same guesses. */
adit_job *adit_neptune_job(const adit_neptune_pow *pow, const adit_neptune_stamp *stamps,
                           size_t stamp_count, uint64_t height, adit_error *err);

typedef struct adit_neptune_guess {
    adit_neptune_pow pow; /* as it is to be submitted */
    size_t stamp;         /* an index into the job's stamps */
    adit_digest hash;
} adit_neptune_guess;

/* What a nonce of a Neptune job stands for, by the reference. Any thread may call it. */
void adit_neptune_resolve(adit_neptune_guess *guess, const adit_job *job, uint64_t nonce);

/* adit_algorithm.sample_job with any number of stamps. */
adit_job *adit_neptune_sample_job(uint64_t height, uint64_t seed, double difficulty,
                                  size_t stamp_count, adit_error *err);

#endif
