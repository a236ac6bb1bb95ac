/* `adit setup`: asks for a coin, a wallet and a pool, and writes them to a configuration file. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/commands/commands.h"
#include "cli/settings/config.h"
#include "cli/settings/login_file.h"
#include "cli/settings/other_miners/reading.h"
#include "cli/settings/pools.h"
#include "coins/endpoint.h"
#include "os/files.h"
#include "os/keys.h"
#include "os/process.h"
#include "source/trial.h"

#define TRIAL_SECONDS 15

typedef struct answer {
    char text[ADIT_MAX_VALUE + 2];
} answer;

typedef struct interview {
    const char *path;
    bool ended; /* the input has */
    const adit_coin *coin;
    answer wallet, url, password;
    char *config; /* the file's text */
    adit_values values;
    adit_pools pools;
} interview;

/* A question. It fails with what is wrong with the answer, and is then put again. */
typedef bool question(interview *in, adit_error *err);

static bool ask(answer *to, interview *in, const char *prompt, bool secret, adit_error *err)
{
    printf("%s: ", prompt);
    if (secret)
        adit_terminal_echo(false);
    fflush(stdout);
    in->ended = !adit_keys_read_line(to->text, sizeof to->text);
    if (secret)
        adit_terminal_echo(true);
    if (in->ended)
        return adit_fail(err, ADIT_E_INPUT, "the input has ended; nothing was written");
    const size_t length = strcspn(to->text, "\r\n");
    in->ended = !to->text[length] && !feof(stdin);
    if (in->ended)
        return adit_fail(err, ADIT_E_INPUT,
                         "an answer is text of at most %d bytes; nothing was written",
                         ADIT_MAX_VALUE);
    to->text[length] = '\0';
    if (!secret)
        adit_trim(to->text);
    return adit_check_no_secret(to->text, err) ||
           adit_fail(err, err->code, "that %s", err->message);
}

static bool agrees(interview *in, const char *prompt, adit_error *err)
{
    answer reply;
    return ask(&reply, in, prompt, false, err) &&
           (strcasecmp(reply.text, "y") == 0 || strcasecmp(reply.text, "yes") == 0);
}

static void complain(const adit_error *err)
{
    char clean[sizeof err->message];
    printf("  %s\n", adit_text_clean(clean, sizeof clean, err->message));
}

static bool insist(interview *in, question *put, adit_error *err)
{
    while (!put(in, err)) {
        if (in->ended)
            return false;
        complain(err);
    }
    return true;
}

static bool ask_coin(interview *in, adit_error *err)
{
    answer name;
    if (!ask(&name, in, adit_with_coins("Coin ({coin: or })").text, false, err))
        return false;
    in->coin = adit_foreign_coin_named(name.text);
    return in->coin || adit_fail(err, ADIT_E_INPUT, "type %s", adit_with_coins("{coin: or }").text);
}

/* Judged as a pool's login if the coin has pools, since the server is not known yet. */
static bool check_wallet(const interview *in, adit_error *err)
{
    const adit_endpoint endpoint = {
        .protocols = &in->coin->protocols,
        .url = {.protocol = in->coin->protocols.pool ? ADIT_URL_STRATUM : ADIT_URL_HTTP,
                .name = "this rig"},
        .login = in->wallet.text};
    return in->coin->check_login(&endpoint, err);
}

static bool ask_wallet(interview *in, adit_error *err)
{
    if (!ask(&in->wallet, in, "Your wallet's receiving address, or @FILE", false, err))
        return false;
    if (in->wallet.text[0] == '@') {
        char *login = adit_login_file_read(in->wallet.text + 1, err);
        if (!login)
            return false;
        snprintf(in->wallet.text, sizeof in->wallet.text, "%s", login);
        free(login);
    }
    if (!*in->wallet.text)
        return adit_fail(err, ADIT_E_INPUT,
                         "adit has no wallet of its own: copy the address from yours");
    if (!check_wallet(in, err))
        return false;
    if (in->coin->is_address(in->wallet.text) ||
        agrees(in, "That is not an address. Is it the name of your account at a pool? (y/N)", err))
        return true;
    return !in->ended && adit_fail(err, ADIT_E_INPUT, "then give %s address", in->coin->a_coin);
}

