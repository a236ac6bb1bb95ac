#include "cli/settings/options.h"

#include <stdint.h>
#include <string.h>

#include "check/check.h"

static const adit_command_info commands[ADIT_COMMANDS] = {
    [ADIT_COMMAND_MINE] = {"mine",
                           0,
                           {"[mine] -a ALGO -o URL -u LOGIN [-p PASSWORD] [-o URL ...]",
                            "[mine] -c FILE"},
                           "Mine for a pool or a node"},
    [ADIT_COMMAND_DEMO] = {"demo",
                           0,
                           {"demo"},
                           "Mine made-up work: no network, no wallet, no earnings"},
    [ADIT_COMMAND_DEVICES] = {"devices", 0, {"devices"}, "List the devices, as -d numbers them"},
    [ADIT_COMMAND_VERIFY] = {"verify",
                             2,
                             {"verify autolykos2 --height N --msg HEX --nonce HEX",
                              "verify neptune FILE|-"},
                             "Recompute one proof of work on the CPU"},
    [ADIT_COMMAND_BENCH] = {"bench",
                            1,
                            {"bench autolykos2|neptune|dual|sparse"},
                            "Measure each device's rate, beside its ceiling"},
    [ADIT_COMMAND_CHECK] = {"check", 0, {"check"}, "Prove that each device computes correctly"},
    [ADIT_COMMAND_RELAY] = {"relay",
                            0,
                            {"relay [-o neptune://127.0.0.1:PORT] [--listen HOST:PORT]"},
                            "Serve a Neptune node's work to other rigs"},
    [ADIT_COMMAND_SUBMIT] = {"submit",
                             1,
                             {"submit -o URL FILE"},
                             "Send a Neptune block that adit saved"},
};

enum {
    MINE = 1 << ADIT_COMMAND_MINE,
    DEMO = 1 << ADIT_COMMAND_DEMO,
    DEVICES = 1 << ADIT_COMMAND_DEVICES,
    VERIFY = 1 << ADIT_COMMAND_VERIFY,
    BENCH = 1 << ADIT_COMMAND_BENCH,
    CHECK = 1 << ADIT_COMMAND_CHECK,
    RELAY = 1 << ADIT_COMMAND_RELAY,
    SUBMIT = 1 << ADIT_COMMAND_SUBMIT,
    RUN = MINE | DEMO,
    ALL = (1 << ADIT_COMMANDS) - 1,
    DAY = 86400
};

#define TAKES(kind, what) .type = ADIT_TYPE_##kind, .value = (what)
#define WHOLE(what, low, high) TAKES(WHOLE, what), .min = (low), .max = (high)
#define SECONDS(low, high) TAKES(NUMBER, "SECONDS"), .min = (low), .max = (high)
#define CELSIUS WHOLE("CELSIUS", 20, 130)
#define HEAT_LIMIT CELSIUS, .may_be_off = true
#define OR_OFF ", or off (default: a little below the card's own limit)"

