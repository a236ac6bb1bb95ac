/* From each miner's public manual. Flags that speak of one coin are in that coin's struct, and
 * those that a miner spells as adit does, in full, need no rule. */
#include "cli/settings/other_miners/miners.h"

/* clang-format off */
#define IS(what, names) .kind = ADIT_RULE_##what, .flags = (names)
#define ALONE .takes = ADIT_TAKES_NOTHING
#define EITHER .takes = ADIT_TAKES_EITHER
#define SET(names, option) IS(SET, names), .to = (option)
#define EACH(names, option, how) SET(names, option), .unit = adit_unit_##how
#define ON(names, option, preset) IS(ENABLE, names), .to = (option), .text = (preset)
#define OFF(names, option) IS(DISABLE, names), .to = (option), .text = "true"
#define NOTE(names, why) IS(NOTE, names), .text = (why)
#define REFUSE(names, why) IS(REFUSE, names), EITHER, .text = (why)
#define SWITCH(names, option) ON(names, option, "true"), ALONE
#define LOG_NAME "adit.log"

#define COSMETIC "adit's console has no such setting"
#define NEEDLESS "adit has no need of it"
#define RETRIES "adit retries for ever; see --pool-timeout and --pool-return"
#define WATCHDOG "adit watches its cards by itself, and runs no script; see --watchdog"
#define CERTIFICATE "adit always checks the certificate; to trust a pool's own, add --tls-fingerprint"
#define LAUNCHES "adit sizes its launches by itself; to rest a card, add --intensity N%"
#define FAN_TARGET "adit holds no fan to a temperature, so the driver does; see --fan and --temp-limit"
#define TUNING "adit sets no voltages or memory timings"
#define ON_AMD "it is read as an offset; for an AMD card's absolute clock, give --core-lock or --mem-lock"
#define OTHER_API "adit's API speaks HTTP alone: /summary, /api/v1/summary and /metrics"
#define OTHER_COIN "it mines a coin that adit lacks"
#define OTHER_FILE "adit cannot read that file; give its settings as flags, or run `adit setup`"

static const adit_rule t_rex[] = {
    {IS(ALGO, "a")}, {IS(POOL, "o")}, {IS(LOGIN, "u")}, {IS(PASSWORD, "p")}, {IS(WORKER, "w")},
    {IS(ALGO, "dual-algo"), .second_coin = true}, {IS(POOL, "url2"), .second_coin = true},
    {IS(LOGIN, "user2"), .second_coin = true}, {IS(PASSWORD, "pass2"), .second_coin = true},
    {SET("c", "config")}, {SET("T timeout", "pool-timeout")}, {EACH("d devices", "devices", device)},
    {EACH("i intensity", "intensity", launch_bits), .text = LAUNCHES},
    {EACH("temperature-limit", "temp-limit", limit)},
    {EACH("temperature-start", "temp-resume", amount)},
    {EACH("cclock", "core-offset", offset)}, {EACH("lock-cclock", "core-lock", amount)},
    {EACH("mclock", "mem-offset", offset)}, {EACH("pl", "power-limit", watts)},
    {EACH("fan", "fan", fan), .text = FAN_TARGET},
    {SET("api-bind-http", "api")}, {SET("api-key", "api-token")}, {SET("l", "log-file")},
    {SET("gpu-report-interval", "stats-interval")}, {SWITCH("P protocol-dump", "verbose")},
    {IS(LIST, "devices-info"), ALONE}, {IS(BENCHMARK, "B benchmark"), ALONE},
    {NOTE("no-strict-ssl", CERTIFICATE), ALONE}, {NOTE("no-watchdog", WATCHDOG), ALONE},
    {NOTE("r retries R retry-pause", RETRIES)}, {NOTE("mt", TUNING)},
    {NOTE("api-bind-telnet", OTHER_API)}, {NOTE("q quiet hide-date", COSMETIC), ALONE},
    {NOTE("api-read-only pci-indexing", NEEDLESS), ALONE}, {NOTE("lhr-tune", NEEDLESS)},
    {0}};

