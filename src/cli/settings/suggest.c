#include "cli/settings/suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"

enum {
    LONGEST_NAME = 32
};

static int fold(char c)
{
    return c == '_' || c == ' ' ? '-' : tolower((unsigned char)c);
}

/* Insertions, deletions, changes and swaps of neighbours. Neither is longer than LONGEST_NAME. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strlen(a), columns = strlen(b);
    size_t d[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            d[i][j] = adit_min(adit_min(d[i - 1][j], d[i][j - 1]) + 1,
                               d[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                d[i][j] = adit_min(d[i][j], d[i - 2][j - 2] + 1);
        }
    }
    return d[rows][columns];
}

void adit_nearest_offer(adit_nearest *nearest, const char *name, const char *meaning)
{
    const size_t length = strlen(nearest->word);
    if (!name || length > LONGEST_NAME || strlen(name) > LONGEST_NAME)
        return;
    const size_t distance = edit_distance(nearest->word, name);
    const bool near = distance <= (strlen(name) + 2) / 4 + (strlen(name) > 4) ||
                      (length >= 3 && strstr(name, nearest->word));
    if (near && (!nearest->best || distance < nearest->distance)) {
        nearest->best = meaning;
        nearest->distance = distance;
    }
}

static void offer_option(adit_nearest *nearest, adit_option_id id)
{
    const adit_option *option = adit_option_at(id);
    adit_nearest_offer(nearest, option->name, option->name);
    adit_nearest_offer(nearest, option->alias, option->name);
}

const char *adit_suggest_flag(const char *word, adit_command command)
{
    adit_nearest nearest = {.word = word};
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id = adit_option_following(id))
        if (adit_option_serves(id, command))
            offer_option(&nearest, id);
    return nearest.best;
}

const char *adit_suggest_key(const char *word)
{
    adit_nearest nearest = {.word = word};
    adit_nearest_offer(&nearest, "pools", "pools");
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id = adit_option_following(id))
        if (adit_option_is_key(id))
            offer_option(&nearest, id);
    return nearest.best;
}

static const adit_foreign_flags foreign[] = {
    {" pool server port stratum epool ", "give the pool as --url stratum+tcp://HOST:PORT"},
    {" wallet wal ewal address ", "give the wallet as --user"},
    {" rig-id rig-name eth-worker worker-name ", "name the rig with --worker"},
    {" tls ssl ", "start the pool's URL with stratum+ssl:// for TLS"},
    {" no-strict-ssl ", "adit always checks the certificate; to trust a pool's own, give "
                        "--tls-fingerprint or --tls-ca"},
    {" daemon solo ", "to mine solo, give the node as --url {node: or --url }"},
    {" keepalive k nicehash ethstratum proto ",
     "adit finds the pool's dialect by itself; leave it out"},
    {" timeout retries retry-pause r R ",
     "adit retries for ever; see --pool-timeout and --pool-return"},
    {" socks5 x dns-over-https ", "give a proxy, which also looks up names, with --proxy URL"},
    {" enabled ", "remove a pool from the list to turn it off"},
    {" cuda-devices opencl-devices devicesbypcie gpus gpu cuda opencl cpu no-cpu pci-indexing ",
     "choose devices with --devices, by index, PCI address, cuda, metal, opencl or cpu"},
    {" devices-info list-devices print-platforms ", "run `adit devices`"},
    {" benchmark bench stress ", "run `adit bench ALGO`, or `adit check` for a stress test"},
    {" B background ", "adit stays in the foreground; run it under systemd, or for a benchmark run "
                       "`adit bench ALGO`"},
    {" t ", "set the CPU's threads with --threads"},
    {" i ", "see --intensity, which is a percentage of the time"},
    {" logfile log ", "name the log with --log-file"},
    {" protocol-dump P log-network pool-debug debug ", "use --verbose"},
    {" nocolor disable-colors colors ", "use --no-color"},
    {" api-bind-http api-bind api-listen apihost apiport api-port http-host http-port http ",
     "use --api [HOST:]PORT"},
    {" api-key http-access-token ", "use --api-token"},
    {" temperature-limit tstop ", "use --temp-limit"},
    {" temperature-start tstart ", "use --temp-resume"},
    {" gpu-report-interval longstats shortstats print-time log-interval ", "use --stats-interval"},
    {" no-watchdog watchdog-script watchdog-disabled watchdogscript ",
     "see --watchdog recover|exit"},
    {" dual-algo dualmode dualpool dualuser url2 user2 pass2 ",
     "for two coins use --algo {dual algo:+}, with a --coin after each --url"},
    {" cclock mclock lock-cclock lock-mclock cclk mclk coff moff pl fan-control mt lhr-tune ",
     "adit has --core-lock, --mem-lock, --core-offset, --mem-offset, --power-limit and --fan"},
    {" donate-level devfee dev-fee fee ", "adit takes no fee; leave it out"},
};

const char *adit_explain_foreign(const char *name)
{
    char spaced[LONGEST_NAME + 3];
    if (strlen(name) > LONGEST_NAME || strchr(name, ' '))
        return NULL;
    snprintf(spaced, sizeof spaced, " %s ", name);
    for (char *c = strchr(spaced, '_'); c; c = strchr(c, '_'))
        *c = '-';
    for (size_t i = 0; i < ADIT_COUNT(foreign); i++)
        if (strstr(foreign[i].names, spaced))
            return foreign[i].advice;
    for (const adit_coin *const *coin = adit_coins; *coin; coin++)
        if ((*coin)->foreign.names && strstr((*coin)->foreign.names, spaced))
            return (*coin)->foreign.advice;
    return NULL;
}

/* The length of the secret option's name with which `word` begins, or 0. */
static size_t secret_prefix(const char *word)
{
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id++) {
        const adit_option *option = adit_option_at(id);
        const char *const names[] = {option->alias, option->name};
        for (size_t i = 0; option->secret && i < ADIT_COUNT(names); i++)
            if (names[i] && strncasecmp(word, names[i], strlen(names[i])) == 0)
                return strlen(names[i]);
    }
    return 0;
}

adit_word adit_word_shown(const char *word)
{
    size_t length = secret_prefix(word);
    if (!length) {
        while (isalnum((unsigned char)word[length]) || word[length] == '-' || word[length] == '_')
            length++;
        if (length > LONGEST_NAME)
            length = 4;
    }
    adit_word shown;
    snprintf(shown.text, sizeof shown.text, "%.*s%s", (int)length, word, word[length] ? "..." : "");
    return shown;
}
