#include "coins/neptune/coin.h"

#include <stdlib.h>
#include <string.h>

#include "coins/endpoint.h"
#include "coins/neptune/address.h"
#include "coins/neptune/flags.h"
#include "coins/neptune/node/json.h"
#include "coins/neptune/node/node.h"
#include "coins/neptune/search/neptune.h"
#include "os/textfile.h"

static const adit_url_scheme own_port = {"neptune", 9799};

/* clang-format off */
static const adit_option options[ADIT_NEPTUNE_FLAGS] = {
    [ADIT_NEPTUNE_LISTEN] = {"listen", .after = "duration", ADIT_TAKES(TEXT, "[HOST:]PORT"),
        .help = "where rigs reach the relay (default 127.0.0.1:9790)"},
    [ADIT_NEPTUNE_LOGIN] = {"login", .after = "duration", ADIT_TAKES(TEXT, "USER:PASSWORD"),
        .secret = true, .help = "require this login of the rigs; @FILE reads it from a file"},
    [ADIT_NEPTUNE_NODE_COOKIE] = {"node-cookie", .after = "testnet", .commands = ADIT_MINE,
        ADIT_TAKES(PATH, "FILE"), .own_scheme = true,
        .help = "neptune://: the node's cookie, if it is not where the node says"},
    [ADIT_NEPTUNE_NO_RESTAMP] = {"no-restamp", .after = "testnet", .commands = ADIT_MINE,
        .twin = "restamp", .help = "neptune: keep each template's own timestamp, which is slower"},
    [ADIT_NEPTUNE_RESTAMP] = {"restamp", .after = "testnet", .commands = ADIT_MINE,
        .twin = "no-restamp", .help = "neptune: search over fresh timestamps too (the default)"},
};

static const adit_command_info commands[] = {
    {"relay", 0, "relay [-o neptune://127.0.0.1:PORT] [--listen HOST:PORT]",
        "Serve a Neptune node's work to other rigs",
        " listen login url node-cookie pool-timeout log-file no-color ", adit_neptune_relay},
    {"submit", 1, "submit -o URL FILE", "Send a Neptune block that adit saved",
        " url tls-fingerprint tls-ca node-cookie ", adit_neptune_submit},
};
/* clang-format on */

static bool check_url(const adit_url *url, adit_error *err)
{
    return !url->own || adit_url_is_loopback(url) ||
           adit_fail(err, ADIT_E_INPUT,
                     "neptune://%s is not on loopback, and that port's cookie, which can spend the "
                     "node's wallet, must not leave its machine; run `adit relay` beside the node, "
                     "and give this rig -o http://NODE:9790",
                     url->name);
}

static bool check_login(const adit_endpoint *endpoint, adit_error *err)
{
    const char *login = endpoint->login;
    const adit_coin *other =
        login && !endpoint->no_address_check ? adit_other_coins_address(login, endpoint) : NULL;
    if (other)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s: the login is %s address; give this node a Neptune address "
                         "(nolgam1...) with a -u of its own",
                         endpoint->url.name, other->a_coin);
    return adit_neptune_address_check(login, endpoint->no_address_check, err);
}

static bool is_address(const char *login)
{
    return adit_neptune_address_network(login) != 0;
}

static const char *secret_in(const char *text)
{
    return adit_neptune_holds_key(text) ? "a Neptune spending or viewing key" : NULL;
}

static bool read_question(adit_neptune_question *question, const char *path, adit_error *err)
{
    if (!path)
        return adit_fail(err, ADIT_E_INPUT, "name a JSON file, or - for standard input: adit %s",
                         adit_neptune_coin.verify_usage);
    char *text = adit_textfile_read(path, ADIT_JSON_MAX_LOAD, err);
    if (!text)
        return false;
    const bool ok = adit_neptune_read_question(question, text, strlen(text), err);
    free(text);
    return ok || adit_fail(err, err->code, "%s: %s", adit_textfile_name(path), err->message);
}

static json_t *verify(const adit_call *call, adit_error *err)
{
    adit_neptune_question question;
    if (!read_question(&question, call->operand, err))
        return NULL;
    char hex[ADIT_DIGEST_HEX_SIZE];
    const adit_digest hash = adit_neptune_block_hash(&question.pow, &question.paths);
    json_t *report = json_pack("{ss}", "hash", adit_digest_to_hex(hex, hash));
    if (question.has_threshold) {
        json_object_set_new(report, "threshold",
                            json_string(adit_digest_to_hex(hex, question.threshold)));
        json_object_set_new(report, "valid",
                            json_boolean(adit_digest_compare(hash, question.threshold) <= 0));
    }
    return report;
}

const adit_coin adit_neptune_coin = {
    .algorithm = &adit_neptune,
    .title = "Neptune Cash",
    .a_coin = "a Neptune",
    .unit = "NPT",
    .node_url = "neptune://127.0.0.1:9799",
    .protocols = {.open_node = adit_neptune_node_open, .block_time = 588},
    .scheme = &own_port,
    .check_url = check_url,
    .check_login = check_login,
    .is_address = is_address,
    .long_addresses = true,
    .secret_in = secret_in,
    .verify = verify,
    .verify_usage = "verify neptune FILE|-",
    .verify_miss = "the hash is above the threshold",
    .bench = {.measure = adit_bench_neptune},
    .options = options,
    .option_count = ADIT_COUNT(options),
    .commands = commands,
    .command_count = ADIT_COUNT(commands),
};