static const adit_rule lolminer[] = {
    {IS(ALGO, "a")}, {IS(COIN, "c")}, {IS(POOL, "p pool")}, {IS(LOGIN, "u")}, {IS(TLS, "tls"), EITHER},
    {IS(ALGO, "dualmode"), .second_coin = true}, {IS(POOL, "dualpool"), .second_coin = true},
    {IS(LOGIN, "dualuser"), .second_coin = true}, {IS(PASSWORD, "dualpass"), .second_coin = true},
    {SET("socks5", "proxy")}, {EACH("devices", "devices", decimal_device)},
    {EACH("tstop", "temp-limit", limit)}, {EACH("tstart", "temp-resume", amount)},
    {IS(SENSOR, "tmode")},
    {EACH("coff", "core-offset", offset)}, {EACH("cclk", "core-lock", amount)},
    {EACH("moff", "mem-offset", offset)}, {EACH("mclk", "mem-lock", amount)},
    {EACH("pl", "power-limit", watts)}, {EACH("fan", "fan", amount)},
    {SET("apiport", "api")}, {IS(API_HOST, "apihost")},
    {ON("log", "log-file", LOG_NAME), EITHER}, {SET("logfile", "log-file")},
    {SET("longstats", "stats-interval")}, {ON("nocolor", "no-color", "true"), EITHER},
    {EACH("watchdog", "watchdog", watchdog), .text = WATCHDOG},
    {IS(LIST, "list-devices"), ALONE}, {IS(BENCHMARK, "benchmark")},
    {NOTE("watchdogscript", WATCHDOG)}, {NOTE("shortstats", COSMETIC)},
    {NOTE("devicesbypcie", "adit takes BUS:SLOT in --devices without it"), EITHER},
    {REFUSE("config json", OTHER_FILE)},
    {0}};

static const adit_rule rigel[] = {
    {IS(ALGO, "a")}, {IS(POOL, "o")}, {IS(LOGIN, "u")}, {IS(PASSWORD, "p")}, {IS(WORKER, "w")},
    {EACH("d devices", "devices", device)},
    {EACH("temp-limit", "temp-limit", core_high)}, {EACH("temp-limit", "temp-resume", core_low)},
    {EACH("temp-limit", "mem-temp-limit", memory_high)},
    {EACH("temp-limit", "mem-temp-resume", memory_low)},
    {EACH("cclock", "core-offset", offset)}, {EACH("lock-cclock", "core-lock", lock_or_undo)},
    {EACH("mclock", "mem-offset", offset)}, {EACH("lock-mclock", "mem-lock", lock_or_undo)},
    {EACH("pl", "power-limit", watts)}, {EACH("fan-control", "fan", fan), .text = FAN_TARGET},
    {SET("api-bind", "api")}, {SET("l", "log-file")}, {SWITCH("log-network", "verbose")},
    {IS(LIST, "list-devices"), ALONE},
    {NOTE("no-strict-ssl", CERTIFICATE), ALONE}, {NOTE("no-watchdog", WATCHDOG), ALONE},
    {NOTE("mt", TUNING)}, {NOTE("no-tui", COSMETIC), ALONE},
    {0}};

static const adit_rule nbminer[] = {
    {IS(ALGO, "a algo")},
    {IS(POOL, "o url"), .pool = 1}, {IS(LOGIN, "u user"), .pool = 1},
    {IS(PASSWORD, "p password"), .pool = 1},
    {IS(POOL, "o1 url1"), .pool = 2}, {IS(LOGIN, "u1 user1"), .pool = 2},
    {IS(PASSWORD, "p1 password1"), .pool = 2},
    {IS(POOL, "o2 url2"), .pool = 3}, {IS(LOGIN, "u2 user2"), .pool = 3},
    {IS(PASSWORD, "p2 password2"), .pool = 3},
    {SET("proxy", "proxy")}, {EACH("d devices", "devices", device)},
    {EACH("i intensity", "intensity", percent)},
    {EACH("temperature-limit tl", "temp-limit", limit)},
    {EACH("temperature-start ts", "temp-resume", amount)},
    {EACH("cclock", "core-offset", without_at)}, {EACH("cclock", "core-lock", with_at)},
    {EACH("mclock", "mem-offset", offset)}, {EACH("pl", "power-limit", watts)},
    {EACH("fan", "fan", amount)},
    {SET("api", "api")}, {ON("log", "log-file", LOG_NAME), ALONE}, {SET("log-file", "log-file")},
    {SET("log-cycle", "stats-interval")}, {SWITCH("no-color", "no-color")},
    {NOTE("strict-ssl", "adit always checks the certificate"), ALONE},
    {NOTE("no-watchdog", WATCHDOG), ALONE}, {NOTE("mt", TUNING)},
    {0}};