/* clang-format off */
static const adit_option options[ADIT_OPTIONS] = {
    [ADIT_OPT_ALGO] = {"algo", "algorithm", .letter = 'a', .commands = RUN, TAKES(TEXT, "ALGO"),
        .help = "autolykos2 (Ergo), neptune, or autolykos2+neptune for both at once"},
    [ADIT_OPT_CONFIG] = {"config", .letter = 'c', .commands = MINE, TAKES(PATH, "FILE"),
        .flag_only = true, .help = "read settings from a JSON file; flags override it"},
    [ADIT_OPT_DRY_RUN] = {"dry-run", .commands = MINE, .flag_only = true,
        .help = "check the settings, show them and exit, without connecting"},
    [ADIT_OPT_DURATION] = {"duration", .commands = RUN | BENCH | CHECK, SECONDS(0.01, 1e9),
        .help = "how long to run; in a benchmark, for the main rate"},
    [ADIT_OPT_LISTEN] = {"listen", .commands = RELAY, TAKES(TEXT, "[HOST:]PORT"),
        .help = "where rigs reach the relay (default 127.0.0.1:9790)"},
    [ADIT_OPT_LOGIN] = {"login", .commands = RELAY, TAKES(TEXT, "USER:PASSWORD"), .secret = true,
        .help = "require this login of the rigs; @FILE reads it from a file"},

    [ADIT_OPT_URL] = {"url", .letter = 'o', .commands = MINE | RELAY | SUBMIT,
        TAKES(TEXT, "URL"),
        .help = "a pool (stratum+tcp://HOST:PORT, stratum+ssl://HOST:PORT) or a node "
                "(http://HOST:PORT, neptune://127.0.0.1:PORT); repeat it for fallbacks, in order "
                "of priority"},
    [ADIT_OPT_USER] = {"user", "username", .letter = 'u', .commands = MINE, TAKES(TEXT, "LOGIN"),
        .help = "the wallet address or account, or @FILE to read it from a file"},
    [ADIT_OPT_PASS] = {"pass", "password", .letter = 'p', .commands = MINE,
        TAKES(TEXT, "PASSWORD"), .secret = true, .help = "the pool's password, if it wants one"},
    [ADIT_OPT_WORKER] = {"worker", .letter = 'w', .commands = MINE, TAKES(TEXT, "NAME"),
        .help = "the rig's name, added as .NAME to a pool login that has no dot"},
    [ADIT_OPT_COIN] = {"coin", .commands = MINE, TAKES(TEXT, "COIN"),
        .help = "with two algorithms, which one this -o serves: ergo or neptune"},
    [ADIT_OPT_TLS_FINGERPRINT] = {"tls-fingerprint", .commands = MINE | SUBMIT,
        TAKES(TEXT, "SHA256"),
        .help = "trust only the certificate with this fingerprint"},
    [ADIT_OPT_TLS_CA] = {"tls-ca", .commands = MINE | SUBMIT, TAKES(PATH, "FILE"),
        .help = "trust the authorities in this PEM file, and not the system's"},
    [ADIT_OPT_DIFFICULTY_MODE] = {"difficulty-mode", .commands = MINE,
        TAKES(CHOICE, "auto|multiply|ignore"),
        .help = "whether the pool's set_difficulty multiplies the target in its jobs"},
    [ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE] = {"no-extranonce-subscribe", .commands = MINE,
        .help = "do not ask the pool for changes of nonce prefix"},
    [ADIT_OPT_ALLOW_REDIRECT] = {"allow-redirect", .commands = MINE,
        .help = "let the pool send adit to another host"},
    [ADIT_OPT_NO_ADDRESS_CHECK] = {"no-address-check", .commands = MINE,
        .help = "use a login even though it looks like a placeholder or a wrong address"},
    [ADIT_OPT_TESTNET] = {"testnet", .commands = MINE,
        .help = "allow a test network, whose coins are worth nothing"},
    [ADIT_OPT_NODE_COOKIE] = {"node-cookie", .commands = MINE | RELAY | SUBMIT,
        TAKES(PATH, "FILE"),
        .help = "neptune://: the node's cookie, if it is not where the node says"},
    [ADIT_OPT_NO_RESTAMP] = {"no-restamp", .commands = MINE,
        .help = "neptune: keep each template's own timestamp, which is slower"},
    [ADIT_OPT_RESTAMP] = {"restamp", .commands = MINE,
        .help = "neptune: search over fresh timestamps too (the default)"},
    [ADIT_OPT_POOL_TIMEOUT] = {"pool-timeout", .commands = MINE | RELAY, SECONDS(0.1, DAY),
        .help = "the silence after which a pool or node counts as lost (default 300 for a pool, "
                "15 for a node)"},
    [ADIT_OPT_POOL_RETURN] = {"pool-return", .commands = MINE, SECONDS(0.1, DAY),
        .help = "how long a lost pool or node must stay healthy to be used again (default 60)"},

    [ADIT_OPT_HEIGHT] = {"height", .commands = DEMO | VERIFY | BENCH, WHOLE("N", 0, UINT32_MAX),
        .help = "the block's height, which sets the size of Ergo's table"},
    [ADIT_OPT_MSG] = {"msg", .commands = VERIFY, TAKES(TEXT, "HEX"),
        .help = "autolykos2: the header's digest, 64 hex digits"},
    [ADIT_OPT_NONCE] = {"nonce", .commands = VERIFY, TAKES(TEXT, "HEX"),
        .help = "autolykos2: the whole nonce, 16 hex digits"},
    [ADIT_OPT_TARGET] = {"target", .commands = VERIFY, TAKES(TEXT, "NUMBER"),
        .help = "autolykos2: what the hit must be below (a node's b), in decimal or as 0xHEX"},
    [ADIT_OPT_WINDOW] = {"window", .commands = BENCH, SECONDS(0.01, DAY),
        .help = "also report and plot the rate over each span of this length"},
    [ADIT_OPT_HYBRID] = {"hybrid", .commands = BENCH,
        .help = "measure the CPU alone, the GPUs alone, and both together"},
    [ADIT_OPT_SWEEP] = {"sweep", .commands = BENCH,
        .help = "autolykos2: measure batch size against group size"},
    [ADIT_OPT_VARIANTS] = {"variants", .commands = BENCH,
        .help = "autolykos2: measure the real kernel beside altered ones"},
    [ADIT_OPT_SIZE] = {"size", .commands = BENCH, WHOLE("N", 16, 65536),
        .help = "sparse: the side of the matrices"},
    [ADIT_OPT_ONLY] = {"only", .commands = CHECK, TAKES(LIST, "NAMES"),
        .help = "run only some of these: " ADIT_CHECK_NAMES},
    [ADIT_OPT_MEMORY_LIMIT] = {"memory-limit", .commands = CHECK, WHOLE("MIB", 1, 1 << 24),
        .help = "memory, shared-memory: the most to test on each device"},
    [ADIT_OPT_GROUPS] = {"groups", .commands = CHECK, WHOLE("N", 1, ADIT_BARRIER_MAX_GROUPS),
        .help = "barrier: the work groups in a launch (default 875)"},
    [ADIT_OPT_RUNS] = {"runs", .commands = CHECK, WHOLE("N", 1, 1000000),
        .help = "barrier: the launches of each variant (default 3)"},
    [ADIT_OPT_ARTIFACTS] = {"artifacts", .commands = CHECK, TAKES(PATH, "DIR"),
        .help = "barrier: save the code and the results in this folder"},
    [ADIT_OPT_CUSPARSELT] = {"cusparselt", .commands = BENCH | CHECK, TAKES(PATH, "FILE"),
        .help = "sparse: the cuSPARSELt library, if it is not on the loader's path"},

    [ADIT_OPT_DEVICES] = {"devices", .letter = 'd', .commands = RUN | BENCH | CHECK,
        TAKES(LIST, "LIST"),
        .help = "indexes, PCI addresses, cuda, opencl or cpu, with commas between"},
    [ADIT_OPT_THREADS] = {"threads", .commands = RUN | BENCH | CHECK, WHOLE("N", 1, 1024),
        .help = "how many threads the CPU device uses"},
    [ADIT_OPT_KERNEL] = {"kernel", .commands = RUN | BENCH, TAKES(TEXT, "NAME"),
        .help = "use this kernel, and not the fastest one"},
    [ADIT_OPT_TABLE_LIMIT] = {"table-limit", .commands = RUN | BENCH, WHOLE("MIB", 1, 1 << 24),
        .help = "the most memory that Ergo's tables may take on each device"},
    [ADIT_OPT_NO_PREBUILD] = {"no-prebuild", .commands = RUN,
        .help = "never build the next block's table ahead of time"},
    [ADIT_OPT_BALANCE] = {"balance", .commands = RUN | BENCH, WHOLE("N", 1, 16),
        .help = "with two algorithms, Neptune's weight, from 1 to 16 (default 5)"},
    [ADIT_OPT_INTENSITY] = {"intensity", .commands = RUN, WHOLE("PERCENT", 1, 100),
        .help = "the share of the time that a device works (default 100)"},
    [ADIT_OPT_TEMP_LIMIT] = {"temp-limit", .commands = RUN, HEAT_LIMIT,
        .help = "pause a card whose core reaches this temperature" OR_OFF},
    [ADIT_OPT_TEMP_RESUME] = {"temp-resume", .commands = RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_JUNCTION_TEMP_LIMIT] = {"junction-temp-limit", .commands = RUN, HEAT_LIMIT,
        .help = "pause a card whose junction reaches this temperature" OR_OFF},
    [ADIT_OPT_JUNCTION_TEMP_RESUME] = {"junction-temp-resume", .commands = RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_MEM_TEMP_LIMIT] = {"mem-temp-limit", .commands = RUN, HEAT_LIMIT,
        .help = "pause a card whose memory reaches this temperature" OR_OFF},
    [ADIT_OPT_MEM_TEMP_RESUME] = {"mem-temp-resume", .commands = RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_WATCHDOG] = {"watchdog", .commands = RUN, TAKES(CHOICE, "recover|exit"),
        .help = "when a device fails: try to recover it (the default), or exit with status 3"},
    [ADIT_OPT_WATCHDOG_TIMEOUT] = {"watchdog-timeout", .commands = RUN, SECONDS(1, DAY),
        .help = "the time without progress after which a device counts as hung (default 60)"},

    [ADIT_OPT_API] = {"api", .commands = RUN, TAKES(TEXT, "[HOST:]PORT"),
        .help = "serve the read-only status page, JSON and metrics (default host 127.0.0.1)"},
    [ADIT_OPT_API_TOKEN] = {"api-token", .commands = RUN, TAKES(TEXT, "TOKEN"), .secret = true,
        .help = "require this token of the API's clients"},
    [ADIT_OPT_API_TOKEN_FILE] = {"api-token-file", .commands = RUN, TAKES(PATH, "FILE"),
        .help = "read that token from a file"},
    [ADIT_OPT_LOG_FILE] = {"log-file", "log-path", .letter = 'l', .commands = RUN | RELAY,
        TAKES(PATH, "FILE"), .help = "append the console's lines to this file too"},
    [ADIT_OPT_STATS_INTERVAL] = {"stats-interval", .commands = RUN, SECONDS(0.1, DAY),
        .help = "the time between two tables of rates (default 30; 10 in the demo)"},
    [ADIT_OPT_NO_COLOR] = {"no-color", "no-colour", .commands = RUN | BENCH | CHECK | RELAY,
        .help = "no colour, even on a terminal"},
    [ADIT_OPT_VERBOSE] = {"verbose", .letter = 'v', .commands = RUN | BENCH,
        .help = "say more about what is going on"},
    [ADIT_OPT_JSON] = {"json", .commands = DEVICES | VERIFY | BENCH | CHECK,
        .help = "print one JSON object, and nothing else, on standard output"},
    [ADIT_OPT_HELP] = {"help", .letter = 'h', .commands = ALL, .flag_only = true,
        .help = "show this help"},
    [ADIT_OPT_VERSION] = {"version", .letter = 'V', .commands = ALL, .flag_only = true,
        .help = "show the version"},
};
/* clang-format on */

const adit_command_info *adit_command_at(adit_command command)
{
    return &commands[command];
}

const adit_option *adit_option_at(adit_option_id id)
{
    return &options[id];
}

static bool is_named(const char *known, const char *name, size_t length)
{
    return known && strlen(known) == length && memcmp(known, name, length) == 0;
}

adit_option_id adit_option_named(const char *name, size_t length)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (is_named(options[id].name, name, length) || is_named(options[id].alias, name, length))
            return id;
    return ADIT_OPTIONS;
}

adit_option_id adit_option_lettered(char letter)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (letter && options[id].letter == letter)
            return id;
    return ADIT_OPTIONS;
}

bool adit_option_serves(adit_option_id id, adit_command command)
{
    return (options[id].commands >> command) & 1;
}

bool adit_option_is_key(adit_option_id id)
{
    return adit_option_serves(id, ADIT_COMMAND_MINE) && !options[id].flag_only;
}

bool adit_option_is_per_pool(adit_option_id id)
{
    return id >= ADIT_OPT_URL && id <= ADIT_OPT_POOL_RETURN;
}
