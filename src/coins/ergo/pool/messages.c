#include "coins/ergo/pool/messages.h"

#include <inttypes.h>
#include <stdio.h>

#include <event2/buffer.h>

#include "base/hex.h"
#include "coins/ergo/pool/target.h"
#include "coins/ergo/search/autolykos.h"

static bool read_target(adit_u256 *target, const json_t *value)
{
    if (json_is_string(value))
        return adit_u256_parse(target, json_string_value(value), json_string_length(value));
    *target = adit_u256_from_u64((uint64_t)json_integer_value(value));
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

/* The short form is [id, msg, height, clean]. */
static bool read_job(adit_stratum_job *job, const json_t *params, adit_error *err)
{
    job->brief = json_array_size(params) == 4 && json_is_boolean(json_array_get(params, 3));
    uint64_t height = 0;
    if (!adit_stratum_whole(&height, json_array_get(params, job->brief ? 2 : 1), UINT32_MAX))
        return adit_fail(err, ADIT_E_PROTOCOL, "it has no valid height; is this an Ergo pool?");
    job->height = (uint32_t)height;
    const char *msg = adit_stratum_string(json_array_get(params, job->brief ? 1 : 2));
    if (!msg || !adit_hex_decode(job->header, 32, msg))
        return adit_fail(err, ADIT_E_PROTOCOL, "its message is not 64 hex digits");
    if (!job->brief &&
        (!read_target(&job->target, json_array_get(params, 6)) || !adit_u256_bits(job->target)))
        return adit_fail(err, ADIT_E_PROTOCOL, "its target is not a number from 1 to 2^256 - 1");
    job->clean = json_is_true(json_array_get(params, job->brief ? 3 : 8));
    return true;
}

static adit_job *make_job(adit_stratum_offer *offer, adit_difficulty_mode mode, adit_error *err)
{
    adit_u256 target;
    if (!adit_ergo_share_target(&target, offer->job.target, offer->difficulty, mode, err))
        return NULL;
    offer->multiplied = adit_u256_compare(target, offer->job.target) != 0;
    offer->solo = offer->difficulty == 1 && adit_ergo_is_block_target(target);
    return adit_autolykos_job(offer->job.header, offer->job.height, target, err);
}

/* Some pools read the whole nonce, and some only our part of it. The time between the two means
 * nothing, but must not be empty. */
static void write_share(struct evbuffer *output, const adit_stratum_offer *offer, uint64_t nonce)
{
    char whole[17];
    snprintf(whole, sizeof whole, "%016" PRIx64, nonce);
    const char *ours = &whole[16 - 2 * offer->prefix.free_bytes];
    evbuffer_add_printf(output, "\"%s\"", ours);
    if (!offer->job.brief)
        evbuffer_add_printf(output, ",\"00000000\",\"%s\"", whole);
}

const adit_pool_messages adit_ergo_pool_messages = {"an Ergo pool", read_job, make_job,
                                                    write_share};