static const adit_rule teamredminer[] = {
    {IS(ALGO, "a")}, {IS(POOL, "o")}, {IS(LOGIN, "u")}, {IS(PASSWORD, "p")},
    {EACH("d devices", "devices", device)},
    {EACH("temp_limit", "temp-limit", limit)}, {EACH("temp_resume", "temp-resume", amount)},
    {EACH("mem_temp_limit", "mem-temp-limit", limit)},
    {EACH("mem_temp_resume", "mem-temp-resume", amount)},
    {EACH("clk_core_mhz", "core-lock", amount)}, {EACH("clk_mem_mhz", "mem-lock", amount)},
    {EACH("fan_control", "fan", fan_fields), .text = FAN_TARGET},
    {ON("api_listen", "api", "4028"), EITHER}, {SET("api_listen", "api"), EITHER},
    {ON("log_file", "log-file", LOG_NAME), EITHER}, {SET("log_file", "log-file"), EITHER},
    {SET("l log_interval", "stats-interval")}, {SWITCH("disable_colors", "no-color")},
    {SWITCH("pool_debug", "verbose")},
    {IS(LIST, "list_devices"), ALONE}, {IS(BENCHMARK, "benchmark"), ALONE},
    {NOTE("watchdog_script watchdog_disabled", WATCHDOG), EITHER}, {NOTE("clk_core_mv", TUNING)},
    {NOTE("eth_worker", "it is for another coin; name the rig with --worker")},
    {REFUSE("kas kas_end iron iron_end zil zil_end", OTHER_COIN)},
    {0}};

static const adit_rule srbminer[] = {
    {IS(ALGO, "a")}, {IS(POOL, "o pool")}, {IS(LOGIN, "u wallet")}, {IS(PASSWORD, "p")},
    {IS(TLS, "tls")}, {EACH("gpu-id", "devices", device)},
    {EACH("gpu-off-temperature", "temp-limit", limit)},
    {EACH("gpu-coffset0", "core-offset", offset)}, {EACH("gpu-cclock0", "core-lock", amount)},
    {EACH("gpu-moffset0", "mem-offset", offset)}, {EACH("gpu-mclock0", "mem-lock", amount)},
    {EACH("gpu-plimit0", "power-limit", watts)}, {EACH("gpu-fan0", "fan", amount)},
    {ON("api-enable", "api", "21550"), ALONE}, {SET("api-port", "api")},
    {SWITCH("extended-log", "verbose")},
    {NOTE("disable-cpu", "adit mines on the CPU only if -d names it"), ALONE},
    {NOTE("gpu-intensity", LAUNCHES)}, {NOTE("retry-time give-up-limit", RETRIES)},
    {0}};

static const adit_rule gminer[] = {
    {IS(ALGO, "a")}, {IS(POOL, "s server")}, {IS(PORT, "n port")}, {IS(LOGIN, "u")},
    {IS(PASSWORD, "p")}, {IS(TLS, "ssl")}, {EACH("d devices", "devices", device)},
    {EACH("i intensity", "intensity", percent)},
    {EACH("t templimit", "temp-limit", limit)}, {EACH("templimit_mem", "mem-temp-limit", limit)},
    {EACH("cclock", "core-offset", offset)}, {EACH("lock_cclock", "core-lock", amount)},
    {EACH("mclock", "mem-offset", offset)}, {NOTE("cclock mclock", ON_AMD)},
    {EACH("pl", "power-limit", percent)}, {EACH("fan", "fan", amount)},
    {SET("api", "api")}, {SET("l logfile", "log-file")},
    {SET("report_interval", "stats-interval")},
    {OFF("c color", "no-color")},
    {NOTE("w watchdog", WATCHDOG)}, {NOTE("tfan", FAN_TARGET)}, {NOTE("mt", TUNING)},
    {NOTE("proto", "adit finds the pool's dialect by itself")},
    {0}};

