#include "cli/settings/options.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "check/check.h"

/* clang-format off */
static const adit_command_info commands[ADIT_SHARED_COMMANDS] = {
    [ADIT_COMMAND_MINE] = {"mine", .summary = "Mine for a pool or a node",
        .usage = "[mine] -a ALGO -o URL -u LOGIN [-p PASSWORD] [-o URL ...]\n[mine] -c FILE"},
    [ADIT_COMMAND_DEMO] = {"demo", .usage = "demo",
        .summary = "Mine made-up work: no network, no wallet, no earnings"},
    [ADIT_COMMAND_DEVICES] = {"devices", .usage = "devices",
        .summary = "List the devices, as -d numbers them"},
    [ADIT_COMMAND_VERIFY] = {"verify", .operands = 2, .usage = "{verify:\n}",
        .summary = "Recompute one proof of work on the CPU"},
    [ADIT_COMMAND_BENCH] = {"bench", .operands = 1, .usage = "bench {algo:|}|dual|sparse",
        .summary = "Measure each device's rate, beside its ceiling"},
    [ADIT_COMMAND_CHECK] = {"check", .usage = "check",
        .summary = "Prove that each device computes correctly"},
    [ADIT_COMMAND_SETUP] = {"setup", .operands = 1, .usage = "setup [FILE]",
        .summary = "Ask for coin, wallet and pool, try them, and write adit.json"},
};

#define DAY 86400
#define CELSIUS ADIT_WHOLE("CELSIUS", 20, 130)
#define HEAT_LIMIT CELSIUS, .may_be_off = true
#define LOCK ADIT_WHOLE("MHZ", 1, 30000)
#define OFFSET ADIT_WHOLE("MHZ", -10000, 10000)
#define OR_OFF ", or off (default: a little below the card's own limit)"

