#include <string.h>

#include "cli/commands/commands.h"

enum {
    WIDTH = 80,
    HELP_COLUMN = 30
};

/* Prints `text` from HELP_COLUMN on, breaking it between words. */
static void print_wrapped(FILE *to, int column, const char *text)
{
    if (column > HELP_COLUMN - 2) {
        fputc('\n', to);
        column = 0;
    }
    while (*text) {
        int length = (int)strlen(text);
        if (length > WIDTH - HELP_COLUMN)
            for (length = WIDTH - HELP_COLUMN; text[length] != ' ';)
                length--;
        fprintf(to, "%*s%.*s\n", HELP_COLUMN - column, "", length, text);
        text += length + (text[length] == ' ');
        column = 0;
    }
}

static void print_option(FILE *to, const adit_option *option)
{
    int column = option->letter ? fprintf(to, "  -%c, ", option->letter) : fprintf(to, "      ");
    column += fprintf(to, "--%s", option->name);
    if (option->value)
        column += fprintf(to, " %s", option->value);
    print_wrapped(to, column, adit_with_coins(option->help).text);
}

static const char *heading_of(adit_option_id id, adit_command command)
{
    if (adit_option_is_per_pool(id) && command == ADIT_COMMAND_MINE)
        return "Pools (each flag describes the -o before it; before the first -o, every pool)";
    const adit_option_id anchor = adit_option_anchor(id);
    if (adit_option_is_per_card(id))
        return "Cards (one value for all, or a list in the order of -d, with - to skip a card)";
    if (anchor > ADIT_OPT_MEM_TEMP_RESUME && anchor < ADIT_OPT_API)
        return "Watchdog";
    return anchor >= ADIT_OPT_API ? "Output" : anchor >= ADIT_OPT_DEVICES ? "Devices" : "Options";
}

static void print_commands(FILE *to)
{
    fputs("\nCommands (`adit COMMAND --help` describes each):\n", to);
    for (adit_command command = 0; adit_command_at(command); command++)
        fprintf(to, "  %-9s %s\n", adit_command_at(command)->name,
                adit_command_at(command)->summary);
}

void adit_help_print(FILE *to, adit_command command, bool overview)
{
    const adit_command_info *info = adit_command_at(command);
    fprintf(to, "%s.\n\nUsage: adit ",
            adit_with_coins(overview ? "adit: a miner for {title: and } that takes no fee"
                                     : info->summary)
                .text);
    const adit_phrase usage = adit_with_coins(info->usage);
    for (const char *line = usage.text; *line;) {
        const int length = (int)strcspn(line, "\n");
        fprintf(to, "%.*s [FLAGS]\n%s", length, line, line[length] ? "       adit " : "");
        line += length + (line[length] == '\n');
    }
    if (overview)
        print_commands(to);

    const char *heading = "";
    for (adit_option_id id = 0; id < ADIT_OPTIONS; id = adit_option_following(id)) {
        if (!adit_option_serves(id, command))
            continue;
        if (strcmp(heading, heading_of(id, command)) != 0) {
            heading = heading_of(id, command);
            fprintf(to, "\n%s:\n", heading);
        }
        print_option(to, adit_option_at(id));
    }
    fputs("\nExit status: 0 success; 1 a wrong answer or a missed target; 2 bad usage or\n"
          "input; 3 could not run. `man adit` has more.\n",
          to);
}
