/* The command line. */
#ifndef ADIT_CLI_SETTINGS_ARGUMENTS_H
#define ADIT_CLI_SETTINGS_ARGUMENTS_H

#include "cli/settings/values.h"

typedef struct adit_arguments {
    adit_command command;
    bool command_named; /* otherwise it is mine by default */
    size_t operand_count;
    const char *operands[2]; /* these point into argv */
    adit_values values;
} adit_arguments;

/* Fills `arguments`, which starts all zero, and wipes the secrets out of `argv`, where other users
 * could read them. Release `arguments->values` whatever the result. */
bool adit_arguments_parse(adit_arguments *arguments, int argc, char **argv, adit_error *err);

#endif