static const adit_option options[ADIT_SHARED_OPTIONS] = {
    [ADIT_OPT_ALGO] = {"algo", "algorithm", .letter = 'a', .commands = ADIT_RUN,
        ADIT_TAKES(TEXT, "ALGO"),
        .help = "{algo (Coin):, }, or {dual algo:+} for both at once"},
    [ADIT_OPT_CONFIG] = {"config", .letter = 'c', .commands = ADIT_MINE, ADIT_TAKES(PATH, "FILE"),
        .flag_only = true, .help = "read settings from a JSON file; flags override it"},
    [ADIT_OPT_AS] = {"as", .commands = ADIT_MINE, ADIT_TAKES(TEXT, "MINER"), .flag_only = true,
        .help = "read the line as this miner would: t-rex, lolminer, rigel, nbminer, teamredminer, "
                "srbminer, gminer, bzminer, nanominer or soat-miner"},
    [ADIT_OPT_DRY_RUN] = {"dry-run", .commands = ADIT_MINE, .flag_only = true,
        .help = "check the settings, show them and exit, without connecting"},
    [ADIT_OPT_DURATION] = {"duration", .commands = ADIT_RUN | ADIT_BENCH | ADIT_CHECK,
        ADIT_SECONDS(0.01, 1e9),
        .help = "how long to run; in a benchmark, for the main rate"},
    [ADIT_OPT_PROXY] = {"proxy", .commands = ADIT_MINE, ADIT_TAKES(TEXT, "URL"), .secret = true,
        .help = "reach pools and nodes only through socks5://[USER:PASSWORD@]HOST:PORT or "
                "http://[USER:PASSWORD@]HOST:PORT"},

    [ADIT_OPT_URL] = {"url", .letter = 'o', .commands = ADIT_MINE,
        ADIT_TAKES(TEXT, "URL"),
        .help = "a pool (stratum+tcp://HOST:PORT, stratum+ssl://HOST:PORT) or a node "
                "(http://HOST:PORT, {scheme:, }); repeat it for fallbacks, in order "
                "of priority"},
    [ADIT_OPT_USER] = {"user", "username", .letter = 'u', .commands = ADIT_MINE,
        ADIT_TAKES(TEXT, "LOGIN"),
        .help = "the wallet address or account, or @FILE to read it from a file"},
    [ADIT_OPT_PASS] = {"pass", "password", .letter = 'p', .commands = ADIT_MINE,
        ADIT_TAKES(TEXT, "PASSWORD"), .secret = true, .help = "the pool's password, if it wants one"},
    [ADIT_OPT_WORKER] = {"worker", .letter = 'w', .commands = ADIT_MINE, ADIT_TAKES(TEXT, "NAME"),
        .help = "the rig's name, added as .NAME to a pool login that names none"},
    [ADIT_OPT_COIN] = {"coin", .commands = ADIT_MINE, ADIT_TAKES(TEXT, "COIN"),
        .help = "with two algorithms, which one this -o serves: {coin: or }"},
    [ADIT_OPT_TLS_FINGERPRINT] = {"tls-fingerprint", .commands = ADIT_MINE,
        ADIT_TAKES(TEXT, "SHA256"),
        .help = "trust only the certificate with this fingerprint"},
    [ADIT_OPT_TLS_CA] = {"tls-ca", .commands = ADIT_MINE, ADIT_TAKES(PATH, "FILE"),
        .help = "trust the authorities in this PEM file, and not the system's"},
    [ADIT_OPT_DIFFICULTY_MODE] = {"difficulty-mode", .commands = ADIT_MINE,
        ADIT_TAKES(CHOICE, "auto|multiply|ignore"),
        .help = "whether the pool's set_difficulty multiplies the target in its jobs"},
    [ADIT_OPT_NO_EXTRANONCE_SUBSCRIBE] = {"no-extranonce-subscribe", .commands = ADIT_MINE,
        .help = "do not ask the pool for changes of nonce prefix"},
    [ADIT_OPT_ALLOW_REDIRECT] = {"allow-redirect", .commands = ADIT_MINE,
        .help = "let the pool send adit to another host"},
    [ADIT_OPT_NO_ADDRESS_CHECK] = {"no-address-check", .commands = ADIT_MINE,
        .help = "use a login even though it looks like a placeholder or a wrong address"},
    [ADIT_OPT_TESTNET] = {"testnet", .commands = ADIT_MINE,
        .help = "allow a test network, whose coins are worth nothing"},
    [ADIT_OPT_POOL_TIMEOUT] = {"pool-timeout", .commands = ADIT_MINE, ADIT_SECONDS(0.1, DAY),
        .help = "the silence after which a pool or node counts as lost (default 300 for a pool, "
                "15 for a node)"},
    [ADIT_OPT_POOL_RETURN] = {"pool-return", .commands = ADIT_MINE, ADIT_SECONDS(0.1, DAY),
        .help = "how long a lost pool or node must stay healthy to be used again (default 60)"},

    [ADIT_OPT_HEIGHT] = {"height", .commands = ADIT_DEMO | ADIT_VERIFY | ADIT_BENCH,
        ADIT_WHOLE("N", 0, UINT32_MAX),
        .help = "the block's height, which sets {height sets: and }"},
    [ADIT_OPT_WINDOW] = {"window", .commands = ADIT_BENCH, ADIT_SECONDS(0.01, DAY),
        .help = "also report and plot the rate over each span of this length"},
    [ADIT_OPT_REPORT] = {"report", .commands = ADIT_BENCH, ADIT_TAKES(PATH, "FILE"),
        .help = "measure more, and write a report to share; with no subject, on every algorithm"},
    [ADIT_OPT_HYBRID] = {"hybrid", .commands = ADIT_BENCH,
        .help = "measure the CPU alone, the GPUs alone, and both together"},
    [ADIT_OPT_SIZE] = {"size", .commands = ADIT_BENCH, ADIT_WHOLE("N", 16, 65536),
        .help = "sparse: the side of the matrices"},
    [ADIT_OPT_ONLY] = {"only", .commands = ADIT_CHECK, ADIT_TAKES(LIST, "NAMES"),
        .help = "run only some of these: " ADIT_CHECK_NAMES},
    [ADIT_OPT_MEMORY_LIMIT] = {"memory-limit", .commands = ADIT_CHECK,
        ADIT_WHOLE("MIB", 1, 1 << 24),
        .help = "memory, shared-memory: the most to test on each device"},
    [ADIT_OPT_GROUPS] = {"groups", .commands = ADIT_CHECK,
        ADIT_WHOLE("N", 1, ADIT_BARRIER_MAX_GROUPS),
        .help = "barrier: the work groups in a launch (default 875)"},
    [ADIT_OPT_RUNS] = {"runs", .commands = ADIT_CHECK, ADIT_WHOLE("N", 1, 1000000),
        .help = "barrier: the launches of each variant (default 3)"},
    [ADIT_OPT_ARTIFACTS] = {"artifacts", .commands = ADIT_CHECK, ADIT_TAKES(PATH, "DIR"),
        .help = "barrier: save the code and the results in this folder"},
    [ADIT_OPT_CUSPARSELT] = {"cusparselt", .commands = ADIT_BENCH | ADIT_CHECK,
        ADIT_TAKES(PATH, "FILE"),
        .help = "sparse: the cuSPARSELt library, if it is not on the loader's path"},

    [ADIT_OPT_DEVICES] = {"devices", .letter = 'd', .commands = ADIT_RUN | ADIT_BENCH | ADIT_CHECK,
        ADIT_TAKES(LIST, "LIST"),
        .help = "indexes, PCI addresses, cuda, metal, opencl, nvidia, amd, intel or cpu, with commas "
                "between; ^ before one leaves it out"},
    [ADIT_OPT_THREADS] = {"threads", .commands = ADIT_RUN | ADIT_BENCH | ADIT_CHECK,
        ADIT_WHOLE("N", 1, 1024),
        .help = "how many threads the CPU device uses"},
    [ADIT_OPT_CARD_COINS] = {"card-coins", .commands = ADIT_RUN, ADIT_TAKES(TEXT, "COINS"),
        .help = "with two algorithms, what each card mines: {coin:, }, or - for both"},
    [ADIT_OPT_KERNEL] = {"kernel", .commands = ADIT_RUN | ADIT_BENCH, ADIT_TAKES(TEXT, "NAME"),
        .help = "use this kernel, and not the fastest one"},
    [ADIT_OPT_TUNE] = {"tune", .commands = ADIT_RUN | ADIT_BENCH, ADIT_TAKES(TEXT, "KNOBS"),
        .has_commas = true,
        .help = "set these, as KNOB=VALUE with commas between, and tune only the others"},
    [ADIT_OPT_RETUNE] = {"retune", .commands = ADIT_RUN | ADIT_BENCH,
        .help = "forget what earlier runs have timed on these cards, and tune them again"},
    [ADIT_OPT_BALANCE] = {"balance", .commands = ADIT_RUN | ADIT_BENCH, ADIT_WHOLE("N", 1, 16),
        .help = "with two algorithms, {second Coin:}'s weight, from 1 to 16 (default: timed)"},
    [ADIT_OPT_INTENSITY] = {"intensity", .commands = ADIT_RUN, ADIT_WHOLE("PERCENT", 1, 100),
        .may_be_percent = true,
        .help = "the share of the time that a device works, as in 80% (default 100%)"},
    [ADIT_OPT_CORE_LOCK] = {"core-lock", .commands = ADIT_RUN, LOCK,
        .help = "hold the core's clock here; like the next six, it needs root and is undone on exit"},
    [ADIT_OPT_MEM_LOCK] = {"mem-lock", .commands = ADIT_RUN, LOCK,
        .help = "hold the memory's clock here"},
    [ADIT_OPT_CORE_OFFSET] = {"core-offset", .commands = ADIT_RUN, OFFSET,
        .help = "add this to the core's clock; it may be negative"},
    [ADIT_OPT_MEM_OFFSET] = {"mem-offset", .commands = ADIT_RUN, OFFSET,
        .help = "the memory's offset, in the driver's unit; it may be negative"},
    [ADIT_OPT_BUILD_MEM_OFFSET] = {"build-mem-offset", .commands = ADIT_RUN, OFFSET,
        .help = "a lower memory offset for the time in which a table is built"},
    [ADIT_OPT_POWER_LIMIT] = {"power-limit", .commands = ADIT_RUN, ADIT_WHOLE("WATTS", 1, 5000),
        .may_be_percent = true,
        .help = "the card's power limit, in watts or as N% of its default"},
    [ADIT_OPT_FAN] = {"fan", .commands = ADIT_RUN, ADIT_WHOLE("PERCENT", 1, 100),
        .may_be_percent = true, .help = "run the card's fans at this speed"},
    [ADIT_OPT_TEMP_LIMIT] = {"temp-limit", .commands = ADIT_RUN, HEAT_LIMIT,
        .help = "pause a card whose core reaches this temperature" OR_OFF},
    [ADIT_OPT_TEMP_RESUME] = {"temp-resume", .commands = ADIT_RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_JUNCTION_TEMP_LIMIT] = {"junction-temp-limit", .commands = ADIT_RUN, HEAT_LIMIT,
        .help = "pause a card whose junction reaches this temperature" OR_OFF},
    [ADIT_OPT_JUNCTION_TEMP_RESUME] = {"junction-temp-resume", .commands = ADIT_RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_MEM_TEMP_LIMIT] = {"mem-temp-limit", .commands = ADIT_RUN, HEAT_LIMIT,
        .help = "pause a card whose memory reaches this temperature" OR_OFF},
    [ADIT_OPT_MEM_TEMP_RESUME] = {"mem-temp-resume", .commands = ADIT_RUN, CELSIUS,
        .help = "resume it at this one (default 10 below the limit)"},
    [ADIT_OPT_WATCHDOG] = {"watchdog", .commands = ADIT_RUN, ADIT_TAKES(CHOICE, "recover|exit"),
        .help = "when a device fails: try to recover it (the default), or exit with status 3"},
    [ADIT_OPT_WATCHDOG_TIMEOUT] = {"watchdog-timeout", .commands = ADIT_RUN, ADIT_SECONDS(1, DAY),
        .help = "the time without progress after which a device counts as hung (default 60)"},

    [ADIT_OPT_API] = {"api", .commands = ADIT_RUN, ADIT_TAKES(TEXT, "[HOST:]PORT"),
        .help = "serve the status page, JSON and metrics (default host 127.0.0.1)"},
    [ADIT_OPT_API_TOKEN] = {"api-token", .commands = ADIT_RUN, ADIT_TAKES(TEXT, "TOKEN"),
        .secret = true,
        .help = "require this token of the API's clients"},
    [ADIT_OPT_API_TOKEN_FILE] = {"api-token-file", .commands = ADIT_RUN, ADIT_TAKES(PATH, "FILE"),
        .help = "read that token from a file"},
    [ADIT_OPT_API_CONTROL] = {"api-control", .commands = ADIT_RUN,
        .help = "let those who have the token pause and resume mining"},
    [ADIT_OPT_LOG_FILE] = {"log-file", "log-path", .letter = 'l', .commands = ADIT_RUN,
        ADIT_TAKES(PATH, "FILE"), .help = "append the console's lines to this file too"},
    [ADIT_OPT_STATE] = {"state", .commands = ADIT_MINE, ADIT_TAKES(PATH, "FILE"),
        .help = "keep the history and the totals in this file, or with off in none"},
    [ADIT_OPT_STATS_INTERVAL] = {"stats-interval", .commands = ADIT_RUN, ADIT_SECONDS(0.1, DAY),
        .help = "the time between two tables of rates (default 30; 10 in the demo)"},
    [ADIT_OPT_POWER_PRICE] = {"power-price", .commands = ADIT_RUN, ADIT_TAKES(NUMBER, "PRICE"),
        .min = 0, .max = 1e9, .help = "what a kWh costs you, for the cost and profit a day"},
    [ADIT_OPT_COIN_PRICE] = {"coin-price", .commands = ADIT_MINE, ADIT_TAKES(LIST, "PRICE"),
        .help = "what a coin is worth, in the same currency; with two coins, COIN=PRICE,COIN=PRICE"},
    [ADIT_OPT_NETWORK_NODE] = {"network-node", .commands = ADIT_MINE, ADIT_TAKES(TEXT, "URL"),
        .secret = true,
        .help = "a node to ask for the difficulty and reward, which pools do not tell"},
    [ADIT_OPT_NO_COLOR] = {"no-color", "no-colour", .commands = ADIT_RUN | ADIT_BENCH | ADIT_CHECK,
        .help = "no colour, even on a terminal"},
    [ADIT_OPT_VERBOSE] = {"verbose", .letter = 'v', .commands = ADIT_RUN | ADIT_BENCH,
        .help = "say more about what is going on"},
    [ADIT_OPT_JSON] = {"json", .commands = ADIT_DEVICES | ADIT_VERIFY | ADIT_BENCH | ADIT_CHECK,
        .help = "print one JSON object, and nothing else, on standard output"},
    [ADIT_OPT_HELP] = {"help", .letter = 'h', .commands = ADIT_EVERY_COMMAND, .flag_only = true,
        .help = "show this help"},
    [ADIT_OPT_VERSION] = {"version", .letter = 'V', .commands = ADIT_EVERY_COMMAND,
        .flag_only = true,
        .help = "show the version"},
};
/* clang-format on */

