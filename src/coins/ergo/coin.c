#include "coins/ergo/coin.h"

#include "coins/endpoint.h"
#include "coins/ergo/address.h"
#include "coins/ergo/bench/bench.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/node/node.h"
#include "coins/ergo/pool/messages.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/placeholder.h"

/* clang-format off */
static const adit_option options[ADIT_ERGO_FLAGS] = {
    [ADIT_ERGO_MSG] = {"msg", .after = "height", .commands = ADIT_VERIFY, ADIT_TAKES(TEXT, "HEX"),
        .help = "autolykos2: the header's digest, 64 hex digits"},
    [ADIT_ERGO_NONCE] = {"nonce", .after = "height", .commands = ADIT_VERIFY,
        ADIT_TAKES(TEXT, "HEX"), .help = "autolykos2: the whole nonce, 16 hex digits"},
    [ADIT_ERGO_TARGET] = {"target", .after = "height", .commands = ADIT_VERIFY,
        ADIT_TAKES(TEXT, "NUMBER"),
        .help = "autolykos2: what the hit must be below (a node's b), in decimal or as 0xHEX"},
    [ADIT_ERGO_SWEEP] = {"sweep", .after = "hybrid", .commands = ADIT_BENCH,
        .help = "autolykos2: measure batch size against group size"},
    [ADIT_ERGO_VARIANTS] = {"variants", .after = "hybrid", .commands = ADIT_BENCH,
        .help = "autolykos2: measure the real kernel beside altered ones"},
    [ADIT_ERGO_BLOCK_SECONDS] = {"block-seconds", .after = "hybrid", .commands = ADIT_BENCH,
        ADIT_SECONDS(0.01, 3600),
        .help = "autolykos2: change the height this often, and measure the pauses too"},
    [ADIT_ERGO_TABLE_LIMIT] = {"table-limit", .after = "kernel", .commands = ADIT_RUN | ADIT_BENCH,
        ADIT_WHOLE("MIB", 1, 1 << 24),
        .help = "the most memory that Ergo's tables may take on each device"},
    [ADIT_ERGO_HOST_MEMORY] = {"host-memory", .after = "kernel", .commands = ADIT_RUN | ADIT_BENCH,
        ADIT_WHOLE("MIB", 0, 1 << 24),
        .help = "the most host memory that all GPUs together may keep Ergo's rows in; 0 for none"},
    [ADIT_ERGO_NO_PREBUILD] = {"no-prebuild", .after = "kernel", .commands = ADIT_RUN,
        .help = "never build the next block's table ahead of time"},
};

static const adit_foreign_name foreign_names[] = {
    {"autolykos2", "T-Rex lolMiner Rigel TeamRedMiner SRBMiner GMiner"},
    {"ergo", "NBMiner GMiner BzMiner"},
    {"autolykos", "nanominer"},
    {"erg", NULL},
    {"", "soat-miner"},
    {0}};

#define PREBUILDS "adit builds the next table ahead, as far as it fits, unless given --no-prebuild"

static const adit_foreign_switch foreign_switches[] = {
    {"T-Rex", "dataset-mode", "1", "no-prebuild", PREBUILDS},
    {"lolMiner", "ergo-prebuild", "0", "no-prebuild", PREBUILDS},
    {"Rigel", "autolykos2-prebuild", "off", "no-prebuild", PREBUILDS},
    {"TeamRedMiner", "autolykos_prebuild", "0", "no-prebuild", PREBUILDS},
    {"SRBMiner", "autolykos2-preload", NULL, "no-prebuild", PREBUILDS},
    {"soat-miner", "cache-dag", "off", "no-prebuild", PREBUILDS},
    {0}};
/* clang-format on */

#define WAY_THROUGH ", or add --no-address-check if the login is right"

/* A node pays its own wallet, so a login matters to it only if it binds the node. */
static bool check_login(const adit_endpoint *endpoint, adit_error *err)
{
    const bool pool = endpoint->url.protocol == ADIT_URL_STRATUM;
    if (endpoint->no_address_check || (!pool && (!endpoint->login || endpoint->login_is_a_pools)))
        return true;
    const char *login = endpoint->login, *wallet = adit_login_past_prefix(login);
    const char *refusal = adit_placeholder_refusal(login);
    if (!refusal)
        refusal = adit_placeholder_refusal(wallet);
    if (refusal)
        return adit_fail(err, ADIT_E_INPUT, "the login %s" WAY_THROUGH, refusal);
    const adit_coin *other = adit_other_coins_address(wallet, endpoint);
    if (other && !adit_login_names_other_coin(login))
        return adit_fail(err, ADIT_E_INPUT,
                         "the login is %s address, and %s mines Ergo; give it an Ergo "
                         "address with a -u of its own" WAY_THROUGH,
                         other->a_coin, endpoint->url.name);
    const adit_ergo_login kind = adit_ergo_login_judge(login, err);
    if (kind == ADIT_ERGO_TESTNET && pool && !endpoint->testnet)
        return adit_fail(err, ADIT_E_INPUT,
                         "the login is a testnet address, which cannot receive real ERG; give one "
                         "that begins with 9, or add --testnet if %s is a test pool" WAY_THROUGH,
                         endpoint->url.name);
    return kind != ADIT_ERGO_MISTYPED;
}

static bool is_address(const char *login)
{
    adit_error ignored;
    return adit_ergo_login_judge(login, &ignored) != ADIT_ERGO_ACCOUNT;
}

static bool warm_up(const adit_trial *trial, adit_pipeline *pipeline, adit_error *err)
{
    double ceiling;
    return adit_bench_table(&ceiling, trial, pipeline, err);
}

const adit_coin adit_ergo_coin = {
    .algorithm = &adit_autolykos2,
    .title = "Ergo",
    .a_coin = "an Ergo",
    .short_name = "erg",
    .unit = "ERG",
    .node_url = "http://HOST:9053",
    .height_sets = "the size of Ergo's table",
    .protocols = {adit_ergo_node_open, &adit_ergo_pool_messages, .block_time = 120},
    .node_has_wallet = true,
    .watch_network = adit_ergo_watch_network,
    .check_login = check_login,
    .is_address = is_address,
    .same_wallet = adit_ergo_same_wallet,
    .verify = adit_ergo_verify,
    .verify_usage = "verify autolykos2 --height N --msg HEX --nonce HEX",
    .verify_miss = "the hit is not below the target",
    .bench = {adit_bench_autolykos, warm_up},
    .check_kernel = adit_ergo_check_kernel,
    .options = options,
    .option_count = ADIT_COUNT(options),
    .foreign = {" dataset-mode ergo-prebuild autolykos2-prebuild autolykos-prebuild ", PREBUILDS},
    .foreign_names = foreign_names,
    .foreign_switches = foreign_switches,
};
