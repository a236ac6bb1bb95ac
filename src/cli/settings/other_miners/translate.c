/* Chooses whose line it is. */
#include "cli/settings/other_miners/translate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/settings/other_miners/equivalent.h"

typedef struct attempt {
    adit_reading reading;
    bool sound;
    adit_error err;
} attempt;

typedef struct line {
    int first, count; /* the first word after the command */
    const char *words[ADIT_FOREIGN_WORDS];
    char bytes[ADIT_FOREIGN_BYTES];
    attempt attempts[ADIT_OTHER_MINERS];
} line;

typedef struct name_list {
    char text[200];
} name_list;

static void list_add(name_list *list, const char *before, const char *name)
{
    const size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? before : "", name);
}

/* Parsing wipes secrets, so the miners read a copy. False if the line is too long, or is one of
 * another command than `mine`. */
static bool copy_line(line *l, int argc, char **argv)
{
    l->count = adit_without_carriage_return(argc, argv);
    l->first = 1 + (l->count > 1 && strcmp(argv[1], "mine") == 0);
    if (l->count > ADIT_FOREIGN_WORDS || l->first >= l->count || argv[l->first][0] != '-')
        return false;
    for (size_t at = 0, used = 0; at < (size_t)l->count; at++) {
        const size_t size = strlen(argv[at]) + 1;
        if (size > sizeof l->bytes - used)
            return false;
        l->words[at] = memcpy(l->bytes + used, argv[at], size);
        used += size;
    }
    return true;
}

/* The value of --as, or NULL. */
static const char *named_miner(const line *l)
{
    for (int at = l->first; at < l->count; at++) {
        if (strncmp(l->words[at], "--as=", 5) == 0)
            return l->words[at] + 5;
        if (strcmp(l->words[at], "--as") == 0)
            return at + 1 < l->count ? l->words[at + 1] : "";
    }
    return NULL;
}

/* Puts the result through adit's own parser, which so judges every value. */
static bool parse_result(adit_arguments *arguments, adit_reading *r, adit_error *err)
{
    char *argv[ADIT_COUNT(r->settings) + 3] = {"adit", (char *)adit_command_at(r->command)->name};
    int argc = 2;
    const size_t used = r->used;
    for (const adit_setting *s = r->settings; s < r->settings + r->setting_count; s++)
        argv[argc++] = adit_reading_keep(r, "--%s=%s", adit_option_at(s->id)->name, s->value);
    if (r->command == ADIT_COMMAND_BENCH)
        argv[argc++] = (char *)r->coins[0].coin->algorithm->name;
    r->used = used;
    adit_values_release(&arguments->values);
    memset(arguments, 0, sizeof *arguments);
    if (r->full)
        return adit_fail(err, ADIT_E_INPUT, "it is too long to translate");
    return adit_arguments_parse(arguments, argc, argv, err);
}

static attempt *try_miner(line *l, size_t miner, bool named)
{
    attempt *a = &l->attempts[miner];
    a->reading.miner = &adit_other_miners[miner];
    a->reading.named = named;
    adit_arguments scratch = {0};
    a->sound = adit_reading_read(&a->reading, l->first, l->count, l->words, &a->err) &&
               adit_reading_conclude(&a->reading, &a->err) &&
               parse_result(&scratch, &a->reading, &a->err);
    adit_values_release(&scratch.values);
    return a;
}

static bool refuse(const attempt *a, adit_error *err)
{
    return adit_fail(err, ADIT_E_INPUT, "as a line for %s: %s%s", a->reading.miner->name,
                     a->err.message, a->reading.named ? "" : " (--as names another miner)");
}

static attempt *read_as(line *l, const char *name, name_list *miners, adit_error *err)
{
    name_list all = {""};
    for (size_t i = 0; i < ADIT_OTHER_MINERS; i++) {
        list_add(&all, ", ", adit_other_miners[i].name);
        if (strcasecmp(name, adit_other_miners[i].name) == 0) {
            attempt *a = try_miner(l, i, true);
            list_add(miners, "", a->reading.miner->name);
            return a->sound || refuse(a, err) ? a : NULL;
        }
    }
    adit_error_set(err, ADIT_E_INPUT, "--as takes one of %s", all.text);
    return NULL;
}

/* Whether a line that adit can parse means something to it too. Other miners' -p, -o, -c and
 * --coin are adit's flags with other values. */
