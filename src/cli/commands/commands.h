/* The commands. Each prints its own results, and leaves a failure to its caller. */
#ifndef ADIT_CLI_COMMANDS_COMMANDS_H
#define ADIT_CLI_COMMANDS_COMMANDS_H

#include <stdio.h>

#include "cli/settings/arguments.h"
#include "report/json.h"

bool adit_command_devices(const adit_arguments *arguments, adit_error *err);
bool adit_command_verify(const adit_arguments *arguments, adit_error *err);
bool adit_command_of_coin(const adit_arguments *arguments, adit_error *err);
bool adit_command_mine(const adit_arguments *arguments, adit_error *err); /* and the demo */
bool adit_command_bench(const adit_arguments *arguments, adit_error *err);
bool adit_command_check(const adit_arguments *arguments, adit_error *err);
bool adit_command_setup(const adit_arguments *arguments, adit_error *err);

/* With `overview`, the list of commands comes first. */
void adit_help_print(FILE *to, adit_command command, bool overview);

/* Prints a failure on standard error, unless that is blocked, and returns the exit status. */
int adit_print_failure(const adit_error *err);

#endif
