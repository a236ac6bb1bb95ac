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

    /* After a failure, signs that the line may be another miner's. */
    int unknown_at;         /* the word that is no flag of adit's; or 0 */
    bool unclear_intensity; /* and nothing else is wrong */
} adit_arguments;

/* Fills `arguments`, which starts all zero, and wipes the secrets out of `argv`, where other users
 * could read them. Release `arguments->values` whatever the result. */
bool adit_arguments_parse(adit_arguments *arguments, int argc, char **argv, adit_error *err);

/* Refuses a bare number from 8 to 25 among the entries, which T-Rex reads as a launch's size. */
bool adit_check_intensity(const char *list, adit_error *err);

/* A script saved on Windows ends its last argument with a carriage return, or adds one alone.
 * Returns how many arguments are left. */
int adit_without_carriage_return(int argc, char **argv);

/* Leaves one '*' of a secret, so that the length does not show either. */
void adit_wipe(char *text);

#endif