/* Turns the index of a coin's command or option into its place among that coin's. */
static const adit_coin *find_owner(size_t *index, bool of_command)
{
    const size_t shared = of_command ? ADIT_SHARED_COMMANDS : (size_t)ADIT_SHARED_OPTIONS;
    if (*index < shared)
        return NULL;
    size_t rest = *index - shared;
    for (const adit_coin *const *coin = adit_coins; *coin; coin++) {
        const size_t count = of_command ? (*coin)->command_count : (*coin)->option_count;
        if (rest < count) {
            *index = rest;
            return *coin;
        }
        rest -= count;
    }
    return NULL;
}

const adit_command_info *adit_command_at(adit_command command)
{
    size_t i = command;
    const adit_coin *owner = find_owner(&i, true);
    return owner ? &owner->commands[i] : i < ADIT_SHARED_COMMANDS ? &commands[i] : NULL;
}

const adit_coin *adit_command_owner(adit_command command)
{
    return find_owner(&(size_t){command}, true);
}

const adit_option *adit_option_at(adit_option_id id)
{
    static const adit_option unused;
    size_t i = id;
    const adit_coin *owner = find_owner(&i, false);
    return owner ? &owner->options[i] : i < ADIT_SHARED_OPTIONS ? &options[i] : &unused;
}

