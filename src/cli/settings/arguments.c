#include "cli/settings/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/settings/suggest.h"

typedef struct parser {
    adit_arguments *out;
    char **argv;
    int argc, at;
} parser;

/* One word that begins with a dash. */
typedef struct flag {
    adit_option_id id; /* ADIT_OPTIONS if it is unknown */
    const char *dashes;
    char name[64];
    char *value; /* the part of the same word that is the value, or NULL */
} flag;

static flag split_flag(char *word)
{
    const bool is_long = word[1] == '-';
    char *name = word + 1 + is_long;
    const size_t length = strcspn(name, "=");
    flag f = {.id = adit_option_named(name, length),
              .dashes = is_long ? "--" : "-",
              .value = name[length] ? name + length + 1 : NULL};
    snprintf(f.name, sizeof f.name, "%.*s", (int)length, name);
    if (is_long)
        return f;

    /* "-d0" is -d with a value, but "-pool" is another miner's flag and no password. */
    const bool is_word = length > 1 && (f.id != ADIT_OPTIONS || adit_explain_foreign(f.name));
    f.id = is_word ? ADIT_OPTIONS : adit_option_lettered(*name);
    if (!is_word && length > 1) {
        f.name[1] = '\0';
        f.value = name + 1;
    }
    return f;
}

static bool refuse_unknown(const flag *f, adit_command command, adit_error *err)
{
    const adit_word shown = adit_word_shown(f->name);
    const char *advice = adit_explain_foreign(f->name);
    const char *nearest = adit_suggest_flag(f->name, command);
    if (advice)
        return adit_fail(err, ADIT_E_INPUT, "%s%s is another miner's flag: %s", f->dashes,
                         shown.text, adit_with_coins(advice).text);
    if (nearest)
        return adit_fail(err, ADIT_E_INPUT, "unknown flag %s%s; did you mean --%s?", f->dashes,
                         shown.text, nearest);
    return adit_fail(err, ADIT_E_INPUT, "unknown flag %s%s; `adit %s --help` lists the flags",
                     f->dashes, shown.text, adit_command_at(command)->name);
}

static bool refuse_misplaced(adit_option_id id, adit_command command, adit_error *err)
{
    adit_command owner = 0;
    while (!adit_option_serves(id, owner))
        owner++;
    return adit_fail(err, ADIT_E_INPUT,
                     "`adit %s` does not take --%s, as `adit %s` does; see `adit %s --help`",
                     adit_command_at(command)->name, adit_option_at(id)->name,
                     adit_command_at(owner)->name, adit_command_at(command)->name);
}

/* The next word, unless it is a flag: an empty shell variable must not make a flag the value. */
static char *take_value(parser *p, const adit_option *option)
{
    char *next = p->at + 1 < p->argc ? p->argv[p->at + 1] : NULL;
    const bool is_minus =
        next && next[0] == '-' &&
        (strspn(next + 1, ",/") || (option->min < 0 && strspn(next + 1, "0123456789")));
    if (next && next[0] == '-' && next[1] && !is_minus) {
        const flag f = split_flag(next);
        if (!option->secret || (f.id != ADIT_OPTIONS && (next[1] == '-' || !f.value)))
            return NULL;
    }
    p->at += next != NULL;
    return next;
}

/* A pool's option goes to the last -o; before the first, to no pool in particular. */
static adit_value *place_for(adit_values *values, adit_option_id id, adit_error *err)
{
    if (!adit_option_is_per_pool(id))
        return &values->of[id];
    if (id == ADIT_OPT_URL) {
        if (values->pool_count == ADIT_MAX_ENDPOINTS) {
            adit_error_set(err, ADIT_E_INPUT, "there are more than the limit of %d pools (-o)",
                           ADIT_MAX_ENDPOINTS);
            return NULL;
        }
        values->pool_count++;
    }
    adit_value *value =
        values->pool_count ? &values->pools[values->pool_count - 1][id] : &values->of[id];
    if (!value->text)
        return value;
    adit_value_error(err, value, id, "is given twice for one pool; put each after its own -o");
    return NULL;
}

void adit_wipe(char *text)
{
    const size_t length = strlen(text);
    memset(text, '\0', length);
    if (length)
        text[0] = '*';
}

/* A URL's user, password, path and query may all be secrets. The host stays in view. */
static void wipe_url(char *url)
{
    char *scheme_end = strstr(url, "://");
    char *host = scheme_end ? scheme_end + 3 : url;
    const char *at = strrchr(host, '@');
    if (at) {
        const size_t rest = strlen(at + 1), whole = strlen(host);
        memmove(host, at + 1, rest);
        memset(host + rest, '\0', whole - rest);
    }
    char *path = strpbrk(host, "/?");
    if (path)
        adit_wipe(path + 1);
}

