#include "coins/ergo/search/autolykos.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/blake2b.h"
#include "coins/ergo/search/reference.h"
#include "coins/ergo/search/searcher.h"

enum {
    DEFAULT_HEIGHT = 1945600
};

adit_u256 adit_autolykos_order(void)
{
    return (adit_u256){{0xd0364141, 0xbfd25e8c, 0xaf48a03b, 0xbaaedce6, 0xfffffffe, 0xffffffff,
                        0xffffffff, 0xffffffff}};
}

adit_job *adit_autolykos_job(const uint8_t msg[32], uint32_t height, adit_u256 target,
                             adit_error *err)
{
    adit_job *job = adit_job_create(&adit_autolykos2, sizeof(adit_autolykos_work), err);
    if (!job)
        return NULL;
    adit_autolykos_work *work = job->work;
    memcpy(work->msg, msg, sizeof work->msg);
    work->height = height;
    work->rows = adit_autolykos_rows(height);
    work->target = target;
    job->height = height;
    job->difficulty = adit_u256_to_double(adit_autolykos_order()) / adit_u256_to_double(target);

    uint8_t identity[32 + 4], digest[32];
    memcpy(identity, msg, 32);
    adit_store_be(identity + 32, height, 4);
    adit_blake2b256(digest, identity, sizeof identity);
    job->space = adit_load_be(digest, 8);
    return job;
}

static adit_judgement judge(const adit_job *job, uint64_t nonce)
{
    const adit_autolykos_work *work = job->work;
    const bool below = adit_u256_compare(adit_autolykos_hit(work, nonce), work->target) < 0;
    return below ? ADIT_SOLUTION : ADIT_WRONG;
}

static adit_job *sample_job(uint64_t height, uint64_t seed, double difficulty, adit_error *err)
{
    if (height > UINT32_MAX) {
        adit_error_set(err, ADIT_E_INPUT, "an Ergo height is at most %" PRIu32, UINT32_MAX);
        return NULL;
    }
    uint8_t bytes[8], msg[32];
    adit_store_be(bytes, seed, sizeof bytes);
    adit_blake2b256(msg, bytes, sizeof bytes);
    adit_job *job =
        adit_autolykos_job(msg, (uint32_t)height, adit_u256_from_double(0x1p256 / difficulty), err);
    if (job)
        snprintf(job->name, sizeof job->name, "%08" PRIx64, seed);
    return job;
}

/* Its height is no real job's, so that nothing learnt about its speed is applied to one. */
static adit_job *check_job(uint64_t seed, double difficulty, adit_error *err)
{
    adit_job *job = sample_job(0x7f000000 + seed % 0x10000, seed, difficulty, err);
    if (job)
        ((adit_autolykos_work *)job->work)->rows = ADIT_AUTOLYKOS_CHECK_ROWS;
    return job;
}

const adit_algorithm adit_autolykos2 = {
    .name = "autolykos2",
    .coin = "Ergo",
    .default_height = DEFAULT_HEIGHT,
    .judge = judge,
    .sample_job = sample_job,
    .check_job = check_job,
    .kernel_name = adit_autolykos_kernel_name,
    .knobs = adit_autolykos_knobs,
    .open_common = adit_autolykos_open_common,
    .close_common = adit_autolykos_close_common,
    .open = adit_autolykos_open,
    .close = adit_autolykos_close,
    .kernel_in_use = adit_autolykos_kernel_in_use,
    .prepare = adit_autolykos_prepare,
    .choose = adit_autolykos_choose,
    .finished = adit_autolykos_finished,
    .cadence = adit_autolykos_cadence,
    .launch = adit_autolykos_launch,
    .evaluates = adit_autolykos_evaluates,
};