const adit_coin *adit_option_owner(adit_option_id id)
{
    return find_owner(&(size_t){id}, false);
}

const adit_value *adit_flags_of(const adit_coin *coin, const adit_value *of)
{
    of += ADIT_SHARED_OPTIONS;
    for (const adit_coin *const *earlier = adit_coins; *earlier != coin; earlier++)
        of += (*earlier)->option_count;
    return of;
}

adit_option_id adit_option_anchor(adit_option_id id)
{
    const char *after = adit_option_at(id)->after;
    return after ? adit_option_named(after, strlen(after)) : id;
}

adit_option_id adit_option_following(adit_option_id id)
{
    const adit_option_id anchor = adit_option_anchor(id);
    for (adit_option_id next = id == anchor ? ADIT_SHARED_OPTIONS : id + 1; next < ADIT_OPTIONS;
         next++)
        if (adit_option_anchor(next) == anchor)
            return next;
    return anchor + 1 < ADIT_SHARED_OPTIONS ? anchor + 1 : ADIT_OPTIONS;
}

static bool is_named(const char *known, const char *name, size_t length)
{
    return known && strlen(known) == length && memcmp(known, name, length) == 0;
}

adit_option_id adit_option_named(const char *name, size_t length)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        const adit_option *option = adit_option_at(id);
        if (is_named(option->name, name, length) || is_named(option->alias, name, length))
            return id;
    }
    return ADIT_OPTIONS;
}

