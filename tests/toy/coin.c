#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "bench/measure.h"
#include "toy.h"

/* clang-format off */
static const adit_option options[TOY_FLAGS] = {
    [TOY_CHUNK] = {"chunk", .after = "kernel", .commands = ADIT_RUN | ADIT_BENCH,
        ADIT_WHOLE("N", 1, 1 << 20), .help = "toymix: the nonces that a thread takes at a time"},
    [TOY_SEED] = {"seed", .after = "height", .commands = ADIT_VERIFY,
        ADIT_WHOLE("N", 0, UINT32_MAX), .help = "toymix: the job's seed"},
};
/* clang-format on */

static bool is_address(const char *login)
{
    return strncmp(login, "toy1", 4) == 0;
}

static bool check_login(const adit_endpoint *endpoint, adit_error *err)
{
    return (endpoint->login && is_address(endpoint->login)) ||
           adit_fail(err, ADIT_E_INPUT, "give a Toy address (toy1...) with -u");
}

static const char *secret_in(const char *text)
{
    return strstr(text, "toykey1") ? "a Toy key" : NULL;
}

static json_t *verify(const adit_call *call, adit_error *err)
{
    if (!call->operand) {
        adit_error_set(err, ADIT_E_INPUT, "give the nonce: adit %s", toy_coin.verify_usage);
        return NULL;
    }
    char hex[17];
    const uint64_t seed = (uint64_t)call->flags[TOY_SEED].number;
    snprintf(hex, sizeof hex, "%016" PRIx64, toy_hash(seed, strtoull(call->operand, NULL, 10)));
    return json_pack("{ss}", "hash", hex);
}

static bool measure(const adit_trial *trial, adit_error *err)
{
    adit_rate rate;
    adit_pipeline *pipeline = adit_trial_pipeline(trial, &toy_algorithm, err);
    const bool ok =
        pipeline && adit_measure_headline(&rate, trial, pipeline, toy_algorithm.sample_job,
                                          adit_trial_height(trial, &toy_algorithm), err);
    if (ok)
        adit_trial_say(trial, "  search  %s", adit_si(rate.hashes_per_second, "H/s").text);
    adit_pipeline_close(pipeline);
    return ok;
}

static bool greet(const adit_call *call, adit_error *err)
{
    (void)err;
    printf("seed %.0f greets %s\n", call->flags[TOY_SEED].number,
           call->operand ? call->operand : "you");
    return true;
}

static const adit_command_info greeting = {"greet",  1,    "greet [NAME]", "Play with the toy",
                                           " seed ", greet};

static const adit_url_scheme scheme = {"toy", 7070}; /* HTTP under another name */

const adit_coin toy_coin = {
    .algorithm = &toy_algorithm,
    .title = "Toy Money",
    .a_coin = "a Toy",
    .node_url = "toy://127.0.0.1:7070",
    .protocols = {.open_node = toy_node_open, .block_time = 60},
    .scheme = &scheme,
    .check_login = check_login,
    .is_address = is_address,
    .secret_in = secret_in,
    .verify = verify,
    .verify_usage = "verify toymix --seed N NONCE",
    .verify_miss = "the hash is not below the target",
    .bench = {.measure = measure},
    .options = options,
    .option_count = ADIT_COUNT(options),
    .commands = &greeting,
    .command_count = 1,
};
