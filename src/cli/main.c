#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "adit/adit.h"
#include "cli/commands/commands.h"
#include "cli/settings/other_miners/translate.h"
#include "os/process.h"
#include "os/restart.h"

static bool run(const adit_arguments *arguments, adit_error *err)
{
    if (adit_value_is_on(&arguments->values.of[ADIT_OPT_HELP])) {
        adit_help_print(stdout, arguments->command, !arguments->command_named);
        return true;
    }
    if (adit_value_is_on(&arguments->values.of[ADIT_OPT_VERSION])) {
        printf("adit %s\n", adit_version());
        return true;
    }
    switch (arguments->command) {
    case ADIT_COMMAND_DEVICES:
        return adit_command_devices(arguments, err);
    case ADIT_COMMAND_VERIFY:
        return adit_command_verify(arguments, err);
    case ADIT_COMMAND_BENCH:
        return adit_command_bench(arguments, err);
    case ADIT_COMMAND_CHECK:
        return adit_command_check(arguments, err);
    case ADIT_COMMAND_SETUP:
        return adit_command_setup(arguments, err);
    case ADIT_COMMAND_MINE:
    case ADIT_COMMAND_DEMO:
        return adit_command_mine(arguments, err);
    default:
        return adit_command_of_coin(arguments, err);
    }
}

/* A report that was lost must not pass for a success. */
static bool flush_output(adit_error *err)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return adit_fail(err, ADIT_E_SYSTEM, "cannot write to standard output: %s", strerror(errno));
}

static void explain_double_click(void)
{
    fputs("adit is told what to mine, and for whom, by a command line.\n\n"
          "To try it, double-click demo.bat. It needs no wallet and earns nothing.\n"
          "To mine, right-click the mine-*.bat for your coin, choose Edit, fill in the\n"
          "lines at its top, save it and double-click it.\n"
          "Or, in a terminal, `adit setup` asks for the same and tries your pool.\n"
          "`adit --help` lists everything else.\n\n"
          "Press Enter to close this window.\n",
          stderr);
    getchar();
}

int main(int argc, char **argv)
{
    adit_process_start();
    if (argc < 2) {
        if (adit_process_has_own_window())
            explain_double_click();
        else
            adit_help_print(stderr, ADIT_COMMAND_MINE, true);
        return adit_exit_status(ADIT_E_INPUT);
    }
    argv = adit_restart_arguments(argc, argv);
    adit_error err = {0};
    adit_arguments arguments = {0};
    const bool ok = adit_arguments_translate(&arguments, argc, argv, stderr, &err) &&
                    run(&arguments, &err) && flush_output(&err);
    adit_values_release(&arguments.values);
    return ok ? EXIT_SUCCESS : adit_print_failure(&err);
}