static bool makes_sense(const adit_values *values)
{
    const char *config = values->of[ADIT_OPT_CONFIG].text;
    if (values->of[ADIT_OPT_HELP].text || values->of[ADIT_OPT_VERSION].text)
        return true;
    for (size_t i = 0; i <= values->pool_count; i++) {
        const adit_value *row = i < values->pool_count ? values->pools[i] : values->of;
        adit_url url;
        adit_error ignored;
        if ((row[ADIT_OPT_COIN].text && !adit_coin_named(row[ADIT_OPT_COIN].text)) ||
            (row[ADIT_OPT_URL].text &&
             !adit_coins_parse_url(&url, row[ADIT_OPT_URL].text, &ignored)))
            return false;
    }
    return values->pool_count > 0 || (config && !adit_foreign_coin_named(config));
}

/* Knowing more of the flags counts most, and then calling the coin what the line does. */
static int fit_of(const attempt *a)
{
    const int known = a->reading.unknown_at ? a->reading.unknown_at : ADIT_FOREIGN_WORDS;
    return 2 * known + !a->reading.strange_names;
}

/* The first of adit's flags in which two readings differ, or NULL. */
static const char *difference(const adit_reading *a, const adit_reading *b)
{
    for (size_t i = 0; i < adit_max(a->setting_count, b->setting_count); i++) {
        const adit_setting none = {ADIT_OPTIONS, ""};
        const adit_setting x = i < a->setting_count ? a->settings[i] : none;
        const adit_setting y = i < b->setting_count ? b->settings[i] : none;
        if (x.id == y.id && strcmp(x.value, y.value) == 0)
            continue;
        /* The rig's settings come before the first pool. */
        const bool first = y.id == ADIT_OPT_URL || (x.id != ADIT_OPT_URL && x.id < y.id);
        return adit_option_at(first ? x.id : y.id)->name;
    }
    return NULL;
}

typedef enum finding {
    FOUND,
    REFUSED,  /* `err` says why */
    NOT_FOUND /* `err` is as it was */
} finding;

static finding guess(attempt **chosen, line *l, const adit_arguments *own, name_list *miners,
                     adit_error *err)
{
    attempt *best = NULL;
    for (size_t i = 0; i < ADIT_OTHER_MINERS; i++) {
        attempt *a = try_miner(l, i, false);
        if (!best || fit_of(a) > fit_of(best) ||
            (fit_of(a) == fit_of(best) && a->sound && !best->sound))
            best = a;
    }
    if (!best->sound) {
        /* Unless a miner knows a flag that adit does not, adit's own complaint is the better. */
        const int known = best->reading.unknown_at;
        if (!own->unknown_at || (known && known <= own->unknown_at))
            return NOT_FOUND;
        refuse(best, err);
        return REFUSED;
    }
    for (const attempt *a = l->attempts; a < l->attempts + ADIT_OTHER_MINERS; a++) {
        if (!a->sound || fit_of(a) < fit_of(best))
            continue;
        const char *flag = difference(&best->reading, &a->reading);
        const char *one = best->reading.miner->name, *other = a->reading.miner->name;
        if (flag) {
            adit_error_set(err, ADIT_E_INPUT,
                           "this could be a line for %s or for %s, and they differ in adit's --%s; "
                           "say which with --as %s or --as %s",
                           one, other, flag, one, other);
            return REFUSED;
        }
        list_add(miners, " or ", other);
    }
    *chosen = best;
    return FOUND;
}

static bool translate(adit_arguments *arguments, line *l, char **argv, FILE *notices,
                      adit_error *err)
{
    name_list miners = {""};
    attempt *chosen = NULL;
    const char *name = named_miner(l);
    if (name) {
        chosen = read_as(l, name, &miners, err);
        if (!chosen)
            return false;
    } else {
        const bool parsed = adit_arguments_parse(arguments, l->count, argv, err);
        if (parsed ? makes_sense(&arguments->values) : arguments->unclear_intensity)
            return parsed;
        const finding found = guess(&chosen, l, arguments, &miners, err);
        if (found != FOUND)
            return found == NOT_FOUND && parsed;
    }
    for (int at = l->first; at < l->count; at++)
        if (chosen->reading.secret[at])
            adit_wipe(argv[at]);
    if (notices)
        adit_equivalent_print(notices, &chosen->reading, miners.text, l->words[0]);
    return parse_result(arguments, &chosen->reading, err);
}

bool adit_arguments_translate(adit_arguments *arguments, int argc, char **argv, FILE *notices,
                              adit_error *err)
{
    line *l = adit_alloc(sizeof *l, err);
    if (!l)
        return false;
    bool ok = copy_line(l, argc, argv) ? translate(arguments, l, argv, notices, err)
                                       : adit_arguments_parse(arguments, l->count, argv, err);
    if (ok && arguments->values.of[ADIT_OPT_AS].text)
        ok = adit_fail(err, ADIT_E_INPUT, "--as translates a line of at most %d words and %d bytes",
                       ADIT_FOREIGN_WORDS, ADIT_FOREIGN_BYTES);
    free(l);
    return ok;
}