static void forget_config(interview *in)
{
    adit_pools_release(&in->pools);
    memset(&in->pools, 0, sizeof in->pools);
    adit_values_release(&in->values);
    free(in->config);
    in->config = NULL;
}

/* Reads the file's text back as `adit -c` will. */
static bool compose(interview *in, adit_error *err)
{
    static const adit_values no_flags;
    forget_config(in);
    json_t *json = json_pack("{ss s[{ss ss ss*}]}", "algo", in->coin->algorithm->name, "pools",
                             "url", in->url.text, "user", in->wallet.text, "pass",
                             *in->password.text ? in->password.text : NULL);
    in->config = json ? json_dumps(json, JSON_INDENT(2)) : NULL;
    json_decref(json);
    if (!in->config)
        return adit_fail(err, ADIT_E_INPUT, "an answer is not UTF-8 text; type it again");
    return adit_config_parse(&in->values, in->config, in->path, err) &&
           adit_pools_resolve(&in->pools, &no_flags, &in->values, &in->coin, 1, err) &&
           adit_endpoint_check(&in->pools.at[0].endpoint, in->coin, err);
}

static bool try_server(interview *in, adit_error *err)
{
    const adit_endpoint *endpoint = &in->pools.at[0].endpoint;
    printf("  trying %s...\n", endpoint->url.name);
    fflush(stdout);
    if (adit_source_try(endpoint, TRIAL_SECONDS, err)) {
        printf("  it answers, and has work\n");
        return true;
    }
    complain(err);
    return agrees(in, "Keep it all the same? (y/N)", err) ||
           (!in->ended &&
            adit_fail(err, ADIT_E_INPUT, "then give another, or the same to try again"));
}

static bool ask_server(interview *in, adit_error *err)
{
    char prompt[200];
    snprintf(prompt, sizeof prompt, "%s node (%s)",
             in->coin->protocols.pool ? "Pool (stratum+ssl://HOST:PORT), or your own" : "Your own",
             in->coin->node_url);
    adit_url url;
    in->password.text[0] = '\0';
    if (!ask(&in->url, in, prompt, false, err) || !adit_coins_parse_url(&url, in->url.text, err))
        return false;
    if (url.protocol == ADIT_URL_STRATUM && in->coin->protocols.pool &&
        !ask(&in->password, in, "The pool's password (most want none: press Enter)", true, err))
        return false;
    return compose(in, err) && try_server(in, err);
}

static bool refuse_path(const interview *in, adit_error *err)
{
    return adit_fail(err, ADIT_E_SYSTEM, "cannot write %s: %s; name another file: adit setup FILE",
                     in->path, strerror(errno));
}

static bool may_write(interview *in, adit_error *err)
{
    if (!adit_file_is_writable(in->path) && errno != ENOENT)
        return refuse_path(in, err);
    if (!adit_file_is_readable(in->path) && errno == ENOENT)
        return true;
    printf("%s is there already.\n", in->path);
    return agrees(in, "Replace it? (y/N)", err) ||
           adit_fail(err, ADIT_E_INPUT, "%s is kept; name another file: adit setup FILE", in->path);
}

static bool save(interview *in, adit_error *err)
{
    const size_t length = strlen(in->config);
    in->config[length] = '\n'; /* in place of the terminator, which nothing needs now */
    if (!adit_file_replace(in->path, in->config, length + 1))
        return refuse_path(in, err);
    char word[ADIT_MAX_VALUE];
    printf("Wrote %s, which only you can read. To mine:\n  adit -c %s\n", in->path,
           adit_shell_word(word, sizeof word, in->path));
    return true;
}

bool adit_command_setup(const adit_arguments *arguments, adit_error *err)
{
    interview *in = adit_alloc(sizeof *in, err);
    if (!in)
        return false;
    adit_signals_ignore_pipes();
    in->path = arguments->operand_count ? arguments->operands[0] : "adit.json";
    puts("adit needs only an address to be paid at: never a seed phrase or a key. Ctrl+C leaves.");
    const bool ok = may_write(in, err) && insist(in, ask_coin, err) &&
                    insist(in, ask_wallet, err) && insist(in, ask_server, err) && save(in, err);
    forget_config(in);
    free(in);
    return ok;
}