adit_option_id adit_option_lettered(char letter)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++)
        if (letter && adit_option_at(id)->letter == letter)
            return id;
    return ADIT_OPTIONS;
}

bool adit_option_serves(adit_option_id id, adit_command command)
{
    const adit_option *option = adit_option_at(id);
    if (command < ADIT_SHARED_COMMANDS)
        return (option->commands >> command) & 1;
    char spaced[64];
    snprintf(spaced, sizeof spaced, " %s ", option->name ? option->name : "");
    return option->commands == ADIT_EVERY_COMMAND ||
           strstr(adit_command_at(command)->flags, spaced);
}

bool adit_option_is_key(adit_option_id id)
{
    return adit_option_serves(id, ADIT_COMMAND_MINE) && !adit_option_at(id)->flag_only;
}

bool adit_option_is_per_pool(adit_option_id id)
{
    const adit_option_id anchor = adit_option_anchor(id);
    return anchor >= ADIT_OPT_URL && anchor <= ADIT_OPT_POOL_RETURN;
}

bool adit_option_is_per_card(adit_option_id id)
{
    const adit_option_id anchor = adit_option_anchor(id);
    const adit_option_type type = adit_option_at(id)->type;
    return anchor >= ADIT_OPT_CARD_COINS && anchor <= ADIT_OPT_MEM_TEMP_RESUME &&
           type != ADIT_TYPE_PATH && type != ADIT_TYPE_LIST;
}
