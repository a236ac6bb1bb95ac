#include "cli/settings/other_miners/equivalent.h"

#include <string.h>

static void print_word(FILE *to, const char *text)
{
    char word[4 * ADIT_MAX_VALUE + 16];
    adit_shell_word(word, sizeof word, text);
    fputs(adit_text_clean(word, sizeof word, word), to);
}

/* "x" is what a pool gets when there is no password. */
static bool is_secret(const adit_setting *setting)
{
    if (setting->id == ADIT_OPT_URL || setting->id == ADIT_OPT_PROXY)
        return adit_url_may_hide_secret(setting->value);
    if (setting->id == ADIT_OPT_PASS && (!*setting->value || strcmp(setting->value, "x") == 0))
        return false;
    return adit_option_at(setting->id)->secret;
}

static void print_setting(FILE *to, const adit_setting *setting, unsigned pool)
{
    const adit_option *option = adit_option_at(setting->id);
    fprintf(to, " --%s", option->name);
    if (is_secret(setting)) {
        fprintf(to, "=\"$(read -rsp '%s", option->name);
        if (pool)
            fprintf(to, " of pool %u", pool);
        fputs(": ' s; printf %s \"$s\")\"", to);
    } else if (option->value || strcmp(setting->value, "true") != 0) {
        fputc(!option->value || *setting->value == '-' ? '=' : ' ', to);
        print_word(to, setting->value);
    }
}

void adit_equivalent_print(FILE *to, const adit_reading *reading, const char *miners,
                           const char *program)
{
    fprintf(to, "adit: this is a line for %s. In adit's own words:\n  ", miners);
    print_word(to, program);
    if (reading->command != ADIT_COMMAND_MINE)
        fprintf(to, " %s", adit_command_at(reading->command)->name);
    if (reading->command == ADIT_COMMAND_BENCH)
        fprintf(to, " %s", reading->coins[0].coin->algorithm->name);
    unsigned pool = 0;
    for (size_t i = 0; i < reading->setting_count; i++) {
        pool += reading->settings[i].id == ADIT_OPT_URL;
        print_setting(to, &reading->settings[i], pool);
    }
    fputc('\n', to);
    for (size_t i = 0; i < reading->note_count; i++)
        fprintf(to, "adit: note: %s\n", reading->notes[i]);
}