static bool parse_flag(parser *p, adit_error *err)
{
    flag f = split_flag(p->argv[p->at]);
    if (f.id == ADIT_OPTIONS || !adit_option_serves(f.id, p->out->command))
        p->out->unknown_at = p->at;
    if (f.id == ADIT_OPTIONS)
        return refuse_unknown(&f, p->out->command, err);
    if (!adit_option_serves(f.id, p->out->command))
        return refuse_misplaced(f.id, p->out->command, err);
    adit_value *value = place_for(&p->out->values, f.id, err);
    if (!value)
        return false;

    const adit_option *option = adit_option_at(f.id);
    if (option->type == ADIT_TYPE_SWITCH)
        return adit_value_set(value, f.id, f.value ? f.value : "true", err);
    if (!f.value)
        f.value = take_value(p, option);
    if (!f.value)
        return adit_value_fail(err, value, f.id, "needs a value: --%s %s", option->name,
                               option->value);
    const bool ok = adit_value_set(value, f.id, f.value, err);
    if (option->secret)
        adit_wipe(f.value);
    if (f.id == ADIT_OPT_URL)
        wipe_url(f.value);
    return ok;
}

/* Names the word by its place alone, since it may be the rest of a password. */
static bool parse_operand(parser *p, adit_error *err)
{
    const char *word = p->argv[p->at];
    const adit_command_info *command = adit_command_at(p->out->command);
    if (strncmp(word, "\u2013", 3) == 0 || strncmp(word, "\u2014", 3) == 0)
        return adit_fail(err, ADIT_E_INPUT,
                         "argument %d begins with a typographic dash; type it again as - or --",
                         p->at);
    if (p->out->operand_count == command->operands)
        return adit_fail(err, ADIT_E_INPUT,
                         "argument %d is neither a flag nor a flag's value; put a command first, "
                         "and a value with spaces in quotes (see `adit %s --help`)",
                         p->at, command->name);
    p->out->operands[p->out->operand_count++] = word;
    return true;
}

static bool parse_command(parser *p, adit_error *err)
{
    if (p->at < p->argc && strcmp(p->argv[p->at], "help") == 0) {
        p->at++;
        if (!adit_value_set(&p->out->values.of[ADIT_OPT_HELP], ADIT_OPT_HELP, "true", err))
            return false;
    }
    if (p->at >= p->argc || p->argv[p->at][0] == '-' || p->argv[p->at][0] & 0x80)
        return true;

    adit_nearest nearest = {.word = p->argv[p->at++]};
    for (adit_command command = 0; adit_command_at(command); command++) {
        const char *name = adit_command_at(command)->name;
        if (strcmp(nearest.word, name) == 0) {
            p->out->command = command;
            p->out->command_named = true;
            return true;
        }
        adit_nearest_offer(&nearest, name, name);
    }
    adit_nearest_offer(&nearest, "benchmark", "bench");
    adit_nearest_offer(&nearest, "version", "--version");
    if (nearest.best)
        return adit_fail(err, ADIT_E_INPUT, "unknown command `%s`; did you mean `adit %s`?",
                         adit_word_shown(nearest.word).text, nearest.best);
    return adit_fail(err, ADIT_E_INPUT, "unknown command `%s`; `adit --help` lists the commands",
                     adit_word_shown(nearest.word).text);
}

int adit_without_carriage_return(int argc, char **argv)
{
    char *last = argc > 1 ? argv[argc - 1] : NULL;
    const size_t length = last ? strlen(last) : 0;
    if (length == 0 || last[length - 1] != '\r')
        return argc;
    last[length - 1] = '\0';
    return argc - (length == 1);
}

bool adit_check_intensity(const char *list, adit_error *err)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        char *end;
        const long number = strtol(list, &end, 10);
        if (end + strspn(end, " ") == list + length && number >= 8 && number <= 25)
            return adit_fail(err, ADIT_E_INPUT,
                             "an intensity of %ld is the size of a launch to T-Rex, and a share of "
                             "the time to adit. For full speed, leave it out or add --as t-rex; to "
                             "work %ld%% of the time, write %ld%%",
                             number, number, number);
    }
    return true;
}

bool adit_arguments_parse(adit_arguments *arguments, int argc, char **argv, adit_error *err)
{
    parser p = {
        .out = arguments, .argv = argv, .argc = adit_without_carriage_return(argc, argv), .at = 1};
    if (!parse_command(&p, err))
        return false;
    for (bool flags = true; p.at < p.argc; p.at++) {
        const char *word = argv[p.at];
        if (flags && strcmp(word, "--") == 0)
            flags = false;
        else if (!(flags && word[0] == '-' && word[1] ? parse_flag(&p, err)
                                                      : parse_operand(&p, err)))
            return false;
    }
    const char *intensity = arguments->values.of[ADIT_OPT_INTENSITY].text;
    arguments->unclear_intensity = intensity && !adit_check_intensity(intensity, err);
    return !arguments->unclear_intensity;
}