static const adit_rule bzminer[] = {
    {IS(ALGO, "a")}, {IS(POOL, "p")}, {IS(LOGIN, "w")}, {IS(WORKER, "r")},
    {IS(PASSWORD, "pool_password")},
    {IS(ALGO, "a2"), .second_coin = true}, {IS(POOL, "p2"), .second_coin = true},
    {IS(LOGIN, "w2"), .second_coin = true},
    {EACH("enable", "devices", decimal_device)}, {EACH("disable", "devices", excluded_device)},
    {EACH("i", "intensity", launch_size), .text = LAUNCHES},
    {EACH("temp_stop", "temp-limit", limit)}, {EACH("temp_start", "temp-resume", amount)},
    {EACH("oc_core_clock_offset", "core-offset", offset)},
    {EACH("oc_lock_core_clock", "core-lock", amount)},
    {EACH("oc_memory_clock_offset", "mem-offset", offset)},
    {EACH("oc_lock_memory_clock", "mem-lock", amount)},
    {EACH("oc_power_limit", "power-limit", watts)}, {EACH("oc_fan_speed", "fan", fan), .text = FAN_TARGET},
    {ON("http_enabled", "api", "4014")}, {IS(API_HOST, "http_address")}, {SET("http_port", "api")},
    {SET("o", "log-file")},
    {NOTE("no_watchdog", WATCHDOG), EITHER}, {NOTE("v", "adit has only --verbose")},
    {NOTE("nc", NEEDLESS)},
    {0}};

static const adit_rule nanominer[] = {
    {IS(ALGO, "algo")}, {IS(COIN, "coin")}, {IS(LOGIN, "wallet")}, {IS(WORKER, "rigName")},
    {IS(PASSWORD, "rigPassword")}, {IS(TLS, "useSSL"), EITHER},
    {IS(POOL, "pool1"), .pool = 1}, {IS(POOL, "pool2"), .pool = 2}, {IS(POOL, "pool3"), .pool = 3},
    {IS(POOL, "pool4"), .pool = 4}, {IS(POOL, "pool5"), .pool = 5}, {IS(POOL, "pool6"), .pool = 6},
    {EACH("devices", "devices", device)},
    {EACH("coreClocks", "core-offset", with_sign)}, {EACH("coreClocks", "core-lock", without_sign)},
    {EACH("memClocks", "mem-offset", with_sign)}, {EACH("memClocks", "mem-lock", without_sign)},
    {EACH("powerLimits", "power-limit", from_stock)}, {EACH("fanSpeed", "fan", amount)},
    {SET("webPort", "api")}, {SET("logPath", "log-file")},
    {IS(DISABLE, "noLog"), .to = "log-file", EITHER}, {ON("noColor", "no-color", "true"), EITHER},
    {NOTE("mport", OTHER_API)}, {NOTE("watchdog", WATCHDOG), EITHER},
    {0}};

static const adit_rule soat_miner[] = {
    {IS(POOL, "pool")}, {IS(LOGIN, "wallet")}, {EACH("device", "devices", device)},
    {EACH("mclk-offset", "mem-offset", offset)},
    {SET("interval", "stats-interval")}, {SWITCH("plain", "no-color")},
    {NOTE("batch", LAUNCHES)},
    {NOTE("mem-oc", "adit chooses no clock by itself; give --mem-offset"), EITHER},
    {REFUSE("port", "it means solo mining; give the node as --url http://HOST:PORT")},
    {0}};

const adit_other_miner adit_other_miners[ADIT_OTHER_MINERS] = {
    {"T-Rex", t_rex, .leave = "0", .maker = "nvidia"},
    {"lolMiner", lolminer, .leave = "*"},
    {"Rigel", rigel, .leave = "_", .maker = "nvidia"},
    {"NBMiner", nbminer, .one_dash = true},
    {"TeamRedMiner", teamredminer, .leave = "", .maker = "amd"},
    {"SRBMiner", srbminer, .pool_lists = true},
    {"GMiner", gminer, .leave = "0", .spaced_lists = true},
    {"BzMiner", bzminer, .leave = "0", .spaced_lists = true, .pool_lists = true},
    {"nanominer", nanominer, .one_dash = true, .any_case = true, .spaced_lists = true},
    {"soat-miner", soat_miner, .leave = ""},
};
/* clang-format on */
