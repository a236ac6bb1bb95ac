#include <math.h>
#include <string.h>

#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "coins/neptune/search/work.h"
#include "os/random.h"

enum {
    LAST_BLOCK = ADIT_NEPTUNE_POW_WORDS - TIP5_RATE /* the first word that is not in the midstate */
};

static bool share_upper_paths(const adit_neptune_paths *a, const adit_neptune_paths *b)
{
    return memcmp(a->header, b->header, sizeof a->header) == 0 &&
           memcmp(a->kernel, b->kernel, sizeof a->kernel) == 0;
}

static bool check_stamps(const adit_neptune_stamp *stamps, size_t count, adit_error *err)
{
    if (count < 1 || count > ADIT_NEPTUNE_MAX_STAMPS)
        return adit_fail(err, ADIT_E_INPUT, "a Neptune job takes 1 to %d timestamps, not %zu",
                         ADIT_NEPTUNE_MAX_STAMPS, count);
    for (size_t k = 1; k < count; k++) {
        if (!share_upper_paths(&stamps[0].paths, &stamps[k].paths))
            return adit_fail(err, ADIT_E_INPUT,
                             "a Neptune job's timestamps must all belong to one block proposal");
    }
    return true;
}

/* The counter is the Montgomery word that leaves the S-box, so the word to send is its root. */
static uint64_t searched_word(const adit_neptune_work *work, uint64_t nonce)
{
    return adit_field_from_montgomery(adit_field_seventh_root(nonce / work->stamp_count));
}

static adit_digest hash_of(const adit_neptune_work *work, uint64_t nonce)
{
    uint64_t state[TIP5_LANES], block[TIP5_RATE];
    memcpy(state, work->midstate, sizeof state);
    memcpy(block, work->pow.word + LAST_BLOCK, sizeof block);
    block[PLAN_COUNTER_LANE] = searched_word(work, nonce);
    return adit_neptune_climb(adit_tip5_finish(state, block, TIP5_RATE),
                              &work->stamps[nonce % work->stamp_count].paths);
}

/* Everything that decides a guess's hash shows in the hashes of the first K guesses. */
static uint64_t space_of(const adit_neptune_work *work)
{
    uint64_t space = 0;
    for (uint32_t k = 0; k < work->stamp_count; k++)
        space = adit_mix(space ^ hash_of(work, k).word[0]);
    return space;
}

adit_job *adit_neptune_job(const adit_neptune_pow *pow, const adit_neptune_stamp *stamps,
                           size_t stamp_count, uint64_t height, adit_error *err)
{
    if (!check_stamps(stamps, stamp_count, err))
        return NULL;
    adit_job *job = adit_job_create(&adit_neptune, sizeof(adit_neptune_work), err);
    if (!job)
        return NULL;

    adit_neptune_work *work = job->work;
    work->pow = *pow;
    work->stamp_count = (uint32_t)stamp_count;
    memcpy(work->stamps, stamps, stamp_count * sizeof *stamps);
    for (size_t i = 0; i < LAST_BLOCK; i += TIP5_RATE)
        adit_tip5_absorb(work->midstate, pow->word + i);
    adit_neptune_plan(work);

    job->height = height;
    job->difficulty = adit_digest_difficulty(stamps[0].threshold);
    job->last_nonce = ADIT_FIELD_P - 1; /* with one stamp, the guesses repeat from p on */
    job->space = space_of(work);
    return job;
}

void adit_neptune_resolve(adit_neptune_guess *guess, const adit_job *job, uint64_t nonce)
{
    const adit_neptune_work *work = job->work;
    guess->pow = work->pow;
    guess->pow.root.word[0] = searched_word(work, nonce);
    guess->stamp = nonce % work->stamp_count;
    guess->hash = adit_neptune_block_hash(&guess->pow, &work->stamps[guess->stamp].paths);
}

adit_judgement adit_neptune_judge(const adit_job *job, uint64_t nonce)
{
    const adit_neptune_work *work = job->work;
    const adit_digest hash = hash_of(work, nonce);
    const adit_digest threshold = work->stamps[nonce % work->stamp_count].threshold;
    if (adit_digest_compare(hash, threshold) <= 0)
        return ADIT_SOLUTION;
    const size_t last = ADIT_DIGEST_WORDS - 1;
    return hash.word[last] == threshold.word[last] ? ADIT_NEAR_MISS : ADIT_WRONG;
}

static void make_up(adit_digest *digests, size_t count, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < ADIT_DIGEST_WORDS; j++)
            digests[i].word[j] = adit_field_canonical(adit_mix(++*seed));
    }
}

adit_job *adit_neptune_sample_job(uint64_t height, uint64_t seed, double difficulty,
                                  size_t stamp_count, adit_error *err)
{
    seed = adit_mix(adit_mix(seed) + height);
    adit_neptune_pow pow;
    make_up(pow.digest, ADIT_COUNT(pow.digest), &seed);

    adit_neptune_stamp stamps[ADIT_NEPTUNE_MAX_STAMPS], common = {0};
    make_up(common.paths.header, ADIT_COUNT(common.paths.header), &seed);
    make_up(common.paths.kernel, ADIT_COUNT(common.paths.kernel), &seed);
    const double possible = fmin(fmax(round(difficulty), 1), ldexp(1, ADIT_DIFFICULTY_BITS - 1));
    adit_digest_threshold(&common.threshold, adit_u256_from_double(possible));
    for (size_t k = 0; k < ADIT_NEPTUNE_MAX_STAMPS; k++) {
        stamps[k] = common;
        make_up(stamps[k].paths.pow, ADIT_COUNT(stamps[k].paths.pow), &seed);
    }
    return adit_neptune_job(&pow, stamps, stamp_count, height, err);
}
